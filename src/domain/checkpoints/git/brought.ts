// What git brought into the files during the undone runs. An undo leaves that, so that others' commits never look reverted.
import { child, isWithin } from "../../paths/paths.ts";
import type { PathChange } from "../entry.ts";
import type { Segment } from "../store/segments.ts";
import { type GitStep, type StashEntry, addedStashes } from "./state.ts";

/** Git changed a file in the command that ended at `at`: from one commit's version to another's, or as we saw it. */
export type Arrival = { readonly at: number; readonly repository: string; readonly why: string } & (
  | { readonly commits: GitStep["brought"][number] }
  | { readonly change: PathChange }
);

/** `stash` is the stash that the undo leaves. Work from an entry that is gone has no other place than the files. */
export interface StayingGit {
  readonly steps: ReadonlyArray<GitStep>;
  /** The steps whose change of HEAD stays. */
  readonly staying: ReadonlySet<GitStep>;
  readonly stash: ReadonlyArray<StashEntry> | undefined;
}

const AS_GIT_HAS_IT = "what git brought stays";

/** Gives the arrivals at a path, oldest first. `chain` are its recorded changes. */
export function arrivalsIn(git: StayingGit): (path: string, chain: ReadonlyArray<PathChange>) => Array<Arrival> {
  const { steps, staying, stash } = git;
  const ownStashes = new Set(steps.flatMap(addedStashes).map(({ id }) => id));
  const isGone = (id: string): boolean => !ownStashes.has(id) && stash?.some((entry) => entry.id === id) === false;
  const lastFinished = steps.findLastIndex(
    ({ head }) => head.before.operation !== undefined && head.after.operation === undefined,
  );
  const sources = steps.map((step, place) => {
    const { repository, index, applied, head } = step;
    const isPending = staying.has(step) && head.after.operation !== undefined && place > lastFinished;
    const reasons = new Map<string, string>();
    for (const { name } of isPending ? index : []) reasons.set(child(repository, name), AS_GIT_HAS_IT);
    for (const { id, names } of applied.filter((one) => isGone(one.id)))
      for (const name of names) reasons.set(child(repository, name), `from stash ${id.slice(0, 10)}, which is gone`);
    return { step, reasons };
  });
  return (path, chain) =>
    sources.flatMap(({ step, reasons }): Array<Arrival> => {
      const { at, repository } = step;
      if (!isWithin(repository, path)) return [];
      const brought = staying.has(step) ? step.brought : [];
      const ofCommits = brought.map((commits) => ({ at, repository, why: AS_GIT_HAS_IT, commits }));
      const why = reasons.get(path);
      if (why === undefined) return ofCommits;
      const during = chain.filter(({ at: time = 0 }) => time >= step.from && time <= at);
      return [...ofCommits, ...during.map((change) => ({ at, repository, why, change }))];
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
