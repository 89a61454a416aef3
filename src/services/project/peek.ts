// Looks at the disk for which a path that cannot be seen is as good as missing. These are the faults that we pass over.
import * as Effect from "effect/Effect";
import type { DirectoryEntry, FileInfo, Files } from "../ports/files.ts";

export function peek(files: Files["Service"], path: string): Effect.Effect<FileInfo | undefined> {
  return Effect.orElseSucceed(files.stat(path), () => undefined);
}

/** Does not follow a link. */
export function peekLink(files: Files["Service"], path: string): Effect.Effect<FileInfo | undefined> {
  return Effect.orElseSucceed(files.lstat(path), () => undefined);
}

export function realOrSame(files: Files["Service"], path: string): Effect.Effect<string> {
  return Effect.orElseSucceed(files.realPath(path), () => path);
}

export function listOrNone(files: Files["Service"], directory: string): Effect.Effect<ReadonlyArray<DirectoryEntry>> {
  return Effect.orElseSucceed(files.list(directory), () => []);
}
