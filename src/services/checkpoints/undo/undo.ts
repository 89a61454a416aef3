import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Checkpoints } from "../checkpoints.ts";

/** The part of `Checkpoints` that an embedder needs. `runs` are the ids from `Belay.beginRun`, oldest first. */
export class Undo extends Context.Service<Undo, Pick<Checkpoints["Service"], "list" | "diff" | "undo">>()(
  "pi-belay/Undo",
) {
  /** @internal */
  static readonly layer: Layer.Layer<Undo, never, Checkpoints> = Layer.effect(
    Undo,
    Checkpoints.useSync((checkpoints) =>
      Undo.of({
        list: (runs, all) => Effect.withSpan(checkpoints.list(runs, all), "Undo.list"),
        diff: (runs, name) => Effect.withSpan(checkpoints.diff(runs, name), "Undo.diff"),
        undo: (runs, request, confirm) => Effect.withSpan(checkpoints.undo(runs, request, confirm), "Undo.undo"),
      }),
    ),
  );
}
