// What it means for an undo that the user has named some paths.
import { below, withAncestors } from "../../paths/path-sets.ts";
import { parent } from "../../paths/paths.ts";
import { mainFileOf } from "../database.ts";
import type { PathChange } from "../entry.ts";
import { repositoryDataAt } from "../not-ours.ts";
import type { Remark } from "./plan.ts";
import { withInseparables } from "./together.ts";

/** The changes at or below the named paths, and those without which these could not be taken back. */
export function within(changes: ReadonlyArray<PathChange>, named: ReadonlyArray<string>): Array<PathChange> {
  const isNamed = below(withInseparables(named, changes));
  const chosen = changes.filter(({ path }) => isNamed(path));
  // A change of letter case is a removal and a creation, and neither half can go alone.
  const half = (path: string, isCreation: boolean): string => `${isCreation} ${path.toLowerCase()}`;
  const isHalf = ({ before, after }: PathChange): boolean => before === undefined || after === undefined;
  const wanted = new Set(chosen.filter(isHalf).map(({ path, before }) => half(path, before !== undefined)));
  const halves = changes.filter(
    (change) => isHalf(change) && wanted.has(half(change.path, change.before === undefined)),
  );
  const above = withAncestors([...chosen, ...halves].map(({ path }) => path));
  const directories = changes.filter(
    ({ path, before, after }) => above.has(path) && (before?.kind === "directory") !== (after?.kind === "directory"),
  );
  const paths = new Set([...chosen, ...halves, ...directories].map(({ path }) => path));
  return changes.filter(({ path }) => paths.has(path));
}

/** What the user has chosen to take back although an undo would keep it. */
export interface Picks {
  /** The undo is of these paths alone. A directory that merely holds a kept path does not pick it. */
  readonly paths?: ReadonlyArray<string> | undefined;
  /** All unsure changes, or those at these paths. */
  readonly unsure?: boolean | ReadonlyArray<string> | undefined;
}

/** Tells whether the user has picked a change that an undo would keep. */
export function insistence({ paths = [], unsure = false }: Picks): (change: PathChange) => boolean {
  const named = new Set(paths);
  const picked = new Set([...paths, ...(typeof unsure === "boolean" ? [] : unsure)]);
  const abovePicked = withAncestors(picked);
  return ({ path, before, after, hold, ignored, database }) => {
    const whole = repositoryDataAt(path) ?? (database === undefined ? undefined : mainFileOf(path));
    if (hold === "unsure" || hold === "unended") {
      const isItsDirectory = before === undefined && after?.kind === "directory" && abovePicked.has(path);
      return unsure === true || picked.has(whole ?? path) || isItsDirectory;
    }
    const isKept = hold !== undefined || whole !== undefined || after?.kind === "uncaptured" || ignored === true;
    return (isKept || (before?.kind === "file" && before.unsound === true)) && named.has(whole ?? path);
  };
}

/** The kept paths worth a row: no directory above a named path, and no file that stays because its directory does. */
export function relevant(kept: ReadonlyArray<Remark>, named: ReadonlyArray<string> = []): Array<Remark> {
  const above = withAncestors(named.map(parent));
  const reasons = new Map(kept.map(({ path, why }) => [path, why]));
  return kept.filter(
    ({ path, why }) => why !== "" && (!above.has(path) || named.includes(path)) && reasons.get(parent(path)) !== why,
  );
}
