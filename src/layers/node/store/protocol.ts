// How the objects of a store are found, verified and swept while other processes use it. The Node driver and the
// portable one both run these generators, each on a `StoreDisk` of its own.
import { createHash } from "node:crypto";
import { DAY_MS } from "../../../domain/limits.ts";
import { isRemoved, orNothing, type Removal } from "../../tree/disk.ts";
import { idOf, loosePath, readUncompressed, SMALL_BYTES, withoutHeader } from "./loose.ts";
import { ID_BYTES, PackIndex, streamIn } from "./pack.ts";

/** Most source files are shorter, so one read of a pack gives both an object's size and its content. */
const FIRST_READ_BYTES = 16 * 1024;

/** Work that gives an `A`, and yields a `Wait` whenever the disk takes time: an Effect on a port, and never on Node. */
export type StoreSteps<Wait, A> = Generator<Wait, A, unknown>;

/** What is missing gives `undefined`, or no names. A fault ends the steps, as far up as the nearest `attempt`. */
export interface StoreDisk<Wait> {
  /** Whether file times have fractions of a second, so that a whole second is the seal that `PackWriter` sets. */
  readonly showsSeals: boolean;
  temporaryPath(store: string): string;
  names(directory: string): Iterable<Wait, ReadonlyArray<string>>;
  stat(path: string): Iterable<Wait, { readonly size: number; readonly modifiedAt: number } | undefined>;
  read(path: string, range?: { readonly start: number; readonly length: number }): Iterable<Wait, Buffer | undefined>;
  /** Gives `undefined` for a damaged stream. */
  inflate(stream: Buffer): Iterable<Wait, Buffer | undefined>;
  rename(from: string, to: string): Iterable<Wait, void>;
  remove(path: string): Iterable<Wait, void>;
  /** A distant disk works on many items at once. */
  each<Item, A>(items: ReadonlyArray<Item>, work: (item: Item) => StoreSteps<Wait, A>): Iterable<Wait, Array<A>>;
  /** Gives `undefined` after a fault. With `uninterruptible`, work that has begun runs to its end. */
  attempt<A>(work: () => Iterable<Wait, A>, uninterruptible?: boolean): Iterable<Wait, A | undefined>;
}

export interface Pack {
  /** The path, less its extension. */
  readonly name: string;
  readonly index: PackIndex;
  /** The time that the pack's file had when all its bytes last matched its checksum. */
  verifiedAt?: number;
}

interface SweepJob<Wait> {
  readonly which: Removal;
  /** What was written or renewed since then stays. Like `now`, it is by the disk's clock. */
  readonly horizon: number;
  readonly now: number;
  /** Saves these objects again, outside the pack that is about to go. Says whether it could save them all. */
  readonly moveOut: (ids: ReadonlyArray<string>) => Iterable<Wait, boolean>;
}

/** What must be moved out for a pack to go. A sweep leaves it until a quarter is waste, but a secret must go at once. */
function worthMoving(sizes: ReadonlyMap<string, number>, which: Removal): Array<string> | undefined {
  const all = [...sizes];
  const needed = all.filter(([id]) => !isRemoved(which, id));
  const total = (some: typeof all): number => some.reduce((sum, [, size]) => sum + size, 0);
  const isWorthIt = "only" in which ? needed.length < all.length : total(needed) <= 0.75 * total(all);
  return isWorthIt ? needed.map(([id]) => id) : undefined;
}

/** The objects of one store. A damaged object counts as missing. */
export class StoredObjects<Wait> {
  readonly store: string;
  readonly #disk: StoreDisk<Wait>;
  #packs: ReadonlyArray<Pack> = [];

  constructor(disk: StoreDisk<Wait>, store: string) {
    this.#disk = disk;
    this.store = store;
  }

  /** The first copy that matches its id. `accepts` may turn a copy down, given the file by which a sweep dates it. */
  *find(id: string, accepts: (dated: string) => boolean = () => true): StoreSteps<Wait, Buffer | undefined> {
    // A sweep may move the object out of its pack during the search, so we search until the packs stay the same.
    for (let packs = this.#packs, searched: string | undefined; ;) {
      for (const pack of packs) {
        const packed = yield* this.#packed(pack, id);
        if (packed !== undefined && accepts(`${pack.name}.idx`)) return packed;
      }
      const loose = yield* this.loose(id);
      if (loose !== undefined && accepts(loosePath(this.store, id))) return loose;
      const names = yield* this.#packNames();
      if (names.join() === searched) return undefined;
      searched = names.join();
      packs = yield* this.packs(names);
    }
  }

  *loose(id: string): StoreSteps<Wait, Buffer | undefined> {
    const stream = yield* this.#disk.read(loosePath(this.store, id));
    const object = stream && (yield* this.#disk.inflate(stream));
    const bytes = object && withoutHeader(object);
    return bytes && idOf(bytes) === id ? bytes : undefined;
  }

  *looseIds(): StoreSteps<Wait, Array<string>> {
    const [disk, objects] = [this.#disk, `${this.store}/objects`];
    const prefixes = (yield* disk.names(objects)).filter((name) => name.length === 2);
    const ids = yield* disk.each(prefixes, function* (prefix) {
      return (yield* disk.names(`${objects}/${prefix}`)).map((rest) => prefix + rest);
    });
    return ids.flat();
  }

  /** A whole index is read once. A torn one is read anew, since the same pack may have been written again. */
  *packs(names?: ReadonlyArray<string>): StoreSteps<Wait, ReadonlyArray<Pack>> {
    const packs: Array<Pack> = [];
    for (const name of names ?? (yield* this.#packNames())) {
      const known = this.#packs.find((pack) => pack.name === name && pack.index.isWhole);
      const bytes = known ? undefined : yield* this.#disk.read(`${name}.idx`);
      const pack = known ?? (bytes && orNothing(() => ({ name, index: new PackIndex(bytes) })));
      if (pack !== undefined) packs.push(pack);
    }
    return (this.#packs = packs);
  }

  /** For each pack that is whole, the room that each of its objects takes. */
  *packedSizes(): StoreSteps<Wait, Array<ReadonlyMap<string, number>>> {
    const all = yield* this.#disk.each(yield* this.packs(), (pack) => this.#verify(pack));
    return all.filter((sizes) => sizes !== undefined);
  }

  *sweep({ which, horizon, now, moveOut }: SweepJob<Wait>): StoreSteps<Wait, void> {
    const disk = this.#disk;
    const unneeded = (yield* this.looseIds()).filter((id) => isRemoved(which, id));
    yield* disk.each(unneeded, (id) => this.#removeIfOlder(loosePath(this.store, id), horizon));

    for (const pack of yield* this.packs()) {
      if (!(yield* this.isOlder(`${pack.name}.idx`, horizon))) continue;
      const sizes = yield* disk.attempt(() => this.#verify(pack));
      const needed = sizes && worthMoving(sizes, which);
      if (needed === undefined || (needed.length > 0 && !(yield* moveOut(needed)))) continue;
      if (yield* this.#removeIfOlder(`${pack.name}.idx`, horizon)) yield* disk.remove(`${pack.name}.pack`);
    }

    // A pack without an index is left over from a crash, or else another process is about to write that index.
    for (const name of yield* this.#packNames(".pack")) {
      const isOrphan = (yield* disk.stat(`${name}.idx`)) === undefined;
      if (isOrphan && (yield* this.isOlder(`${name}.pack`, now - DAY_MS))) yield* disk.remove(`${name}.pack`);
    }
  }

  /** A file whose time cannot be read is not older. */
  *isOlder(path: string, time: number): StoreSteps<Wait, boolean> {
    const info = yield* this.#disk.attempt(() => this.#disk.stat(path));
    return info !== undefined && info.modifiedAt < time;
  }

  *#removeIfOlder(path: string, horizon: number): StoreSteps<Wait, boolean> {
    if (!(yield* this.isOlder(path, horizon))) return false;
    return (yield* this.#disk.attempt(() => this.#removeUnlessRenewed(path, horizon), true)) === true;
  }

  /** A process that needs the file may renew it just after our check. Once it is moved away none can, so we check again. */
  *#removeUnlessRenewed(path: string, horizon: number): StoreSteps<Wait, boolean> {
    const doomed = this.#disk.temporaryPath(this.store);
    yield* this.#disk.rename(path, doomed);
    const isStillOld = yield* this.isOlder(doomed, horizon);
    yield* isStillOld ? this.#disk.remove(doomed) : this.#disk.rename(doomed, path);
    return isStillOld;
  }

  *#packNames(extension: string = ".idx"): StoreSteps<Wait, Array<string>> {
    const directory = `${this.store}/objects/pack`;
    const names = (yield* this.#disk.names(directory)).filter((name) => name.endsWith(extension));
    return names.map((name) => `${directory}/${name.slice(0, -extension.length)}`);
  }

  *#packed({ name, index }: Pack, id: string): StoreSteps<Wait, Buffer | undefined> {
    const start = orNothing(() => index.offsetOf(id));
    if (start === undefined) return undefined;
    const first = yield* this.#disk.read(`${name}.pack`, { start, length: FIRST_READ_BYTES });
    const stream = first && orNothing(() => streamIn(first));
    if (stream === undefined || stream.size < 0 || stream.size > SMALL_BYTES) return undefined;
    const isLonger = stream.end > FIRST_READ_BYTES;
    const entry = isLonger ? yield* this.#disk.read(`${name}.pack`, { start, length: stream.end }) : first;
    const bytes = entry && readUncompressed(entry, stream.start, stream.size);
    return bytes && idOf(bytes) === id ? bytes : undefined;
  }

  /** The room that each object takes, by id; `undefined` if the index is torn, or the pack is short, garbled or gone. */
  *#verify(pack: Pack): StoreSteps<Wait, ReadonlyMap<string, number> | undefined> {
    const [disk, path, { index }] = [this.#disk, `${pack.name}.pack`, pack];
    if (!index.isWhole || (yield* disk.stat(`${pack.name}.idx`))?.size !== index.length) return undefined;
    const info = yield* disk.stat(path);
    if (info === undefined || info.size < ID_BYTES) return undefined;
    const end = info.size - ID_BYTES;
    if (!(yield* disk.read(path, { start: end, length: ID_BYTES }))?.equals(index.checksum)) return undefined;
    const isSealed = disk.showsSeals && info.modifiedAt % 1000 === 0;
    if (!isSealed && info.modifiedAt !== pack.verifiedAt) {
      const hash = createHash("sha1");
      for (let start = 0; start < end; start += SMALL_BYTES)
        hash.update((yield* disk.read(path, { start, length: Math.min(SMALL_BYTES, end - start) })) ?? "");
      if (!hash.digest().equals(index.checksum)) return undefined;
      pack.verifiedAt = info.modifiedAt;
    }
    return orNothing(() => index.sizes(end));
  }
}
