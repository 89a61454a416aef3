import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import type { UndoOutcome, UndoRequest } from "../../../domain/checkpoints/undo/request.ts";
import type { Fault } from "../../ports/fault.ts";
import { Checkpoints } from "../checkpoints.ts";
import { Viewer } from "../review/viewer.ts";
import type { Confirm } from "./outcome.ts";

/** Checkpoints for an embedder. `runs` are the ids from `Belay.beginRun`, oldest first. */
export class Undo extends Context.Service<
  Undo,
  {
    /** The lines of `/checkpoints` and `/checkpoints --all`. */
    list(runs: ReadonlyArray<string>, all: boolean): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** The lines of `/checkpoints <n>`; `name` is a number, an id, a range or `pre-undo-<k>`. */
    diff(runs: ReadonlyArray<string>, name: string): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** Without `confirm` and without `request.yes`, it only previews. */
    undo(runs: ReadonlyArray<string>, request: UndoRequest, confirm?: Confirm): Effect.Effect<UndoOutcome, Fault>;
  }
>()("pi-belay/Undo") {}

const make = Effect.gen(function* () {
  const checkpoints = yield* Checkpoints;
  const viewer = yield* Viewer;
  return Undo.of({
    list: (runs, all) => Effect.withSpan(viewer.list({ runs }, { all }), "Undo.list"),
    diff: (runs, target) =>
      viewer
        .diff({ runs }, { target })
        .pipe(Effect.map(Result.getOrElse((why) => [why])), Effect.withSpan("Undo.diff")),
    undo: (runs, request, confirm) =>
      checkpoints.undo({ runs }, request, confirm && ((title, preview) => confirm(title, preview))).pipe(
        Effect.map(({ status, lines, note, firstRun }) => ({
          status,
          lines,
          ...(note !== undefined && { note }),
          ...(firstRun !== undefined && { firstRun }),
        })),
        Effect.withSpan("Undo.undo"),
      ),
  });
});

/** @internal */
export const undoLayer = Layer.effect(Undo, make);
