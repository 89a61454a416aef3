// The entries of `imports.allow` and `imports.deny`: how they are read, and which packages and paths they cover.
import * as Result from "effect/Result";
import { hasWildcard } from "../paths/globs.ts";
import { extension, isWithin, relative, resolve } from "../paths/paths.ts";
import type { FrontmatterField } from "../text/frontmatter.ts";
import type { DependencyEntry } from "./contract.ts";
import type { FieldReader } from "./field-reader.ts";
import { compilePathEntry, tidyPath } from "./patterns.ts";

/** What stands between a package and its sub-paths. In JavaScript, `lodash.merge` is no part of `lodash`. */
export type PackageSeparator = "/" | "." | "::";

export function withoutExtension(path: string): string {
  return path.slice(0, path.length - extension(path).length);
}

const DOTTED = new Set([".py", ".pyi", ".pyw", ".java", ".kt", ".kts", ".scala", ".sc"]);

export function separatorFor(importer: string): PackageSeparator {
  if (extension(importer) === ".rs") return "::";
  return DOTTED.has(extension(importer)) ? "." : "/";
}

/** Go's `net/...` and ArchUnit's `java.sql..`. Every entry covers what lies below it anyway. */
const AND_ALL_BELOW = /\/\.\.\.$|(?<=[\w*])\.\.$|(?<!^\.{1,2})\/$/;
/** `../pay` and `.`, but not ArchUnit's `..internal..`. */
const PATH = /^\.(?!\.\w)/;
/** A leading slash, a space, a backslash, braces, a question mark, a version after `@`, or a loose end. */
const NO_PACKAGE = /^$|^[/:]|[\s\\{}[\]()?<>=^|]|\w@[\d*~]|[.:]$|\.{3}/;
/** Each `..` doubles the patterns to try. */
const MOST_GAPS = 6;

function readEntry(reader: FieldReader, field: FrontmatterField, text: string): Array<DependencyEntry> {
  const isException = text.startsWith("!");
  const written = text.slice(isException ? 1 : 0).replace(AND_ALL_BELOW, "");
  const bare = written === "..." ? "*" : written;
  const entry = { text, line: field.line, isException, bare, isPath: PATH.test(bare) };
  const key = field.key.trim().toLowerCase();
  const warn = (why: string): void => reader.warn(field, `"${text}" in imports.${key} can match nothing: ${why}`);
  if (isException && key === "allow") {
    warn("only deny takes an exception with !");
    return [];
  }
  if (!entry.isPath) {
    if (NO_PACKAGE.test(bare) && !bare.includes("://")) warn("it is no package's name, and a path starts with a dot");
    return [entry];
  }
  const [, up = "", rest = ""] = /^((?:\.\.(?:\/|$))*)(.*)/s.exec(tidyPath(bare)) ?? [];
  if (!hasWildcard(rest)) return [{ ...entry, bare: up + rest }];
  const compiled = compilePathEntry(rest, false, reader.globBudget);
  if (Result.isFailure(compiled)) reader.fail(field, `a pattern in imports is not used: ${compiled.failure}`);
  return Result.isFailure(compiled) ? [] : [{ ...entry, bare: up + rest, glob: { up, matches: compiled.success } }];
}

export function readDependencyEntries(reader: FieldReader, field: FrontmatterField): Array<DependencyEntry> {
  return reader.texts(field).flatMap((text) => readEntry(reader, field, text));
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

/** A package entry as the importer's language would spell it. */
export function packageNamedBy({ bare }: DependencyEntry, separator: PackageSeparator): string {
  if (separator === "/") return bare;
  // `java.util.*` covers `import java.util.*`, whose name ends before the star. Cargo writes `-` for the source's `_`.
  return bare.replace(/(?:\.|::)(?:\*+|_)$/, "").replaceAll("-", "_");
}

/** ArchUnit's `..` stands for any packages, or none: `a..b` is `a.b` or `a.*.b`, and `..b` is `b` or `*.b`. */
function withGapsFilled(pattern: string): Array<string> {
  const [first = "", ...rest] = pattern.split("..");
  const fill = (start: string, part: string): Array<string> =>
    start === "" ? [part, `*.${part}`] : [`${start}.${part}`, `${start}.*.${part}`];
  return rest.length > MOST_GAPS
    ? [pattern.replaceAll("..", "*")]
    : rest.reduce((starts, part) => starts.flatMap((start) => fill(start, part)), [first]);
}

export function coversPackage(entry: DependencyEntry, name: string, separator: PackageSeparator): boolean {
  const spellings = name.startsWith("node:") ? [name, name.slice("node:".length)] : [name];
  return withGapsFilled(packageNamedBy(entry, separator)).some((pattern) =>
    spellings.some((text) => matchesWildcards(pattern, text) || matchesWildcards(`${pattern}${separator}*`, text)),
  );
}

/** `directory` is that of the entry's descriptor. */
export function coversPlace({ bare, glob }: DependencyEntry, directory: string, place: string): boolean {
  const wanted = resolve(directory, bare);
  if (isWithin(wanted, place)) return true;
  // `../common/money` and `../common/money.js` both name money.ts.
  if (wanted === withoutExtension(place)) return true;
  if (/\.[cm]?jsx?$/.test(wanted) && withoutExtension(wanted) === withoutExtension(place)) return true;
  const inside = glob && relative(resolve(directory, glob.up), place);
  return inside !== undefined && glob?.matches(inside) === true;
}
