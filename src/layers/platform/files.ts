// `Files` on Effect's `FileSystem`. Where that cannot do just what the port asks, the call fails and changes nothing.
import { hash } from "node:crypto";
import * as Effect from "effect/Effect";
import { type File, FileSystem } from "effect/FileSystem";
import * as Layer from "effect/Layer";
import * as Option from "effect/Option";
import type { PlatformError } from "effect/PlatformError";
import { child, rootOf } from "../../domain/paths/paths.ts";
import { type FileError, type FileInfo, type FileKind, Files } from "../../services/ports/files.ts";
import { codeOf } from "../node/errors.ts";
import { toFileError } from "../node/file-error.ts";
import { AT_ONCE, type FarFiles, unlessMissing } from "../portable/far-side.ts";
import { realPathBy } from "./real-path.ts";
import { collectBytes } from "./subprocess.ts";

/** The default of `maxFileMB`. Checkpoints keep no copy of a larger file, and it would be read at every look. */
const MOST_HASHED_BYTES = 50 * 1024 * 1024;
/** Many files are stamped at once, so none is held in memory whole. */
const PIECE_BYTES = 4 * 1024 * 1024;

const KINDS: Partial<Record<File.Type, FileKind>> = { File: "file", Directory: "directory", SymbolicLink: "link" };

/** For a `FileSystem` whose errors have no cause with one of Node's codes, which say more than these tags do. */
const CODES: Partial<Record<PlatformError["reason"]["_tag"], string>> = {
  AlreadyExists: "EEXIST",
  Busy: "EBUSY",
  DirectoryNotEmpty: "ENOTEMPTY",
  NotFound: "ENOENT",
  PermissionDenied: "EACCES",
};

const refuse = (path: string, why: string, code?: string): Effect.Effect<never, FileError> =>
  Effect.fail(toFileError(path, why, code));

/** `FileSystem` writes U+FFFD for a byte that is not UTF-8, so a call with such a name would reach another file. */
function attempt<A>(path: string, call: Effect.Effect<A, PlatformError | FileError>): Effect.Effect<A, FileError> {
  if (!path.isWellFormed()) return refuse(path, "the name is not UTF-8");
  return Effect.catchTag(call, "PlatformError", ({ reason }) =>
    Effect.fail(toFileError(path, reason.cause ?? reason, codeOf(reason.cause) || CODES[reason._tag])),
  );
}

/** An interrupted `writeFile` stops half way, and an interrupted `rename` goes on behind our back. */
const change = (path: string, call: Effect.Effect<void, PlatformError | FileError>): Effect.Effect<void, FileError> =>
  Effect.uninterruptible(attempt(path, call));

/** It has no `bornAt`: on a disk that keeps no such time, Node reports the time of the last change in its place. */
function infoOf({ type, size, mode, nlink, uid, gid, mtime, ino }: File.Info): FileInfo {
  return {
    kind: KINDS[type] ?? "other",
    size: Number(size),
    mode: mode & 0o7777,
    links: Number(Option.getOrElse(nlink, () => 1)),
    owner: { uid: Option.getOrElse(uid, () => 0), gid: Option.getOrElse(gid, () => 0) },
    modifiedAt: Option.getOrUndefined(mtime)?.getTime() ?? 0,
    inode: Option.getOrUndefined(ino)?.toString(),
  };
}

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

/**
 * `FileSystem` tells no change time, and `cp -p` or `touch -r` can change a file and leave its size and time as they
 * were. A checkpoint that missed such a change would later put an older text over it, so a stamp hashes the content.
 */
const stampOf = Effect.fnUntraced(function* (files: FarFiles, path: string): Effect.fn.Return<string> {
  const info = yield* Effect.orElseSucceed(files.stat(path), () => undefined);
  if (info === undefined) return "";
  const content = yield* Effect.orElseSucceed(hashOfContent(files, path, info), () => "unreadable");
  return `${info.modifiedAt} ${info.size} ${info.inode} ${info.mode} ${content}`;
});

function filesOn(fs: FileSystem): Files["Service"] {
  const stat = (path: string): Effect.Effect<FileInfo, FileError> => attempt(path, Effect.map(fs.stat(path), infoOf));
  const lstat = (path: string): Effect.Effect<FileInfo, FileError> => attempt(path, Effect.map(fs.lstat(path), infoOf));

  const files: Files["Service"] = {
    stat: (path) => unlessMissing(stat(path)),
    lstat: (path) => unlessMissing(lstat(path)),
    stamps: (paths) => Effect.forEach(paths, (path) => stampOf(files, path), AT_ONCE),
    realPath: (path) => realPathBy(files, path),
    read: Effect.fnUntraced(function* (path, range) {
      if ((yield* stat(path)).kind !== "file") return yield* refuse(path, "not a regular file");
      const part = range && collectBytes(fs.stream(path, { offset: range.start, bytesToRead: range.length }));
      // The copy is for a small Buffer, which would keep Node's whole shared block alive in a cache.
      return new Uint8Array(yield* attempt(path, part ?? fs.readFile(path)));
    }),
    list: Effect.fnUntraced(function* (directory) {
      const entries = yield* attempt(directory, fs.readDirectoryEntries(directory));
      // Two names that are not UTF-8 can come out as one.
      const types = new Map(entries.map(({ name, type }) => [name, type]));
      return yield* Effect.forEach(
        [...types].sort(([a], [b]) => (a < b ? -1 : 1)),
        Effect.fnUntraced(function* ([name, type]) {
          const kind = type === "Unknown" ? (yield* files.lstat(child(directory, name)))?.kind : KINDS[type];
          return { name, kind: kind ?? "other" };
        }),
      );
    }),
    readLink: Effect.fnUntraced(function* (path) {
      const target = yield* attempt(path, fs.readLink(path));
      if (target.includes("\uFFFD")) return yield* refuse(path, "the link's target is not UTF-8");
      return rootOf(path) === "/" ? target : target.replaceAll("\\", "/");
    }),
    write: (path, bytes, { mode, exclusive } = {}) =>
      change(path, fs.writeFile(path, bytes, { mode, flag: exclusive === true ? "wx" : "w" })),
    append: (path, bytes) => change(path, fs.writeFile(path, bytes, { mode: 0o600, flag: "a" })),
    rename: (from, to) => (from.isWellFormed() ? change(to, fs.rename(from, to)) : change(from, Effect.void)),
    // `FileSystem.remove` takes a file and a directory alike, and undo relies on each of these two refusing the other's.
    remove: Effect.fnUntraced(function* (path) {
      if ((yield* lstat(path)).kind === "directory") return yield* refuse(path, "is a directory");
      return yield* change(path, fs.remove(path));
    }),
    removeDirectory: Effect.fnUntraced(function* (path) {
      if ((yield* lstat(path)).kind !== "directory") return yield* refuse(path, "not a directory", "ENOTDIR");
      if ((yield* files.list(path)).length > 0) return yield* refuse(path, "directory not empty", "ENOTEMPTY");
      return yield* change(path, fs.remove(path));
    }),
    makeDirectory: (path, mode) => change(path, fs.makeDirectory(path, { recursive: true, mode })),
    makeLink: (path, target) =>
      target.isWellFormed() ? change(path, fs.symlink(target, path)) : refuse(path, "the link's target is not UTF-8"),
    setMode: (path, mode) => change(path, fs.chmod(path, mode)),
    setOwner: Effect.fnUntraced(function* (path, { uid, gid }) {
      // `chown` would give away the file that the link leads to.
      if ((yield* lstat(path)).kind === "link") return yield* refuse(path, "the owner of a link cannot be set");
      return yield* change(path, fs.chown(path, uid, gid));
    }),
    flush: Effect.fnUntraced(function* (path) {
      // Windows flushes only a file that is open for writing.
      const isWindows = rootOf(path) !== "/";
      if (isWindows && (yield* stat(path)).kind === "directory") return;
      const opened = fs.open(path, { flag: isWindows ? "r+" : "r" });
      yield* attempt(path, Effect.scoped(Effect.flatMap(opened, (file) => file.sync)));
    }),
  };
  return files;
}

export const platformFiles: Layer.Layer<Files, never, FileSystem> = Layer.effect(
  Files,
  Effect.map(Effect.service(FileSystem), filesOn),
);
