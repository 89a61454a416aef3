import * as Effect from "effect/Effect";

/**
 * Gives what follows a turn of the event loop apart from the host's work. After a single yield it may still run in
 * the same turn, and the two would add up to one stall.
 */
export const ownTurn: Effect.Effect<void> = Effect.andThen(Effect.yieldNow, Effect.yieldNow);
