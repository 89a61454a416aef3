// From the steps of a run to one clean chain of changes for each path.
import { type PathChange, type PathState, entryKey, same } from "../entry.ts";

/** What changed between two looks at the disk. */
export interface RecordedStep {
  readonly from: number;
  readonly at: number;
  /** When the look that began at `at` was over. */
  readonly until?: number | undefined;
  /** Where it made files: the paths that its commands `named`, and whether they may have read others. */
  readonly opaque?: boolean | undefined;
  readonly named?: ReadonlyArray<string> | undefined;
  /** The start of the command that was running. */
  readonly command?: string | undefined;
  /** It looked at the project, and not at one call's target. */
  readonly wide: boolean;
  readonly changes: ReadonlyArray<PathChange>;
}

/** Changes of one path with nobody else's change between them. */
export interface Segment extends PathChange {
  /** The keys of the states between `before` and `after`. */
  readonly passed: ReadonlySet<string>;
  /** Why `before` is not the state that the agent found, but that with what git has brought. */
  readonly stays?: string | undefined;
}

interface Timed {
  readonly from: number;
  readonly at: number;
  readonly change: PathChange;
}

/** Calls that ran at once may each have seen the same change, or a part of it. */
function coalesce(sightings: ReadonlyArray<Timed>): Array<PathChange> {
  const joined: Array<Timed> = [];
  for (const next of sightings.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last === undefined || last.at <= next.from) joined.push(next);
    else {
      const { after } = (next.at > last.at ? next : last).change;
      const hold = next.change.hold === undefined ? undefined : last.change.hold;
      const change = { ...last.change, after, hold };
      joined[joined.length - 1] = { from: last.from, at: Math.max(last.at, next.at), change };
    }
  }
  return joined.map(({ change }) => change);
}

/** The changes of some steps, oldest first for each path. Paths that ended as they began are left out, but for those `kept`. */
export function netChanges(
  steps: ReadonlyArray<RecordedStep>,
  kept: ReadonlySet<string> = new Set(),
): Array<PathChange> {
  const sightings = steps.flatMap(({ from, at, command, changes }) =>
    changes.map((change) => ({
      from,
      at,
      change: { ...change, at, during: change.hold === "unsure" ? command : undefined },
    })),
  );
  return [...Map.groupBy(sightings, ({ change }) => change.path).values()]
    .map(coalesce)
    .filter((chain) => segmentsOf(chain).length > 0 || kept.has(chain[0]?.path ?? ""))
    .flat();
}

function continues(last: PathChange, next: PathChange): boolean {
  if (last.hold === "unended" || next.hold === "unended" || !same(last.after, next.before)) return false;
  const cameAndWent =
    (last.hold === "live" || last.hold === "output") && last.before === undefined && next.after === undefined;
  return last.hold === next.hold || cameAndWent;
}

/** Joins the changes of one path, given oldest first. */
function segmentsOf(chain: ReadonlyArray<PathChange>): Array<Segment> {
  const segments: Array<PathChange & { after: PathState | undefined; readonly passed: Set<string> }> = [];
  for (const change of chain) {
    const last = segments.at(-1);
    if (last !== undefined && continues(last, change)) {
      last.passed.add(entryKey(last.after));
      last.after = change.after;
    } else segments.push({ ...change, after: change.after, passed: new Set() });
  }
  return segments.filter(({ before, after, hold }) => hold === "unended" || !same(before, after));
}

export function segmentsByPath(changes: ReadonlyArray<PathChange>): Map<string, Array<Segment>> {
  const chains = Map.groupBy(changes, ({ path }) => path);
  return new Map(Array.from(chains, ([path, chain]) => [path, segmentsOf(chain)]));
}
