import * as Glob from "effect/Glob";
import * as Result from "effect/Result";
import { LIMITS } from "../limits.ts";

/** Tests a relative path. */
export type Matcher = (path: string) => boolean;

export function hasWildcard(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

/** How many patterns the braces stand for, found without expanding them. */
function expansions(pattern: string): number {
  const open: Array<{ before: number; alternatives: number }> = [];
  let current = 1;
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

/** Why a pattern is refused, if it is. */
export function excessOf(pattern: string): string | undefined {
  const most = LIMITS.globExpansions;
  return expansions(pattern) > most ? `its braces expand to more than ${most} patterns` : undefined;
}

/** A word that every match holds, or none. Looking for it rules most paths out far faster than matching does. */
function requiredWord(pattern: string): string {
  if (/^!|\\|\.\./.test(pattern)) return "";
  const pieces = pattern.split(/[[\]{}()]/);
  const words = `${pieces[0]} ${pieces.at(-1)}`.match(/[\w-]+/g) ?? [];
  return words.reduce((longest, word) => (word.length > longest.length ? word : longest), "");
}

/**
 * A glob that matches dot files, in which `[id]` is both a class and, as web frameworks use it, itself.
 * The failure says why the pattern is refused.
 */
export function compileGlob(pattern: string): Result.Result<Matcher, string> {
  const excess = excessOf(pattern);
  if (excess !== undefined) return Result.fail(excess);
  const literal = (text: string): string => text.replace(/(?<!\\)[[\]]/g, "\\$&");
  const lastSegment = pattern.lastIndexOf("/") + 1;
  const literalDirectories = literal(pattern.slice(0, lastSegment)) + pattern.slice(lastSegment);
  const readings = [...new Set([pattern, literal(pattern), literalDirectories])];
  const globs = readings.map((reading) => Glob.make(reading, { dot: true }));
  const word = requiredWord(pattern);
  return Result.succeed((path) => path.includes(word) && globs.some((glob) => Glob.match(glob, path)));
}
