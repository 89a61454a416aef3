// When calls that run side by side may share a look at the project, and which of them reports what it found.
import { below } from "../../paths/path-sets.ts";
import type { Evidence } from "./evidence.ts";

/** A quicker look is not worth sharing. */
const LEAST_MS = 10;
/** A look is shared for less time than a person needs to answer a dialog and save a file. */
const MOST_MS = 250;

/** When a look began and ended. */
export interface LookTimes {
  readonly at: number;
  readonly until: number;
}

/**
 * How long a look may stand for another, or be put off for another's sake. A look is blind to what changes behind it
 * while it lasts, so a time no longer than that adds no new kind of doubt.
 */
export function leeway({ at, until }: LookTimes): number {
  return until - at < LEAST_MS ? 0 : Math.min(until - at, MOST_MS);
}

const CLAIMS = { provablyNot: 0, possible: 1, given: 2, written: 3 };

/** How likely it is, by its text, that a command changed a path. Only the order of the numbers counts. */
export function claimOf({ writes, handed, isConfined }: Evidence): (path: string) => number {
  const [isWritten, given] = [below(writes), new Set(handed)];
  return (path) => {
    if (isWritten(path)) return CLAIMS.written;
    if (isConfined) return CLAIMS.provablyNot;
    return given.has(path) ? CLAIMS.given : CLAIMS.possible;
  };
}
