// What the tree needs of a disk and of a store. It is all synchronous, since on Node it runs in a worker thread.
import { resolve } from "../../domain/paths/paths.ts";
import type { PathState, FileEntry, Uncaptured } from "../../domain/checkpoints/entry.ts";
import { isRebuildable, isSession, mayBeSession, SESSION_HEADER_BYTES } from "../../domain/checkpoints/not-ours.ts";
import { mainFileOf } from "../../domain/checkpoints/database.ts";

export interface Stat {
  readonly kind: "file" | "directory" | "link" | "other";
  readonly mode: number;
  readonly size: number;
  readonly modified: number;
  readonly changed: number;
  /** 0 where the system does not know. */
  readonly born: number;
  readonly device: number;
  readonly inode: number | string;
  readonly links: number;
  readonly owner: string | undefined;
}

/** Each method throws where it is refused. */
export interface TreeDisk {
  /** By the clock that stamps files. */
  now(): number;
  /** Does not follow a link. */
  stat(path: string): Stat | undefined;
  list(directory: string): ReadonlyArray<string>;
  readLink(path: string): string;
  readText(path: string, mostBytes?: number): string;
  /** The store's device, if a trial there shows that a directory's time moves with its entries. It never throws. */
  datedDevice(store: string): number | undefined;
}

/** An `unsound` copy is of a file that changed during each attempt to read it. */
export type SavedContent =
  | { readonly id: string; readonly size: number; readonly unsound?: true | undefined }
  | "missing"
  | "unreadable";

/** The room that each object takes, by id. */
export type Inventory = Pick<ReadonlyMap<string, number>, "get" | "has">;

export interface Unread {
  readonly path: string;
  /** As it was seen before the read. */
  readonly stat: Pick<Stat, "size" | "modified">;
  /** Content with this id is not written again. */
  readonly known?: string | undefined;
  /** Only its id is wanted, and none of its bytes may reach the store. */
  readonly isHashOnly?: boolean | undefined;
}

export interface Blobs {
  /** A fault of the store is kept for `flush`. */
  saveFile(file: Unread): SavedContent;
  /** `saveFile` is about to be asked for each of these, which a slow disk had better do all at once. */
  saveAhead?(files: ReadonlyArray<Unread>): void;
  put(bytes: Uint8Array): string;
  /** Makes all that was saved readable. */
  flush(): { readonly written: number; readonly fault: string | undefined };
  get(id: string): Uint8Array | undefined;
  /** `has` is asked only about the ids that `wanted` gives. */
  inventory(wanted?: () => Iterable<string>): Inventory;
  /** An object that was written since `horizon` stays all the same. */
  remove(which: Removal, horizon: number): void;
}

export type Removal = { readonly only: ReadonlySet<string> } | { readonly allBut: ReadonlySet<string> };

export function isRemoved(which: Removal, id: string): boolean {
  return "only" in which ? which.only.has(id) : !which.allBut.has(id);
}

export const RACY_MS = 50;
/** For file systems that keep whole seconds, or only even ones. */
const COARSE_RACY_MS = 2050;

/** Whether something changed so lately that a second change might leave its times as they are. */
export function isRacy(changed: number, now: number): boolean {
  return changed > now - (changed % 1000 === 0 ? COARSE_RACY_MS : RACY_MS);
}

/** What `read` gives, or `undefined` if it throws. */
export function orNothing<A>(read: () => A): A | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function statOrNothing(disk: TreeDisk, path: string): Stat | undefined {
  return orNothing(() => disk.stat(path));
}

export function listOrNothing(disk: TreeDisk, directory: string): ReadonlyArray<string> | undefined {
  return orNothing(() => disk.list(directory));
}

/** Whether a directory that we do not cover can be built or installed again. */
export function isCache(disk: TreeDisk, directory: string): boolean {
  return isRebuildable(directory, (path) => statOrNothing(disk, resolve(directory, path)) !== undefined);
}

export function isSessionOnDisk(disk: TreeDisk, path: string, stat: Stat, root: string): boolean {
  if (stat.kind !== "file" || !mayBeSession(path)) return false;
  return orNothing(() => isSession(path, disk.readText(path, SESSION_HEADER_BYTES), root)) === true;
}

export const UNREADABLE_ENTRY: Uncaptured = { kind: "uncaptured", reason: "unreadable", isFile: false, stamp: "" };

export function uncaptured(stat: Stat, reason: Uncaptured["reason"]): Uncaptured {
  const isFile = stat.kind === "file";
  const stamp = isFile ? `${stat.inode}:${stat.size}:${stat.modified}` : `${stat.inode}:${stat.born}`;
  return { kind: "uncaptured", reason, isFile, stamp };
}

/** The entry for anything but a file whose content is to be read. */
export function entryWithoutContent(
  disk: Pick<TreeDisk, "readLink">,
  path: string,
  stat: Stat,
  maxBytes: number,
): PathState | undefined {
  switch (stat.kind) {
    case "file":
      return stat.size > maxBytes ? uncaptured(stat, "large") : undefined;
    case "directory":
      return { kind: "directory", mode: stat.mode, owner: stat.owner };
    case "other":
      return uncaptured(stat, "special");
    case "link":
      try {
        return { kind: "link", target: disk.readLink(path), owner: stat.owner };
      } catch {
        return uncaptured(stat, "unreadable");
      }
  }
}

export function fileEntry(stat: Stat, content: SavedContent): FileEntry | Uncaptured | undefined {
  if (content === "missing") return undefined;
  if (content === "unreadable") return uncaptured(stat, "unreadable");
  const inode = stat.links > 1 ? String(stat.inode) : undefined;
  const { id, size, unsound } = content;
  return { kind: "file", id, size, mode: stat.mode, inode, owner: stat.owner, ...(unsound && { unsound }) };
}

/** A file whose content is yet to be read. */
export interface Sighted extends Unread {
  readonly stat: Stat;
}

/** The entry for what is at one path, or for a file the stat with which to read it. */
export function inspect(
  disk: Pick<TreeDisk, "stat" | "readLink">,
  path: string,
  maxBytes: number,
): PathState | Sighted | undefined {
  try {
    const stat = disk.stat(path);
    return stat && (entryWithoutContent(disk, path, stat, maxBytes) ?? { path, stat });
  } catch {
    return UNREADABLE_ENTRY;
  }
}

/**
 * Saves files, and gives their entries in order. The files of a database are one thing, so their copies are unsound if
 * any of them changed before all were read.
 */
export function saveFiles(disk: TreeDisk, blobs: Blobs, files: ReadonlyArray<Sighted>): Array<PathState | undefined> {
  blobs.saveAhead?.(files);
  const contents = files.map((file) => blobs.saveFile(file));
  const databases = new Set(files.flatMap(({ path }) => (mainFileOf(path) === path ? [] : mainFileOf(path))));
  const hasMoved = ({ path, stat }: Sighted): boolean => {
    const now = statOrNothing(disk, path);
    return now?.modified !== stat.modified || now.size !== stat.size;
  };
  const members = databases.size === 0 ? [] : files.filter(({ path }) => databases.has(mainFileOf(path)));
  const torn = new Set(members.filter(hasMoved).map(({ path }) => mainFileOf(path)));
  return files.map(({ path, stat }, index) => {
    const entry = fileEntry(stat, contents[index] ?? "unreadable");
    return entry?.kind === "file" && torn.has(mainFileOf(path)) ? { ...entry, unsound: true } : entry;
  });
}
