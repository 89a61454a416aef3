// `FileSystem` tells no change time, and `cp -p` or `touch -r` can change a file and leave its size and time as they
// were. A checkpoint that missed such a change would later put an older text over it, so a stamp hashes the content.
import { hash } from "node:crypto";
import * as Effect from "effect/Effect";
import type { FileError, FileInfo } from "../../services/ports/files.ts";
import type { FarFiles } from "../portable/far-side.ts";

/** The default of `maxFileMB`. Checkpoints keep no copy of a larger file, and it would be read at every look. */
const MOST_HASHED_BYTES = 50 * 1024 * 1024;
/** Many files are stamped at once, so none is held in memory whole. */
const PIECE_BYTES = 4 * 1024 * 1024;

const hashOfContent = Effect.fnUntraced(function* (
  files: FarFiles,
  path: string,
  { kind, size }: FileInfo,
): Effect.fn.Return<string, FileError> {
  if (kind === "directory") return hash("sha1", JSON.stringify(yield* files.list(path)));
  if (kind !== "file" || size > MOST_HASHED_BYTES) return "";
  let hashes = "";
  for (let start = 0; start < size; start += PIECE_BYTES)
    hashes += hash("sha1", yield* files.read(path, size > PIECE_BYTES ? { start, length: PIECE_BYTES } : undefined));
  return hashes;
});

/** One text of `Files.stamps`. */
export const stampOf = Effect.fnUntraced(function* (files: FarFiles, path: string): Effect.fn.Return<string> {
  const info = yield* Effect.orElseSucceed(files.stat(path), () => undefined);
  if (info === undefined) return "";
  const content = yield* Effect.orElseSucceed(hashOfContent(files, path, info), () => "unreadable");
  return `${info.modifiedAt} ${info.size} ${info.inode} ${info.mode} ${content}`;
});
