// Paths that go back together or not at all: a repository's own data, and the files of a database.
import { databaseFiles, databaseState, isFileLike, mainFileOf } from "../database.ts";
import { type Change, type Entry, same } from "../entry.ts";
import { repositoryDataAt } from "../not-ours.ts";
import type { Wish } from "./plan.ts";

export interface Scene {
  /** What is being taken back, oldest first for each path. */
  readonly changes: ReadonlyArray<Change>;
  readonly now: (path: string) => Entry | undefined;
  /** The user wants this path back, whatever became of it. */
  readonly isForced: (path: string) => boolean;
}

const stays = (path: string, { now }: Scene, why: string): Wish => ({ path, entry: now(path), kept: why });

function wholeRepository(top: string, wishes: ReadonlyArray<Wish>, scene: Scene): ReadonlyArray<Wish> {
  const isThere = scene.now(top) !== undefined;
  const own = wishes.find(({ path }) => path === top);
  const isWhole = own?.entry !== undefined && wishes.every(({ kept, conflict }) => (kept ?? conflict) === undefined);
  if (!isThere && isWhole) return wishes;
  const why = isThere ? "undo never writes into a repository's own data" : "a repository's data goes back only whole";
  const unmet = wishes.filter(({ path, entry, conflict }) => conflict !== undefined || !same(entry, scene.now(path)));
  if (unmet.length === 0) return own === undefined ? [] : [own];
  return own === undefined ? unmet.map(({ path }) => stays(path, scene, why)) : [stays(top, scene, why)];
}

function wholeDatabase(
  main: string,
  wishes: ReadonlyArray<Wish>,
  changes: ReadonlyArray<Change>,
  scene: Scene,
): ReadonlyArray<Wish> {
  const files = databaseFiles(main);
  const isFile = (path: string): boolean =>
    isFileLike(scene.now(path)) ||
    changes.some((change) => change.path === path && (isFileLike(change.before) || isFileLike(change.after)));
  const states = changes.flatMap(({ database }) => database ?? []);
  if (states.length === 0 && !(isFile(main) && files.slice(1).some(isFile))) return wishes;

  // A change of the main file that names no state had no companion beside it. Format 1 names none at all.
  const alone = (entry: Entry | undefined): string =>
    databaseState(main, (path) => (path === main ? entry : undefined));
  const first = (path: string): Entry | undefined => changes.find((change) => change.path === path)?.before;
  const moments = new Set([
    ...states,
    ...changes.flatMap(({ path, before, database }) => (path === main && database === undefined ? alone(before) : [])),
    ...(states.length === 0 ? [databaseState(main, first)] : []),
  ]);
  const isOneMoment = (plan: ReadonlyArray<Wish>): boolean =>
    plan.every(({ conflict }) => conflict === undefined) &&
    moments.has(
      databaseState(main, (path) => (plan.find((wish) => wish.path === path) ?? { entry: scene.now(path) }).entry),
    );
  if (isOneMoment(wishes)) return wishes;
  if (scene.isForced(main)) {
    const newer = files.filter((path) => scene.now(path) !== undefined && wishes.every((wish) => wish.path !== path));
    const cleared = [...wishes, ...newer.map((path): Wish => ({ path, entry: undefined, how: "overwrite" }))];
    if (isOneMoment(cleared)) return cleared;
    // With nothing of it left, even an older main file is better than none.
    if (files.every((path) => scene.now(path) === undefined)) return wishes.filter(({ path }) => path === main);
  }
  return wishes.flatMap((wish) => {
    const isAsWanted = wish.conflict === undefined && same(wish.entry, scene.now(wish.path));
    return isAsWanted ? wish : stays(wish.path, scene, "the files of this database cannot all go back to one moment");
  });
}

export function keepTogether(wishes: ReadonlyArray<Wish>, scene: Scene): Array<Wish> {
  const changes = Map.groupBy(scene.changes, ({ path }) => mainFileOf(path));
  return [...Map.groupBy(wishes, ({ path }) => repositoryDataAt(path) ?? mainFileOf(path))].flatMap(([top, group]) =>
    repositoryDataAt(top) === undefined
      ? wholeDatabase(top, group, changes.get(top) ?? [], scene)
      : wholeRepository(top, group, scene),
  );
}

/** With these paths, all that cannot go back without them. */
export function withInseparables(paths: ReadonlyArray<string>, changes: ReadonlyArray<Change>): Array<string> {
  const databases = new Set(changes.flatMap(({ path, database }) => (database === undefined ? [] : mainFileOf(path))));
  return paths.flatMap(
    (path) => repositoryDataAt(path) ?? (databases.has(mainFileOf(path)) ? databaseFiles(path) : path),
  );
}
