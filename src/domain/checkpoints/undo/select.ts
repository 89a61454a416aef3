// From what the user typed to the runs, and the paths of them, that an undo takes back.
import * as Result from "effect/Result";
import { ancestors, parent } from "../../paths/paths.ts";
import { oneLine } from "../../text/text.ts";
import { below } from "../record/attribute.ts";
import { mainFileOf } from "../database.ts";
import type { Change } from "../entry.ts";
import type { History, RecordedRun, Undo } from "../store/history.ts";
import type { Take } from "../store/journal.ts";
import { repositoryDataAt } from "../not-ours.ts";
import type { Remark } from "./plan.ts";
import type { UndoRequest } from "./request.ts";
import type { Taken } from "./taken.ts";
import { withInseparables } from "./together.ts";

export interface Numbered {
  readonly number: number;
  /** `undefined` once it is pruned. */
  readonly run: RecordedRun | undefined;
}

export interface Selection {
  /** `checkpoint 2`, `checkpoints 2 to 4` or `pre-undo-1`. */
  readonly what: string;
  /** Oldest first. */
  readonly entries: ReadonlyArray<RecordedRun | Undo>;
}

export function numbered(history: History, conversation: ReadonlyArray<string>): Array<Numbered> {
  return [...new Set(conversation)]
    .filter((id) => history.runs.has(id) || history.dropped.has(id))
    .map((id, index) => ({ number: index + 1, run: history.runs.get(id) }));
}

/** The run or undo that a number, an id or `pre-undo-<k>` names, with its number if it is of this conversation. */
export function lookUp(
  history: History,
  conversation: ReadonlyArray<string>,
  name: string,
): Result.Result<
  { readonly entry: RecordedRun | Undo; readonly number: number | undefined; readonly what: string },
  string
> {
  const own = numbered(history, conversation).find(({ number, run }) => String(number) === name || run?.id === name);
  const undo = [...history.undos.values()].find(({ number }) => number !== undefined && `pre-undo-${number}` === name);
  const entry = own?.run ?? undo ?? history.runs.get(name);
  const what = undo === undefined ? `checkpoint ${own?.number ?? name}` : name;
  if (entry !== undefined) return Result.succeed({ entry, number: own?.number, what });
  return Result.fail(
    own !== undefined || history.dropped.has(name)
      ? `Checkpoint ${name} is gone: it was pruned for its age or for room.`
      : `There is no checkpoint ${oneLine(name)}. /checkpoints lists them.`,
  );
}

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
  return takes.map(({ id, paths }) => ({ id, paths: paths?.filter((path) => !standing.has(path)) }));
}

/** That a directory above the named paths stays goes without saying, and so do the files in one that stays. */
export function relevant(kept: ReadonlyArray<Remark>, named: ReadonlyArray<string> = []): Array<Remark> {
  const above = new Set(named.flatMap((path) => ancestors(path).slice(1)));
  const reasons = new Map(kept.map(({ path, why }) => [path, why]));
  return kept.filter(
    ({ path, why }) => (!above.has(path) || named.includes(path)) && reasons.get(parent(path)) !== why,
  );
}

/** The selected runs, and those that follow in the conversation, checkpoints or not. */
export function runsSince({ entries }: Selection, conversation: ReadonlyArray<string>): Array<string> {
  const ids = entries.map(({ id }) => id);
  const first = conversation.indexOf(ids[0] ?? "");
  return first < 0 ? ids : conversation.slice(first);
}

/** `paths` are absolute. Without a target it passes over the `barren` runs. The failure says why there is nothing to undo. */
export function select(
  history: History,
  taken: Taken,
  conversation: ReadonlyArray<string>,
  { target, paths, all }: UndoRequest,
  barren: ReadonlySet<string>,
): Result.Result<Selection, string> {
  const checkpoints = numbered(history, conversation);
  if (target === undefined) {
    const stands = (run: RecordedRun): boolean =>
      taken.statusOf(run) !== "undone" &&
      !barren.has(run.id) &&
      (paths === undefined ||
        all === true ||
        run.unended.length > 0 ||
        within(run.changes, paths).some(({ path }) => !taken.has(run.id, path)));
    const latest = checkpoints.findLast(({ run }) => run !== undefined && stands(run));
    if (latest?.run !== undefined) {
      return Result.succeed({ what: `checkpoint ${latest.number}`, entries: [latest.run] });
    }
    if (checkpoints.length === 0) return Result.fail("Nothing to undo: this conversation has no checkpoint.");
    return Result.fail(`Nothing to undo: no checkpoint ${paths ? "that changed these paths " : ""}is left standing.`);
  }
  return Result.map(lookUp(history, conversation, target), ({ entry, number, what }) => {
    if (number === undefined) return { what, entries: [entry] };
    const later = checkpoints.slice(number);
    const last = later.findLast(({ run }) => run !== undefined && taken.statusOf(run) !== "undone");
    const entries = [entry, ...later.flatMap(({ run }) => run ?? [])];
    return { what: last === undefined ? what : `checkpoints ${number} to ${last.number}`, entries };
  });
}
