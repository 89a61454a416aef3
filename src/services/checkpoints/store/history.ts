import * as Effect from "effect/Effect";
import { type History, type Journal, readingHistory } from "../../../domain/checkpoints/store/history.ts";
import type { Fault } from "../../ports/fault.ts";
import { Journals } from "./journals.ts";

const RUNS_PER_TURN = 100;

/** It lets the host's event loop turn while it works. */
export const historyOf = Effect.fnUntraced(function* (journals: ReadonlyArray<Journal>): Effect.fn.Return<History> {
  const reading = readingHistory(journals);
  for (let steps = 1; ; steps++) {
    const step = reading.next();
    if (step.done === true) return step.value;
    if (steps % RUNS_PER_TURN === 0) yield* Effect.yieldNow;
  }
});

export const wholeHistory: Effect.Effect<History, Fault, Journals> = Journals.use(({ readAll }) =>
  Effect.flatMap(readAll, historyOf),
);
