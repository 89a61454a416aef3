// Where Python's modules lie on disk.
import { ancestors, child, parent, resolve } from "../../paths/paths.ts";
import { type SourceDisk, firstFile, memberDirectories, type Reading, remembered } from "../disk.ts";
import type { Location } from "../qualified.ts";
import { targetAt } from "../targets.ts";
import { tomlAt } from "../toml.ts";

/** The keys of `pyproject.toml` that name other projects, or directories that hold packages. */
const NAMES_A_ROOT = /^tool\..*\.(?:members|path|where|from|pythonpath|package-dir)$/;

const initOf = (directory: string): Array<string> => [
  child(directory, "__init__.py"),
  child(directory, "__init__.pyi"),
];
const filesOf = (stem: string): Array<string> => [...initOf(stem), `${stem}.py`, `${stem}.pyi`];

/** Our guess at `sys.path` for code in `directory`. The project's own roots come before a script's directory. */
const searchPath = remembered(function* (disk, directory): Reading<ReadonlyArray<string>> {
  const projects: Array<string> = [];
  const plain: Array<string> = [];
  const named: Array<string> = [];
  let isInPackage = false;
  for (const above of ancestors(directory, disk.root).reverse()) {
    const manifest = yield* firstFile(disk, [child(above, "pyproject.toml"), child(above, "setup.py")]);
    const isProject = above === disk.root || manifest !== undefined;
    if (isProject) projects.unshift(child(above, "src"), above);
    isInPackage = !isProject && (isInPackage || (yield* firstFile(disk, initOf(above))) !== undefined);
    if (!isInPackage) plain.unshift(above);
    for (const [key, patterns] of yield* tomlAt(disk, child(above, "pyproject.toml"))) {
      if (NAMES_A_ROOT.test(key)) named.push(...(yield* memberDirectories(disk, above, patterns)));
    }
  }
  return [...new Set([...projects, ...plain, ...named.flatMap((home) => [child(home, "src"), home])])];
});

/** Whether a package's `__init__` puts a name in the place of its sub-module, as in `from .charge import charge`. */
function* isRebound(disk: SourceDisk, file: string | undefined, name: string): Reading<boolean> {
  const outline = file === undefined ? undefined : yield* disk.outline(file);
  return (
    outline?.imports.some(({ form, specifier }) => form === "member" && specifier.endsWith(`.${name}.${name}`)) === true
  );
}

/** Follows `path` below `base`. Its first `modules` segments can only be modules. */
function* descend(
  disk: SourceDisk,
  base: string,
  path: ReadonlyArray<string>,
  modules: number,
): Reading<Location & { readonly isFile: boolean }> {
  let directory = base;
  let file = yield* firstFile(disk, initOf(base));
  let depth = 0;
  for (const name of path) {
    const stem = child(directory, name);
    const found = yield* firstFile(disk, filesOf(stem));
    const there = found ?? ((yield* disk.kind(stem)) === "directory" ? stem : undefined);
    // Python heeds letter case where the disk does not: `Card` is not `card.py`.
    const real = there === undefined ? undefined : yield* disk.realPath(there);
    if (real === undefined || (real !== there && real.toLowerCase() === there?.toLowerCase())) break;
    if (depth >= modules && (yield* isRebound(disk, file, name))) break;
    directory = stem;
    file = found;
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
): Reading<Location | undefined> {
  const dots = path.findLastIndex((segment) => segment === "") + 1;
  if (dots > 0) {
    const base = resolve(parent(file), "../".repeat(dots - 1));
    const { target, depth } = yield* descend(disk, base, path.slice(dots), modules - dots);
    return { target, depth: depth + dots };
  }
  let best: Location | undefined;
  for (const root of yield* searchPath(disk, parent(file))) {
    const top = child(root, path[0] ?? "");
    const topFile = yield* firstFile(disk, filesOf(top));
    if (topFile === file && !file.includes("/__init__.")) continue;
    if (topFile === undefined && (yield* disk.kind(top)) !== "directory") continue;
    const found = yield* descend(disk, root, path, modules);
    if (topFile !== undefined || (found.isFile && found.target._tag === "Local")) return found;
    // A directory without `__init__.py` is a namespace package only if it has Python in it; else `redis/` would hide `redis`.
    const { files, directories } = yield* disk.list(top);
    if (files.some((name) => name.endsWith(".py")) || directories.includes(path[1] ?? "")) best ??= found;
    else if (
      path.length === 1 &&
      (yield* firstFile(
        disk,
        directories.flatMap((name) => initOf(child(top, name))),
      )) !== undefined
    )
      best ??= found;
  }
  return best;
}
