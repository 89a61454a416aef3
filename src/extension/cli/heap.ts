// Reading a whole project makes V8 grow its young generation to 100 MB, whose fresh pages cost more time than the
// collections that they spare. Its limit can be set only on Node's command line, but its growth can be stopped.
import * as v8 from "node:v8";
import * as Effect from "effect/Effect";

const ENOUGH_BYTES = 12 * 1024 * 1024;
const EVERY_MS = 10;

const isLargeEnough = (): boolean =>
  v8.getHeapSpaceStatistics().some((space) => space.space_name === "new_space" && space.space_size > ENOUGH_BYTES);

/** Runs beside the work. It does nothing where the engine is not V8. */
export const capYoungGeneration: Effect.Effect<void> = Effect.gen(function* () {
  while (!(yield* Effect.try(isLargeEnough))) yield* Effect.sleep(EVERY_MS);
  yield* Effect.try(() => v8.setFlagsFromString("--semi-space-growth-factor=1"));
}).pipe(Effect.ignore);
