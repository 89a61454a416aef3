// Where Rust's paths lead: into a crate, past a facade that passes a module or a crate on, or to a dependency.
import { type ReadingSource, remembered, type SourceDisk } from "../disk.ts";
import { type ImportGap, unknownImport } from "../gaps.ts";
import type { GapFinder, Resolver, SourceFile } from "../language.ts";
import { lineFinder } from "../lines.ts";
import type { SourceImport, ResolvedImport } from "../outline.ts";
import { isCapitalised, resolvePath } from "../qualified.ts";
import { localFile, packageTarget } from "../targets.ts";
import { cratesOf, locateInCrates, manifestOf, renamedBy, unaliased } from "./cargo.ts";

const BUILT_IN = /^(?:std|core|alloc|proc_macro|test)$/;
const MOST_FACADES = 4;

/** The import of `file`, with its path read as the file `from` would read it. */
function* resolveFrom(
  disk: SourceDisk,
  file: SourceFile,
  imported: SourceImport,
  from: string,
): ReadingSource<Array<ResolvedImport>> {
  const path = imported.specifier.split("::");
  const found = yield* resolvePath(disk, file, imported, path, {
    separator: "::",
    locate: (full) => locateInCrates(disk, from, ...full),
  });
  const [written = "", ...rest] = path;
  if (found[0]?.target._tag !== "Package" || BUILT_IN.test(written)) return found;
  const head = yield* unaliased(disk, from, written);
  const manifest = yield* manifestOf(disk, from);
  const isDependency = manifest !== undefined && (yield* cratesOf(disk, manifest)).has(head);
  // `u8::MAX` and `clippy::all` are paths too.
  if (imported.form === "qualified" && !isDependency) return [];
  const name = manifest === undefined ? head : ((yield* renamedBy(disk, manifest)).get(head) ?? head);
  return [{ ...found[0], target: packageTarget([name, ...rest].join("::"), imported.specifier) }];
}

/** The path of the module or crate that `facade` passes on as `name`. */
function* passedOnAs(disk: SourceDisk, facade: string, name: string): ReadingSource<string | undefined> {
  const exports = (yield* disk.outline(facade))?.exports ?? [];
  const named = exports.filter((one) => one.name === name);
  const candidates =
    named.length > 0
      ? named.flatMap(({ standsFor }) => standsFor ?? [])
      : exports.flatMap(({ from }) => (from === undefined ? [] : [`${from}::${name}`]));
  for (const candidate of candidates) {
    const path = candidate.split("::");
    const location = yield* locateInCrates(disk, facade, ...path);
    if (location === undefined ? path.length === 1 : location.depth === path.length) return candidate;
    // The file that it leads to may be a facade itself.
    const next = location === undefined ? undefined : localFile(location.target);
    const further = next === undefined || next === facade ? [] : ((yield* disk.outline(next))?.exports ?? []);
    if (further.some((one) => one.name === path.at(-1) && one.standsFor !== undefined)) return candidate;
  }
  return undefined;
}

/** What an import takes from behind the facades on its way. */
const behindFacades: Resolver = function* (disk, file, imported) {
  const found: Array<ResolvedImport> = [];
  let current = imported;
  let from = file.path;
  for (let hops = 0; hops < MOST_FACADES; hops++) {
    const path = current.specifier.split("::");
    const location = yield* locateInCrates(disk, from, ...path);
    const [name, ...rest] = path.slice(location?.depth);
    const facade = location === undefined ? undefined : localFile(location.target);
    const goesOn =
      rest.length > 0 || imported.names.length > 0 || imported.form === "wildcard" || imported.form === "all";
    if (facade === undefined || facade === file.path || name === undefined || isCapitalised(name) || !goesOn) break;
    const passed = yield* passedOnAs(disk, facade, name);
    if (passed === undefined) break;
    current = { ...current, specifier: [passed, ...rest].join("::") };
    from = facade;
    for (const one of yield* resolveFrom(disk, file, current, from)) found.push({ ...one, through: facade });
  }
  return found;
};

export const resolveRust: Resolver = function* (disk, file, imported) {
  const found = yield* resolveFrom(disk, file, imported, file.path);
  if (found[0]?.target._tag === "Local") {
    found.push(...(yield* behindFacades(disk, file, imported)));
    const members = imported.form === "wildcard" ? (file.outline.mentions ?? []) : imported.names;
    for (const { name, rest = [], line } of members) {
      if (rest.length === 0 || isCapitalised(name)) continue;
      if (!found.some(({ names }) => names.some((one) => one.name === name))) continue;
      const specifier = [imported.specifier, name, ...rest].join("::");
      found.push(...(yield* behindFacades(disk, file, { specifier, names: [], typeOnly: false, line })));
    }
  }
  return found.filter(({ target }) => target._tag !== "Local" || target.path !== file.path);
};

/** A file from another directory becomes part of this one, with no `use` that could be judged. */
const SPLICED = /^[ \t]*(?:#\[(?:cfg_attr\(.*, *)?path *= *|include!\()"(?:\.\/)?(?!\.\/)[^"\n]*\/[^"\n]*\.rs"/gm;
const MACRO_USE = /^#\[macro_use\]\s*extern crate (\w+)/gm;

export function* unfollowedIn(disk: SourceDisk, file: string): ReadingSource<Array<ImportGap>> {
  const text = (yield* disk.text(file)) ?? "";
  if (!/path *=|include!|#\[macro_use/.test(text)) return [];
  const lineAt = lineFinder(text);
  const found = [...text.matchAll(SPLICED)].map(({ 0: written, index }) => ({
    cause: written.includes("include!") ? "include!" : "#[path]",
    index,
  }));
  for (const { 1: crate = "", index } of text.matchAll(MACRO_USE)) {
    if ((yield* locateInCrates(disk, file, crate)) !== undefined) found.push({ cause: "#[macro_use]", index });
  }
  return found.map(({ cause, index }) => ({ _tag: "Unfollowed", cause, line: lineAt(index) }));
}

/** Whether a glob of the file may bring a module of this name. */
function* mayBeGlobbed(disk: SourceDisk, { path, outline }: SourceFile, name: string): ReadingSource<boolean> {
  for (const { specifier } of outline.imports.filter(({ form }) => form === "wildcard" || form === "all")) {
    const location = yield* locateInCrates(disk, path, ...specifier.split("::"));
    const source = location && localFile(location.target);
    if (source === path) continue;
    const text = source === undefined ? undefined : yield* disk.text(source);
    if (text === undefined || text.includes(name) || text.includes("*;")) return true;
  }
  return false;
}

/** A library need not be named quite like its package: `md-5` holds `md5`, and `rust-ini` holds `ini`. */
const bareCrateNames = remembered(function* (disk, manifest): ReadingSource<ReadonlyArray<string>> {
  return [...(yield* cratesOf(disk, manifest)).keys()].map((name) => name.replaceAll("_", ""));
});

export const rustGap: GapFinder = function* (disk, file, imported) {
  const { target, through, specifier } = imported;
  const manifest = target._tag === "Package" && through === undefined ? yield* manifestOf(disk, file.path) : undefined;
  if (manifest === undefined) return undefined;
  const head = yield* unaliased(disk, file.path, specifier.split("::")[0] ?? "");
  if (BUILT_IN.test(head) || !/^\w+$/.test(head)) return undefined;
  const wanted = head.replaceAll("_", "");
  if ((yield* bareCrateNames(disk, manifest)).some((name) => name.includes(wanted))) return undefined;
  const isInline = (yield* disk.text(file.path))?.includes(`mod ${head}`) === true;
  return isInline || (yield* mayBeGlobbed(disk, file, head)) ? undefined : unknownImport(imported, head);
};
