// What git brought into the files during the undone runs. An undo leaves that, so that others' commits never look reverted.
import { child, isWithin } from "../../paths/paths.ts";
import type { PathChange, PathState } from "../entry.ts";
import type { Segment } from "../store/segments.ts";
import type { GitStep, StashEntry } from "./state.ts";

/** A state of a file: as a commit has it, or as we saw it. */
export type FileState = { readonly commit: string | undefined } | { readonly entry: PathState | undefined };

/** Git changed a file from one version to another, in the command that ended at `at`. */
export interface Arrival {
  readonly at: number;
  readonly repository: string;
  readonly from: FileState;
  readonly to: FileState;
  readonly why: string;
}

/** `stash` is the stash that the undo leaves. Work from an entry that is gone has no other place than the files. */
export interface StayingGit {
  readonly steps: ReadonlyArray<GitStep>;
  /** The steps whose change of HEAD stays. */
  readonly staying: ReadonlySet<GitStep>;
  readonly stash: ReadonlyArray<StashEntry> | undefined;
}

const AS_GIT_HAS_IT = "what git brought stays";

/** Gives the arrivals at a path, oldest first. `chain` are its recorded changes. */
export function arrivalsIn({
  steps,
  staying,
  stash,
}: StayingGit): (path: string, chain: ReadonlyArray<PathChange>) => Array<Arrival> {
  const ownStashes = new Set(
    steps
      .flatMap((step) => step.stash?.after.filter(({ id }) => !step.stash?.before.some((old) => old.id === id)) ?? [])
      .map(({ id }) => id),
  );
  const isGone = (id: string): boolean => !ownStashes.has(id) && stash?.some((entry) => entry.id === id) === false;
  const lastFinished = steps.findLastIndex(
    ({ head }) => head.before.operation !== undefined && head.after.operation === undefined,
  );
  const sources = steps.map((step, place) => {
    const { repository, index, applied, head } = step;
    const isPending = staying.has(step) && head.after.operation !== undefined && place > lastFinished;
    const reasons = new Map([
      ...(isPending ? index : []).map(({ name }) => [child(repository, name), AS_GIT_HAS_IT] as const),
      ...applied.flatMap(({ id, names }) =>
        isGone(id)
          ? names.map((name) => [child(repository, name), `from stash ${id.slice(0, 10)}, which is gone`] as const)
          : [],
      ),
    ]);
    return { step, reasons };
  });
  return (path, chain) =>
    sources.flatMap(({ step, reasons }): Array<Arrival> => {
      const { at, repository } = step;
      if (!isWithin(repository, path)) return [];
      const why = reasons.get(path);
      const during = why === undefined ? [] : chain.filter(({ at: time = 0 }) => time >= step.from && time <= at);
      return [
        ...(staying.has(step) ? step.brought : []).map(({ from, to }) => {
          return { at, repository, from: { commit: from }, to: { commit: to }, why: AS_GIT_HAS_IT };
        }),
        ...during.map(({ before, after }) => ({
          at,
          repository,
          from: { entry: before },
          to: { entry: after },
          why: why ?? "",
        })),
      ];
    });
}

/** The arrivals that fall into a segment's time, or after it and before the next segment's. */
export function arrivalsOf(
  segment: Segment,
  next: Segment | undefined,
  arrivals: ReadonlyArray<Arrival>,
): Array<Arrival> {
  return arrivals.filter(({ at }) => at >= (segment.at ?? 0) && at < (next?.at ?? Infinity));
}
