// A moved directory goes back whole or stays whole: half of a repository in each place is worse than either.
import { ancestors, isWithin } from "../../paths/paths.ts";
import type { FoundChange } from "../entry.ts";
import { isUnsaved } from "./losses.ts";
import { withAncestors } from "../../paths/path-sets.ts";

export interface PathMove {
  readonly from: string;
  readonly to: string | undefined;
  /** `spared` lies in the temporary directory or in build output, which nobody misses. `missing` is yet to be made. */
  readonly source: "present" | "spared" | "missing";
}

/** Where a command moves a path to, unless it may go on to remove some of it there, as it does what is `doomed`. */
export function restingPlaceOf(
  path: string,
  moves: ReadonlyArray<PathMove>,
  doomed: ReadonlyArray<string>,
): string | undefined {
  const to = moves.find(({ from }) => from === path)?.to;
  const isSafe = to !== undefined && doomed.every((other) => !isWithin(other, to) && !isWithin(to, other));
  return isSafe ? to : undefined;
}

/** A limit on the lost paths whose new place is sought, since each costs a pass over the changes. */
const MOST_SOUGHT = 50;

/** The places of the moved directories that cannot go back whole, old and new. `isUnseen` marks only copies. */
export function stayingMoves(
  differences: ReadonlyArray<FoundChange>,
  plain: ReadonlyArray<PathMove>,
  isUnseen: (difference: FoundChange) => boolean,
): Array<string> {
  const gone = new Set(differences.flatMap(({ path, before, after }) => (before && !after ? path : [])));
  const made = new Set(differences.flatMap(({ path, before, after }) => (!before && after ? path : [])));
  const isStuck = (change: FoundChange): boolean =>
    (gone.has(change.path) && isUnsaved(change.before)) ||
    (made.has(change.path) && (isUnsaved(change.after) || isUnseen(change)));
  const stuck = differences.filter(isStuck).map(({ path }) => path);
  if (stuck.length === 0) return [];

  const pairs = plain.flatMap(({ from, to }) => (to && gone.has(from) && made.has(to) ? [[from, to] as const] : []));
  // A program's move shows as a directory that has gone, and a new one with the same names in it.
  const lost = stuck.filter((path) => gone.has(path)).slice(0, MOST_SOUGHT);
  for (const path of lost) {
    for (const from of ancestors(path).slice(1)) {
      if (!gone.has(from)) break;
      const inside = [...gone].flatMap((other) => (isWithin(from, other) ? other.slice(from.length) : []));
      const tail = path.slice(from.length);
      const places = [...made].flatMap((other) => (other.endsWith(tail) ? other.slice(0, -tail.length) : []));
      const to = places.find((place) => inside.every((rest) => made.has(place + rest)));
      if (to !== undefined) pairs.push([from, to]);
    }
  }
  const holders = withAncestors(stuck);
  return pairs.filter((places) => places.some((place) => holders.has(place))).flat();
}
