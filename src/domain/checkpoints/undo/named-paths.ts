// What it means for an undo that the user has named some paths.
import { ancestors, parent } from "../../paths/paths.ts";
import { mainFileOf } from "../database.ts";
import type { Change } from "../entry.ts";
import { repositoryDataAt } from "../not-ours.ts";
import { below } from "../record/attribute.ts";
import type { Take } from "../store/journal.ts";
import type { Remark } from "./plan.ts";
import { withInseparables } from "./together.ts";

/** The changes at or below the named paths, and those without which these could not be taken back. */
export function within(changes: ReadonlyArray<Change>, named: ReadonlyArray<string>): Array<Change> {
  const tops = new Set(withInseparables(named, changes));
  const isNamed = (path: string): boolean => ancestors(path).some((above) => tops.has(above));
  const chosen = changes.filter(({ path }) => isNamed(path));
  // A change of letter case is a removal and a creation, and neither half can go alone.
  const half = (path: string, isCreation: boolean): string => `${isCreation} ${path.toLowerCase()}`;
  const isHalf = ({ before, after }: Change): boolean => before === undefined || after === undefined;
  const wanted = new Set(chosen.filter(isHalf).map(({ path, before }) => half(path, before !== undefined)));
  const halves = changes.filter(
    (change) => isHalf(change) && wanted.has(half(change.path, change.before === undefined)),
  );
  const above = new Set([...chosen, ...halves].flatMap(({ path }) => ancestors(path)));
  const directories = changes.filter(
    ({ path, before, after }) => above.has(path) && (before?.kind === "directory") !== (after?.kind === "directory"),
  );
  const paths = new Set([...chosen, ...halves, ...directories].map(({ path }) => path));
  return changes.filter(({ path }) => paths.has(path));
}

/**
 * Naming a path that an undo would keep is the way to take it back after all. For what another pi may have made,
 * a directory above will do, since only the user can tell, and there may be many.
 */
export function insistence(named: ReadonlyArray<string> = []): (change: Change) => boolean {
  const isBelowNamed = below(named);
  return ({ path, after, hold, ignored, database }) => {
    if (hold === "disputed") return isBelowNamed(path);
    const whole = repositoryDataAt(path) ?? (database === undefined ? undefined : mainFileOf(path));
    const isHeld = hold !== undefined && hold !== "unended";
    return (
      (isHeld || whole !== undefined || after?.kind === "uncaptured" || ignored === true) &&
      named.includes(whole ?? path)
    );
  };
}

/** An undo of some paths has not taken back what it kept, nor the directories that hold that. */
export function settledOf(takes: ReadonlyArray<Take>, kept: ReadonlyArray<Remark>): Array<Take> {
  const standing = new Set(kept.flatMap(({ path }) => ancestors(path)));
  return takes.map((take) => ({ ...take, paths: take.paths?.filter((path) => !standing.has(path)) }));
}

/** That a directory above the named paths stays goes without saying, and so do the files in one that stays. */
export function relevant(kept: ReadonlyArray<Remark>, named: ReadonlyArray<string> = []): Array<Remark> {
  const above = new Set(named.flatMap((path) => ancestors(path).slice(1)));
  const reasons = new Map(kept.map(({ path, why }) => [path, why]));
  return kept.filter(
    ({ path, why }) => (!above.has(path) || named.includes(path)) && reasons.get(parent(path)) !== why,
  );
}
