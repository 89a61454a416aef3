import * as Effect from "effect/Effect";
import { fromBytes } from "../../../domain/text/text.ts";
import { isSession, mayBeSession, SESSION_HEADER_BYTES } from "../../../domain/checkpoints/not-ours.ts";
import { Files } from "../../ports/files.ts";
import { Project } from "../../project/project.ts";

/** pi's conversations are never captured or restored, wherever they lie. */
export const isSessionFile = Effect.fnUntraced(function* (
  path: string,
): Effect.fn.Return<boolean, never, Files | Project> {
  if (!mayBeSession(path)) return false;
  const start = (yield* Files).read(path, { start: 0, length: SESSION_HEADER_BYTES });
  return isSession(
    path,
    yield* Effect.match(start, { onSuccess: fromBytes, onFailure: () => "" }),
    (yield* Project).root,
  );
});
