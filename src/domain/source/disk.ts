import * as Result from "effect/Result";
import { compileGlob, hasWildcard } from "../paths/globs.ts";
import { ancestors, baseName, child, resolve } from "../paths/paths.ts";
import type { Export, Outline } from "./outline.ts";

/** A computation that asks a `SourceDisk`. It pauses whenever its host has to fetch an answer, and does no I/O itself. */
export type ReadingSource<A> = Generator<void, A, void>;

/** A search of the disk for a path, which may find none. */
export type FoundPath = ReadingSource<string | undefined>;

/** What resolution may ask. Whatever cannot be read is absent. */
export interface SourceDisk {
  /** The project's real path. */
  readonly root: string;
  /** The top of the repository, which may hold several projects; without one, the project. */
  readonly top: string;
  kind(path: string): ReadingSource<"file" | "directory" | undefined>;
  realPath(path: string): ReadingSource<string>;
  list(directory: string): ReadingSource<SourceListing>;
  text(path: string): ReadingSource<string | undefined>;
  /** The outline may be rough: see `Outline.isRough`. */
  outline(path: string): ReadingSource<Outline | undefined>;
  /** A file's exports, with each `export *` replaced by the names that it brings. */
  exports(path: string): ReadingSource<ReadonlyArray<Export>>;
}

export interface SourceListing {
  readonly files: ReadonlyArray<string>;
  readonly directories: ReadonlyArray<string>;
}

type Finder<Owner, Keys extends ReadonlyArray<string>, A> = (
  disk: SourceDisk,
  owner: Owner,
  ...keys: Keys
) => ReadingSource<A>;

/** Keeps each answer, by its keys, for as long as `owner` lives. The owner must be something that only this disk has given. */
export function rememberedFor<Owner extends object, Keys extends ReadonlyArray<string>, A>(
  find: Finder<Owner, Keys, A>,
): Finder<Owner, Keys, A> {
  const byOwner = new WeakMap<Owner, Map<string, { readonly value: A }>>();
  return function* (disk, owner, ...keys) {
    let answers = byOwner.get(owner);
    if (answers === undefined) byOwner.set(owner, (answers = new Map<string, { readonly value: A }>()));
    const key = keys.length === 1 ? (keys[0] ?? "") : keys.join("\0");
    let answer = answers.get(key);
    if (answer === undefined) answers.set(key, (answer = { value: yield* find(disk, owner, ...keys) }));
    return answer.value;
  };
}

/** Keeps each answer, by its keys, for as long as the disk that gave it lives. A new look at the files is a new disk. */
export function remembered<A>(
  find: (disk: SourceDisk, key: string, ...more: Array<string>) => ReadingSource<A>,
): (disk: SourceDisk, key: string, ...more: Array<string>) => ReadingSource<A> {
  const recall = rememberedFor((disk, _: SourceDisk, key: string, ...more: Array<string>) => find(disk, key, ...more));
  return (disk, key, ...more) => recall(disk, disk, key, ...more);
}

export function* firstFile(disk: SourceDisk, paths: Iterable<string>): FoundPath {
  for (const path of paths) if ((yield* disk.kind(path)) === "file") return path;
  return undefined;
}

/** The first of these names that is a file in `directory`. */
export function fileIn(disk: SourceDisk, directory: string, names: ReadonlyArray<string>): FoundPath {
  const paths = names.map((name) => child(directory, name));
  return firstFile(disk, paths);
}

/** The closest file of one of these names in `directory` or above it. */
export function nearestFile(disk: SourceDisk, directory: string, ...names: Array<string>): FoundPath {
  const paths = ancestors(directory).flatMap((above) => names.map((name) => child(above, name)));
  return firstFile(disk, paths);
}

/** `**` in a list of workspace members goes no deeper than this. */
const ANY_DEPTH = 3;

export function* subdirectories(disk: SourceDisk, directory: string): ReadingSource<Array<string>> {
  const { directories } = yield* disk.list(directory);
  return directories.filter((name) => !/^(?:\.|node_modules$)/.test(name)).map((name) => child(directory, name));
}

function* expandSegment(
  disk: SourceDisk,
  directory: string,
  segment: string,
  depth: number,
): ReadingSource<Array<string>> {
  if (!hasWildcard(segment)) return [resolve(directory, segment)];
  const below = yield* subdirectories(disk, directory);
  if (segment !== "**") {
    const glob = compileGlob(segment);
    return Result.isFailure(glob) ? [] : below.filter((path) => glob.success(baseName(path)));
  }
  const found = [directory];
  if (depth > 0) for (const path of below) found.push(...(yield* expandSegment(disk, path, segment, depth - 1)));
  return found;
}

/** The directories that a workspace's member patterns stand for. */
export function* memberDirectories(
  disk: SourceDisk,
  base: string,
  patterns: ReadonlyArray<string>,
): ReadingSource<Array<string>> {
  const members = new Set<string>();
  for (const pattern of patterns) {
    let found = [base];
    for (const segment of pattern.replace(/^!/, "").split("/")) {
      const next: Array<Array<string>> = [];
      for (const directory of found) next.push(yield* expandSegment(disk, directory, segment, ANY_DEPTH));
      found = next.flat();
    }
    for (const directory of found) {
      if (pattern.startsWith("!")) members.delete(directory);
      else members.add(directory);
    }
  }
  return [...members];
}
