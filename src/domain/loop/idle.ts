// Calls that differ from each other, but neither change nor show anything: `echo "trying (1)"`, `echo "trying (2)"`.
import * as Predicate from "effect/Predicate";
import { Lru } from "../lru.ts";
import type { InContext } from "./streaks.ts";

const IDLE_CALLS_TO_NOTICE = 6;
const MOST_CHARACTERS_KEPT = 2_000_000;
/** Of a longer result only the last lines are kept, so its others will count as new. */
const MOST_LINES_OF_RESULT = 500;

export interface Shown {
  readonly call: number;
  readonly input: unknown;
  /** The result without durations and the like, and a line for each of its pictures. */
  readonly text: string;
  readonly hasChanged: boolean;
}

function textsIn(value: unknown): ReadonlyArray<string> {
  if (typeof value === "string") return [value];
  return Array.isArray(value) || Predicate.isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

/** Counts the calls in a row that change nothing, and show no line that the model had not seen or written itself. */
export class IdleCalls {
  /** By line, the latest call that showed it. */
  readonly #shownBy = new Lru<string, { readonly call: number; readonly size: number }>(
    MOST_CHARACTERS_KEPT,
    ({ size }) => size,
  );
  #inARow = 0;

  reset(): void {
    this.#inARow = 0;
  }

  /** Gives the notice for every sixth idle call. */
  note({ call, input, text, hasChanged }: Shown, inContext: InContext): string | undefined {
    const lines = text.split("\n").map((line) => line.trim());
    const typed = textsIn(input);
    const isOld = (line: string): boolean => {
      const earlier = this.#shownBy.get(line);
      const wasShown = earlier !== undefined && inContext(earlier.call);
      return wasShown || line === "" || typed.some((one) => one.includes(line));
    };
    this.#inARow = !hasChanged && lines.every(isOld) ? this.#inARow + 1 : 0;
    for (const line of lines.slice(-MOST_LINES_OF_RESULT)) this.#shownBy.set(line, { call, size: line.length + 64 });
    if (this.#inARow === 0 || this.#inARow % IDLE_CALLS_TO_NOTICE !== 0) return undefined;
    return (
      `edit-guard: your last ${this.#inARow} calls have changed nothing, and have shown nothing that you did not have. ` +
      "Try something different, or tell the user what stands in your way."
    );
  }
}
