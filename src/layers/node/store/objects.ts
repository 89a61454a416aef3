// Reading and sweeping the objects of a store.
import * as fs from "node:fs";
import { type Inventory, isRacy, isRemoved, type Removal } from "../../tree/disk.ts";
import { codeOf } from "../errors.ts";
import { DiskFull, type MeasureDisk, Room, THINNING_SHARE } from "./disk-room.ts";
import { idOf, loosePath, orNothing, readLoose, renew, SMALL_BYTES, temporaryPath } from "./loose.ts";
import { PackReader, PackWriter } from "./pack.ts";
import { worthMoving } from "./pack-index.ts";
import { isWholeStream } from "./save.ts";
import { parent } from "../../../domain/paths/paths.ts";
import { DAY_MS } from "../../../domain/limits.ts";

const namesIn = (directory: string): Array<string> => orNothing(() => fs.readdirSync(directory)) ?? [];
const statOf = (path: string): fs.Stats | undefined => orNothing(() => fs.statSync(path));
const isOlder = (path: string, time: number): boolean => (statOf(path)?.mtimeMs ?? Infinity) < time;

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Removes the half-written files of processes that died. */
export function clearLeftovers(store: string): void {
  for (const name of namesIn(`${store}/tmp`)) {
    const path = `${store}/tmp/${name}`;
    if (!isRunning(Number.parseInt(name)) || isOlder(path, Date.now() - DAY_MS))
      orNothing(() => fs.rmSync(path, { recursive: true }));
  }
}

export class GitObjects {
  readonly store: string;
  #packs: ReadonlyArray<PackReader> = [];
  /** The change time at which each loose object was found whole. */
  readonly #wholeAt = new Map<string, number>();

  constructor(store: string) {
    this.store = store;
  }

  /** The first copy that matches its id. `keeps` renews it, so that no sweep takes it while this process is at work. */
  get(id: string, keeps: boolean = false): Buffer | undefined {
    const intact = (dated: string, read: () => Buffer | undefined): Buffer | undefined =>
      orNothing(() => {
        const bytes = read();
        if (bytes === undefined || idOf(bytes) !== id) return undefined;
        if (keeps) renew(dated);
        return bytes;
      });
    const fromPacks = (packs: ReadonlyArray<PackReader>): Buffer | undefined =>
      packs.reduce<Buffer | undefined>(
        (found, pack) => found ?? intact(`${pack.name}.idx`, () => pack.get(id)),
        undefined,
      );
    const path = loosePath(this.store, id);
    let found = intact(path, () => (fs.existsSync(path) ? readLoose(path) : undefined)) ?? fromPacks(this.#packs);
    // A sweep may move the object to a new pack between our listing the packs and our reading them.
    for (let searched: string | undefined; found === undefined;) {
      const names = this.#packNames();
      if (names.join() === searched) break;
      searched = names.join();
      found = fromPacks(this.#openPacks(names));
    }
    return found;
  }

  /** The files and directories that must be on the disk for these objects to outlast a power cut. A pack serves many. */
  filesHolding(ids: ReadonlyArray<string>): Array<string> {
    const packs = this.#openPacks();
    const files = ids.flatMap((id) => {
      const pack = packs.find(({ index }) => orNothing(() => index.offsetOf(id)) !== undefined);
      if (pack !== undefined) return [`${pack.name}.pack`, `${pack.name}.idx`];
      return fs.existsSync(loosePath(this.store, id)) ? [loosePath(this.store, id)] : [];
    });
    return files.length === 0 ? [] : [...new Set([...files, ...files.map(parent), `${this.store}/objects`])];
  }

  /** `has` vouches for an object, since what it denies is saved again. `get` only weighs. */
  inventory(): Inventory {
    const loose = new Set(this.#looseIds());
    const packed = this.#openPacks().flatMap((pack) => orNothing(() => pack.sizes()) ?? []);
    packed.sort((a, b) => b.size - a.size);
    const inPack = (id: string): number | undefined => packed.find((sizes) => sizes.has(id))?.get(id);
    return {
      has: (id) => inPack(id) !== undefined || (loose.has(id) && this.#isWhole(id)),
      get: (id) => inPack(id) ?? (loose.has(id) ? statOf(loosePath(this.store, id))?.size : undefined),
    };
  }

  /** A power cut leaves an object short, or ending in zeros. One that has not changed since is not read again. */
  #isWhole(id: string): boolean {
    const path = loosePath(this.store, id);
    const stats = statOf(path);
    if (stats === undefined) return false;
    if (this.#wholeAt.get(id) === stats.ctimeMs) return true;
    const isWhole = orNothing(
      () => (stats.size > SMALL_BYTES && isWholeStream(path, stats.size)) || idOf(readLoose(path)) === id,
    );
    if (isWhole === true && !isRacy(stats.ctimeMs, Date.now())) this.#wholeAt.set(id, stats.ctimeMs);
    return isWhole === true;
  }

  remove(which: Removal, horizon: number, measure: MeasureDisk): void {
    for (const id of this.#looseIds()) {
      if (isRemoved(which, id) && this.#removeIfOlder(loosePath(this.store, id), horizon)) this.#wholeAt.delete(id);
    }
    for (const pack of this.#openPacks()) {
      try {
        if (isOlder(`${pack.name}.idx`, horizon)) this.#thin(pack, which, horizon, new Room(measure, THINNING_SHARE));
      } catch (error) {
        if (!(error instanceof DiskFull)) throw error;
      }
    }
    for (const name of namesIn(`${this.store}/objects/pack`)) {
      const path = `${this.store}/objects/pack/${name}`;
      const isOrphan = !fs.existsSync(path.replace(/\.pack$/, ".idx")) && isOlder(path, Date.now() - DAY_MS);
      if (isOrphan) fs.rmSync(path, { force: true });
    }
  }

  /** Whoever needs an object renews it. Once it is moved away, none can; so look once more. */
  #removeIfOlder(path: string, horizon: number): boolean {
    if (!isOlder(path, horizon)) return false;
    const doomed = temporaryPath(this.store);
    const isGone = orNothing(() => {
      fs.renameSync(path, doomed);
      const isStillOld = isOlder(doomed, horizon);
      if (isStillOld) fs.rmSync(doomed);
      else fs.renameSync(doomed, path);
      return isStillOld;
    });
    return isGone === true;
  }

  #thin(pack: PackReader, which: Removal, horizon: number, room: Room): void {
    const needed = orNothing(() => worthMoving(pack.sizes(), which));
    if (needed === undefined) return;
    if (needed.length > 0) {
      const writer = new PackWriter(this.store, room);
      try {
        for (const id of needed) {
          const bytes = this.get(id);
          if (bytes === undefined) return;
          writer.add(id, bytes);
        }
        writer.finish();
      } finally {
        writer.abandon();
      }
    }
    if (this.#removeIfOlder(`${pack.name}.idx`, horizon)) fs.rmSync(`${pack.name}.pack`, { force: true });
  }

  #looseIds(): Array<string> {
    const objects = `${this.store}/objects`;
    const prefixes = namesIn(objects).filter((name) => name.length === 2);
    return prefixes.flatMap((prefix) => namesIn(`${objects}/${prefix}`).map((rest) => prefix + rest));
  }

  #packNames(): Array<string> {
    const directory = `${this.store}/objects/pack`;
    return namesIn(directory).flatMap((name) => (name.endsWith(".idx") ? `${directory}/${name.slice(0, -4)}` : []));
  }

  /** A torn index is read anew, since the same pack may have been written again under the same name. */
  #openPacks(names: ReadonlyArray<string> = this.#packNames()): ReadonlyArray<PackReader> {
    const known = this.#packs.filter(({ index }) => index.isWhole);
    this.#packs = names.flatMap(
      (name) => known.find((pack) => pack.name === name) ?? orNothing(() => new PackReader(name)) ?? [],
    );
    return this.#packs;
  }
}
