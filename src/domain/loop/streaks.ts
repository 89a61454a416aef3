import { counted } from "../text/text.ts";

export interface LoopLimits {
  readonly repeats: number;
  readonly stopAfter: number;
}

/** A call that repeats this often ends the run. */
const MOST_REPEATS = 20;
/** The histories of this many calls or files are kept. */
const MOST_REMEMBERED = 500;

interface Streak {
  /** The numbers of the identical calls that gave `result`. */
  readonly calls: ReadonlyArray<number>;
  readonly result: string;
  /** What the call's files were after the latest of them, where we could tell. */
  readonly files: string | undefined;
}

/** What one run has done. `streaks` and `refusals` go back only to the last change. */
export interface LoopState {
  readonly streaks: ReadonlyMap<string, Streak>;
  readonly refusals: ReadonlyMap<string, number>;
  readonly failures: ReadonlyMap<string, { readonly call: number; readonly output: string; readonly edits: number }>;
  /** For each file, the contents that it has had, in order. */
  readonly contents: ReadonlyMap<string, ReadonlyArray<string>>;
  /** How many calls have changed a file. */
  readonly edits: number;
}

export const NO_STREAKS: LoopState = {
  streaks: new Map(),
  refusals: new Map(),
  failures: new Map(),
  contents: new Map(),
  edits: 0,
};

/** A call that ran. Texts are given by their hashes. */
export interface Finished {
  readonly key: string;
  readonly call: number;
  readonly result: string;
  /** The output of a command that failed. */
  readonly failure: string | undefined;
  /** The files that it edited, as they are shown. */
  readonly edited: ReadonlyArray<{
    readonly file: string;
    readonly before: string | undefined;
    readonly after: string;
  }>;
}

export interface LoopStep {
  readonly history: LoopState;
  readonly notices: ReadonlyArray<string>;
  /** Why the run must end. */
  readonly stop: string | undefined;
}

type InContext = (call: number) => boolean;

function withEntry<V>(map: ReadonlyMap<string, V>, key: string, value: V | undefined): ReadonlyMap<string, V> {
  if (value === undefined && !map.has(key)) return map;
  const others = [...map].filter(([known]) => known !== key).slice(1 - MOST_REMEMBERED);
  return new Map(value === undefined ? others : [...others, [key, value]]);
}

/** After a change nothing is a repeat of what came before. */
export function afterChange(history: LoopState, isEdit: boolean): LoopState {
  return { ...history, streaks: new Map(), refusals: new Map(), edits: history.edits + Number(isEdit) };
}

/** The streak that one more such call would turn into a loop. */
export function streakAtLimit(
  history: LoopState,
  key: string,
  limits: LoopLimits,
  inContext: InContext,
): Streak | undefined {
  const streak = history.streaks.get(key);
  const calls = streak?.calls.filter(inContext) ?? [];
  return streak !== undefined && calls.length >= limits.repeats - 1 ? { ...streak, calls } : undefined;
}

export function withFiles(history: LoopState, key: string, files: string | undefined): LoopState {
  const streak = history.streaks.get(key);
  return { ...history, streaks: withEntry(history.streaks, key, streak && { ...streak, files }) };
}

export function repeatRefusal(tool: string, { calls }: Streak): string {
  return (
    `edit-guard: this ${tool} call is identical to call #${calls.at(-1)}, and its files have not changed, ` +
    "so the result would be the same. Use the result that you have, or try something different."
  );
}

export function afterRefusal(history: LoopState, key: string, limits: LoopLimits): LoopStep {
  const count = (history.refusals.get(key) ?? 0) + 1;
  return {
    history: { ...history, refusals: withEntry(history.refusals, key, count) },
    notices: [],
    stop: count >= limits.stopAfter ? `was refused ${count} times` : undefined,
  };
}

function failureNotice(
  history: LoopState,
  { key, failure }: Finished,
  editsBefore: number,
  inContext: InContext,
): Array<string> {
  const earlier = history.failures.get(key);
  if (failure === undefined || earlier === undefined || earlier.edits === editsBefore || !inContext(earlier.call))
    return [];
  const opening = `edit-guard: this command failed at call #${earlier.call} and still fails after your edits`;
  return earlier.output === failure
    ? [`${opening}, with the same output. They did not reach the cause: find it before you edit again.`]
    : [`${opening}, with different output. Read what changed before you edit again.`];
}

/** `change` is what the call itself brought about: it starts every streak anew, its own too. */
export function afterRun(
  before: LoopState,
  finished: Finished,
  change: "edit" | "other" | undefined,
  limits: LoopLimits,
  inContext: InContext,
): LoopStep {
  const { key, call, result, failure } = finished;
  const history = change === undefined ? before : afterChange(before, change === "edit");
  const notices = failureNotice(history, finished, before.edits, inContext);

  let { contents } = history;
  for (const edit of finished.edited) {
    const earlier = contents.get(edit.file) ?? (edit.before === undefined ? [] : [edit.before]);
    if (earlier.at(-1) === edit.after) continue;
    const returns = earlier.filter((content) => content === edit.after).length;
    contents = withEntry(contents, edit.file, [...earlier.slice(-50), edit.after]);
    if (returns < 2) continue;
    notices.push(
      `edit-guard: your edits have brought ${edit.file} back to the same content ${counted(returns, "time")}. ` +
        "Going back and forth will not help: step back and choose another approach.",
    );
  }

  const previous = history.streaks.get(key);
  const calls = [...(previous?.result === result ? previous.calls.filter(inContext) : []), call];
  if (calls.length >= limits.repeats) {
    notices.push(
      `edit-guard: this call has now given the same result ${calls.length} times (first at call #${calls[0]}), and nothing ` +
        "has changed in between. Try something different; if you are waiting for something, sleep between tries.",
    );
  }
  const failed = failure === undefined ? undefined : { call, output: failure, edits: history.edits };
  return {
    history: {
      ...history,
      contents,
      streaks: withEntry(history.streaks, key, { calls, result, files: undefined }),
      failures: withEntry(history.failures, key, failed),
    },
    notices,
    stop:
      calls.length >= Math.max(MOST_REPEATS, limits.repeats) ? `gave the same result ${calls.length} times` : undefined,
  };
}
