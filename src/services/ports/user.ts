import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";

/** The host's way to the person. Nothing sent here reaches the model. */
export class User extends Context.Service<
  User,
  {
    warn(text: string): Effect.Effect<void>;
    /** A line that stays in view until it is set to `undefined`. */
    setStatus(key: string, text: string | undefined): Effect.Effect<void>;
  }
>()("pi-belay/User") {}
