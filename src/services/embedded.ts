import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Part, PARTS } from "../domain/settings/schema.ts";
import type { Belay } from "./pipeline/belay.ts";
import type { Checkpoints } from "./checkpoints/checkpoints.ts";
import type { Files } from "./ports/files.ts";
import type { Subprocess } from "./ports/subprocess.ts";
import { Settings } from "./project/settings.ts";
import { Undo } from "./checkpoints/undo/undo.ts";

/** What the library's layers provide. */
export type BelayServices = Belay | Undo | Files | Subprocess;

export interface EmbeddingOptions {
  /** Only these parts, whatever the settings say. */
  readonly parts?: ReadonlyArray<Part> | undefined;
}

/** @internal */
export function embedded({ parts }: EmbeddingOptions): Layer.Layer<Undo, never, Checkpoints | Settings> {
  const choose = Effect.map(Effect.service(Settings), (settings) => {
    if (parts !== undefined) for (const part of PARTS) settings.setOn(part, parts.includes(part));
  });
  return Layer.merge(Undo.layer, Layer.effectDiscard(choose));
}
