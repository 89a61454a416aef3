import * as Glob from "effect/Glob";
import * as Result from "effect/Result";
import { LIMITS } from "../limits.ts";
import { holdsRequired, requiredTexts } from "./required-texts.ts";

/** Tests a relative path. */
export type Matcher = (path: string) => boolean;

export function hasWildcard(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

/** How many patterns the braces stand for, found without expanding them. */
function expansions(pattern: string): number {
  const open: Array<{ before: number; alternatives: number }> = [];
  // The range `{1..12}` stands for twelve patterns.
  const ranges = Array.from(
    pattern.matchAll(/\{(-?\d+)\.\.(-?\d+)\}/g),
    ([, a, b]) => Math.abs(Number(a) - Number(b)) + 1,
  );
  let current = ranges.reduce((product, size) => product * size, 1);
  for (let index = 0; index < pattern.length; index++) {
    const character = pattern[index];
    const group = open.at(-1);
    if (character === "\\") index++;
    else if (character === "{") {
      open.push({ before: current, alternatives: 0 });
      current = 1;
    } else if (character === "," && group !== undefined) {
      group.alternatives += current;
      current = 1;
    } else if (character === "}" && group !== undefined) {
      current = group.before * (group.alternatives + current);
      open.pop();
    }
  }
  return open.reduce((product, { before }) => product * before, current);
}

/** Says why a glob is refused, if it is. Each glob that it accepts leaves less for the next of the same file. */
export type GlobBudget = (pattern: string) => string | undefined;

export function globBudget(): GlobBudget {
  let left: number = LIMITS.expandedGlobCharacters;
  return (pattern) => {
    const count = expansions(pattern);
    if (count > LIMITS.globExpansions) return `its braces expand to more than ${LIMITS.globExpansions} patterns`;
    // Of `{a,b,c}`, each expansion holds a third.
    const typical = pattern.replace(/\{[^{}]*\}/g, (group) => group.slice(0, group.length / group.split(",").length));
    if (count * typical.length > left) return "the braces in this file expand to too many patterns";
    left -= count * typical.length;
    return undefined;
  };
}

/** `app/[id]/[ab].ts` as written, with every bracket as plain text, and with only those of its directories so. */
function readingsOf(pattern: string): ReadonlyArray<Glob.Glob> {
  const literal = (text: string): string => text.replace(/(?<!\\)[[\]]/g, "\\$&");
  const lastSegment = pattern.lastIndexOf("/") + 1;
  const literalDirectories = literal(pattern.slice(0, lastSegment)) + pattern.slice(lastSegment);
  return Array.from(new Set([pattern, literal(pattern), literalDirectories]), (one) => Glob.make(one, { dot: true }));
}

/**
 * A glob that matches dot files, in which `[id]` is both a class and, as web frameworks use it, itself.
 * The failure says why the pattern is refused. The globs of one file should share a `globBudget`.
 */
export function compileGlob(pattern: string, budget: GlobBudget = globBudget()): Result.Result<Matcher, string> {
  const excess = budget(pattern);
  if (excess !== undefined) return Result.fail(excess);
  let compiled: ReadonlyArray<Glob.Glob> | undefined;
  const required = requiredTexts(pattern);
  return Result.succeed(
    (path) =>
      holdsRequired(path, required) && (compiled ??= readingsOf(pattern)).some((glob) => Glob.match(glob, path)),
  );
}
