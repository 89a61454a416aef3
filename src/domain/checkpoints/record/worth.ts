// Which of a run's changes are worth keeping, and whether they make it a checkpoint.
import { below, withAncestors } from "../../paths/path-sets.ts";
import { parent } from "../../paths/paths.ts";
import { type PathChange, type PathState, mayBeAgents } from "../entry.ts";
import { isUnsaved, lossesIn } from "./losses.ts";
import type { RecordedStep } from "../store/segments.ts";

const isUncaptured = (entry: PathState | undefined): boolean => entry?.kind === "uncaptured";

/** Whether there is something to take back or a loss to name. Others' work is neither, nor is a cache that comes or goes. */
function counts(change: PathChange): boolean {
  const { before, after } = change;
  if (!mayBeAgents(change)) return false;
  if (before !== undefined) return !isUncaptured(before) || isUnsaved(before);
  return after?.kind !== "uncaptured" || (after.reason !== "ignored" && isUnsaved(after));
}

/** A new directory does not count if it was made for what does not count, as `logs/` for a log. */
export function makesCheckpoint(changes: ReadonlyArray<PathChange>): boolean {
  const holders = withAncestors(changes.flatMap((change) => (counts(change) ? [] : parent(change.path))));
  const isHolder = ({ path, before, after }: PathChange): boolean =>
    before === undefined && after?.kind === "directory" && holders.has(path);
  return changes.some((change) => counts(change) && !isHolder(change));
}

/**
 * A run that makes what we do not cover, such as a clone, and then removes it has changed nothing, though the removal
 * was rescued. Where the run also lost something, that may be what it made, and the rescued copy all that is left.
 */
export function withoutMadeAndRemoved(steps: ReadonlyArray<RecordedStep>): ReadonlyArray<RecordedStep> {
  const changes = steps.toSorted((a, b) => a.at - b.at).flatMap((step) => step.changes);
  if (!changes.some(({ before, after }) => before === undefined && isUncaptured(after))) return steps;
  const passing = [...Map.groupBy(changes, ({ path }) => path)].flatMap(([path, chain]) => {
    const [first] = chain;
    const came = first?.before === undefined && first?.hold === undefined && isUncaptured(first?.after);
    return came && chain.at(-1)?.after === undefined ? path : [];
  });
  const isPassing = below(passing);
  if (lossesIn(changes.filter(({ path }) => !isPassing(path))).length > 0) return steps;
  return steps.map((step) => ({ ...step, changes: step.changes.filter(({ path }) => !isPassing(path)) }));
}
