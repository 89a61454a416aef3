// A walk of an unchanged project, with and without the thread that shares its stats.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { nodeDisk } from "../src/layers/node/scan/disk.ts";
import { StatAhead } from "../src/layers/node/scan/stat-ahead.ts";
import { openGitBlobs } from "../src/layers/node/store/blobs.ts";
import type { TreeDisk } from "../src/layers/tree/disk.ts";
import { Tree } from "../src/layers/tree/tree.ts";
import { median, ms, report, rotated, timed } from "./figures.ts";
import { type Setting, targetAt } from "./setting.ts";

const ROUNDS = 31;

export async function measureWalk(setting: Setting): Promise<void> {
  const store = path.join(setting.scratch, "walk-store");
  for (const name of ["tmp", "objects/pack"]) fs.mkdirSync(path.join(store, name), { recursive: true });
  const options = {
    root: setting.directory,
    skipped: [],
    exclude: [],
    maxFileBytes: 1e7,
    maxFiles: 1e6,
    maxWatches: 0,
    ignoredBudget: { bytes: 0, files: 0 },
  };
  const treeOn = (disk: TreeDisk): Tree => {
    const tree = new Tree(options, disk, openGitBlobs);
    tree.attach(store, undefined);
    tree.look({ afresh: true });
    return tree;
  };
  const ahead = new StatAhead(nodeDisk);
  const [helped, alone] = [treeOn(ahead.disk), treeOn(nodeDisk)];
  const on = { walk: () => ahead.walk(() => helped.look({})), samples: new Array<number>() };
  const off = { walk: () => alone.look({}), samples: new Array<number>() };
  for (let round = 0; round < ROUNDS; round++) {
    for (const { walk, samples } of rotated([on, off], round)) {
      await pause(20);
      samples.push(await timed(walk));
    }
  }
  const gain = 1 - median(on.samples) / median(off.samples);
  report("A walk on one thread", ms(median(off.samples)));
  report(
    "The same with the second thread",
    `${ms(median(on.samples))}, ${(gain * 100).toFixed(0)}% less`,
    targetAt(setting, "a fifth less", gain >= 0.2),
  );
}
