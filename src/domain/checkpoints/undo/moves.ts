// How the files follow a move in the conversation.
import { counted } from "../../text/text.ts";
import { type Conversation, timeline } from "../conversation.ts";
import type { PathChange } from "../entry.ts";
import type { History, RecordedRun, RecordedUndo } from "../store/history.ts";
import type { Take } from "../store/journal.ts";
import type { Taken } from "./taken.ts";
import type { CommandNames } from "../../host/command-names.ts";

export interface BranchSwitch {
  /** The runs that the conversation had before it moved. */
  readonly from: ReadonlyArray<string>;
}

/** The undos that took parts of a run back along with the conversation. What the user undid by itself stays undone. */
function moversOf(run: RecordedRun, taken: Taken): Set<RecordedUndo> {
  const takers = run.changes.flatMap(({ path }) => taken.takerOf(run.id, path) ?? []);
  return new Set(takers.filter(({ moved }) => moved));
}

/** The runs to take back, and those to bring back, each oldest first. */
export function runsToFollow(
  history: History,
  taken: Taken,
  conversation: Conversation,
  move: BranchSwitch,
): { readonly left: ReadonlyArray<RecordedRun>; readonly entered: ReadonlyArray<RecordedRun> } {
  const checkpoints = timeline(history, conversation);
  const from = new Set(move.from);
  const firstLeft = checkpoints.findIndex(({ run, isNumbered }) => !isNumbered && from.has(run.id));
  // A run whose files the user kept at an earlier move lies under all that followed, and goes and comes with that.
  const left = checkpoints
    .slice(firstLeft < 0 ? checkpoints.length : firstLeft)
    .filter(({ run, isNumbered }) => !isNumbered && taken.statusOf(run) !== "undone");
  const movers = new Set<RecordedUndo>();
  const entered = checkpoints.toReversed().filter(({ run, isNumbered }) => {
    if (from.has(run.id)) return false;
    const own = [...moversOf(run, taken)];
    if (isNumbered) for (const undo of own) movers.add(undo);
    return own.some((undo) => movers.has(undo));
  });
  return { left: left.map(({ run }) => run), entered: entered.map(({ run }) => run).reverse() };
}

/** Changes whose taking back makes these runs' changes again. What an undo only kept has never left. */
export function bringingBack(
  runs: ReadonlyArray<RecordedRun>,
  taken: Taken,
): { readonly changes: ReadonlyArray<PathChange>; readonly takes: ReadonlyArray<Take> } {
  const moved = runs.map(({ id, changes }) => {
    const byTaker = Map.groupBy(changes, ({ path }) => taken.takerOf(id, path)?.moved === true);
    return { id, own: byTaker.get(true) ?? [], others: byTaker.get(false) ?? [] };
  });
  return {
    changes: moved
      .flatMap(({ own }) => own)
      .filter(({ hold }) => hold === undefined)
      .map(({ path, before, after, ignored, database }) => ({ path, before: after, after: before, ignored, database }))
      .reverse(),
    takes: moved.map(({ id, others }) => ({ id, except: others.map(({ path }) => path), back: true })),
  };
}

export const KEEP_FILES = "Keep the files as they are";

export function restoreOption(files: number): string {
  return `Restore the files too (${counted(files, "file")})`;
}

/** The commands that do by hand what restoring the files would have done. */
export function waysToFollow(
  { left, entered }: ReturnType<typeof runsToFollow>,
  taken: Taken,
  { undo }: CommandNames,
): Array<string> {
  const ends = [...new Set([left[0]?.id, left.at(-1)?.id])].join("..");
  const movers = [...new Set(entered.flatMap((run) => [...moversOf(run, taken)]))].sort((a, b) => b.at - a.at);
  const reversals = movers.map(({ number }) => `${undo} pre-undo-${number}`).join(", then ");
  return [
    ...(left.length === 0 ? [] : [`${undo} ${ends} takes back the ${counted(left.length, "run")} that you left.`]),
    ...(movers.length === 0 ? [] : [`${reversals} brings back the work of this branch.`]),
  ];
}
