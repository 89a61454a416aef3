// The first snapshot into an empty store, against git's first, and the snapshot after a restart.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { startPiProcess } from "../test/support/pi-process.ts";
import { median, ms, report, rotated, timed, times } from "./figures.ts";
import { shadowGit } from "./project.ts";
import { probe, PROBE, type Setting, targetAt, WRITING_CALL } from "./setting.ts";

const ROUNDS = 5;

interface Sample {
  readonly time: number;
  readonly longestStall: number;
}

/** A run whose only call is a shell command, which has to wait for the snapshot. */
async function firstRun(directory: string, home: string, ...extensions: Array<string>): Promise<Sample> {
  const pi = await startPiProcess({ directory, home, extensions: [...extensions, PROBE] });
  await probe(pi, "stalls");
  const time = await timed(() => pi.run("Go on.", [WRITING_CALL]));
  const { longestStall } = await probe(pi);
  await pi.stop();
  return { time, longestStall };
}

export async function measureFirstSnapshot(setting: Setting): Promise<void> {
  const { scratch, directory, installed } = setting;
  const [bare, first, restarted] = [new Array<Sample>(), new Array<Sample>(), new Array<Sample>()];
  const gits: Array<number> = [];
  const home = path.join(scratch, "first");
  const entrants = [
    async () => gits.push(await timed(shadowGit(directory, path.join(home, "shadow.git")))),
    async () => bare.push(await firstRun(directory, home)),
    async () => {
      first.push(await firstRun(directory, home, installed));
      return restarted.push(await firstRun(directory, home, installed));
    },
  ];
  for (let round = 0; round < ROUNDS; round++) {
    for (const entrant of rotated(entrants, round)) {
      // What the last entrant left for the kernel to write must not be charged to this one.
      spawnSync("sync");
      await entrant();
    }
    fs.rmSync(home, { recursive: true });
  }

  const stalls = (samples: ReadonlyArray<Sample>): Array<number> => samples.map(({ longestStall }) => longestStall);
  const [ours, theirs, stall] = [median(first.map(({ time }) => time)), median(gits), median(stalls(first))];
  report(
    "First snapshot",
    `${ms(ours)}, git ${ms(theirs)}, ${times(theirs / ours)}`,
    targetAt(setting, "2x faster", ours * 2 <= theirs),
  );
  report("Longest stall meanwhile", `${ms(stall)}, at worst ${ms(Math.max(...stalls(first)))}`);
  report("The same in bare pi", ms(median(stalls(bare))));
  report("First snapshot after a restart", ms(median(restarted.map(({ time }) => time))));
}
