import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Outline } from "../../domain/source/outline.ts";

export interface Reader {
  /** These files are about to be outlined, in this order. */
  expect(paths: ReadonlyArray<string>): Effect.Effect<void, never, Scope.Scope>;
  /** The outline of exactly this text, if it is ready. */
  take(path: string, text: string): Outline | undefined;
}

/** A host with a core to spare may outline files before they are asked for. By default nobody does. */
export const ReadAhead: Context.Reference<Reader> = Context.Reference<Reader>("pi-belay/ReadAhead", {
  defaultValue: () => ({ expect: () => Effect.void, take: () => undefined }),
});
