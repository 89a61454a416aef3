import * as fs from "node:fs";
import * as os from "node:os";
import { orNothing, type Stat, type TreeDisk } from "../../tree/disk.ts";
import { isMissing } from "../errors.ts";
import { type ExactStat, withExactIds } from "../exact-stat.ts";
import { decodeName, fromNative, toNative } from "../native-path.ts";
import { readRange } from "../store/loose.ts";
import { plainTarget } from "../windows.ts";
import { DAY_MS } from "../../../domain/limits.ts";

const { S_IFMT, S_IFREG, S_IFDIR, S_IFLNK } = fs.constants;
const UNLESS_MISSING = { throwIfNoEntry: false } as const;
const [OWN_UID, OWN_GID] = [process.geteuid?.() ?? 0, process.getegid?.() ?? 0];
const LONG_AGO = new Date("2000-01-01");

let knowsBirths: boolean | undefined;

/** Where the kernel cannot be asked, Node gives the change time as the birth time. */
function isBirthReal(): boolean {
  const samples = ["/", os.tmpdir()].map((path) => fs.statSync(path, UNLESS_MISSING));
  return samples.some((stats) => stats?.birthtimeMs !== stats?.ctimeMs);
}

const lstat = withExactIds(fs.lstatSync);

function stat(path: string): Stat | undefined {
  let stats: ExactStat | undefined;
  try {
    stats = lstat(toNative(path));
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  return stats && statFrom(stats);
}

export function birthOf(stats: ExactStat): number | undefined {
  knowsBirths ??= isBirthReal();
  return knowsBirths ? stats.birthtimeMs : undefined;
}

export function kindIn({ mode }: ExactStat): Stat["kind"] {
  const type = mode & S_IFMT;
  return type === S_IFREG ? "file" : type === S_IFDIR ? "directory" : type === S_IFLNK ? "link" : "other";
}

export function statFrom(stats: ExactStat): Stat {
  return {
    kind: kindIn(stats),
    mode: stats.mode & 0o7777,
    size: stats.size,
    modified: stats.mtimeMs,
    changed: stats.ctimeMs,
    born: birthOf(stats) ?? 0,
    device: stats.dev,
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

function readText(path: string, mostBytes?: number): string {
  if (mostBytes === undefined) return fs.readFileSync(toNative(path), "utf8");
  return readRange(toNative(path), 0, mostBytes).toString();
}

/** Tries whether making, renaming and removing a file each move the time of its directory. */
function datedDevice(store: string): number | undefined {
  const directory = fs.mkdtempSync(`${store}/tmp/${process.pid}-`);
  const movesTime = (change: () => void): boolean => {
    fs.utimesSync(directory, LONG_AGO, LONG_AGO);
    change();
    return fs.statSync(directory).mtimeMs > Date.now() - DAY_MS;
  };
  try {
    const isDated =
      movesTime(() => fs.writeFileSync(`${directory}/a`, "")) &&
      movesTime(() => fs.renameSync(`${directory}/a`, `${directory}/b`)) &&
      movesTime(() => fs.unlinkSync(`${directory}/b`));
    return isDated ? fs.statSync(directory).dev : undefined;
  } finally {
    fs.rmSync(directory, { recursive: true });
  }
}

export const nodeDisk: TreeDisk = {
  datedDevice: (store) => orNothing(() => datedDevice(store)),
  now: Date.now,
  stat,
  list,
  readLink: (path) => plainTarget(fromNative(fs.readlinkSync(toNative(path), "buffer")), process.platform),
  readText,
};
