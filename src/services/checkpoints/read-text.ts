import * as Effect from "effect/Effect";
import { fromBytes } from "../../domain/text/text.ts";
import type { Files } from "../ports/files.ts";

/** A file's text, or that of its first `length` bytes. A file that cannot be read gives `undefined`. */
export function textOrNone(files: Files["Service"], path: string, length?: number): Effect.Effect<string | undefined> {
  const read = files.read(path, length === undefined ? undefined : { start: 0, length });
  return Effect.match(read, { onSuccess: fromBytes, onFailure: () => undefined });
}
