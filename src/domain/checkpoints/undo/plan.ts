// From what each path should become to changes that are possible without recursion and without following a link.
import { below, withAncestors } from "../../paths/path-sets.ts";
import { child, parent } from "../../paths/paths.ts";
import { withDatabases } from "../database.ts";
import { type PathChange, type PathState, same, UNCAPTURED } from "../entry.ts";
import type { MadeWritable } from "../store/journal.ts";

const OWNER_WRITES = 0o300;
const NEW_DIRECTORY: PathState = { kind: "directory", mode: 0o755 };

/** The disk as it is, around the paths of an undo. */
export interface Present {
  /** The paths and all their ancestors. What lies behind a link, or is spelled in another case, is absent. */
  readonly entries: ReadonlyMap<string, PathState | undefined>;
  /** The names in the directories among them; none for one that cannot be listed. */
  readonly names: ReadonlyMap<string, ReadonlySet<string>>;
  /** Absent paths whose place is taken by the same name in another letter case. */
  readonly shadowed: ReadonlySet<string>;
  /** Whether the disk takes names that differ in letter case for the same. */
  readonly ignoresCase: boolean;
}

/** What the history asks of one path. */
export interface PathGoal {
  readonly path: string;
  readonly entry: PathState | undefined;
  readonly how?: "merge" | "overwrite" | undefined;
  readonly kept?: string | undefined;
  /** It is kept because it is unsure, and this command was running. */
  readonly during?: string | undefined;
  readonly conflict?: string | undefined;
  /** What comes back is a copy from earlier than the run. */
  readonly isStale?: boolean | undefined;
}

export interface Remark {
  readonly path: string;
  /** Empty where it goes without saying. */
  readonly why: string;
  readonly during?: string | undefined;
  /** There is nothing at the path, and nothing to put there. */
  readonly isGone?: boolean | undefined;
}

/** `before` is what is there now. */
export interface Restoration extends PathChange {
  readonly how: PathGoal["how"];
  readonly isStale?: boolean | undefined;
}

export interface Plan {
  /** Shallowest first. */
  readonly changes: ReadonlyArray<Restoration>;
  readonly kept: ReadonlyArray<Remark>;
  /** `--force` overwrites these. */
  readonly conflicts: ReadonlyArray<Remark>;
  /** These stop the undo even with `--force`. */
  readonly obstacles: ReadonlyArray<Remark>;
  readonly unlocked: ReadonlyArray<MadeWritable>;
}

export const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1);
const isDirectory = (entry: PathState | undefined): boolean => entry?.kind === "directory";

export function writableMode(mode: number): number {
  return mode | OWNER_WRITES;
}

/** Moves the directories that would still hold something from `changes` to `kept`. */
function sparingDirectories(changes: Map<string, Restoration>, present: Present, kept: Array<Remark>): void {
  const explained = withAncestors(kept.map(({ path }) => parent(path)));
  for (const { path, before, after } of [...changes.values()].sort(byPath).reverse()) {
    if (!isDirectory(before) || isDirectory(after)) continue;
    const goes = (name: string): boolean => {
      const change = changes.get(child(path, name));
      return change !== undefined && change.after === undefined;
    };
    const names = present.names.get(path);
    if (names === undefined || [...names].every(goes)) continue;
    changes.delete(path);
    if (after === undefined && explained.has(path)) continue;
    const loss = after === undefined ? "" : `, so the ${after.kind} is not restored`;
    kept.push({ path, why: `holds files that are not this undo's to remove${loss}` });
    for (let above = path; !explained.has(above); above = parent(above)) explained.add(above);
  }
}

/** Adds the missing directories above what is restored, and gives the paths that cannot be reached. */
function reach(changes: Map<string, Restoration>, present: Present): Array<Remark> {
  const blocked: Array<Remark> = [];
  const reached = new Set<string>();
  for (const { path, after } of [...changes.values()].sort(byPath)) {
    if (after === undefined) continue;
    const unchecked: Array<string> = [];
    for (let above = parent(path); !reached.has(above) && above !== unchecked.at(-1); above = parent(above))
      unchecked.push(above);
    for (const above of unchecked.reverse()) {
      const now = present.entries.get(above);
      const change = changes.get(above);
      const final = change === undefined ? now : change.after;
      if (final === undefined || isDirectory(final)) reached.add(above);
      if (isDirectory(final)) continue;
      if (final !== undefined) {
        blocked.push({ path, why: `its directory is now ${final.kind === "link" ? "a link" : "something else"}` });
        changes.delete(path);
        break;
      }
      if (isDirectory(now)) changes.delete(above);
      else changes.set(above, { path: above, before: now, after: NEW_DIRECTORY, how: undefined });
    }
  }
  return blocked;
}

function obstaclesTo(changes: ReadonlyArray<Restoration>, present: Present): Array<Remark> {
  const freed = new Set(changes.flatMap(({ path, after }) => (after === undefined ? [path.toLowerCase()] : [])));
  const claims = Map.groupBy(changes, ({ path, after }) => after && path.toLowerCase());
  return changes.flatMap(({ path, before, after }) => {
    if (isDirectory(before) && !isDirectory(after) && !present.names.has(path))
      return [{ path, why: "cannot be listed" }];
    if (before?.kind === "uncaptured") return [{ path, why: `cannot be saved first: ${UNCAPTURED[before.reason]}` }];
    const hasRival = present.ignoresCase && after !== undefined && claims.get(path.toLowerCase())?.length !== 1;
    const isBlocked = hasRival || (present.shadowed.has(path) && !freed.has(path.toLowerCase()));
    return isBlocked ? [{ path, why: "the same name in another letter case is in the way" }] : [];
  });
}

export function makePlan(goals: ReadonlyArray<PathGoal>, present: Present): Plan {
  const remarks = (field: "kept" | "conflict"): Array<Remark> =>
    goals.flatMap(({ path, entry, during, [field]: why }) => {
      return why === undefined ? [] : [{ path, why, during, isGone: field === "kept" && entry === undefined }];
    });
  const kept = remarks("kept");
  const wanted = new Map<string, Restoration>();
  for (const { path, entry, how, isStale } of goals) {
    const before = present.entries.get(path);
    if (!same(before, entry)) wanted.set(path, { path, before, after: entry, how, isStale });
  }
  sparingDirectories(wanted, present, kept);
  // Half of a move would be worse than none, so a path that cannot come back stops everything.
  const blocked = reach(wanted, present);
  const changes = withDatabases([...wanted.values()].sort(byPath), (path) => present.entries.get(path));
  const unlocked = [...new Set(changes.map(({ path }) => parent(path)))].sort().flatMap((path) => {
    const entry = present.entries.get(path);
    return entry?.kind === "directory" && writableMode(entry.mode) !== entry.mode ? [{ path, mode: entry.mode }] : [];
  });
  const obstacles = [...blocked, ...obstaclesTo(changes, present)];
  return { changes, kept: kept.sort(byPath), conflicts: remarks("conflict").sort(byPath), obstacles, unlocked };
}

/** Whether two plans would do the same to the same files. */
export function samePlan(a: Plan, b: Plan): boolean {
  const matches = ({ path, before, after }: PathChange, index: number): boolean => {
    const other = b.changes[index];
    return other?.path === path && same(before, other.before) && same(after, other.after);
  };
  return a.changes.length === b.changes.length && a.changes.every(matches);
}

/** Only a write in place reaches a file's other names. It is done only while the file is still that very one. */
export function isInPlace({ before, after }: PathChange): boolean {
  return before?.kind === "file" && after?.kind === "file" && after.inode !== undefined && before.inode === after.inode;
}

export interface Operation {
  readonly action: "remove" | "put" | "set-mode";
  readonly change: PathChange;
}

/** Whatever can wait is removed last, so that a fault stops an undo with too many files rather than too few. */
export function operationsFor(changes: ReadonlyArray<PathChange>): Array<Operation> {
  const puts = changes.filter(
    ({ before, after }) => after !== undefined && !(isDirectory(before) && isDirectory(after)),
  );
  const claimed = new Set(puts.map(({ path }) => path.toLowerCase()));
  const removals = changes
    .filter(({ before, after }) => before && (after === undefined || isDirectory(before) !== isDirectory(after)))
    .reverse();
  const isBelowClaimed = below(removals.flatMap(({ path }) => (claimed.has(path.toLowerCase()) ? path : [])));
  const { inTheWay = [], others = [] } = Object.groupBy(removals, ({ path }) =>
    isBelowClaimed(path) ? "inTheWay" : "others",
  );
  // Windows must know whether a link leads to a directory.
  const linksLast = puts.toSorted((a, b) => Number(a.after?.kind === "link") - Number(b.after?.kind === "link"));
  const as = (action: Operation["action"], list: ReadonlyArray<PathChange>): Array<Operation> =>
    list.map((change) => ({ action, change }));
  return [
    ...as("remove", inTheWay),
    ...as("put", linksLast),
    ...as("remove", others),
    ...as("set-mode", changes.filter(({ after }) => isDirectory(after)).reverse()),
  ];
}

/** The paths at which the disk was in another state for the second plan than for the first. */
export function movedBetween(a: Plan, b: Plan): Array<string> {
  const earlier = new Map(a.changes.map(({ path, before }) => [path, before]));
  return b.changes.flatMap(({ path, before }) => (earlier.has(path) && !same(earlier.get(path), before) ? path : []));
}
