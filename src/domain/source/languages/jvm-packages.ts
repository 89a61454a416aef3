// Where the packages of Java, Kotlin and Scala lie on disk. The three can import from one another.
import { ancestors, child, isWithin, parent, resolve } from "../../paths/paths.ts";
import { type SourceDisk, type Reading, remembered, subdirectories } from "../disk.ts";
import type { SourceFile } from "../language.ts";
import { declaringFile, isCapitalised, type Location } from "../qualified.ts";
import { targetAt } from "../targets.ts";

/** A directory, and the package that it stands for. That is empty unless the directories omit a common prefix. */
export interface SourceRoot {
  readonly directory: string;
  readonly prefix: ReadonlyArray<string>;
}

const SOURCE = /\.(?:java|kt|scala)$/;
const MODULE_LISTS: ReadonlyArray<readonly [file: string, entry: RegExp]> = [
  ["settings.gradle", /["']:?([\w:./-]+)["']/g],
  ["settings.gradle.kts", /":?([\w:./-]+)"/g],
  ["pom.xml", /<module>\s*([^<\s]+)/g],
  ["build.sbt", /(?:file\("|val\s+(?=\w+\s*=\s*\(?(?:project|crossProject)))([\w./-]+)/g],
];
/** A build that lists no modules is searched one level down, unless it has more directories than this. */
const MOST_SIBLINGS = 64;

export const isForTests = ({ directory }: SourceRoot): boolean => /test[^/]*\/[^/]+$/i.test(directory);

function rootOfFile({ path, outline }: SourceFile): SourceRoot {
  const prefix = outline.packageName?.split(".").filter((segment) => segment !== "") ?? [];
  let directory = parent(path);
  for (; prefix.length > 0 && directory.endsWith(`/${prefix.at(-1)}`); prefix.pop()) directory = parent(directory);
  return { directory, prefix };
}

/** Kotlin and Scala may omit a prefix, which the first file in a source root gives away. */
function* rootAt(disk: SourceDisk, directory: string): Reading<SourceRoot> {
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
const sourceSetsOf = remembered(function* (disk, module): Reading<ReadonlyArray<SourceRoot>> {
  const roots: Array<SourceRoot> = [];
  const sets = yield* subdirectories(disk, child(module, "src"));
  for (const set of sets.length > MOST_SIBLINGS ? [child(module, "src/main")] : sets) {
    for (const directory of yield* subdirectories(disk, set)) {
      if (/\/(?:java|kotlin|scala)[^/]*$/.test(directory)) roots.push(yield* rootAt(disk, directory));
    }
  }
  if (roots.length === 0 && sets.length > 0) return [{ directory: child(module, "src"), prefix: [] }];
  return roots.sort((a, b) => Number(isForTests(a)) - Number(isForTests(b)));
});

/** The source roots of the module at `home`, and then of the other modules of its build. */
const buildRoots = remembered(function* (disk, home): Reading<ReadonlyArray<SourceRoot>> {
  const modules = new Set(ancestors(home, disk.root));
  const listedBefore = modules.size;
  for (const module of modules) {
    // A cross-built Scala module has a part for each platform, beside the one that they share.
    if ((yield* disk.kind(child(module, "shared/src"))) === "directory")
      for (const part of yield* subdirectories(disk, module)) modules.add(part);
    for (const [name, entry] of MODULE_LISTS) {
      const text = (yield* disk.text(child(module, name))) ?? "";
      for (const [, path = ""] of text.matchAll(entry)) {
        const listed = resolve(module, path.replaceAll(":", "/"));
        if ((yield* disk.kind(listed)) === "directory") modules.add(yield* disk.realPath(listed));
      }
    }
  }
  const siblings = modules.size > listedBefore || home === disk.root ? [] : yield* subdirectories(disk, parent(home));
  const roots: Array<SourceRoot> = [];
  for (const module of new Set([...modules, ...(siblings.length > MOST_SIBLINGS ? [] : siblings)])) {
    roots.push(...(yield* sourceSetsOf(disk, module)));
  }
  return roots;
});

export function* rootsFor(disk: SourceDisk, file: SourceFile): Reading<ReadonlyArray<SourceRoot>> {
  const own = rootOfFile(file);
  const source = ancestors(own.directory, disk.root).find((directory) => directory.endsWith("/src"));
  const others = yield* buildRoots(disk, source === undefined || source === disk.root ? disk.root : parent(source));
  return [
    own,
    ...others.filter(({ directory, prefix }) => directory !== own.directory || prefix.length !== own.prefix.length),
  ];
}

function* locateInRoot(
  disk: SourceDisk,
  root: SourceRoot,
  path: ReadonlyArray<string>,
  least: number,
): Reading<Location | undefined> {
  if (!root.prefix.every((segment, index) => path[index] === segment)) return undefined;
  let directory = root.directory;
  let depth = root.prefix.length;
  for (; (yield* disk.list(directory)).directories.includes(path[depth] ?? ""); depth++) {
    directory = child(directory, path[depth] ?? "");
  }
  if (depth < least) return undefined;
  const name = path[depth];
  if (name === undefined) return { target: yield* targetAt(disk, directory, ""), depth };
  const sources = (yield* disk.list(directory)).files.filter((file) => SOURCE.test(file));
  // Java sees the top-level functions of `Pay.kt` as the class `PayKt`.
  const namesake = sources.find((file) => file === `${name}.java` || file.replace(/\.kt$/, "Kt") === name);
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

/**
 * At least `least` segments must be packages. A package can be spread over several roots, so a file in any of them
 * beats a gap in the first.
 */
export function* locateInRoots(
  disk: SourceDisk,
  roots: ReadonlyArray<SourceRoot>,
  path: ReadonlyArray<string>,
  least = 1,
): Reading<Location | undefined> {
  let gap: Location | undefined;
  for (const root of roots) {
    const found = yield* locateInRoot(disk, root, path, least);
    if (found?.target._tag === "Local") return found;
    gap ??= found;
  }
  return gap;
}

const MOST_DIRECTORIES = 5000;

/** The files of Kotlin and Scala below a source root that do not lie where their package says, by that package. */
const misplacedBelow = remembered(function* (disk, top): Reading<ReadonlyMap<string, ReadonlyArray<string>>> {
  const found = new Map<string, Array<string>>();
  const pending = [top];
  for (const directory of pending) {
    if (pending.length < MOST_DIRECTORIES) pending.push(...(yield* subdirectories(disk, directory)));
    for (const name of (yield* disk.list(directory)).files.filter((file) => /\.(?:kt|scala)$/.test(file))) {
      const path = child(directory, name);
      const declared = (yield* disk.text(path))?.match(/(?<=^package )(?!object\b)[\w.]+/gm)?.join(".") ?? "";
      if (!directory.endsWith(`/${declared.replaceAll(".", "/")}`))
        found.set(declared, [...(found.get(declared) ?? []), path]);
    }
  }
  return found;
});

/** The file that declares what `path` names, where its directory would not lead to it. */
export function* misplacedFile(
  disk: SourceDisk,
  roots: ReadonlyArray<SourceRoot>,
  path: ReadonlyArray<string>,
): Reading<string | undefined> {
  const type = path.findIndex(isCapitalised);
  const depth = type < 0 ? path.length - 1 : type;
  for (const { directory } of roots.filter((root) => !isForTests(root) && isWithin(disk.root, root.directory))) {
    const misplaced = yield* misplacedBelow(disk, directory);
    const declaring = yield* declaringFile(
      disk,
      misplaced.get(path.slice(0, depth).join(".")) ?? [],
      path[depth] ?? "",
    );
    const found = declaring ?? misplaced.get(path.join("."))?.[0];
    if (found !== undefined) return found;
  }
  return undefined;
}
