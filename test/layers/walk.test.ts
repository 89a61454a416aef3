// What makes a walk quick must never hide a change from it.
import fs from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { StatAhead } from "../../src/layers/node/scan/stat-ahead.ts";
import { StatBoard } from "../../src/layers/node/scan/stat-board.ts";
import { nodeDisk } from "../../src/layers/node/scan/disk.ts";
import { testFoundation } from "../../src/layers/testing/foundation.ts";
import { memoryBlobs, treeDisk } from "../../src/layers/testing/memory-store.ts";
import { Tree } from "../../src/layers/tree/tree.ts";
import { Hasher } from "../../src/services/ports/hasher.ts";
import { scratchDirectory } from "../support/scratch.ts";

describe("the listing of directories", () => {
  function walked(datedDevice: number | undefined) {
    const { root, home, disk, layer } = testFoundation({ files: { "a/one": "1", "b/two": "2" } });
    const hasher = Effect.runSync(Effect.provide(Effect.service(Hasher), layer));
    disk.makeDirectory(`${home}/store/objects`);
    const tree = new Tree(
      {
        root,
        skipped: [],
        exclude: [],
        maxFileBytes: 1e6,
        maxFiles: 99,
        maxWatches: 0,
        ignoredBudget: { bytes: 0, files: 0 },
      },
      { ...treeDisk(disk), datedDevice: () => datedDevice },
      (store) => memoryBlobs(disk, hasher, () => 0, store),
    );
    tree.attach(`${home}/store`, undefined);
    tree.look({ afresh: true });
    disk.write(`${root}/a/one`, "changed");
    disk.write(`${root}/b/three`, "new");
    return (afresh: boolean) => {
      const listed: Array<string> = [];
      disk.intercept = (operation, path) => {
        if (operation === "list") listed.push(path.slice(root.length));
      };
      const changed = tree.look({ afresh }).differences.map(({ path }) => path.slice(root.length));
      return { listed, changed: changed.sort() };
    };
  }
  const changed = ["/a/one", "/b/three"];

  it("is skipped where a directory's times show that no name came or went", () => {
    expect(walked(0)(false)).toEqual({ listed: ["/b"], changed });
  });

  it("is done in full at the start of a run, and on a device whose times were not tried", () => {
    const all = { listed: ["", "/a", "/b"], changed };
    expect([walked(0)(true), walked(undefined)(false), walked(7)(false)]).toEqual([all, all, all]);
  });

  it("trusts a real device after a trial that leaves nothing behind", () => {
    const store = scratchDirectory();
    expect(nodeDisk.datedDevice(store)).toBeUndefined();
    fs.mkdirSync(`${store}/tmp`);
    expect([nodeDisk.datedDevice(store), fs.readdirSync(`${store}/tmp`)]).toEqual([fs.statSync(store).dev, []]);
  });
});

describe("the second thread", () => {
  it("has its answers dropped when they come from an earlier walk", () => {
    const board = new StatBoard(StatBoard.memoryFor(2));
    const stats = fs.statSync(import.meta.filename);
    const first = board.begin();
    board.write(1, first, stats);
    expect([board.read(0), board.read(1)?.ino]).toEqual([undefined, stats.ino]);
    const second = board.begin();
    board.write(0, first, stats);
    board.reach(0);
    expect([board.read(0), board.read(1)]).toEqual([undefined, undefined]);
    expect([board.isWanted(1, first), board.isWanted(1, second), board.isWanted(0, second)]).toEqual([
      false,
      true,
      false,
    ]);
  });

  it("answers as the disk does, while files change, come and go between walks", () => {
    const root = scratchDirectory();
    const paths = Array.from({ length: 400 }, (_, n) => `${root}/${n}`);
    for (const path of paths) fs.writeFileSync(path, "");
    let ownStats = 0;
    const counted = (path: string) => {
      ownStats++;
      return nodeDisk.stat(path);
    };
    const ahead = new StatAhead({ ...nodeDisk, stat: counted }, 1);
    // The thread may take any time to start, so this goes on until it has helped often enough.
    for (let [round, helped] = [0, 0]; helped < 5; round++) {
      fs.appendFileSync(paths.at(-1 - (round % 7))!, "x");
      fs.rmSync(paths.at(-10 - (round % 3))!, { force: true });
      fs.writeFileSync(paths.at(-10 - ((round + 1) % 3))!, "");
      ownStats = 0;
      const answers = ahead.walk(() => paths.map((path) => ahead.disk.stat(path)));
      expect(answers).toEqual(paths.map((path) => nodeDisk.stat(path)));
      if (ownStats < paths.length) helped++;
      expect(round).toBeLessThan(20_000);
    }
  });
});
