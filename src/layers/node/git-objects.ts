// Reading and sweeping the objects of a store.
import * as fs from "node:fs";
import * as zlib from "node:zlib";
import type { Inventory } from "../tree/disk.ts";
import { idOf, loosePath, temporaryPath, withoutHeader } from "./git-loose.ts";
import { PackReader, PackWriter } from "./git-pack.ts";
import { codeOf, DAY_MS } from "./tree-disk.ts";

/** Another process may sweep at any moment, and any file may be damaged: either way the object is not there. */
function orNothing<A>(read: () => A): A | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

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

  constructor(store: string) {
    this.store = store;
  }

  /** The first copy that matches its id. */
  get(id: string): Buffer | undefined {
    const intact = (read: () => Buffer | undefined): Buffer | undefined => {
      const bytes = orNothing(read);
      return bytes !== undefined && idOf(bytes) === id ? bytes : undefined;
    };
    const fromPacks = (packs: ReadonlyArray<PackReader>): Buffer | undefined =>
      packs.reduce<Buffer | undefined>((found, pack) => found ?? intact(() => pack.get(id)), undefined);
    const path = loosePath(this.store, id);
    const loose = () => (fs.existsSync(path) ? withoutHeader(zlib.inflateSync(fs.readFileSync(path))) : undefined);
    return intact(loose) ?? fromPacks(this.#packs) ?? fromPacks(this.#openPacks());
  }

  inventory(): Inventory {
    const loose = new Map<string, number>();
    for (const id of this.#looseIds()) {
      const size = statOf(loosePath(this.store, id))?.size;
      if (size) loose.set(id, size);
    }
    const packed = this.#openPacks().flatMap((pack) => orNothing(() => pack.sizes()) ?? []);
    const largestFirst = [loose, ...packed].sort((a, b) => b.size - a.size);
    const holder = (id: string): Inventory | undefined => largestFirst.find((sizes) => sizes.has(id));
    return { has: (id) => holder(id) !== undefined, get: (id) => holder(id)?.get(id) };
  }

  retain(ids: ReadonlySet<string>, horizon: number): void {
    for (const id of this.#looseIds()) {
      const path = loosePath(this.store, id);
      if (ids.has(id) || !isOlder(path, horizon)) continue;
      // A writer renews an object instead of writing it again. Once it is moved away, none can; so look once more.
      const doomed = temporaryPath(this.store);
      orNothing(() => {
        fs.renameSync(path, doomed);
        if (isOlder(doomed, horizon)) fs.rmSync(doomed);
        else fs.renameSync(doomed, path);
      });
    }
    for (const pack of this.#openPacks()) if (isOlder(`${pack.name}.idx`, horizon)) this.#thin(pack, ids);
    for (const name of namesIn(`${this.store}/objects/pack`)) {
      const path = `${this.store}/objects/pack/${name}`;
      const isOrphan = !fs.existsSync(path.replace(/\.pack$/, ".idx")) && isOlder(path, Date.now() - DAY_MS);
      if (isOrphan) fs.rmSync(path, { force: true });
    }
  }

  /** Writes a pack again once a quarter of it is waste. */
  #thin(pack: PackReader, ids: ReadonlySet<string>): void {
    const all = orNothing(() => [...pack.sizes()]);
    if (all === undefined) return;
    const needed = all.filter(([id]) => ids.has(id));
    const total = (sizes: typeof all): number => sizes.reduce((sum, [, size]) => sum + size, 0);
    if (total(needed) > 0.75 * total(all)) return;
    if (needed.length > 0) {
      const writer = new PackWriter(this.store);
      try {
        for (const [id] of needed) {
          const bytes = this.get(id);
          if (bytes === undefined) return;
          writer.add(id, bytes);
        }
        writer.finish();
      } finally {
        writer.abandon();
      }
    }
    for (const extension of ["idx", "pack"]) fs.rmSync(`${pack.name}.${extension}`, { force: true });
  }

  #looseIds(): Array<string> {
    const objects = `${this.store}/objects`;
    const prefixes = namesIn(objects).filter((name) => name.length === 2);
    return prefixes.flatMap((prefix) => namesIn(`${objects}/${prefix}`).map((rest) => prefix + rest));
  }

  #openPacks(): ReadonlyArray<PackReader> {
    const directory = `${this.store}/objects/pack`;
    const names = namesIn(directory).flatMap((name) =>
      name.endsWith(".idx") ? `${directory}/${name.slice(0, -4)}` : [],
    );
    this.#packs = names.flatMap(
      (name) => this.#packs.find((pack) => pack.name === name) ?? orNothing(() => new PackReader(name)) ?? [],
    );
    return this.#packs;
  }
}
