import * as Effect from "effect/Effect";
import { fromBytes } from "../../../domain/text/text.ts";
import { isSession, mayBeSession, SESSION_HEADER_BYTES } from "../../../domain/checkpoints/not-ours.ts";
import type { Files } from "../../ports/files.ts";

/** pi's conversations are never captured or restored, wherever they lie. */
export function isSessionFile(files: Files["Service"], root: string, path: string): Effect.Effect<boolean> {
  if (!mayBeSession(path)) return Effect.succeed(false);
  return files.read(path, { start: 0, length: SESSION_HEADER_BYTES }).pipe(
    Effect.match({ onSuccess: fromBytes, onFailure: () => "" }),
    Effect.map((start) => isSession(path, start, root)),
  );
}
