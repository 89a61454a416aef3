// Long work shares the event loop with the host, and all that runs in one turn of the loop adds up to one stall.
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";

const BUSY_MS = 8;
/** A host that is always busy must not hold the work up for good. */
const MOST_TURNS = 3;

/** Yields, and again if the turn in which it came back has been busy already. */
export const pause: Effect.Effect<void> = Effect.gen(function* () {
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const before = yield* Clock.currentTimeMillis;
    yield* Effect.yieldNow;
    if ((yield* Clock.currentTimeMillis) - before < BUSY_MS) return;
  }
});

/** For heavy work that the host itself sets off: a single yield may come back in the host's own turn. */
export const ownTurn: Effect.Effect<void> = Effect.andThen(Effect.yieldNow, pause);
