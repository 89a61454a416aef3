// Calls that repeat while nothing changes.
import { withEntries } from "./recent.ts";

export interface LoopLimits {
  readonly repeats: number;
  readonly stopAfter: number;
}

/** A call that repeats this often ends the run. */
const MOST_REPEATS = 20;

interface Streak {
  /** The numbers of the identical calls. */
  readonly calls: ReadonlyArray<number>;
  /** The file that they read. */
  readonly reads: string | undefined;
  /** What the call's files were after the latest of them, where we could tell. */
  readonly files: string | undefined;
}

/** What one run has done. `streaks` and `refusals` go back only to the last change. */
export interface Repeats {
  readonly streaks: ReadonlyMap<string, Streak>;
  readonly refusals: ReadonlyMap<string, number>;
  /** The latest result of each call. */
  readonly results: ReadonlyMap<string, string>;
}

export const NO_REPEATS: Repeats = { streaks: new Map(), refusals: new Map(), results: new Map() };

/** A call that ran. Texts are given by their hashes. */
export interface Finished {
  readonly key: string;
  readonly call: number;
  readonly result: string;
  readonly reads?: string | undefined;
  /** Something changed before or by this call. That starts every streak anew, its own too. */
  readonly hasChanged: boolean;
}

export interface LoopStep {
  readonly history: Repeats;
  readonly notice: string | undefined;
  /** Why the run must end. */
  readonly stop: string | undefined;
}

export type InContext = (call: number) => boolean;

/** After a change nothing is a repeat of what came before. */
export function afterChange(history: Repeats): Repeats {
  return { ...NO_REPEATS, results: history.results };
}

/** Forgets the reads of a file that a notice tells the model to read again, so that this read is not refused. */
export function allowingRead(history: Repeats, path: string): Repeats {
  return { ...history, streaks: new Map([...history.streaks].filter(([, { reads }]) => reads !== path)) };
}

/** Whether this result would continue a streak. */
export function isRepeat(history: Repeats, key: string, result: string): boolean {
  return history.streaks.has(key) && history.results.get(key) === result;
}

/** The streak that one more such call would turn into a loop. */
export function streakAtLimit(
  history: Repeats,
  key: string,
  limits: LoopLimits,
  inContext: InContext,
): Streak | undefined {
  const streak = history.streaks.get(key);
  const calls = streak?.calls.filter(inContext) ?? [];
  return streak !== undefined && calls.length >= limits.repeats - 1 ? { ...streak, calls } : undefined;
}

export function withFiles(history: Repeats, key: string, files: string | undefined): Repeats {
  const streak = history.streaks.get(key);
  return { ...history, streaks: withEntries(history.streaks, [[key, streak && { ...streak, files }]]) };
}

export function repeatRefusal(tool: string, { calls }: Streak): string {
  return (
    `edit-guard: this ${tool} call is identical to call #${calls.at(-1)}, and its files have not changed, ` +
    "so the result would be the same. Use the result that you have, or try something different."
  );
}

function repeatNotice(calls: ReadonlyArray<number>): string {
  return (
    `edit-guard: this call has now given the same result ${calls.length} times (first at call #${calls[0]}), and nothing ` +
    "has changed in between. Try something different; if you are waiting for something, sleep between tries."
  );
}

export function afterRefusal(history: Repeats, key: string, limits: LoopLimits): LoopStep {
  const count = (history.refusals.get(key) ?? 0) + 1;
  return {
    history: { ...history, refusals: withEntries(history.refusals, [[key, count]]) },
    notice: undefined,
    stop: count >= limits.stopAfter ? `was refused ${count} times` : undefined,
  };
}

export function afterRun(before: Repeats, finished: Finished, limits: LoopLimits, inContext: InContext): LoopStep {
  const { key, call, result, reads, hasChanged } = finished;
  // Another result shows a change where we cannot look, as in a browser or a debugger.
  const isOtherResult = (before.results.get(key) ?? result) !== result;
  const history = hasChanged || isOtherResult ? afterChange(before) : before;
  const calls = [...(history.streaks.get(key)?.calls.filter(inContext) ?? []), call];
  const isEndless = calls.length >= Math.max(MOST_REPEATS, limits.repeats);
  return {
    history: {
      ...history,
      streaks: withEntries(history.streaks, [[key, { calls, reads, files: undefined }]]),
      results: withEntries(history.results, [[key, result]]),
    },
    notice: calls.length >= limits.repeats ? repeatNotice(calls) : undefined,
    stop: isEndless ? `gave the same result ${calls.length} times` : undefined,
  };
}
