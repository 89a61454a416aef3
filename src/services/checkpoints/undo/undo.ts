import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Host } from "../../session/host.ts";
import { Checkpoints } from "../checkpoints.ts";

/** The part of `Checkpoints` that an embedder needs. `runs` are the ids from `Belay.beginRun`, oldest first. */
export class Undo extends Context.Service<Undo, Pick<Checkpoints["Service"], "list" | "diff" | "undo">>()(
  "pi-belay/Undo",
) {
  /** @internal */
  static readonly layer: Layer.Layer<Undo, never, Checkpoints> = Layer.effect(
    Undo,
    Effect.gen(function* () {
      const checkpoints = yield* Checkpoints;
      const { inItsWords } = yield* Host;
      const worded = (lines: ReadonlyArray<string>): ReadonlyArray<string> => lines.map(inItsWords);
      return Undo.of({
        list: (runs, all) => checkpoints.list(runs, all).pipe(Effect.map(worded), Effect.withSpan("Undo.list")),
        // Only the first line is ours; the others may be a file's.
        diff: (runs, name) =>
          checkpoints.diff(runs, name).pipe(
            Effect.map((lines) => [...worded(lines.slice(0, 1)), ...lines.slice(1)]),
            Effect.withSpan("Undo.diff"),
          ),
        undo: (runs, request, confirm) =>
          checkpoints.undo(runs, request, confirm && ((title, preview) => confirm(title, worded(preview)))).pipe(
            Effect.map((outcome) => ({ ...outcome, lines: worded(outcome.lines) })),
            Effect.withSpan("Undo.undo"),
          ),
      });
    }),
  );
}
