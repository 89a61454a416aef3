import * as Effect from "effect/Effect";
import { ObjectStore } from "../../ports/object-store.ts";
import { Store } from "./store.ts";

/** Content by its id. Reading it keeps a sweep from taking it for a while. */
export const stored = Effect.fnUntraced(function* (
  id: string,
): Effect.fn.Return<Uint8Array | undefined, never, ObjectStore | Store> {
  return yield* (yield* ObjectStore).get((yield* Store).directory, id);
});
