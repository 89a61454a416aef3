import * as Effect from "effect/Effect";
import { toBytes } from "../../domain/text/text.ts";
import type { FileVersion } from "./changed-file.ts";
import type { Fault } from "../ports/fault.ts";
import type { FileError, Files } from "../ports/files.ts";
import type { Hasher } from "../ports/hasher.ts";

/** What is at a path now. Its content is read only when asked for. */
export const versionOnDisk = Effect.fnUntraced(function* (
  files: Files["Service"],
  path: string,
): Effect.fn.Return<FileVersion | undefined, FileError> {
  const kind = (yield* files.lstat(path))?.kind;
  if (kind !== "file" && kind !== "link") return undefined;
  const bytes = yield* Effect.cached(kind === "file" ? files.read(path) : Effect.map(files.readLink(path), toBytes));
  return { kind, blobId: undefined, bytes };
});

/** Equal for equal content, and `undefined` where the content is not known. */
export function identify(
  hasher: Hasher["Service"],
  version: FileVersion | undefined,
): Effect.Effect<string | undefined, Fault> {
  if (version === undefined) return Effect.succeed("absent");
  if (version.blobId !== undefined) return Effect.succeed(`${version.kind} ${version.blobId}`);
  return Effect.map(version.bytes, (bytes) => bytes && `${version.kind} ${hasher.blobId(bytes)}`);
}

export function fileOf(bytes: FileVersion["bytes"]): FileVersion {
  return { kind: "file", blobId: undefined, bytes };
}
