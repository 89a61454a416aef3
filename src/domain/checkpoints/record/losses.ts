// What a run destroyed that we could not save, and the new files that may be all that is left of it.
import { isWithin } from "../../paths/paths.ts";
import { type PathChange, type PathState, entryKey } from "../entry.ts";
import type { RecordedStep } from "../store/segments.ts";

const NEVER_MISSED: ReadonlyArray<string> = ["special", "cache", "excluded", "session"];

/** We hold no copy of it, and somebody would miss it. */
export function isUnsaved(entry: PathState | undefined): boolean {
  return entry?.kind === "uncaptured" && !NEVER_MISSED.includes(entry.reason);
}

function destroys({ before, after, hold, stale }: PathChange): boolean {
  if (hold !== undefined && hold !== "unsure") return false;
  if (stale === true) return after === undefined;
  if (before?.kind !== "uncaptured" || !isUnsaved(before)) return false;
  if (after === undefined || before.reason === "budget") return true;
  return before.reason !== "unreadable" && (!before.isFile || after.kind !== "uncaptured");
}

/** The paths of what is gone and has not turned up elsewhere. */
export function lossesIn(changes: ReadonlyArray<PathChange>): Array<string> {
  const destroyed = changes.filter(destroys);
  const arrived = new Set(destroyed.length === 0 ? [] : changes.map(({ after }) => entryKey(after)));
  return destroyed.flatMap(({ path, before }) => (arrived.has(entryKey(before)) ? [] : path));
}

export function isNewContent({ before, after }: PathChange): boolean {
  return before === undefined && after?.kind === "file" && after.size > 0;
}

const contentOf = (entry: PathState | undefined): string | undefined => (entry?.kind === "file" ? entry.id : undefined);

interface RunSteps {
  readonly id: string;
  readonly steps: ReadonlyArray<RecordedStep>;
  readonly changes: ReadonlyArray<PathChange>;
}

/** Whether an earlier undo has taken back what a run did to a path. */
type IsTaken = (run: string, path: string) => boolean;

function timedLosses({ steps, changes }: RunSteps): Array<{ readonly path: string; readonly at: number }> {
  const lost = new Set(lossesIn(changes));
  if (lost.size === 0) return [];
  return steps.flatMap(({ at, changes }) => changes.flatMap(({ path }) => (lost.has(path) ? { path, at } : [])));
}

/**
 * The files that commands of the `undone` runs made, and that something lost then or later may have gone into. Any
 * program of those runs may have read what they lost. What other runs lost, it must have named.
 */
function onlyCopies(undone: ReadonlyArray<RunSteps>, all: Iterable<RunSteps>, isTaken: IsTaken): Set<string> {
  const found = new Set<string>();
  const losses = [...all].flatMap(timedLosses);
  if (losses.length === 0) return found;
  const lastOwn = undone.flatMap(timedLosses).reduce((last, { at }) => Math.max(last, at), -Infinity);
  const firsts = Map.groupBy(
    undone.flatMap(({ id, changes }) => changes.filter(({ path }) => !isTaken(id, path))),
    ({ path }) => path,
  );
  const comingBack = new Set(Array.from(firsts.values(), ([first]) => contentOf(first?.before)));
  const steps = undone.flatMap(({ id, steps }) => steps.flatMap((step) => (step.wide ? { ...step, id } : [])));
  for (const { id, at, changes, opaque, named = [] } of steps.sort((a, b) => a.at - b.at)) {
    const isNamed = (lost: string): boolean => named.some((path) => isWithin(path, lost) || isWithin(lost, path));
    const mayHaveRead =
      (opaque === true && at <= lastOwn) || losses.some((loss) => loss.at >= at && isNamed(loss.path));
    // The source of a move that an earlier undo restored will not come back again, and may be gone by now.
    const passesOn = changes.some(({ path, after }) => after === undefined && (found.has(path) || isTaken(id, path)));
    if (!mayHaveRead && !passesOn) continue;
    for (const change of changes)
      if (isNewContent(change) && !comingBack.has(contentOf(change.after))) found.add(change.path);
  }
  return found;
}

/** Gives the way to mark, among the changes of the `undone` runs, the making of what may be an only copy. */
export function keepingOnlyCopies(
  undone: ReadonlyArray<RunSteps>,
  all: Iterable<RunSteps>,
  isTaken: IsTaken,
): (change: PathChange) => PathChange {
  const paths = onlyCopies(undone, all, isTaken);
  return (change) =>
    paths.has(change.path) && change.before === undefined ? { ...change, hold: change.hold ?? "only-copy" } : change;
}
