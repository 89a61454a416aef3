// Where Python's modules lie on disk.
import { ancestors, baseName, child, parent, resolve } from "../../paths/paths.ts";
import { fileIn, firstFile, type ReadingSource, remembered, type SourceDisk } from "../disk.ts";
import { noFile, unknownImport } from "../gaps.ts";
import type { GapFinder } from "../language.ts";
import type { Location } from "../qualified.ts";
import { targetAt } from "../targets.ts";
import { STANDARD_LIBRARY } from "./python-library.ts";
import {
  isNamedAfter,
  isRequired,
  mayBeRequired,
  namedRoots,
  PROJECT_FILES,
  projectsBelow,
} from "./python-projects.ts";

const INITS = ["__init__.py", "__init__.pyi"];
const initOf = (directory: string): Array<string> => INITS.map((name) => child(directory, name));
const filesOf = (stem: string): Array<string> => [...initOf(stem), `${stem}.py`, `${stem}.pyi`];

interface SearchPath {
  readonly roots: ReadonlyArray<string>;
  /** Those that Python may search before its standard library: where a script lies, or a program is started. */
  readonly first: ReadonlyArray<string>;
}

/** Our guess at `sys.path` for code in `directory`. The project's own roots come before a script's directory. */
const searchPath = remembered(function* (disk, directory): ReadingSource<SearchPath> {
  const projects: Array<string> = [];
  const plain: Array<string> = [];
  const named: Array<string> = [];
  let isInPackage = false;
  for (const above of ancestors(directory, disk.root).reverse()) {
    const isProject = above === disk.root || (yield* fileIn(disk, above, PROJECT_FILES)) !== undefined;
    if (isProject) projects.unshift(child(above, "src"), above);
    isInPackage = !isProject && (isInPackage || (yield* firstFile(disk, initOf(above))) !== undefined);
    if (!isInPackage) plain.unshift(above);
    named.push(...(yield* namedRoots(disk, above)));
  }
  const first = plain.slice(0, 1).filter((nearest) => nearest === directory || projects.includes(nearest));
  return { roots: [...new Set([...projects, ...plain, ...named])], first };
});

/** The roots of the repository's other projects that hold a top-level module, by its name. */
const rootsHolding = remembered(function* (disk, name): ReadingSource<ReadonlyArray<{ home: string; root: string }>> {
  const found: Array<{ home: string; root: string }> = [];
  for (const home of (yield* projectsBelow(disk, disk.top)).homes) {
    for (const root of new Set([child(home, "src"), home, ...(yield* namedRoots(disk, home))])) {
      const { files, directories } = yield* disk.list(root);
      if (directories.includes(name) || files.includes(`${name}.py`)) found.push({ home, root });
    }
  }
  return found;
});

/** The names that a package's `__init__` puts in the place of its sub-modules, as in `from .charge import charge`. */
const reboundIn = remembered(function* (disk, file): ReadingSource<ReadonlySet<string>> {
  const members = ((yield* disk.outline(file))?.imports ?? []).filter(({ form }) => form === "member");
  return new Set(members.flatMap(({ specifier }) => /\.([^.]+)\.\1$/.exec(specifier)?.[1] ?? []));
});

/** The module at a path without its extension. A folder without `__init__.py` is one that has no file. */
const moduleAt = remembered(function* (disk, stem): ReadingSource<{ readonly file: string | undefined } | undefined> {
  const found = yield* firstFile(disk, filesOf(stem));
  const there = found ?? ((yield* disk.kind(stem)) === "directory" ? stem : undefined);
  if (there === undefined) return undefined;
  // Python heeds letter case where the disk does not: `Card` is not `card.py`.
  const real = yield* disk.realPath(there);
  return real !== there && real.toLowerCase() === there.toLowerCase() ? undefined : { file: found };
});

/** Follows `path` below `base`. Its first `modules` segments can only be modules. */
function* descend(
  disk: SourceDisk,
  base: string,
  path: ReadonlyArray<string>,
  modules: number,
): ReadingSource<Location & { readonly isFile: boolean }> {
  let directory = base;
  let file = yield* firstFile(disk, initOf(base));
  let depth = 0;
  for (const name of path) {
    const stem = child(directory, name);
    const found = yield* moduleAt(disk, stem);
    if (found === undefined) break;
    if (depth >= modules && file !== undefined && (yield* reboundIn(disk, file)).has(name)) break;
    directory = stem;
    file = found.file;
    depth = depth + 1;
  }
  const isFile = file !== undefined;
  if (depth >= modules) return { target: yield* targetAt(disk, file ?? directory, ""), depth, isFile };
  const unwritten = `${resolve(base, path.slice(0, modules).join("/"))}.py`;
  return { target: yield* targetAt(disk, unwritten, ""), depth: modules, isFile };
}

/** A relative path starts with one empty segment for each of its dots. */
export function* locateModule(
  disk: SourceDisk,
  file: string,
  path: ReadonlyArray<string>,
  modules: number,
): ReadingSource<Location | undefined> {
  const dots = path.findLastIndex((segment) => segment === "") + 1;
  if (dots > 0) {
    const base = resolve(parent(file), "../".repeat(dots - 1));
    const { target, depth } = yield* descend(disk, base, path.slice(dots), modules - dots);
    return { target, depth: depth + dots };
  }
  const [head = ""] = path;
  const { roots, first } = yield* searchPath(disk, parent(file));
  if (STANDARD_LIBRARY.has(head)) {
    const [root = ""] = first;
    const hides = root !== "" && (yield* firstFile(disk, filesOf(child(root, head)))) !== undefined;
    return hides ? (yield* locateInRoots(disk, file, first, path, modules))?.location : undefined;
  }
  const near = yield* locateInRoots(disk, file, roots, path, modules);
  if (near?.isFile === true) return near.location;
  const others: Array<string> = [];
  for (const { home, root } of yield* rootsHolding(disk, head)) {
    // Another project's `redis.py` is not the `redis` that this one requires.
    if ((yield* isNamedAfter(disk, home, head)) || !(yield* isRequired(disk, parent(file), head))) others.push(root);
  }
  const far = yield* locateInRoots(disk, file, others, path, modules);
  if (far?.isFile === true) return far.location;
  // An installed package beats a folder without `__init__.py`, or shares it: `shop-core` may hold `shop.core`.
  const found = near ?? far;
  if (found?.isNamespace !== true) return found?.location;
  const isShared =
    found.location.target._tag === "Missing" && (yield* isRequired(disk, parent(file), path.slice(0, 2).join(".")));
  if (isShared) return undefined;
  return ((yield* isRequired(disk, parent(file), head)) ? far : found)?.location;
}

interface FoundModule {
  readonly location: Location;
  /** The module is a file that exists. */
  readonly isFile: boolean;
  /** Its top-level package is a folder without `__init__.py`. */
  readonly isNamespace: boolean;
}

/** A package can be spread over several roots, so a file in any of them beats a gap in the first. */
function* locateInRoots(
  disk: SourceDisk,
  file: string,
  roots: ReadonlyArray<string>,
  path: ReadonlyArray<string>,
  modules: number,
): ReadingSource<FoundModule | undefined> {
  let best: FoundModule | undefined;
  for (const root of roots) {
    const top = child(root, path[0] ?? "");
    const module = yield* moduleAt(disk, top);
    if (module === undefined) continue;
    const topFile = module.file;
    if (topFile === file && !file.includes("/__init__.")) continue;
    // Only a package has modules below it.
    if (modules > 1 && topFile !== undefined && parent(topFile) === root) continue;
    const { isFile, ...location } = yield* descend(disk, root, path, modules);
    const found = { location, isFile: isFile && location.target._tag === "Local", isNamespace: topFile === undefined };
    if (found.isFile) return found;
    if (!found.isNamespace && best?.isNamespace !== false) best = found;
    if (best === undefined && (yield* holdsPython(disk, top, path[1]))) best = found;
  }
  return best;
}

/** A folder without `__init__.py` is a namespace package only if it has Python in it; else `redis/` would hide `redis`. */
function* holdsPython(disk: SourceDisk, folder: string, next: string | undefined): ReadingSource<boolean> {
  const { files, directories } = yield* disk.list(folder);
  if (files.some((name) => name.endsWith(".py")) || directories.includes(next ?? "")) return true;
  const inits = next === undefined ? directories.flatMap((name) => initOf(child(folder, name))) : [];
  return (yield* firstFile(disk, inits)) !== undefined;
}

/** Whether a missing module is one that a build makes: a compiled extension, `_version.py` or `pay_pb2.py`. */
function* isBuilt(disk: SourceDisk, path: string): ReadingSource<boolean> {
  const name = baseName(path).replace(/\.py$/, "");
  const { files } = yield* disk.list(parent(path));
  return /^_|_pb2/.test(name) || files.some((other) => other.startsWith(`${name}.`));
}

export const pythonGap: GapFinder = function* (disk, file, imported) {
  const { target } = imported;
  if (target._tag === "Missing" && target.path !== undefined && !(yield* isBuilt(disk, target.path)))
    return yield* noFile(disk, imported, target.path);
  const [head = ""] = imported.specifier.split(".");
  if (target._tag !== "Package" || STANDARD_LIBRARY.has(head) || head.startsWith("_")) return undefined;
  return (yield* mayBeRequired(disk, parent(file.path), head)) ? undefined : unknownImport(imported, head);
};
