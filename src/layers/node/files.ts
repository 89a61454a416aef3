// Small operations are synchronous: a few microseconds each, against tens for a trip through the thread pool.
import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { baseName, child, parent, resolve, rootOf } from "../../domain/paths/paths.ts";
import {
  type DirectoryEntry,
  type FileError,
  type FileInfo,
  type FileKind,
  Files,
} from "../../services/ports/files.ts";
import { isRacy, orNothing } from "../tree/disk.ts";
import { withExactIds } from "./exact-stat.ts";
import { toFileError } from "./file-error.ts";
import { decodeName, fromNative, toNative } from "./native-path.ts";
import { birthOf, kindIn, nodeDisk } from "./scan/disk.ts";
import { measureDisk } from "./store/disk-room.ts";
import { linkType } from "./windows.ts";
import { flushPath } from "./flush.ts";

const SYNCHRONOUS_BYTES = 1024 * 1024;
const MOST_LINKS = 40;
const READ_FLAGS = fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0);

const attempt = <A>(path: string, operation: (native: string | Buffer) => A): Effect.Effect<A, FileError> =>
  Effect.try({ try: () => operation(toNative(path)), catch: (error) => toFileError(path, error) });

const attemptAsync = <A>(
  path: string,
  operation: (native: string | Buffer) => Promise<A>,
): Effect.Effect<A, FileError> =>
  Effect.tryPromise({ try: () => operation(toNative(path)), catch: (error) => toFileError(path, error) });

function unlessMissing<A>(operation: () => A): A | undefined {
  try {
    return operation();
  } catch (error) {
    if (toFileError("", error).reason === "NotFound") return undefined;
    throw error;
  }
}

function kindOf(entry: fs.Dirent<string | Buffer>): FileKind {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "directory";
  return entry.isSymbolicLink() ? "link" : "other";
}

const [stat, lstat] = [withExactIds(fs.statSync), withExactIds(fs.lstatSync)];

function infoOf(ask: typeof stat, path: string | Buffer): FileInfo | undefined {
  const stats = unlessMissing(() => ask(path));
  if (stats === undefined) return undefined;
  const { size, mode, nlink, uid, gid, mtimeMs } = stats;
  return {
    kind: kindIn(stats),
    size,
    mode: mode & 0o7777,
    links: nlink,
    owner: { uid, gid },
    modifiedAt: mtimeMs,
    inode: stats.ino,
    bornAt: birthOf(stats),
  };
}

let doubts = 0;

function stampOf(path: string, now: number): string {
  const stats = orNothing(() => stat(toNative(path)));
  if (stats === undefined) return "";
  const { ctimeMs, mtimeMs, size, ino, mode } = stats;
  return isRacy(ctimeMs, now) ? `recent ${now} ${++doubts}` : `${ctimeMs} ${mtimeMs} ${size} ${ino} ${mode}`;
}

function realPath(path: string, linksLeft: number): string {
  const real = unlessMissing(() => fs.realpathSync.native(toNative(path)));
  // As in a listing, a string is faster but loses bytes that are not UTF-8.
  if (real?.includes("\uFFFD") === true) return fromNative(fs.realpathSync.native(toNative(path), "buffer"));
  if (real !== undefined) return fromNative(real);
  if (parent(path) === path) return path;
  const directory = realPath(parent(path), linksLeft);
  const candidate = resolve(directory, baseName(path));
  if (infoOf(lstat, toNative(candidate))?.kind !== "link") return candidate;
  if (linksLeft === 0) throw new Error("too many symbolic links encountered");
  const target = fromNative(fs.readlinkSync(toNative(candidate), "buffer"));
  return realPath(rootOf(target) === "" ? child(directory, target) : target, linksLeft - 1);
}

/** Gives `undefined` for a whole file that is too large to read without holding up the event loop. */
function readSmall(path: string | Buffer, range?: { start: number; length: number }): Uint8Array | undefined {
  const descriptor = fs.openSync(path, READ_FLAGS);
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw new Error("not a regular file");
    if (range === undefined && stats.size > SYNCHRONOUS_BYTES) return undefined;
    // The files that the kernel makes up have content and no size.
    if (range === undefined && stats.size === 0) return new Uint8Array(fs.readFileSync(descriptor));
    const { start, length } = range ?? { start: 0, length: stats.size };
    // Node cuts other small buffers from a shared block, all of which a cache would keep alive for the sake of one.
    const buffer = Buffer.allocUnsafeSlow(Math.max(0, Math.min(length, stats.size - start)));
    let filled = 0;
    for (let count = -1; count !== 0 && filled < buffer.length; filled += count)
      count = fs.readSync(descriptor, buffer, filled, buffer.length - filled, start + filled);
    return filled === buffer.length ? buffer : buffer.subarray(0, filled);
  } finally {
    fs.closeSync(descriptor);
  }
}

function list(directory: string | Buffer): Array<DirectoryEntry> {
  // Names as strings are several times faster, but lose bytes that are not UTF-8.
  const quick = fs.readdirSync(directory, { withFileTypes: true });
  const entries = quick.some(({ name }) => name.includes("\uFFFD"))
    ? fs
        .readdirSync(directory, { withFileTypes: true, encoding: "buffer" })
        .map((entry) => ({ name: decodeName(entry.name), kind: kindOf(entry) }))
    : quick.map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

const isFile = (path: string): boolean => infoOf(stat, path)?.kind === "file";

function rename(from: string | Buffer, to: string | Buffer): void {
  // To Windows a junction is a directory, which no rename replaces.
  if (process.platform === "win32" && lstat(from) && infoOf(lstat, to)?.kind === "link") fs.unlinkSync(to);
  fs.renameSync(from, to);
}

export const nodeFiles: Layer.Layer<Files> = Layer.succeed(Files, {
  stat: (path) => attempt(path, (native) => infoOf(stat, native)),
  lstat: (path) => attempt(path, (native) => infoOf(lstat, native)),
  stamps: (paths) =>
    Effect.sync(() => {
      const now = Date.now();
      return paths.map((path) => stampOf(path, now));
    }),
  realPath: (path) => attempt(path, () => realPath(path, MOST_LINKS)),
  read: (path, range) =>
    Effect.flatMap(
      attempt(path, (native) => readSmall(native, range)),
      (bytes) =>
        bytes === undefined
          ? attemptAsync(path, (native) => fs.promises.readFile(native, { flag: READ_FLAGS }))
          : Effect.succeed(bytes),
    ),
  list: (directory) => attempt(directory, list),
  readLink: (path) => attempt(path, () => nodeDisk.readLink(path)),
  write: (path, bytes, { mode = 0o666, exclusive = false } = {}) => {
    const options = { mode, flag: exclusive ? "wx" : "w" };
    return bytes.length > SYNCHRONOUS_BYTES
      ? Effect.uninterruptible(attemptAsync(path, (native) => fs.promises.writeFile(native, bytes, options)))
      : attempt(path, (native) => fs.writeFileSync(native, bytes, options));
  },
  append: (path, bytes) => attempt(path, (native) => fs.appendFileSync(native, bytes, { mode: 0o600 })),
  rename: (from, to) => attempt(to, (native) => rename(toNative(from), native)),
  remove: (path) => attempt(path, fs.unlinkSync),
  removeDirectory: (path) => attempt(path, fs.rmdirSync),
  makeDirectory: (path, mode = 0o777) =>
    attempt(path, (native) => void fs.mkdirSync(native, { recursive: true, mode })),
  makeLink: (path, target) =>
    attempt(path, (native) => fs.symlinkSync(toNative(target), native, linkType(target, process.platform, isFile))),
  setMode: (path, mode) => attempt(path, (native) => fs.chmodSync(native, mode)),
  setOwner: (path, { uid, gid }) => attempt(path, (native) => fs.lchownSync(native, uid, gid)),
  flush: (path) => attemptAsync(path, () => flushPath(path)),
  space: (path) => Effect.sync(() => measureDisk(path)),
});
