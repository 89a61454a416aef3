// The Node driver of the store's protocol. It is synchronous, and thins a pack by writing a smaller one.
import * as fs from "node:fs";
import { DAY_MS } from "../../../domain/limits.ts";
import { parent } from "../../../domain/paths/paths.ts";
import { type Inventory, isRacy, orNothing, type Removal } from "../../tree/disk.ts";
import { isRunning } from "../errors.ts";
import { DiskFull, type MeasureDisk, Room, THINNING_SHARE } from "./disk-room.ts";
import { inflate, loosePath, readRange, renew, SMALL_BYTES, temporaryPath } from "./loose.ts";
import { PackWriter } from "./pack.ts";
import { type StoreDisk, StoredObjects } from "./protocol.ts";
import { isWholeStream } from "./save.ts";

const namesIn = (directory: string): Array<string> => orNothing(() => fs.readdirSync(directory)) ?? [];
const statOf = (path: string): fs.Stats | undefined => orNothing(() => fs.statSync(path));

/** An answer that takes no waiting. */
const ready = <A>(value: A): Iterable<never, A> => ({
  [Symbol.iterator]: () => ({ next: () => ({ done: true, value }) }),
});

export function toEnd<A>(steps: Iterable<unknown, A>): A {
  for (const iterator = steps[Symbol.iterator](); ;) {
    const step = iterator.next();
    if (step.done === true) return step.value;
  }
}

/** Another process may sweep at any moment, and any file may be damaged: either way, what cannot be read is missing. */
export const nodeStoreDisk: StoreDisk<never> = {
  showsSeals: true,
  temporaryPath,
  names: (directory) => ready(namesIn(directory)),
  stat: (path) => {
    const stats = statOf(path);
    return ready(stats && { size: stats.size, modifiedAt: stats.mtimeMs });
  },
  read: (path, range) => {
    if (range !== undefined) return ready(orNothing(() => readRange(path, range.start, range.length)));
    return ready(fs.existsSync(path) ? orNothing(() => fs.readFileSync(path)) : undefined);
  },
  inflate: (stream) => ready(orNothing(() => inflate(stream))),
  rename: (from, to) => ready(fs.renameSync(from, to)),
  remove: (path) => ready(fs.rmSync(path, { force: true })),
  each: (items, work) => ready(items.map((item) => toEnd(work(item)))),
  attempt: (work) => ready(orNothing(() => toEnd(work()))),
};

/** Removes the half-written files of processes that died. */
export function clearLeftovers(store: string): void {
  for (const name of namesIn(`${store}/tmp`)) {
    const path = `${store}/tmp/${name}`;
    if (!isRunning(Number.parseInt(name)) || (statOf(path)?.mtimeMs ?? Infinity) < Date.now() - DAY_MS)
      orNothing(() => fs.rmSync(path, { recursive: true }));
  }
}

export class GitObjects extends StoredObjects<never> {
  /** The change time at which each loose object was found whole. */
  readonly #wholeAt = new Map<string, number>();

  constructor(store: string) {
    super(nodeStoreDisk, store);
  }

  /** `keeps` renews the object, so that no sweep takes it while this process is at work. */
  get(id: string, keeps: boolean = false): Buffer | undefined {
    return toEnd(this.find(id, keeps ? renew : undefined));
  }

  /** The files and directories that must be on the disk for these objects to outlast a power cut. A pack serves many. */
  filesHolding(ids: ReadonlyArray<string>): Array<string> {
    const packs = toEnd(this.packs());
    const files = ids.flatMap((id) => {
      const pack = packs.find(({ index }) => orNothing(() => index.offsetOf(id)) !== undefined);
      if (pack !== undefined) return [`${pack.name}.pack`, `${pack.name}.idx`];
      return fs.existsSync(loosePath(this.store, id)) ? [loosePath(this.store, id)] : [];
    });
    return files.length === 0 ? [] : [...new Set([...files, ...files.map(parent), `${this.store}/objects`])];
  }

  /** `has` checks that an object is whole, since the tree saves again what is not. `get` only gives its size. */
  inventory(): Inventory {
    const loose = new Set(toEnd(this.looseIds()));
    for (const id of this.#wholeAt.keys()) if (!loose.has(id)) this.#wholeAt.delete(id);
    const packed = toEnd(this.packedSizes()).sort((a, b) => b.size - a.size);
    const inPack = (id: string): number | undefined => packed.find((sizes) => sizes.has(id))?.get(id);
    return {
      has: (id) => inPack(id) !== undefined || (loose.has(id) && this.#isWhole(id)),
      get: (id) => inPack(id) ?? (loose.has(id) ? statOf(loosePath(this.store, id))?.size : undefined),
    };
  }

  /** A power cut leaves an object short, or ending in zeros. One that has not changed since it was whole is not read again. */
  #isWhole(id: string): boolean {
    const path = loosePath(this.store, id);
    const stats = statOf(path);
    if (stats === undefined) return false;
    if (this.#wholeAt.get(id) === stats.ctimeMs) return true;
    const isWholeLarge = stats.size > SMALL_BYTES && orNothing(() => isWholeStream(path, stats.size)) === true;
    const isWhole = isWholeLarge || toEnd(this.loose(id)) !== undefined;
    if (isWhole && !isRacy(stats.ctimeMs, Date.now())) this.#wholeAt.set(id, stats.ctimeMs);
    return isWhole;
  }

  remove(which: Removal, horizon: number, measure: MeasureDisk): void {
    toEnd(this.sweep({ which, horizon, now: Date.now(), moveOut: (ids) => ready(this.#repack(ids, measure)) }));
  }

  #repack(ids: ReadonlyArray<string>, measure: MeasureDisk): boolean {
    const writer = new PackWriter(this.store, new Room(measure, THINNING_SHARE));
    try {
      for (const id of ids) {
        const bytes = this.get(id);
        if (bytes === undefined) return false;
        writer.add(id, bytes);
      }
      writer.finish();
      return true;
    } catch (error) {
      if (error instanceof DiskFull) return false;
      throw error;
    } finally {
      writer.abandon();
    }
  }
}
