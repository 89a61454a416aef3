import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { printable } from "../../domain/text/text.ts";
import { User } from "../ports/user.ts";

export class Warnings extends Context.Service<
  Warnings,
  {
    /** Tells the user, unless this session has warned of the same `cause`, which defaults to the text. */
    once(text: string, cause?: string): Effect.Effect<void>;
  }
>()("pi-belay/Warnings") {}

const make = Effect.map(Effect.service(User), (user) => {
  const told = new Set<string>();
  return Warnings.of({
    once: (text, cause = text) =>
      Effect.suspend(() => {
        if (told.has(cause)) return Effect.void;
        told.add(cause);
        return user.warn(printable(text));
      }),
  });
});

export const warningsLayer = Layer.effect(Warnings, make);
