// Where the packages of Java, Kotlin and Scala lie on disk. The three can import from one another.
import { ancestors, baseName, child, isWithin, parent } from "../../paths/paths.ts";
import { type ReadingSource, remembered, rememberedFor, type SourceDisk, subdirectories } from "../disk.ts";
import type { SourceFile } from "../language.ts";
import { declaringFile, isCapitalised, type Location } from "../qualified.ts";
import { targetAt } from "../targets.ts";

/** A directory, and the package that it stands for. That is empty unless the directories omit a common prefix. */
export interface SourceRoot {
  readonly directory: string;
  readonly prefix: ReadonlyArray<string>;
}

const SOURCE = /\.(?:java|kt|scala)$/;
const LANGUAGE_FOLDER = /\/(?:java|kotlin|scala)[^/]*$/;
/** Outside `src`, these hold what a build made or fetched. */
const NOT_OURS = /\/(?:build|target|out|dist|vendor|venv|site-packages|testdata|bazel-[^/]*)$/;
/** The `src` beside one of these is another language's. */
const OTHER_MANIFESTS = ["package.json", "Cargo.toml", "pyproject.toml", "go.mod"];
/** Each edit pays for the search. `check` names an import that leads beyond it. */
const MOST_SEARCHED = 2000;
/** A `src` with more directories than this is not made of source sets. */
const MOST_SETS = 64;

export const isForTests = ({ directory }: SourceRoot): boolean => /test[^/]*\/[^/]+$/i.test(directory);

function rootOfFile({ path, outline }: SourceFile): SourceRoot {
  const prefix = outline.packageName?.split(".").filter((segment) => segment !== "") ?? [];
  let directory = parent(path);
  for (; prefix.length > 0 && directory.endsWith(`/${prefix.at(-1)}`); prefix.pop()) directory = parent(directory);
  return { directory, prefix };
}

/** Kotlin and Scala may omit a prefix, which the first file in a source root gives away. */
function* rootAt(disk: SourceDisk, directory: string): ReadingSource<SourceRoot> {
  let below: string | undefined = directory.endsWith("/java") ? undefined : directory;
  for (let depth = 0; below !== undefined && depth < 12; depth++) {
    const name = (yield* disk.list(below)).files.find((file) => SOURCE.test(file) && file !== "module-info.java");
    const outline = name === undefined ? undefined : yield* disk.outline(child(below, name));
    const root = outline === undefined ? undefined : rootOfFile({ path: child(below, name ?? ""), outline });
    if (root !== undefined) return root.directory === directory ? root : { directory, prefix: [] };
    below = (yield* subdirectories(disk, below))[0];
  }
  return { directory, prefix: [] };
}

/** `src/<set>/<language>` of one module of a build; failing those, its `src`. */
const sourceSetsOf = remembered(function* (disk, module): ReadingSource<ReadonlyArray<SourceRoot>> {
  const source = child(module, "src");
  const roots: Array<SourceRoot> = [];
  const sets = yield* subdirectories(disk, source);
  for (const set of sets.length > MOST_SETS ? [child(source, "main")] : sets) {
    for (const directory of yield* subdirectories(disk, set)) {
      if (LANGUAGE_FOLDER.test(directory)) roots.push(yield* rootAt(disk, directory));
    }
  }
  if (roots.length > 0) return roots.sort((a, b) => Number(isForTests(a)) - Number(isForTests(b)));
  const { files, directories } = yield* disk.list(module);
  const isForeign = OTHER_MANIFESTS.some((name) => files.includes(name));
  return isForeign || !directories.includes("src") ? [] : [yield* rootAt(disk, source)];
});

/** A link leads out of the project, or to what a search finds anyway. */
function* unlinkedBelow(disk: SourceDisk, directory: string): ReadingSource<Array<string>> {
  const found: Array<string> = [];
  for (const path of yield* subdirectories(disk, directory))
    if ((yield* disk.realPath(path)) === path) found.push(path);
  return found;
}

/** The project's source roots, shallowest first. A build is a program, so only the disk tells where its modules lie. */
const rootsBelow = remembered(function* (disk, top): ReadingSource<ReadonlyArray<SourceRoot>> {
  const roots: Array<SourceRoot> = [];
  const pending = [top];
  for (const module of pending) {
    for (const below of yield* unlinkedBelow(disk, module)) {
      const name = baseName(below);
      if (name === "src") roots.push(...(yield* sourceSetsOf(disk, module)));
      // Bazel's packages start in `java`.
      if (name === "java") roots.push({ directory: below, prefix: [] });
      // Some repositories keep their modules in `src`, or in `java`.
      const isSources = name === "src" && roots.at(-1)?.directory !== below;
      if (!isSources && !NOT_OURS.test(below) && pending.length < MOST_SEARCHED) pending.push(below);
    }
  }
  return roots;
});

/** The source roots of the module at `home`, and then the others, the nearest first. */
const buildRoots = remembered(function* (disk, home): ReadingSource<ReadonlyArray<SourceRoot>> {
  const own = yield* sourceSetsOf(disk, home);
  const others = (yield* rootsBelow(disk, disk.root)).filter((root) => !own.includes(root));
  const above = ancestors(home, disk.root);
  const byDistance = Map.groupBy(others, ({ directory }) => above.find((path) => isWithin(path, directory)));
  return [...own, ...above.flatMap((path) => byDistance.get(path) ?? [])];
});

/** All files of a source root get the same list. */
const rootsAround = remembered(function* (disk, home, ...ownPrefix): ReadingSource<ReadonlyArray<SourceRoot>> {
  const source = ancestors(home, disk.root).find((directory) => directory.endsWith("/src"));
  const all = yield* buildRoots(disk, source === undefined || source === disk.root ? disk.root : parent(source));
  const others = all.filter(({ directory, prefix }) => directory !== home || prefix.length !== ownPrefix.length);
  return [{ directory: home, prefix: ownPrefix }, ...others];
});

export function rootsFor(disk: SourceDisk, file: SourceFile): ReadingSource<ReadonlyArray<SourceRoot>> {
  const { directory, prefix } = rootOfFile(file);
  return rootsAround(disk, directory, ...prefix);
}

const sourcesIn = remembered(function* (disk, directory): ReadingSource<ReadonlyArray<string>> {
  return (yield* disk.list(directory)).files.filter((file) => SOURCE.test(file));
});

function* locateInRoot(
  disk: SourceDisk,
  root: SourceRoot,
  path: ReadonlyArray<string>,
  least: number,
): ReadingSource<Location | undefined> {
  if (!root.prefix.every((segment, index) => path[index] === segment)) return undefined;
  let directory = root.directory;
  let depth = root.prefix.length;
  for (; (yield* disk.list(directory)).directories.includes(path[depth] ?? ""); depth++) {
    directory = child(directory, path[depth] ?? "");
  }
  if (depth < least) return undefined;
  const name = path[depth];
  if (name === undefined) return { target: yield* targetAt(disk, directory, ""), depth };
  const sources = yield* sourcesIn(disk, directory);
  // Java sees the top-level functions of `Pay.kt` as the class `PayKt`.
  const namesake = [`${name}.java`, name.replace(/Kt$/, ".kt")].find((file) => sources.includes(file));
  const others = sources.filter((file) => !file.endsWith(".java")).map((file) => child(directory, file));
  const likely = others.filter((file) => file.endsWith(`/${name}.kt`) || file.endsWith(`/${name}.scala`));
  const file =
    namesake === undefined
      ? ((yield* declaringFile(disk, likely, name)) ?? (yield* declaringFile(disk, others, name)))
      : child(directory, namesake);
  const isFacade = namesake?.endsWith(".kt") === true;
  if (file !== undefined) return { target: yield* targetAt(disk, file, ""), depth: isFacade ? depth + 1 : depth };
  // `com/acme/` is no reason to take the library `com.acme.lib.Thing` for our own.
  const isPackage = sources.length > 0 || (yield* disk.list(directory)).directories.length === 0;
  if (!isPackage || !(isCapitalised(name) || depth === path.length - 1)) return undefined;
  return { target: { _tag: "Missing", path: child(yield* disk.realPath(directory), name) }, depth };
}

/** The roots by the top-level packages that they hold. Most dotted names in code, such as `buffer.release`, start with none. */
const byTopPackage = rememberedFor(function* (
  disk,
  roots: ReadonlyArray<SourceRoot>,
): ReadingSource<Map<string, Array<SourceRoot>>> {
  const byName = new Map<string, Array<SourceRoot>>();
  for (const root of roots) {
    const names = root.prefix.length > 0 ? root.prefix.slice(0, 1) : (yield* disk.list(root.directory)).directories;
    for (const name of names) byName.set(name, [...(byName.get(name) ?? []), root]);
  }
  return byName;
});

const locationIn = rememberedFor(function* (
  disk,
  roots: ReadonlyArray<SourceRoot>,
  least: string,
  ...path: Array<string>
): ReadingSource<Location | undefined> {
  let gap: Location | undefined;
  for (const root of roots) {
    const found = yield* locateInRoot(disk, root, path, Number(least));
    if (found?.target._tag === "Local") return found;
    gap ??= found;
  }
  return gap;
});

/**
 * At least `least` segments must be packages. A package can be spread over several roots, so a file in any of them
 * beats a gap in the first.
 */
export function* locateInRoots(
  disk: SourceDisk,
  roots: ReadonlyArray<SourceRoot>,
  path: ReadonlyArray<string>,
  least = 1,
): ReadingSource<Location | undefined> {
  const holding = (yield* byTopPackage(disk, roots)).get(path[0] ?? "");
  return holding && (yield* locationIn(disk, holding, String(least), ...path));
}

const HOLDS_NO_IMPORTED = /\/(?:resources|tests?|javatests|\w+Tests?|test[A-Z]\w*)$/;

/** The project's files by the package that they declare, wherever they lie. Tests aside. */
const declaredBelow = remembered(function* (disk, top): ReadingSource<ReadonlyMap<string, ReadonlyArray<string>>> {
  const found = new Map<string, Array<string>>();
  const pending = [top];
  for (const directory of pending) {
    for (const below of yield* unlinkedBelow(disk, directory)) {
      const isBuilt = NOT_OURS.test(below) && !below.includes("/src/", top.length);
      if (!isBuilt && !HOLDS_NO_IMPORTED.test(below)) pending.push(below);
    }
    for (const name of yield* sourcesIn(disk, directory)) {
      const path = child(directory, name);
      const clauses = (yield* disk.text(path))?.match(/^package (?!object\b)[\w.]+/gm);
      const declared = clauses?.join(".").replaceAll("package ", "");
      if (declared !== undefined && found.get(declared)?.push(path) === undefined) found.set(declared, [path]);
    }
  }
  return found;
});

/** The file of the project that declares what `path` names, for a path that no source root leads to. */
export function* misplacedFile(disk: SourceDisk, path: ReadonlyArray<string>): ReadingSource<string | undefined> {
  const type = path.findIndex(isCapitalised);
  const depth = type < 0 ? path.length - 1 : type;
  const declared = yield* declaredBelow(disk, disk.root);
  const declaring = yield* declaringFile(disk, declared.get(path.slice(0, depth).join(".")) ?? [], path[depth] ?? "");
  return declaring ?? declared.get(path.join("."))?.[0];
}
