import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Holder } from "../../domain/checkpoints/undo/held.ts";

/** Tells which processes have a file open. One question costs a look at every process, so ask about all paths at once. */
export class OpenFiles extends Context.Service<
  OpenFiles,
  {
    /**
     * Paths lead through no link. Where the system does not tell, as on Windows, there are none. Another user's process
     * shows only by its lock on a database. Linux takes 10 ms to list locks, which `hasNoDatabase` saves.
     */
    holders(
      paths: ReadonlyArray<string>,
      options?: { readonly hasNoDatabase: boolean },
    ): Effect.Effect<ReadonlyArray<Holder>>;
  }
>()("pi-belay/OpenFiles") {}
