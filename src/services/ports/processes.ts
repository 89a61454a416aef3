import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";

/** Tells whether the writer of a journal still lives. */
export class Processes extends Context.Service<
  Processes,
  {
    /** Names this process in a way that a later one with the same pid does not share, where the system allows. */
    readonly self: Effect.Effect<string>;
    /** `undefined` for a process of another machine or container. */
    isAlive(process: string): Effect.Effect<boolean | undefined>;
  }
>()("pi-belay/Processes") {}
