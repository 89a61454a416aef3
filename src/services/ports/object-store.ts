import * as Context from "effect/Context";
import * as Data from "effect/Data";
import type * as Effect from "effect/Effect";
import type { PathState } from "../../domain/checkpoints/entry.ts";
import { messageOf } from "../../domain/text/thrown.ts";

export class StoreError extends Data.TaggedError("StoreError")<{ readonly message: string }> {}

/** @internal */
export const storeError = (cause: unknown): StoreError => new StoreError({ message: messageOf(cause) });

/** Blobs by git's ids. `store` is a directory that holds `objects` and `tmp`. */
export class ObjectStore extends Context.Service<
  ObjectStore,
  {
    /**
     * What is at `path`, not following a link there. A file's content is saved; without a store it is only hashed.
     * The one fault is a store that cannot be written: what cannot be read is an entry that says so.
     */
    capture(
      store: string | undefined,
      path: string,
      maxBytes: number,
    ): Effect.Effect<PathState | undefined, StoreError>;
    put(store: string, bytes: Uint8Array): Effect.Effect<string, StoreError>;
    /** Waits until these objects are on the disk, so that a power cut cannot take them. */
    flush(store: string, ids: ReadonlyArray<string>): Effect.Effect<void, StoreError>;
    /** The bytes are checked against the id: a damaged object is missing. */
    get(store: string, id: string): Effect.Effect<Uint8Array | undefined>;
  }
>()("pi-belay/ObjectStore") {}
