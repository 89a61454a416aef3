// Where Rust's modules and crates lie on disk.
import { ancestors, baseName, child, isWithin, parent, relative, resolve } from "../../paths/paths.ts";
import { firstFile, memberDirectories, nearestFile, type ReadingSource, remembered, type SourceDisk } from "../disk.ts";
import type { Location } from "../qualified.ts";
import { targetAt } from "../targets.ts";
import { tomlAt } from "../toml.ts";

const DEPENDENCY = /^(workspace\.)?(?:target\..+\.)?(?:(?:dev|build)[-_])?dependencies\.([\w-]+)(\.path$)?/;
const PATCH = /^patch\..+\.([\w-]+)\.path$/;
/** Each file directly in one of these is a crate of its own. */
const CRATE_FOLDERS = ["src/bin", "tests", "examples", "benches"];

const crateName = (name: string): string => name.replaceAll("-", "_");

const manifestAbove = remembered((disk, directory) => nearestFile(disk, directory, "Cargo.toml"));
export const manifestOf = (disk: SourceDisk, file: string): ReadingSource<string | undefined> =>
  manifestAbove(disk, parent(file));

/** The crates that code below a `Cargo.toml` can name, with the directories of those that are not from a registry. */
export const cratesOf = remembered(function* (disk, manifest): ReadingSource<ReadonlyMap<string, string | undefined>> {
  const crates = new Map<string, string | undefined>();
  const patches = new Map<string, string>();
  const own = yield* tomlAt(disk, manifest);
  for (const name of own.get("lib.name") ?? own.get("package.name") ?? [])
    crates.set(crateName(name), parent(manifest));
  for (const directory of ancestors(parent(manifest))) {
    const toml = yield* tomlAt(disk, child(directory, "Cargo.toml"));
    for (const [key, [path = ""]] of toml) {
      const patched = PATCH.exec(key)?.[1];
      if (patched !== undefined) patches.set(crateName(patched), resolve(directory, path));
      const [, isShared, name, isPath] = DEPENDENCY.exec(key) ?? [];
      if (name === undefined || (toml !== own && isShared === undefined)) continue;
      const home = isPath === undefined ? undefined : resolve(directory, path);
      crates.set(crateName(name), crates.get(crateName(name)) ?? home);
    }
  }
  return new Map([...crates].map(([name, home]) => [name, home ?? patches.get(name)]));
});

/** The real names of the packages that code below a `Cargo.toml` calls by another. */
export const renamedBy = remembered(function* (disk, manifest): ReadingSource<ReadonlyMap<string, string>> {
  const renamed = new Map<string, string>();
  for (const directory of ancestors(parent(manifest)).reverse()) {
    for (const [key, [real = ""]] of yield* tomlAt(disk, child(directory, "Cargo.toml"))) {
      const [start, isShared, name = ""] = DEPENDENCY.exec(key) ?? [];
      if (key === `${start}.package` && (isShared !== undefined || directory === parent(manifest)))
        renamed.set(crateName(name), crateName(real));
    }
  }
  return renamed;
});

/** The directories of the path dependencies and of the members of the workspace, by the names of their crates. */
const localCratesNear = remembered(function* (disk, manifest): ReadingSource<ReadonlyMap<string, string>> {
  const homes = [...(yield* cratesOf(disk, manifest)).values()].filter((home) => home !== undefined);
  for (const directory of ancestors(parent(manifest))) {
    const members = (yield* tomlAt(disk, child(directory, "Cargo.toml"))).get("workspace.members") ?? [];
    homes.push(...(yield* memberDirectories(disk, directory, members)));
  }
  const byName = new Map<string, string>();
  for (const home of homes.reverse()) {
    for (const [name, at] of yield* cratesOf(disk, child(home, "Cargo.toml"))) if (at === home) byName.set(name, home);
  }
  return byName;
});

function* libraryOf(disk: SourceDisk, home: string): ReadingSource<string> {
  return resolve(home, (yield* tomlAt(disk, child(home, "Cargo.toml"))).get("lib.path")?.[0] ?? "src/lib.rs");
}

/** The file that `crate` means in `file`. It need not exist. */
const crateRootOf = remembered(function* (disk, file): ReadingSource<string> {
  const manifest = yield* manifestOf(disk, file);
  const home = manifest === undefined ? disk.root : parent(manifest);
  const toml = yield* tomlAt(disk, child(home, "Cargo.toml"));
  const named = ["lib.path", "bin.path"].flatMap((key) => toml.get(key) ?? []).map((path) => resolve(home, path));
  const folders = CRATE_FOLDERS.map((folder) => child(home, folder));
  if (named.includes(file) || folders.includes(parent(file)) || file === child(home, "build.rs")) return file;
  const apart = named.find(
    (path) =>
      /\/(?:main|lib)\.rs$/.test(path) && isWithin(parent(path), file) && !isWithin(parent(path), child(home, "src")),
  );
  if (apart !== undefined) return apart;
  const library = yield* libraryOf(disk, home);
  const folder = folders.find((path) => isWithin(path, file));
  // From the outside in, so that a module called `main` is not taken for a crate.
  for (const directory of ancestors(parent(file), folder ?? home).reverse()) {
    if (directory === home && isWithin(child(home, "src"), file)) continue;
    const usual = [child(directory, "lib.rs"), child(directory, "main.rs")];
    const roots = [...usual, ...named.filter((path) => parent(path) === directory)];
    const root = roots.includes(file) ? file : yield* firstFile(disk, roots);
    if (root !== undefined) return root;
  }
  return folder === undefined ? library : child(folder, "main.rs");
});

/** The modules from the crate's root down to `file`. */
function modulePath(root: string, file: string): Array<string> {
  if (file === root) return [];
  return (relative(parent(root), file) ?? baseName(file)).replace(/(?:\/mod)?\.rs$/, "").split("/");
}

/** Follows `path` from `skip` on, through module files, starting at the module that `start` names in the crate. */
function* descend(
  disk: SourceDisk,
  root: string,
  start: ReadonlyArray<string>,
  path: ReadonlyArray<string>,
  skip: number,
): ReadingSource<Location> {
  const modules = [...start, ...path.slice(skip)];
  let directory = parent(root);
  let file = root;
  let depth = 0;
  for (const [index, name] of modules.entries()) {
    directory = child(directory, name);
    // A disk that ignores letter case would take the type `Card` for the module `card`.
    const candidates =
      /^\p{Lu}/u.test(name) && index >= start.length ? [] : [`${directory}.rs`, child(directory, "mod.rs")];
    const found = yield* firstFile(disk, candidates);
    // A directory alone is a module that is declared inline, or whose file is yet to be written.
    if (found === undefined && (candidates.length === 0 || (yield* disk.kind(directory)) !== "directory")) break;
    const isLast = index === modules.length - 1 && index >= start.length;
    if (found === undefined && isLast && (yield* disk.outline(file))?.exports.some((one) => one.name === name) === true)
      break;
    file = found ?? child(directory, "mod.rs");
    depth = index + 1;
  }
  return { target: yield* targetAt(disk, file, ""), depth: Math.max(skip, depth - start.length + skip) };
}

/** An `extern crate a as b` in the root of a crate holds in all its files. */
const aliasesIn = remembered(function* (disk, root): ReadingSource<ReadonlyMap<string, string>> {
  const found = ((yield* disk.text(root)) ?? "").matchAll(/^(?:pub\S* )?extern crate (\w+) as (\w+)/gm);
  return new Map([...found].map(([, crate = "", alias = ""]) => [alias, crate === "self" ? "crate" : crate]));
});

/** The crate that `file` means by `name`. */
export function* unaliased(disk: SourceDisk, file: string, name: string): ReadingSource<string> {
  return (yield* aliasesIn(disk, yield* crateRootOf(disk, file))).get(name) ?? name;
}

/** Where a path leads, as the code of `file` means it. */
export const locateInCrates = remembered(function* (disk, file, ...path): ReadingSource<Location | undefined> {
  const head = yield* unaliased(disk, file, path[0] ?? "");
  if (/^(?:std|core|alloc|proc_macro)$/.test(head)) return undefined;
  const root = yield* crateRootOf(disk, file);
  const here = modulePath(root, file);
  if (head === "crate") return yield* descend(disk, root, [], path, 1);
  if (head === "self") return yield* descend(disk, root, here, path, 1);
  if (head === "super") {
    const ups = path.findLastIndex((segment) => segment === "super") + 1;
    return yield* descend(disk, root, here.slice(0, -ups), path, ups);
  }
  const manifest = (yield* manifestOf(disk, file)) ?? child(disk.root, "Cargo.toml");
  const crates = yield* cratesOf(disk, manifest);
  if (!crates.has(head)) {
    // A child module that the file has yet to declare.
    const below = yield* descend(disk, root, here, path, 0);
    if (below.depth > 0 && below.target._tag === "Local" && below.target.path !== file) return below;
  }
  // A member of the workspace counts even before it is made a dependency.
  const home = (crates.has(head) ? crates : yield* localCratesNear(disk, manifest)).get(head);
  return home === undefined ? undefined : yield* descend(disk, yield* libraryOf(disk, home), [], path, 1);
});
