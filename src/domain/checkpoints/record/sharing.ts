// When calls that run side by side may share a look at the project, and which of them reports what it found.
import { below, type Evidence } from "./attribute.ts";

/** A quicker look is not worth sharing. */
const LEAST_MS = 10;
/** Less than a person needs to answer a dialog and save a file. */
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

/** How likely it is, by its text, that a command changed a path. Only the order of the numbers counts. */
export function claimOf({ writes, handed, isConfined }: Evidence): (path: string) => number {
  const [isWritten, given] = [below(writes), new Set(handed)];
  return (path) => (isWritten(path) ? 3 : isConfined ? 0 : given.has(path) ? 2 : 1);
}
