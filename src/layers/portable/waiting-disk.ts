// The tree's synchronous disk and store, for a thread that waits while another runs its errands.
import { child, parent } from "../../domain/paths/paths.ts";
import { idOf } from "../node/store/loose.ts";
import { type Blobs, orNothing, type SavedContent, type TreeDisk, RACY_MS, type Unread } from "../tree/disk.ts";
import type { Errands } from "./errands.ts";
import { type FarStat, statIn, targetIn } from "./sighting.ts";

/** It throws if the errand fails. */
export type RunErrand = <Name extends keyof Errands>(
  name: Name,
  ...args: Parameters<Errands[Name]>
) => ReturnType<Errands[Name]>;

/** After this many single stats in one directory, the rest are fetched together. */
const MOST_SINGLE_STATS = 8;
/** The tree distrusts the last `RACY_MS`, since file times may lag its clock. Our `now` is a file's time, so we add that back. */
const LEAD_MS = RACY_MS - 0.5;

/** Drops the other fields that the tree keeps on a file, such as its folder, which cannot pass between threads. */
const plain = ({ path, stat, known, isHashOnly }: Unread): Unread => ({ path, stat, known, isHashOnly });

export interface WaitingDisk {
  readonly disk: TreeDisk;
  readonly openBlobs: (store: string | undefined) => Blobs;
  /** Drops the cached answers, which hold for only one operation of the tree. */
  readonly forget: () => void;
}

export function waitingDisk(ask: RunErrand): WaitingDisk {
  const seen = new Map<string, FarStat | undefined>();
  const singleStats = new Map<string, number>();
  const saved = new Map<string, SavedContent>();
  const unwritten = new Map<string, Uint8Array>();
  let now: number | undefined;
  let failedRead: unknown;

  const list = (directory: string): Array<string> => {
    // If it cannot be listed it may have gone, which only a new stat tells.
    const own = seen.get(directory);
    seen.delete(directory);
    const entries = ask("list", directory);
    if (own !== undefined) seen.set(directory, own);
    for (const [name, sighting] of entries) seen.set(child(directory, name), sighting);
    return [...entries.keys()];
  };
  const sight = (path: string): FarStat | undefined => {
    if (seen.has(path)) return seen.get(path);
    const count = (singleStats.get(parent(path)) ?? 0) + 1;
    singleStats.set(parent(path), count);
    if (count === MOST_SINGLE_STATS) orNothing(() => list(parent(path)));
    return seen.get(path) ?? ask("sight", path);
  };

  const disk: TreeDisk = {
    // Without the time, whatever appears may be an old file's only copy.
    now: () => (now ??= (ask("now") ?? Infinity) + LEAD_MS),
    stat: (path) => statIn(sight(path)),
    list,
    readLink: (path) => targetIn(sight(path)),
    readText: (path, mostBytes) => Buffer.from(ask("read", path, mostBytes)).toString(),
    datedDevice: () => undefined,
  };

  const blobs: Blobs = {
    saveAhead: (files) => {
      if (files.length === 0) return;
      for (const [path, content] of ask("saveFiles", files.map(plain))) saved.set(path, content);
    },
    saveFile: (file) => {
      const content = saved.get(file.path) ?? ask("saveFiles", [plain(file)]).get(file.path);
      saved.delete(file.path);
      return content ?? "unreadable";
    },
    put: (bytes) => {
      const id = idOf(bytes);
      unwritten.set(id, bytes);
      return id;
    },
    flush: () => {
      const batch = new Map(unwritten);
      unwritten.clear();
      return ask("flush", batch);
    },
    get: (id) => {
      try {
        return ask("get", id);
      } catch (error) {
        failedRead = error;
        return undefined;
      }
    },
    inventory: (wanted) => {
      const whole = wanted && ask("whole", [...new Set(wanted())]);
      let sizes: Map<string, number> | undefined;
      return { has: (id) => whole?.has(id) === true, get: (id) => (sizes ??= ask("sizes"))?.get(id) };
    },
    remove: (which, horizon) => {
      // A listing that could not be read names objects that would be taken for unneeded.
      if (failedRead !== undefined) throw failedRead;
      ask("remove", which, horizon);
    },
  };

  return {
    disk,
    openBlobs: (store) => {
      ask("attach", store);
      return blobs;
    },
    forget: () => {
      for (const known of [seen, singleStats, saved]) known.clear();
      now = failedRead = undefined;
    },
  };
}
