// Paths that go back together or not at all: a repository's own data, and the files of a database.
import { databaseFiles, databaseState, isFileLike, mainFileOf } from "../database.ts";
import { type PathChange, type PathState, same } from "../entry.ts";
import { isGitSetting, repositoryDataAt } from "../not-ours.ts";
import type { PathGoal } from "./plan.ts";

export interface UndoSituation {
  /** What is being taken back, oldest first for each path. */
  readonly changes: ReadonlyArray<PathChange>;
  readonly now: (path: string) => PathState | undefined;
  /** The user wants this path back, whatever became of it. */
  readonly isForced: (path: string) => boolean;
  /** With `--git`, hooks and configuration files in `.git` go back too. */
  readonly mayWriteGit?: boolean | undefined;
}

export const NEW_REPOSITORY = "another repository is in its place";
const ONLY_TO_REMOVAL = "this database can go back whole only to just before its removal";

const stays = (path: string, { now }: UndoSituation, why: string): PathGoal => ({ path, entry: now(path), kept: why });

function wholeRepository(top: string, goals: ReadonlyArray<PathGoal>, scene: UndoSituation): ReadonlyArray<PathGoal> {
  const isThere = scene.now(top) !== undefined;
  const own = goals.find(({ path }) => path === top);
  const isWhole = own?.entry !== undefined && goals.every(({ kept, conflict }) => (kept ?? conflict) === undefined);
  if (!isThere && isWhole) return goals;
  const areSettings = goals.every(({ path }) => isGitSetting(path));
  if (isThere && areSettings && scene.mayWriteGit === true) return goals;
  const inPlace = areSettings
    ? "only --git writes into .git"
    : own === undefined
      ? "undo never writes into a repository's own data"
      : NEW_REPOSITORY;
  const why = isThere ? inPlace : "a repository's data goes back only whole";
  const unmet = goals.filter(({ path, entry, conflict }) => conflict !== undefined || !same(entry, scene.now(path)));
  if (unmet.length === 0) return own === undefined ? [] : [own];
  return own === undefined ? unmet.map(({ path }) => stays(path, scene, why)) : [stays(top, scene, why)];
}

function wholeDatabase(
  main: string,
  goals: ReadonlyArray<PathGoal>,
  changes: ReadonlyArray<PathChange>,
  scene: UndoSituation,
): ReadonlyArray<PathGoal> {
  const files = databaseFiles(main);
  const isFile = (path: string): boolean =>
    isFileLike(scene.now(path)) ||
    changes.some((change) => change.path === path && (isFileLike(change.before) || isFileLike(change.after)));
  const states = changes.flatMap(({ database }) => database ?? []);
  if (states.length === 0 && !(isFile(main) && files.slice(1).some(isFile))) return goals;

  // A change of the main file that names no state had no companion beside it. Format 1 names none at all.
  const alone = (entry: PathState | undefined): string =>
    databaseState(main, (path) => (path === main ? entry : undefined));
  const first = (path: string): PathState | undefined => changes.find((change) => change.path === path)?.before;
  const moments = new Set([
    ...states,
    ...changes.flatMap(({ path, before, database }) => (path === main && database === undefined ? alone(before) : [])),
    ...(states.length === 0 ? [databaseState(main, first)] : []),
  ]);
  const isOneMoment = (plan: ReadonlyArray<PathGoal>): boolean =>
    plan.every(({ conflict }) => conflict === undefined) &&
    moments.has(
      databaseState(main, (path) => (plan.find((target) => target.path === path) ?? { entry: scene.now(path) }).entry),
    );
  if (isOneMoment(goals)) return goals;
  const isGone = files.every((path) => scene.now(path) === undefined);
  if (isGone && goals.some(({ path, entry }) => path === main && entry !== undefined)) {
    const asRemoved = goals.map(({ path, entry }): PathGoal => {
      const last = changes.findLast((change) => change.path === path);
      const was = last?.after === undefined ? last?.before : undefined;
      return { path, entry: was, isStale: last?.stale, kept: same(entry, was) ? undefined : ONLY_TO_REMOVAL };
    });
    if (isOneMoment(asRemoved) && asRemoved.every(({ entry }) => entry?.kind !== "uncaptured")) return asRemoved;
  }
  if (scene.isForced(main)) {
    const newer = files.filter(
      (path) => scene.now(path) !== undefined && goals.every((target) => target.path !== path),
    );
    const cleared = [...goals, ...newer.map((path): PathGoal => ({ path, entry: undefined, how: "overwrite" }))];
    if (isOneMoment(cleared)) return cleared;
    // With nothing of it left, even an older main file is better than none.
    if (isGone) return goals.filter(({ path }) => path === main);
  }
  return goals.flatMap((target) => {
    const isAsWanted = target.conflict === undefined && same(target.entry, scene.now(target.path));
    const reason = goals.find(({ kept }) => kept !== undefined)?.kept;
    return isAsWanted
      ? target
      : stays(target.path, scene, reason ?? "the files of this database cannot all go back to one moment");
  });
}

export function keepTogether(goals: ReadonlyArray<PathGoal>, scene: UndoSituation): Array<PathGoal> {
  const changes = Map.groupBy(scene.changes, ({ path }) => mainFileOf(path));
  return [...Map.groupBy(goals, ({ path }) => repositoryDataAt(path) ?? mainFileOf(path))].flatMap(([top, group]) =>
    repositoryDataAt(top) === undefined
      ? wholeDatabase(top, group, changes.get(top) ?? [], scene)
      : wholeRepository(top, group, scene),
  );
}

/** With these paths, all that cannot go back without them. */
export function withInseparables(paths: ReadonlyArray<string>, changes: ReadonlyArray<PathChange>): Array<string> {
  const databases = new Set(changes.flatMap(({ path, database }) => (database === undefined ? [] : mainFileOf(path))));
  return paths.flatMap(
    (path) => repositoryDataAt(path) ?? (databases.has(mainFileOf(path)) ? databaseFiles(path) : path),
  );
}
