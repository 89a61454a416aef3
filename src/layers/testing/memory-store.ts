// The tree's view of a disk in memory, and a store on that disk with one plain file for each object.
import { child } from "../../domain/paths/paths.ts";
import { fromBytes } from "../../domain/text/text.ts";
import { FileError } from "../../services/ports/files.ts";
import type { Hasher } from "../../services/ports/hasher.ts";
import { type Blobs, type TreeDisk, isRemoved, RACY_MS } from "../tree/disk.ts";
import { entriesOfNode, type MemoryDisk, type MemoryNode, targetOfNode } from "./memory-disk.ts";

const inodes = new WeakMap<MemoryNode, number>();
const writtenAt = new WeakMap<MemoryNode, number>();

export function treeDisk(disk: MemoryDisk): TreeDisk {
  const node = (operation: string, path: string): MemoryNode | undefined => {
    disk.intercept?.(operation, path);
    return disk.node(path);
  };
  return {
    // Each write has a time of its own here, so no change is too recent to trust.
    now: () => disk.time + RACY_MS,
    datedDevice: () => 0,
    stat: (path) => {
      const found = node("lstat", path);
      if (found === undefined) return undefined;
      const { kind, mode, links, owner, modifiedAt } = found;
      // No two writes share a time, so the first time that we see on a node serves as its inode.
      const inode = inodes.get(found) ?? modifiedAt;
      inodes.set(found, inode);
      const size = found.kind === "file" ? found.bytes.length : 0;
      const foreign = owner.uid === 0 && owner.gid === 0 ? undefined : `${owner.uid}:${owner.gid}`;
      const times = { modified: modifiedAt, changed: modifiedAt, born: 0 };
      return { kind, mode, size, ...times, device: 0, inode, links, owner: foreign };
    },
    list: (path) => [...entriesOfNode(path, node("list", path)).keys()],
    readLink: (path) => targetOfNode(path, node("readLink", path)),
    readText: (path, mostBytes) => {
      const found = node("read", path);
      return found?.kind === "file" ? fromBytes(found.bytes.subarray(0, mostBytes)) : "";
    },
  };
}

export function memoryBlobs(
  disk: MemoryDisk,
  hasher: Hasher["Service"],
  now: () => number,
  store?: string,
  renewsWhatItReads: boolean = false,
): Blobs {
  const directory = child(store ?? "", "objects");
  let written = 0;
  let fault: string | undefined;
  const objects = (): Map<string, MemoryNode> | undefined => {
    const found = store === undefined ? undefined : disk.node(directory);
    return found?.kind === "directory" ? found.entries : undefined;
  };
  /** Gives the message of a refusal. Anything else that `disk.intercept` throws is a crash. */
  const refusal = (operation: string, path: string): string | undefined => {
    try {
      disk.intercept?.(operation, path);
      return undefined;
    } catch (error) {
      if (error instanceof FileError) return error.message;
      throw error;
    }
  };
  const put = (bytes: Uint8Array, known?: string): string => {
    const id = hasher.blobId(bytes);
    if (store === undefined || id === known) return id;
    const refused =
      objects() === undefined ? `${directory}: no such directory` : refusal("write", child(directory, id));
    fault ??= refused;
    if (refused !== undefined) return id;
    disk.write(child(directory, id), bytes, 0o600);
    const node = objects()?.get(id);
    if (node !== undefined) writtenAt.set(node, now());
    written += bytes.length;
    return id;
  };
  return {
    saveFile: ({ path, known, isHashOnly = false }) => {
      if (refusal("read", path) !== undefined) return "unreadable";
      const node = disk.node(path);
      if (node?.kind !== "file") return "missing";
      return { id: isHashOnly ? hasher.blobId(node.bytes) : put(node.bytes, known), size: node.bytes.length };
    },
    put,
    flush: () => {
      const result = { written, fault };
      [written, fault] = [0, undefined];
      return result;
    },
    get: (id) => {
      const node = refusal("read", child(directory, id)) === undefined ? objects()?.get(id) : undefined;
      if (node?.kind !== "file" || hasher.blobId(node.bytes) !== id) return undefined;
      if (renewsWhatItReads) writtenAt.set(node, now());
      return node.bytes;
    },
    inventory: () =>
      new Map(Array.from(objects() ?? [], ([id, node]) => [id, node.kind === "file" ? node.bytes.length : 0])),
    remove: (which, horizon) => {
      for (const [id, node] of objects() ?? []) {
        if (isRemoved(which, id) && (writtenAt.get(node) ?? 0) < horizon) objects()?.delete(id);
      }
    },
  };
}
