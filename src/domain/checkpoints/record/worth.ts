// Which of a run's changes are worth keeping, and whether they make it a checkpoint.
import { ancestors, parent } from "../../paths/paths.ts";
import { below } from "./attribute.ts";
import type { Change, Entry } from "../entry.ts";
import { isUnsaved, lossesIn } from "./losses.ts";
import type { Step } from "../store/segments.ts";

const isUncaptured = (entry: Entry | undefined): boolean => entry?.kind === "uncaptured";

/** Nothing of the agent's to take back or to mourn: others' work, a cache that went, an ignored directory that came. */
function isTrifle({ before, after, hold }: Change): boolean {
  if (hold === "live" || hold === "shared" || hold === "foreign") return true;
  if (before !== undefined) return isUncaptured(before) && !isUnsaved(before);
  return after?.kind === "uncaptured" && (after.reason === "ignored" || !isUnsaved(after));
}

/** A directory that was made only to hold trifles is one too. */
export function makesCheckpoint(changes: ReadonlyArray<Change>): boolean {
  const holders = new Set(changes.filter(isTrifle).flatMap(({ path }) => ancestors(parent(path))));
  return changes.some(
    (change) =>
      !isTrifle(change) &&
      !(change.before === undefined && change.after?.kind === "directory" && holders.has(change.path)),
  );
}

/**
 * A run that makes what we do not cover, such as a clone, and then removes it has changed nothing, though the removal
 * was rescued. Where the run also lost something, that may be what it made, and the rescued copy all that is left.
 */
export function withoutPassingThings(steps: ReadonlyArray<Step>): ReadonlyArray<Step> {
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
