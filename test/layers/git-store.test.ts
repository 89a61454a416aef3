// The store on Node, on a disk that fills up and beside another process's sweep.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { type MeasureDisk, measureDisk, Room } from "../../src/layers/node/store/disk-room.ts";
import { openGitBlobs } from "../../src/layers/node/store/blobs.ts";
import { makeObjectStore } from "../../src/layers/node/store/object-store.ts";
import { scratchDirectory } from "../support/scratch.ts";
import { writeLoose } from "../../src/layers/node/store/loose.ts";
import { nodeStoreDisk, toEnd } from "../../src/layers/node/store/objects.ts";
import { PackIndex, PackWriter } from "../../src/layers/node/store/pack.ts";
import { StoredObjects } from "../../src/layers/node/store/protocol.ts";

const MB = 2 ** 20;

/** A store on a disk of 16 MB, of which 4 are the reserve. */
function setUp() {
  const base = scratchDirectory();
  const store = `${base}/store`;
  for (const part of ["objects", "tmp"]) fs.mkdirSync(`${store}/${part}`, { recursive: true });
  const stored = () =>
    fs
      .readdirSync(store, { recursive: true, withFileTypes: true })
      .flatMap((entry) => (entry.isFile() ? `${entry.parentPath}/${entry.name}` : []));
  const disk = { capacity: 16 * MB, leastFree: Infinity };
  const measure: MeasureDisk = () => {
    const free = stored().reduce((left, path) => left - fs.statSync(path).size, disk.capacity);
    disk.leastFree = Math.min(disk.leastFree, free);
    return { free, total: 16 * MB };
  };
  let count = 0;
  const file = (size: number) => {
    fs.writeFileSync(`${base}/${++count}`, randomBytes(size));
    return `${base}/${count}`;
  };
  const objects = makeObjectStore(measure);
  const canSave = (path: string) => Effect.runPromise(Effect.isSuccess(objects.capture(store, path, Infinity)));
  const holds = async (id: string) => (await Effect.runPromise(objects.get(store, id))) !== undefined;
  return { store, stored, disk, measure, file, objects, canSave, holds, blobs: openGitBlobs(store, measure) };
}

describe("the reserve of a disk", () => {
  it.for([
    ["one large file", 1, 13 * MB],
    ["loose objects", 30, MB / 2],
    ["a pack", 130, MB / 10],
  ] as const)("stays free when a look or a call saves %s", async ([, count, size]) => {
    for (const saver of ["look", "call"]) {
      const { store, disk, measure, file, canSave, blobs } = setUp();
      const saved: Array<boolean> = [];
      for (const path of Array.from({ length: count }, () => file(Math.floor(size)))) {
        if (saver === "call") saved.push(await canSave(path));
        else
          expect(blobs.saveFile({ path: path, stat: { size: 0, modified: 0 } })).toMatchObject({
            size: Math.floor(size),
          });
      }
      if (saver === "call") expect(saved.at(-1)).toBe(false);
      else expect(blobs.flush().fault).toBe(`${store}: the disk is nearly full`);
      measure(store);
      expect(disk.leastFree).toBeGreaterThan(3.99 * MB);
      expect(fs.readdirSync(`${store}/tmp`)).toEqual([]);
    }
  });

  it("is 256 MB of a large disk, and nothing of one that tells no size", () => {
    const large: MeasureDisk = () => ({ free: 500 * MB, total: 1e12 });
    expect(() => new Room(large, 1 / 4).take("store", 245 * MB)).toThrow("nearly full");
    expect(() => new Room(large, 1 / 4).take("store", 244 * MB)).not.toThrow();
    expect(() => new Room(() => undefined, 1 / 4).take("store", 1e12)).not.toThrow();
    expect(measureDisk(scratchDirectory())?.free).toBeGreaterThan(0);
  });

  it("does not stop small files, nor a large one that is saved already", async () => {
    const { disk, file, canSave, holds, blobs } = setUp();
    const known = file(2 * MB);
    blobs.saveFile({ path: known, stat: { size: 0, modified: 0 } });
    blobs.flush();
    disk.capacity = 2.5 * MB;
    expect([await canSave(file(2 * MB)), await canSave(known), await canSave(file(9000))]).toEqual([false, true, true]);
    blobs.saveFile({ path: file(2 * MB), stat: { size: 0, modified: 0 } });
    const small = blobs.put(randomBytes(9000));
    expect([blobs.flush().fault, await holds(small)]).toEqual([expect.stringContaining("nearly full"), true]);
  });
});

describe("an object that an undo has read", () => {
  function aged() {
    const world = setUp();
    const small = Array.from({ length: 60 }, () => world.blobs.put(randomBytes(1000)));
    const large = world.blobs.put(randomBytes(3 * MB));
    world.blobs.flush();
    for (const path of world.stored()) fs.utimesSync(path, 1000, 1000);
    return { ...world, loose: small[0]!, unread: small[1]!, packed: small[58]!, kept: small[59]!, large };
  }

  it("outlives a sweep that knew nothing of the undo", async () => {
    const { blobs, holds, loose, unread, packed, large } = aged();
    for (const id of [loose, packed, large]) await holds(id);
    blobs.remove({ allBut: new Set() }, Date.now() - 60_000);
    expect(await Promise.all([loose, packed, large, unread].map(holds))).toEqual([true, true, true, false]);
  });

  it("outlives a sweep that was thinning its pack just then", async () => {
    const { store, objects, holds, packed, kept } = aged();
    const readMeanwhile: MeasureDisk = () => void Effect.runSync(objects.get(store, packed));
    openGitBlobs(store, readMeanwhile).remove({ allBut: new Set([kept]) }, Date.now() - 60_000);
    expect([await holds(packed), await holds(kept)]).toEqual([true, true]);
  });
});

it("reads packed objects of every length around the ends of a read and of a block", () => {
  const { stored, blobs } = setUp();
  for (let loose = 0; loose < 32; loose++) blobs.put(randomBytes(10));
  const lengths = [1, 16_124, 16_384, 0xffff, 2 * 0xffff, MB - 1].flatMap((length) => [length - 1, length, length + 1]);
  const contents = lengths.map((length) => randomBytes(length));
  const ids = contents.map((bytes) => blobs.put(bytes));
  blobs.flush();
  expect(stored()).toHaveLength(32 + 2);
  expect(lengths.filter((_, n) => !contents[n]!.equals(blobs.get(ids[n]!) ?? Buffer.of(0)))).toEqual([]);
});

it("tells apart ids in a pack that begin alike", () => {
  const { store, stored, measure } = setUp();
  const idEndingIn = (digit: number) => `${"a".repeat(39)}${digit}`;
  const writer = new PackWriter(store, new Room(measure, 1));
  for (const digit of [1, 2, 4]) writer.add(idEndingIn(digit), randomBytes(10));
  writer.finish();
  const index = new PackIndex(fs.readFileSync(stored().find((path) => path.endsWith(".idx"))!));
  expect([1, 2, 3, 4].map((digit) => index.offsetOf(idEndingIn(digit)))).toEqual([12, 34, undefined, 56]);
});

it("reads a pack that was torn, and then written again under the same name", () => {
  const { stored, blobs } = setUp();
  const contents = Array.from({ length: 60 }, () => randomBytes(100));
  const saveAll = () => {
    const ids = contents.map((bytes) => blobs.put(bytes));
    blobs.flush();
    return ids.at(-1)!;
  };
  const packed = saveAll();
  fs.truncateSync(
    stored().find((path) => path.endsWith(".idx"))!,
    1500,
  );
  expect(blobs.inventory().has(packed)).toBe(false);
  saveAll();
  expect([blobs.inventory().has(packed), blobs.get(packed)]).toEqual([true, contents.at(-1)]);
});

it("finds an object that a sweep through a port makes loose during the search", () => {
  const { store, measure, blobs } = setUp();
  const contents = Array.from({ length: 60 }, () => randomBytes(100));
  const packed = contents.map((bytes) => blobs.put(bytes)).at(-1)!;
  blobs.flush();
  const names = (directory: string) => {
    writeLoose(store, new Room(measure, 1), packed, contents.at(-1)!);
    fs.rmSync(`${store}/objects/pack`, { recursive: true, force: true });
    return nodeStoreDisk.names(directory);
  };
  expect(toEnd(new StoredObjects({ ...nodeStoreDisk, names }, store).find(packed))).toEqual(contents.at(-1));
});
