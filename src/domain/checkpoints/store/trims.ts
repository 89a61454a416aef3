// Taking back some lines of a file trims the run's change of it. The run then reads as if it had never written them,
// so a later undo of the rest meets no conflict, and a redo of the trim brings them back.
import { type PathChange, same } from "../entry.ts";
import { takenIn } from "../undo/taken.ts";
import type { RecordedRun, RecordedUndo } from "./history.ts";
import { segmentsByPath } from "./segments.ts";

/** `trim` goes from a state that the run left to that state without the lines. */
function trimmed(changes: ReadonlyArray<PathChange>, trim: PathChange): ReadonlyArray<PathChange> {
  const left = changes.findLastIndex(({ path, after }) => path === trim.path && same(after, trim.before));
  const place = left < 0 ? changes.findLastIndex(({ path }) => path === trim.path) : left;
  const last = changes[place];
  if (last === undefined) return changes;
  const all = changes.toSpliced(place + 1, 0, { ...last, before: trim.before, after: trim.after, stale: undefined });
  const isSpent = segmentsByPath(all.filter(({ path }) => path === trim.path)).get(trim.path)?.length === 0;
  return isSpent ? all.filter(({ path }) => path !== trim.path) : all;
}

/** The runs with the trims of those undos that are in force. */
export function withTrims(
  runs: ReadonlyMap<string, RecordedRun>,
  undos: ReadonlyMap<string, RecordedUndo>,
): ReadonlyMap<string, RecordedRun> {
  const trimming = [...undos.values()].filter(({ trims, finished }) => finished && trims.length > 0);
  if (trimming.length === 0) return runs;
  const taken = takenIn({ undos });
  const found = new Map(runs);
  for (const { id, takes, trims } of trimming) {
    for (const trim of trims.filter(({ path }) => !taken.has(id, path))) {
      const run = found.get(takes[0]?.id ?? "");
      if (run !== undefined) found.set(run.id, { ...run, changes: trimmed(run.changes, trim), isTrimmed: true });
    }
  }
  return found;
}
