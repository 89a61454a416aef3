// Where Rust's paths lead: into a crate, past a facade that passes a module or a crate on, or to a dependency.
import { parent } from "../../paths/paths.ts";
import type { ReadingSource, SourceDisk } from "../disk.ts";
import { type ImportGap, unknownImport } from "../gaps.ts";
import type { SourceFile } from "../language.ts";
import { lineFinder } from "../lines.ts";
import type { SourceImport, ResolvedImport } from "../outline.ts";
import { isCapitalised, resolvePath } from "../qualified.ts";
import { localFile, packageTarget } from "../targets.ts";
import { cratesOf, locateInCrates, manifestAbove, packageNamed, unaliased } from "./cargo.ts";

const BUILT_IN = /^(?:std|core|alloc|proc_macro|test)$/;
const MOST_FACADES = 4;

function manifestOf(disk: SourceDisk, file: string): ReadingSource<string | undefined> {
  return manifestAbove(disk, parent(file));
}

function* isDependency(disk: SourceDisk, file: string, crate: string): ReadingSource<boolean> {
  const manifest = yield* manifestOf(disk, file);
  return manifest !== undefined && (yield* cratesOf(disk, manifest)).has(crate);
}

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
    locate: (full) => locateInCrates(disk, from, full),
  });
  const [written = "", ...rest] = path;
  if (found[0]?.target._tag !== "Package" || BUILT_IN.test(written)) return found;
  const head = yield* unaliased(disk, from, written);
  // `u8::MAX` and `clippy::all` are paths too.
  if (imported.form === "qualified" && !(yield* isDependency(disk, from, head))) return [];
  const manifest = yield* manifestOf(disk, from);
  const name = manifest === undefined ? head : yield* packageNamed(disk, manifest, head);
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
    const location = yield* locateInCrates(disk, facade, path);
    if (location === undefined ? path.length === 1 : location.depth === path.length) return candidate;
    // The file that it leads to may be a facade itself.
    const next = location === undefined ? undefined : localFile(location.target);
    const further = next === undefined || next === facade ? [] : ((yield* disk.outline(next))?.exports ?? []);
    if (further.some((one) => one.name === path.at(-1) && one.standsFor !== undefined)) return candidate;
  }
  return undefined;
}

/** What an import takes from behind the facades on its way. */
function* behindFacades(
  disk: SourceDisk,
  file: SourceFile,
  imported: SourceImport,
): ReadingSource<Array<ResolvedImport>> {
  const found: Array<ResolvedImport> = [];
  let current = imported;
  let from = file.path;
  for (let hops = 0; hops < MOST_FACADES; hops++) {
    const path = current.specifier.split("::");
    const location = yield* locateInCrates(disk, from, path);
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
}

export function* resolveRust(
  disk: SourceDisk,
  file: SourceFile,
  imported: SourceImport,
): ReadingSource<Array<ResolvedImport>> {
  const found = yield* resolveFrom(disk, file, imported, file.path);
  if (found[0]?.target._tag === "Local") {
    found.push(...(yield* behindFacades(disk, file, imported)));
    const members = imported.form === "wildcard" ? (file.outline.mentions ?? []) : imported.names;
    for (const { name, rest = [], line } of members) {
      if (
        rest.length === 0 ||
        isCapitalised(name) ||
        !found.some(({ names }) => names.some((one) => one.name === name))
      )
        continue;
      const specifier = [imported.specifier, name, ...rest].join("::");
      found.push(...(yield* behindFacades(disk, file, { specifier, names: [], typeOnly: false, line })));
    }
  }
  return found.filter(({ target }) => target._tag !== "Local" || target.path !== file.path);
}

/** A file from another directory becomes part of this one, with no `use` that could be judged. */
const SPLICED = /^[ \t]*(?:#\[(?:cfg_attr\(.*, *)?path *= *|include!\()"(?:\.\/)?(?!\.\/)[^"\n]*\/[^"\n]*\.rs"/gm;
const MACRO_USE = /^#\[macro_use\]\s*extern crate (\w+)/gm;

function* unfollowedIn(disk: SourceDisk, file: string, text: string): ReadingSource<Array<ImportGap>> {
  if (!/path *=|include!|#\[macro_use/.test(text)) return [];
  const lineAt = lineFinder(text);
  const found = [...text.matchAll(SPLICED)].map(({ 0: written, index }) => ({
    cause: written.includes("include!") ? "include!" : "#[path]",
    index,
  }));
  for (const { 1: crate = "", index } of text.matchAll(MACRO_USE)) {
    if ((yield* locateInCrates(disk, file, [crate])) !== undefined) found.push({ cause: "#[macro_use]", index });
  }
  return found.map(({ cause, index }) => ({ _tag: "Unfollowed", cause, line: lineAt(index) }));
}

/** Whether a glob of the file may bring a module of this name. */
function* mayBeGlobbed(disk: SourceDisk, { path, outline }: SourceFile, name: string): ReadingSource<boolean> {
  for (const { specifier } of outline.imports.filter(({ form }) => form === "wildcard" || form === "all")) {
    const location = yield* locateInCrates(disk, path, specifier.split("::"));
    const source = location && localFile(location.target);
    if (source === path) continue;
    const text = source === undefined ? undefined : yield* disk.text(source);
    if (text === undefined || text.includes(name) || text.includes("*;")) return true;
  }
  return false;
}

export function* rustGaps(
  disk: SourceDisk,
  file: SourceFile,
  imports: ReadonlyArray<ResolvedImport>,
): ReadingSource<Array<ImportGap>> {
  const text = (yield* disk.text(file.path)) ?? "";
  const gaps = yield* unfollowedIn(disk, file.path, text);
  const manifest = yield* manifestOf(disk, file.path);
  if (manifest === undefined) return gaps;
  // A library need not be named quite like its package: `md-5` holds `md5`, and `rust-ini` holds `ini`.
  const declared = [...(yield* cratesOf(disk, manifest)).keys()].map((name) => name.replaceAll("_", ""));
  for (const imported of imports.filter(({ target, through }) => target._tag === "Package" && through === undefined)) {
    const head = yield* unaliased(disk, file.path, imported.specifier.split("::")[0] ?? "");
    if (BUILT_IN.test(head) || !/^\w+$/.test(head) || text.includes(`mod ${head}`)) continue;
    const isDeclared = declared.some((name) => name.includes(head.replaceAll("_", "")));
    if (!isDeclared && !(yield* mayBeGlobbed(disk, file, head))) gaps.push(unknownImport(imported, head));
  }
  return gaps;
}
