// The list of runs: the net change, the conversation's checkpoints, and those of earlier conversations.
import { type Checkpoint, holds, timeline, WHOLE_PROJECT } from "../conversation.ts";
import { type PathChange, mayBeAgents } from "../entry.ts";
import { type HistoryInView, latestUndo } from "../undo/select.ts";
import type { Taken } from "../undo/taken.ts";
import type { Show } from "../../paths/paths.ts";

export interface Overview {
  /** Each list is newest first. */
  readonly checkpoints: ReadonlyArray<Checkpoint>;
  readonly standing: ReadonlyArray<Checkpoint>;
  readonly earlier: ReadonlyArray<Checkpoint>;
  readonly taken: Taken;
  readonly canRedo: boolean;
  /** It is of the whole project, outside any conversation. */
  readonly isProject: boolean;
}

/** The row without a checkpoint is the net change. */
export interface BrowserRow {
  readonly key: string;
  readonly checkpoint: Checkpoint | undefined;
  readonly isEarlier: boolean;
}

/** Words that a run's prompt or paths must hold, or the one file whose history is wanted. */
export type Filter = { readonly words: string } | { readonly path: string };

export function overviewOf(known: HistoryInView): Overview {
  const { history, conversation, taken } = known;
  const checkpoints = timeline(history, conversation).reverse();
  const isOurs = holds(conversation);
  return {
    checkpoints,
    standing: checkpoints.filter(({ run }) => taken.statusOf(run) !== "undone"),
    earlier: timeline(history, WHOLE_PROJECT)
      .filter(({ run }) => !isOurs(run.id))
      .reverse(),
    taken,
    canRedo: latestUndo(known) !== undefined,
    isProject: conversation.left === "all",
  };
}

function passes({ run }: Checkpoint, filter: Filter, show: Show): boolean {
  const paths = run.changes.filter(mayBeAgents).map(({ path }) => path);
  if ("path" in filter) return paths.includes(filter.path);
  const text = [run.prompt, ...paths.map(show)].join("\n").toLowerCase();
  return filter.words
    .toLowerCase()
    .split(" ")
    .every((word) => text.includes(word));
}

export function rowsOf({ checkpoints, earlier }: Overview, filter: Filter | undefined, show: Show): Array<BrowserRow> {
  const rows = (some: ReadonlyArray<Checkpoint>, isEarlier: boolean): Array<BrowserRow> =>
    some
      .filter((checkpoint) => filter === undefined || passes(checkpoint, filter, show))
      .map((checkpoint) => ({ key: checkpoint.run.id, checkpoint, isEarlier }));
  const net =
    filter === undefined && checkpoints.length > 0 ? [{ key: "net", checkpoint: undefined, isEarlier: false }] : [];
  return [...net, ...rows(checkpoints, false), ...rows(earlier, true)];
}

/** A change that stands, and its checkpoint. */
export interface StandingChange {
  readonly checkpoint: Checkpoint;
  readonly change: PathChange;
}

/** Oldest first. */
export function standingChanges({ standing, taken }: Overview): Array<StandingChange> {
  return standing
    .toReversed()
    .flatMap((checkpoint) =>
      checkpoint.run.changes.flatMap((change) =>
        taken.has(checkpoint.run.id, change.path) ? [] : { checkpoint, change },
      ),
    );
}

/** What git's last commit has at a path: its content's id, if any, and whether the file on the disk is the same. */
export type AtLastCommit = (path: string) => { readonly id: string | undefined; readonly isClean: boolean };

export function uncommitted(all: ReadonlyArray<StandingChange>, committed: AtLastCommit): Array<StandingChange> {
  const open = [...Map.groupBy(all, ({ change }) => change.path)].flatMap(([path, chain]) => {
    const { id, isClean } = committed(path);
    const last = chain.at(-1)?.change.after;
    // A file that git ignores is clean and in no commit. A directory comes and goes with its files.
    if (isClean && (id !== undefined || last === undefined || last.kind === "directory")) return [];
    const isIt = (entry: PathChange["before"]): boolean => entry?.kind === "file" && entry.id === id;
    const first = chain.findLastIndex(({ change }) => isIt(change.before));
    return chain.slice(Math.max(first, chain.findLastIndex(({ change }) => isIt(change.after)) + 1));
  });
  const isOpen = new Set(open);
  return all.filter((one) => isOpen.has(one));
}
