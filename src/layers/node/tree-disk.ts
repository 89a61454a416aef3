import * as fs from "node:fs";
import * as os from "node:os";
import type { Disk, Stat } from "../tree/disk.ts";
import { decodeName, fromNative, toNative } from "./native-path.ts";

const { S_IFMT, S_IFREG, S_IFDIR, S_IFLNK } = fs.constants;
const UNLESS_MISSING = { throwIfNoEntry: false } as const;
const [OWN_UID, OWN_GID] = [process.geteuid?.() ?? 0, process.getegid?.() ?? 0];

export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export function isMissing(error: unknown): boolean {
  return codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

let knowsBirths: boolean | undefined;

/** Where the kernel cannot be asked, Node gives the change time as the birth time. */
function isBirthReal(): boolean {
  const samples = ["/", os.tmpdir()].map((path) => fs.statSync(path, UNLESS_MISSING));
  return samples.some((stats) => stats?.birthtimeMs !== stats?.ctimeMs);
}

function stat(path: string): Stat | undefined {
  let stats: fs.Stats | undefined;
  try {
    stats = fs.lstatSync(toNative(path), UNLESS_MISSING);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  if (stats === undefined) return undefined;
  knowsBirths ??= isBirthReal();
  const type = stats.mode & S_IFMT;
  return {
    kind: type === S_IFREG ? "file" : type === S_IFDIR ? "directory" : type === S_IFLNK ? "link" : "other",
    mode: stats.mode & 0o7777,
    size: stats.size,
    modified: stats.mtimeMs,
    changed: stats.ctimeMs,
    born: knowsBirths ? stats.birthtimeMs : 0,
    inode: stats.ino,
    links: stats.nlink,
    owner: stats.uid === OWN_UID && stats.gid === OWN_GID ? undefined : `${stats.uid}:${stats.gid}`,
  };
}

function list(directory: string): Array<string> {
  const native = toNative(directory);
  const names = fs.readdirSync(native);
  const isLossy = names.some((name) => name.includes("\uFFFD"));
  return isLossy ? fs.readdirSync(native, "buffer").map(decodeName) : names;
}

export const nodeDisk: Disk = {
  now: Date.now,
  stat,
  list,
  readLink: (path) => fromNative(fs.readlinkSync(toNative(path), "buffer")),
  readText: (path) => fs.readFileSync(toNative(path), "utf8"),
};
