// The names in the ignored directories that are over the budget. We hold no copy of what is there, but we must know when a program removes it.
import { child } from "../../domain/paths/paths.ts";
import type { FoundChange } from "../../domain/checkpoints/entry.ts";
import { isRepositoryData } from "../../domain/checkpoints/not-ours.ts";
import type { Coverage } from "./coverage.ts";
import { type TreeDisk, isCache, isRacy, isSessionOnDisk, listOrNothing, type Stat, statOrNothing } from "./disk.ts";

/** Each look stats the directories, and each run's start lists those that have changed. */
const MOST_DIRECTORIES = 200;
const MOST_NAMES = 10_000;

interface CachedNames {
  /** Empty where the directory changed too lately to tell. */
  stamp: string;
  /** Whether each is a directory. */
  readonly names: Map<string, boolean>;
  /** Nothing has come or gone since it was listed. */
  isWhole: boolean;
}

export class IgnoredNames {
  readonly #disk: TreeDisk;
  readonly #root: string;
  #listings = new Map<string, CachedNames>();

  constructor(disk: TreeDisk, root: string) {
    this.#disk = disk;
    this.#root = root;
  }

  /** Lists these directories and those below them, shallowest first, as far as the limits allow. */
  note(tops: Iterable<string>, coverage: Coverage): void {
    const listings = new Map<string, CachedNames>();
    const pending = [...tops];
    let room = MOST_NAMES;
    for (const [index, directory] of pending.entries()) {
      if (index >= MOST_DIRECTORIES) break;
      const stamp = this.#stampOf(statOrNothing(this.#disk, directory));
      const known = this.#listings.get(directory);
      const isCurrent = known?.isWhole === true && stamp !== "" && known.stamp === stamp;
      const listing = isCurrent ? known : this.#read(directory, stamp, room, coverage);
      listings.set(directory, listing);
      room -= listing.names.size;
      for (const [name, isDirectory] of listing.names) if (isDirectory) pending.push(child(directory, name));
    }
    this.#listings = listings;
  }

  /** What has gone since the last time. What came since `note` is not missed. */
  vanished(): Array<FoundChange> {
    const gone: Array<FoundChange> = [];
    for (const [directory, listing] of this.#listings) {
      const stat = statOrNothing(this.#disk, directory);
      const stamp = this.#stampOf(stat);
      if (listing.names.size === 0 || (stamp !== "" && stamp === listing.stamp)) continue;
      const present = stat?.kind === "directory" ? listOrNothing(this.#disk, directory) : undefined;
      Object.assign(listing, { stamp, isWhole: false });
      // A directory that is gone is named by the one above it.
      if (present === undefined) listing.names.clear();
      const names = new Set(present);
      for (const [name, isDirectory] of listing.names) {
        if (names.has(name)) continue;
        listing.names.delete(name);
        const before = { kind: "uncaptured", reason: "ignored", isFile: !isDirectory, stamp: "listed" } as const;
        gone.push({ path: child(directory, name), before, ignored: true });
      }
    }
    return gone;
  }

  #read(directory: string, stamp: string, room: number, coverage: Coverage): CachedNames {
    const found = listOrNothing(this.#disk, directory) ?? [];
    const names = new Map<string, boolean>();
    for (const name of found.length > room ? [] : found) {
      const path = child(directory, name);
      const stat = coverage.skips(path, name) ? undefined : statOrNothing(this.#disk, path);
      const isDirectory = stat?.kind === "directory";
      if (stat === undefined || (stat.kind !== "file" && !isDirectory) || coverage.excludes(path, isDirectory))
        continue;
      if (isDirectory ? isCache(this.#disk, path) : isSessionOnDisk(this.#disk, path, stat, this.#root)) continue;
      names.set(name, isDirectory && !isRepositoryData(path));
    }
    return { stamp, names, isWhole: true };
  }

  #stampOf(stat: Stat | undefined): string {
    return stat === undefined || isRacy(stat.changed, this.#disk.now()) ? "" : `${stat.inode} ${stat.changed}`;
  }
}
