import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { nodeFiles } from "../../../src/layers/node/files.ts";
import { AGREES, diskProject } from "../../support/checkpoints.ts";
import { farFiles } from "../../support/far-files.ts";
import { playHistory } from "../../support/histories.ts";
import { LIVE_SETTINGS, playLiveHistory } from "../../support/live-histories.ts";
import { scratchDirectory } from "../../support/scratch.ts";

const HISTORIES = Number(process.env.SOAK_DISK_HISTORIES ?? 2);

it.for([
  ["with the watcher", 1000, {}, undefined],
  ["by walking", 2000, { PI_BELAY_WATCH: "0" }, undefined],
  ["when the watches run out", 3000, { PI_BELAY_WATCH: "2" }, undefined],
  ["through a distant Files, without inodes", 5000, {}, farFiles(nodeFiles, { clockAhead: 3_600_000 })],
] as const)(
  "loses nothing in random histories on the real disk, %s",
  { timeout: 90_000 + HISTORIES * 3000 },
  async ([, first, variables, files]) => {
    const tally: Record<string, number> = {};
    for (let seed = first; seed < first + 2 * HISTORIES; seed++) {
      const isLive = seed >= first + HISTORIES;
      const project = diskProject(scratchDirectory());
      const at = project.path;
      const ground = {
        root: project.root,
        tree: project.tree,
        start: (runs: Array<string>) =>
          project.start({ variables, user: { dialogs: AGREES }, settings: isLive ? LIVE_SETTINGS : {} }, runs, files),
        write: (name: string, content: string) => {
          fs.mkdirSync(path.dirname(at(name)), { recursive: true });
          fs.writeFileSync(at(name), content);
        },
        makeDirectory: (name: string) => fs.mkdirSync(at(name)),
        remove: (name: string) =>
          fs.lstatSync(at(name)).isDirectory() ? fs.rmSync(at(name), { recursive: true }) : fs.unlinkSync(at(name)),
        move: (from: string, to: string) => fs.renameSync(at(from), at(to)),
        link: (name: string, target: string) => fs.symlinkSync(target, at(name)),
        setMode: (name: string, mode: number) => fs.chmodSync(at(name), mode),
        hardLink: (from: string, to: string) => fs.linkSync(at(from), at(to)),
      };
      await (isLive ? playLiveHistory : playHistory)(seed, ground, tally);
    }
    expect(tally.done).toBeGreaterThan(0);
  },
);
