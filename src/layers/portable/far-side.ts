// What lies behind a `Files` port may be far away, with a clock and a user of its own.
import { randomBytes } from "node:crypto";
import * as Effect from "effect/Effect";
import type { FileError, FileInfo, Files } from "../../services/ports/files.ts";
import type { Unread } from "../tree/disk.ts";

export type FarFiles = Files["Service"];

/** How many requests one job may have under way. */
export const AT_ONCE = { concurrency: 32 } as const;

export function unlessMissing<A>(read: Effect.Effect<A, FileError>): Effect.Effect<A | undefined, FileError> {
  return Effect.catch(read, (error) => (error.reason === "NotFound" ? Effect.undefined : Effect.fail(error)));
}

/** The name starts with the pid 0, which `clearLeftovers` on the far machine takes for a process that still runs. */
export function temporaryIn(store: string): string {
  return `${store}/tmp/0-${randomBytes(8).toString("hex")}`;
}

/** Makes a file and removes it again. Its time is the far side's present, and its owner is who we are there. */
export function probeFarSide(files: FarFiles, store: string): Effect.Effect<FileInfo | undefined, FileError> {
  return Effect.suspend(() => {
    const path = temporaryIn(store);
    const made = Effect.andThen(files.write(path, new Uint8Array(), { mode: 0o600 }), files.lstat(path));
    return Effect.ensuring(made, Effect.ignore(files.remove(path)));
  });
}

/** A smaller file is read in one piece, so it is not worth another request to see whether it held still. */
const ONE_PIECE_BYTES = 64 * 1024;
const ATTEMPTS = 3;

/** Reads a file again if it changed meanwhile. It is `unsound` if that kept happening. */
export const contentOf = Effect.fnUntraced(
  function* (files: FarFiles, { path, stat }: Unread) {
    let { size, modified } = stat;
    for (let attempt = 1; ; attempt++) {
      const bytes = yield* files.read(path);
      const after = bytes.length <= ONE_PIECE_BYTES ? undefined : yield* files.lstat(path);
      const isSound = after === undefined || (after.modifiedAt === modified && after.size === size);
      if (isSound || attempt === ATTEMPTS) return { bytes, unsound: isSound ? undefined : (true as const) };
      [size, modified] = [after.size, after.modifiedAt];
    }
  },
  Effect.catch(({ reason }) => Effect.succeed(reason === "NotFound" ? ("missing" as const) : ("unreadable" as const))),
);
