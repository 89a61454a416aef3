// Looks at the disk that pass over a fault: a path that cannot be seen counts as missing.
import * as Effect from "effect/Effect";
import { fromBytes } from "../../domain/text/text.ts";
import type { DirectoryEntry, FileInfo, FileKind, Files } from "../ports/files.ts";

export function peek(files: Files["Service"], path: string): Effect.Effect<FileInfo | undefined> {
  return Effect.orElseSucceed(files.stat(path), () => undefined);
}

export function peekKind(files: Files["Service"], path: string): Effect.Effect<FileKind | undefined> {
  return Effect.match(files.stat(path), { onSuccess: (info) => info?.kind, onFailure: () => undefined });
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

/** A file's text, or that of its first `length` bytes. A file that cannot be read gives `undefined`. */
export function textOrNone(files: Files["Service"], path: string, length?: number): Effect.Effect<string | undefined> {
  const read = files.read(path, length === undefined ? undefined : { start: 0, length });
  return Effect.match(read, { onSuccess: fromBytes, onFailure: () => undefined });
}
