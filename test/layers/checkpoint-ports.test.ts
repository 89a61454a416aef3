// One contract for the Node layers and their fakes.
import { spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { fromBytes, toBytes } from "../../src/domain/text/text.ts";
import { nodeCheckpointPorts } from "../../src/layers/node/checkpoint-ports.ts";
import { nodeFiles } from "../../src/layers/node/files.ts";
import { nodeHasher } from "../../src/layers/node/hasher.ts";
import { nodeProcesses } from "../../src/layers/node/processes.ts";
import { objectStoreOnFiles } from "../../src/layers/portable/object-store.ts";
import { treeScannerOnFiles } from "../../src/layers/portable/scanner.ts";
import { memoryFiles } from "../../src/layers/testing/memory-files.ts";
import { nodeFoundation } from "../../src/layers/node/foundation.ts";
import { openGitBlobs } from "../../src/layers/node/store/blobs.ts";
import { loosePath } from "../../src/layers/node/store/loose.ts";
import { testCheckpointPorts } from "../../src/layers/testing/checkpoint-ports.ts";
import { testFoundation } from "../../src/layers/testing/foundation.ts";
import { Files } from "../../src/services/ports/files.ts";
import { Hasher } from "../../src/services/ports/hasher.ts";
import { ObjectStore } from "../../src/services/ports/object-store.ts";
import { Processes } from "../../src/services/ports/processes.ts";
import { type Look, TreeScanner } from "../../src/services/ports/tree-scanner.ts";
import { diskProject } from "../support/checkpoints.ts";
import { farFiles } from "../support/far-files.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

const FILES = { ".gitignore": "out/\n", a: "one\n", "out/kept": "", "out/junk": "" };
/** A thousand bytes that weigh the same in any store. */
const contentOf = (path: string) => createHash("shake128", { outputLength: 750 }).update(path).digest("base64");
const TRACKED = [".gitignore", "a", "out/kept"];

const endedProcess = (self: string) => self.replace(/^\d+/, String(spawnSync("true").pid));
const onFiles = (files: Layer.Layer<Files>) => ({
  layer: Layer.provideMerge(
    Layer.mergeAll(objectStoreOnFiles, treeScannerOnFiles, nodeProcesses),
    Layer.merge(files, nodeHasher),
  ),
  ended: endedProcess,
  objectPath: loosePath,
});

const WORLDS = {
  "a distant Files": () => {
    const base = scratchDirectory();
    writeFiles(`${base}/project`, { ...FILES, ".git/HEAD": "" });
    const files = farFiles(nodeFiles, { paths: ["/far", base], clockAhead: -3_600_000 });
    const age = (path: string) => fs.utimesSync(path.replace("/far", base), 1000, 1000);
    return { root: "/far/project", home: "/far/home", age, ...onFiles(files) };
  },
  "Files in memory": () => {
    const { root, home, disk } = testFoundation({ files: { ...FILES, ".git/HEAD": "" } });
    const age = (path: string) => void (disk.node(path)!.modifiedAt = -1e9);
    return { root, home, age, ...onFiles(memoryFiles(disk)) };
  },
  node: () => {
    const { root, home, sh } = diskProject(scratchDirectory());
    writeFiles(root, FILES);
    sh(`git init -q; git add -f ${TRACKED.join(" ")}; git commit -qm first`);
    const layer = Layer.provideMerge(nodeCheckpointPorts, nodeFoundation({ directory: root, home }));
    const age = (path: string) => fs.utimesSync(path, 1000, 1000);
    return { root, home, layer, age, ended: endedProcess, objectPath: loosePath };
  },
  fake: () => {
    const { root, home, disk, layer } = testFoundation({ files: { ...FILES, ".git/HEAD": "" } });
    const ports = testCheckpointPorts(disk);
    const objectPath = (store: string, id: string) => `${store}/objects/${id}`;
    return { root, home, layer: Layer.provideMerge(ports, layer), ended: () => "another", objectPath };
  },
};

const storeIn = Effect.fnUntraced(function* (home: string) {
  const files = yield* Files;
  for (const part of ["objects", "tmp", "cookies"]) yield* files.makeDirectory(`${home}/store/${part}`);
  return `${home}/store`;
});

describe.for(["node", "fake", "a distant Files", "Files in memory"] as const)("%s", (name) => {
  it.live("ObjectStore saves what it captures, and says what it cannot", () => {
    const { root, home, layer } = WORLDS[name]();
    return Effect.gen(function* () {
      const [objects, files, hasher, store] = [yield* ObjectStore, yield* Files, yield* Hasher, yield* storeIn(home)];
      const id = hasher.blobId("one\n");
      yield* files.makeLink(`${root}/link`, "a");
      expect(yield* objects.capture(undefined, `${root}/a`, 4)).toMatchObject({ kind: "file", id, size: 4 });
      expect(yield* objects.get(store, id)).toBeUndefined();
      yield* objects.capture(store, `${root}/a`, 4);
      expect(fromBytes((yield* objects.get(store, id))!)).toBe("one\n");
      expect(yield* objects.capture(store, `${root}/a`, 3)).toMatchObject({ kind: "uncaptured", reason: "large" });
      expect(yield* objects.capture(store, `${root}/link`, 4)).toEqual({ kind: "link", target: "a" });
      expect(yield* objects.capture(store, `${root}/a/below`, 4)).toBeUndefined();
      expect(yield* objects.put(store, toBytes(""))).toBe(hasher.blobId(""));
      expect((yield* Effect.flip(objects.put(`${home}/none`, toBytes("x"))))._tag).toBe("StoreError");
    }).pipe(Effect.provide(layer));
  });

  it.live("ObjectStore takes a well-formed object with other bytes for missing", () => {
    const { home, layer, objectPath } = WORLDS[name]();
    return Effect.gen(function* () {
      const [objects, files, store] = [yield* ObjectStore, yield* Files, yield* storeIn(home)];
      // A large object is read in another way.
      for (const size of [3, 3 * 2 ** 20]) {
        const id = yield* objects.put(store, randomBytes(size));
        const other = yield* objects.put(store, randomBytes(size));
        expect((yield* objects.get(store, id))?.length).toBe(size);
        yield* files.rename(objectPath(store, other), objectPath(store, id));
        expect((yield* objects.get(store, id))?.length).toBeUndefined();
      }
    }).pipe(Effect.provide(layer));
  });

  it.live("TreeScanner finds changes, compares snapshots, and sweeps only what nothing holds", () => {
    const { root, home, layer } = WORLDS[name]();
    return Effect.gen(function* () {
      const [objects, files, hasher, store] = [yield* ObjectStore, yield* Files, yield* Hasher, yield* storeIn(home)];
      const options = {
        root,
        skipped: [],
        exclude: [],
        maxFileBytes: 1e6,
        maxFiles: 103,
        maxWatches: 100,
        ignoredBudget: { bytes: 0, files: 0 },
      };
      const scan = yield* (yield* TreeScanner).open(options);
      const many = Array.from({ length: 100 }, (_, n) => `${root}/${n}`);
      for (const path of many) yield* files.write(path, toBytes(contentOf(path)));
      yield* scan("attach", store, undefined);
      yield* scan("setRules", { ignores: [], tracked: [`${root}/out/kept`] });
      expect(yield* scan("look", { afresh: true })).toMatchObject({
        differences: [],
        isTooLarge: false,
        repositories: [root],
      });
      expect([yield* scan("covers", `${root}/out/kept`), yield* scan("covers", `${root}/.git/HEAD`)]).toEqual([
        true,
        false,
      ]);
      const first = yield* scan("snapshot");

      for (const path of many) yield* files.remove(path);
      const { differences } = yield* scan("look", {});
      expect(differences.map(({ path }) => path).sort()).toEqual(many.toSorted());
      expect(new Set(yield* scan("compare", first, []))).toEqual(new Set(differences));
      const retainedSets = [yield* scan("snapshot"), first].map((tree) => ({ blobs: [], trees: [tree] }));
      expect((yield* scan("weigh", retainedSets))[1]).toBeGreaterThan(50_000);

      const holds = (text: string) =>
        Effect.map(objects.get(store, hasher.blobId(text)), (bytes) => bytes !== undefined);
      const held = Effect.forEach(["one\n", ...many.map((path) => contentOf(path))], holds);
      yield* scan("sweep", [], 0);
      expect(yield* held).not.toContain(false);
      const alsoHeld = { blobs: [hasher.blobId(contentOf(many[99]!))], trees: [] };
      yield* scan("sweep", [retainedSets[0]!, alsoHeld], Infinity);
      expect(yield* held).toEqual([true, ...Array(99).fill(false), true]);
      expect(yield* scan("compare", first, [])).toBeUndefined();

      for (const path of [...many, `${root}/one too many`]) yield* files.write(path, toBytes(""));
      expect((yield* scan("look", {})).isTooLarge).toBe(true);
    }).pipe(Effect.provide(layer));
  });

  it.live("TreeScanner follows what it rescued only until a look or a rescue lets it go", () => {
    const { root, home, layer } = WORLDS[name]();
    return Effect.gen(function* () {
      const files = yield* Files;
      const options = {
        root,
        skipped: [],
        exclude: [],
        maxFileBytes: 1e6,
        maxFiles: 9,
        maxWatches: 9,
        ignoredBudget: { bytes: 0, files: 0 },
      };
      const scan = yield* (yield* TreeScanner).open(options);
      const outside = `${home}/notes`;
      const request = {
        endangered: [{ path: outside, threat: "destroyed" }],
        spared: [],
        maxBytes: 1e6,
        maxFiles: 9,
        runAgeMs: 0,
      } as const;
      let text = "";
      const change = Effect.suspend(() => files.write(outside, toBytes((text += "x"))));
      const pathsIn = ({ differences }: Look) => differences.map(({ path }) => path);
      yield* scan("attach", yield* storeIn(home), undefined);
      yield* change;
      yield* scan("look", { afresh: true });

      yield* scan("rescue", request, false);
      yield* change;
      expect(pathsIn(yield* scan("look", { keepsRescued: true }))).toEqual([outside]);
      yield* change;
      expect(pathsIn(yield* scan("look", { keepsRescued: false }))).toEqual([]);

      yield* scan("rescue", request, false);
      yield* scan("rescue", { ...request, endangered: [] }, false);
      yield* change;
      expect(pathsIn(yield* scan("lookAtRescued"))).toEqual([]);
    }).pipe(Effect.provide(layer));
  });

  it.live("TreeScanner goes on without a store that fails, and fills it once it works", () => {
    const { root, home, layer } = WORLDS[name]();
    return Effect.gen(function* () {
      const [objects, hasher] = [yield* ObjectStore, yield* Hasher];
      const options = {
        root,
        skipped: [],
        exclude: [],
        maxFileBytes: 1e6,
        maxFiles: 9,
        maxWatches: 9,
        ignoredBudget: { bytes: 0, files: 0 },
      };
      const scan = yield* (yield* TreeScanner).open(options);
      yield* scan("attach", `${home}/store`, undefined);
      expect((yield* scan("look", { afresh: true })).fault).toMatch(/no such/);
      expect((yield* Effect.flip(scan("snapshot")))._tag).toBe("ScanError");
      const store = yield* storeIn(home);
      yield* scan("audit");
      expect(yield* scan("look", {})).toMatchObject({ differences: [], fault: undefined });
      expect(yield* objects.get(store, hasher.blobId("one\n"))).toBeDefined();
    }).pipe(Effect.provide(layer));
  });

  it.live("Processes tells the living from the dead", () => {
    const { layer, ended } = WORLDS[name]();
    return Effect.gen(function* () {
      const processes = yield* Processes;
      const self = yield* processes.self;
      expect([yield* processes.isAlive(self), yield* processes.isAlive(ended(self))]).toEqual([true, false]);
    }).pipe(Effect.provide(layer));
  });
});

/** Sweeps all that is older than a minute, and runs `meanwhile` between the check of an object's time and its move. */
const sweepOnFiles = Effect.fnUntraced(function* (root: string, store: string, meanwhile: Effect.Effect<unknown>) {
  const files = yield* Files;
  const rename: typeof files.rename = (from, to) =>
    Effect.andThen(from.startsWith(`${store}/objects`) ? meanwhile : Effect.void, files.rename(from, to));
  const layer = Layer.provide(Layer.fresh(treeScannerOnFiles), Layer.succeed(Files, { ...files, rename }));
  const limits = { maxFileBytes: 1e6, maxFiles: 9, maxWatches: 0, ignoredBudget: { bytes: 0, files: 0 } };
  const opening = TreeScanner.use((scanner) => scanner.open({ root, skipped: [], exclude: [], ...limits }));
  const scan = yield* Effect.provide(opening, layer);
  yield* scan("attach", store, undefined);
  yield* scan("sweep", [], Date.now() - 60_000);
});

/** No test can act inside Node's scanning thread, so its store is swept here. The horizon is read just after the time. */
const sweepOnNode = (_root: string, store: string, meanwhile: Effect.Effect<unknown>) =>
  Effect.sync(() => {
    let reads = 0;
    const horizon = { valueOf: () => (reads++ === 0 && Effect.runSync(meanwhile), Date.now() - 60_000) };
    // @ts-expect-error: a number cannot act when it is read.
    openGitBlobs(store).remove({ allBut: new Set() }, horizon);
  });

// The fake checks and removes in one step, so nothing can come between the two.
describe.for(["node", "a distant Files", "Files in memory"] as const)("%s", (name) => {
  it.live("keeps an object that another process renews between a sweep's check and its move", () => {
    const { root, home, layer, age } = WORLDS[name]();
    const sweep = name === "node" ? sweepOnNode : sweepOnFiles;
    return Effect.gen(function* () {
      const [objects, store] = [yield* ObjectStore, yield* storeIn(home)];
      const save = Effect.orDie(objects.put(store, toBytes("needed again")));
      const id = yield* save;
      age(loosePath(store, id));
      yield* sweep(root, store, save);
      expect(yield* objects.get(store, id)).toBeDefined();
      age(loosePath(store, id));
      yield* sweep(root, store, Effect.void);
      expect(yield* objects.get(store, id)).toBeUndefined();
    }).pipe(Effect.provide(layer));
  });
});
