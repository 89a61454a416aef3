// The `imports` key: what a module may depend on outside itself.
import * as Result from "effect/Result";
import { hasWildcard } from "../paths/globs.ts";
import { ancestors, extension, isWithin, relative, resolve, rootOf } from "../paths/paths.ts";
import type { ResolvedImport } from "../source/outline.ts";
import type { Module } from "./contract.ts";
import { compilePattern } from "./patterns.ts";
import type { Violation } from "./violation.ts";

const DOTTED = new Set([".py", ".pyi", ".pyw", ".java", ".kt", ".kts", ".scala", ".sc"]);

/** What stands between a package and its sub-paths. In JavaScript, `lodash.merge` is no part of `lodash`. */
function separatorFor(importer: string): string {
  if (extension(importer) === ".rs") return "::";
  return DOTTED.has(extension(importer)) ? "." : "/";
}

export function withoutExtension(path: string): string {
  return path.slice(0, path.length - extension(path).length);
}

/** Where an import leads in the project, or will once its file is written. */
export function placeOf({ target }: ResolvedImport): string | undefined {
  return target._tag === "Package" ? undefined : target.path;
}

function matchesWildcards(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const found = at < 0 ? -1 : text.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && at <= text.length - last.length && text.endsWith(last);
}

function matchesPackage(entry: string, name: string, separator: string): boolean {
  // Cargo names a crate with hyphens, and the source with underscores.
  const pattern = (separator === "::" ? entry.replaceAll("-", "_") : entry).replace(/\/$/, "");
  const spellings = name.startsWith("node:") ? [name, name.slice("node:".length)] : [name];
  return spellings.some((text) => matchesWildcards(pattern, text) || matchesWildcards(`${pattern}${separator}*`, text));
}

function matchesPath(entry: string, module: Module, place: string): boolean {
  const wanted = resolve(module.directory, entry);
  if (isWithin(wanted, place)) return true;
  // `../common/money` and `../common/money.js` both name money.ts.
  if (wanted === withoutExtension(place)) return true;
  if (/\.[cm]?jsx?$/.test(wanted) && withoutExtension(wanted) === withoutExtension(place)) return true;
  if (!hasWildcard(entry)) return false;
  const root = rootOf(wanted).length;
  const compiled = compilePattern(wanted.slice(root), false);
  return Result.isSuccess(compiled) && compiled.success(place.slice(root));
}

/** `use std::fs` and `from os import path` reach a sub-path through a name. */
function packageEntry(name: string, importer: string, member: string | undefined): string {
  const separator = separatorFor(importer);
  return member === undefined || separator === "/" ? name : name + separator + member;
}

/** The way from a module to a place outside it. */
function pathEntry({ directory }: Module, place: string): string {
  const above = ancestors(directory);
  const steps = above.findIndex((one) => isWithin(one, place));
  return "../".repeat(Math.max(steps, 0)) + (relative(above[steps] ?? directory, place) ?? "");
}

/** Whether an entry covers an import, or the one `member` of it. */
function covers(entry: string, module: Module, path: string, imported: ResolvedImport, member?: string): boolean {
  const { target, specifier } = imported;
  if (entry.startsWith(".")) {
    const place = placeOf(imported);
    return place !== undefined && matchesPath(entry, module, place);
  }
  // A workspace package or an alias also goes by its specifier, but `*` alone stands for real packages.
  if (target._tag !== "Package" && (specifier.startsWith(".") || entry === "*")) return false;
  const names = target._tag === "Package" ? [target.name, target.alias ?? target.name] : [specifier];
  const separator = separatorFor(path);
  // `use std::fs` and `from os import path` reach a sub-path through a name.
  const below = member === undefined || separator === "/" ? "" : separator + member;
  return names.some((name) => matchesPackage(entry, name + below, separator));
}

/** Judges one import of the file at `path`, which lies in `module` or below it. */
export function dependencyViolation(module: Module, path: string, imported: ResolvedImport): Violation | undefined {
  const { allow, deny } = module.contract;
  const { target, specifier, line, names } = imported;
  const place = placeOf(imported);
  if (place !== undefined && isWithin(module.directory, place)) return undefined;
  const reached = target._tag === "Package" ? target.name : withoutExtension(place ?? specifier);
  const members = names.length === 0 || separatorFor(path) === "/" ? [undefined] : names.map(({ name }) => name);
  const base = { path, line, name: specifier, module };
  for (const member of members) {
    const denial = deny.find((entry) => covers(entry, module, path, imported, member));
    if (denial !== undefined) return { ...base, rule: "denied", entries: [denial], subject: `${reached}\0${denial}` };
  }
  // To allow a facade is to allow what it passes on.
  if (allow === undefined || imported.through !== undefined || (target._tag === "Missing" && place === undefined))
    return undefined;
  const lacking = members
    .filter((member) => !allow.some((entry) => covers(entry, module, path, imported, member)))
    .map((member) => (place === undefined ? packageEntry(reached, path, member) : pathEntry(module, place)));
  return lacking.length === 0 ? undefined : { ...base, rule: "not-allowed", entries: allow, subject: reached, lacking };
}
