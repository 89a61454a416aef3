// Changes that no step recorded, worked out from a run's baseline and the project as it is now.
import { attribute, NO_EVIDENCE } from "../record/attribute.ts";
import { type Change, type Difference, same } from "../entry.ts";
import { lastSeen, type RecordedRun } from "../store/history.ts";
import { isNewContent, lossesIn } from "../record/losses.ts";

/** The paths whose state in the baseline `unendedChanges` needs. */
export function sightedPaths(run: RecordedRun): Array<string> {
  return run.sightings.flatMap(({ changes }) => changes.map(({ path }) => path));
}

/** All that may be the work of the calls that never ended. `sinceBaseline` matters only for a shell call. */
export function unendedChanges(run: RecordedRun, sinceBaseline: ReadonlyArray<Difference>): Array<Change> {
  const found = new Map<string, Change>();
  if (run.unended.some(({ wide }) => wide)) {
    const present = new Map(sinceBaseline.map((difference) => [difference.path, difference]));
    const states = lastSeen(run, new Map(sinceBaseline.map(({ path, before }) => [path, before])));
    const differences = Array.from(states, ([path, before]) => ({ ...present.get(path), path, before })).filter(
      ({ path, before, after }) => !present.has(path) || !same(before, after),
    );
    for (const change of attribute(differences, NO_EVIDENCE)) {
      found.set(change.path, change.hold === "live" ? change : { ...change, hold: "unended" });
    }
  }
  const targets = run.unended.flatMap(({ changes }) => changes);
  for (const target of targets.toReversed()) found.set(target.path, { ...target, hold: "unended" });
  return [...found.values()];
}

/** One change for each path, from its state before `first` began, whoever changed it since. */
export function changesSince(
  first: RecordedRun | undefined,
  recorded: ReadonlyArray<Change>,
  sinceBaseline: ReadonlyArray<Difference>,
): Array<Change> {
  const found = new Map<string, Change>();
  for (const [path, chain] of Map.groupBy(recorded, ({ path }) => path)) {
    const isLive = chain.every(({ hold }) => hold === "live");
    const hold = isLive ? "live" : chain.find(({ hold }) => hold === "only-copy" || hold === "moved")?.hold;
    found.set(path, { ...chain[0], path, after: undefined, hold });
  }
  // An edit does not wait for the baseline, which may therefore hold its result.
  const early = first?.sightings.filter(
    (step) => step.t === "step" && !step.wide && step.from < (first.baseline?.at ?? 0),
  );
  const isEarly = new Set(early?.flatMap(({ changes }) => changes.map(({ path }) => path)));
  const handed = [...found.values()].flatMap(({ path, hold }) => (hold === "live" ? [] : [path]));
  const changes = attribute(sinceBaseline, { ...NO_EVIDENCE, handed });
  const saved = changes.filter(({ path }) => (found.get(path)?.before?.kind ?? "uncaptured") === "uncaptured");
  const hasLoss = lossesIn(saved).length > 0;
  for (const change of changes) {
    const recordedOnly = found.get(change.path);
    // What was rescued is known better than the baseline knows it.
    const isRescued =
      recordedOnly?.before !== undefined && (change.before?.kind === "uncaptured" || change.stale === true);
    if (isEarly.has(change.path) || isRescued) continue;
    const hold = change.hold ?? (hasLoss && isNewContent(change) ? "only-copy" : undefined);
    found.set(change.path, { ...change, after: undefined, hold: recordedOnly?.hold ?? hold });
  }
  return [...found.values()];
}
