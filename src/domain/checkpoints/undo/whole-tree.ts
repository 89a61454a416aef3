// Changes that no step recorded, worked out from a run's baseline and the project as it was later.
import { type PathChange, type FoundChange, mayBeAgents, same } from "../entry.ts";
import { attribute } from "../record/attribute.ts";
import { type Evidence, NO_EVIDENCE } from "../record/evidence.ts";
import { factsOf } from "../record/facts.ts";
import { isNewContent, lossesIn } from "../record/losses.ts";
import { lastSeen, type RecordedRun } from "../store/history.ts";

/** The paths whose state in the baseline `unendedChanges` needs. */
export function sightedPaths(run: RecordedRun): Array<string> {
  return [...run.sightings, ...run.unended].flatMap(({ changes }) => changes.map(({ path }) => path));
}

function attributed(found: ReadonlyArray<FoundChange>, evidence: Evidence, durationMs: number): Array<PathChange> {
  return attribute(factsOf(found, evidence, { durationMs }), evidence);
}

/**
 * All that may be the work of the calls that never ended: what is missing goes back, and the rest is unsure.
 * `sinceBaseline` reaches to the first look after the process died, so what changed later is nobody's but the user's.
 */
export function unendedChanges(run: RecordedRun, sinceBaseline: ReadonlyArray<FoundChange>): Array<PathChange> {
  const present = new Map(sinceBaseline.map((difference) => [difference.path, difference]));
  const commands = run.unended.filter(({ wide }) => wide);
  const during = commands.at(-1)?.command;
  const doubted = (change: PathChange): PathChange =>
    change.after === undefined || !mayBeAgents(change) ? change : { ...change, hold: "unsure", during };
  const found = new Map<string, PathChange>();
  if (commands.length > 0) {
    const states = lastSeen(run, new Map(sinceBaseline.map(({ path, before }) => [path, before])));
    const differences = Array.from(states, ([path, before]) => ({ ...present.get(path), path, before })).filter(
      ({ path, before, after }) => !present.has(path) || !same(before, after),
    );
    const writes = commands.flatMap((call) => call.writes ?? []);
    const evidence = { ...NO_EVIDENCE, writes, isConfined: commands.every(({ confined }) => confined === true) };
    for (const change of attributed(differences, evidence, Infinity))
      if (change.hold !== "foreign") found.set(change.path, doubted(change));
  }
  for (const target of run.unended.flatMap(({ changes }) => changes).reverse()) {
    const later = present.get(target.path);
    found.set(target.path, later ? doubted({ ...target, after: later.after }) : { ...target, hold: "unended", during });
  }
  return [...found.values()];
}

/** One change for each path, from its state before `first` began, whoever changed it since. */
export function changesSince(
  first: RecordedRun | undefined,
  recorded: ReadonlyArray<PathChange>,
  sinceBaseline: ReadonlyArray<FoundChange>,
): Array<PathChange> {
  const found = new Map<string, PathChange>();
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
  const aimed = [...found.values()].flatMap(({ path, hold }) => (hold === "live" ? [] : [path]));
  const changes = attributed(sinceBaseline, { ...NO_EVIDENCE, aimed }, 0);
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
