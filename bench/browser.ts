// The browser in a real terminal, with 500 checkpoints and a run of 5,000 files.
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { bash, write } from "../test/support/calls.ts";
import { startPiProcess } from "../test/support/pi-process.ts";
import { startTerminal } from "../test/support/terminal.ts";
import { median, ms, report } from "./figures.ts";
import { put } from "./project.ts";
import type { Setting } from "./setting.ts";

const CHECKPOINTS = 500;
const ROUNDS = 15;
const FRAME_MS = 1000 / 60;
/** A person's pace. pi draws no two frames closer than 16 ms. */
const PAUSE_MS = 100;

export async function measureBrowser({ scratch, installed }: Pick<Setting, "scratch" | "installed">): Promise<void> {
  const [directory, home] = [path.join(scratch, "browser"), path.join(scratch, "browser-home")];
  put(directory, "README.md", "");
  const agent = await startPiProcess({ directory, home, extensions: [installed] });
  const code = Array.from({ length: 5000 }, (_, n) => `const value${n} = compute(${n}, "text"); // one\n`).join("");
  put(directory, "long.ts", code);
  for (let run = 1; run < CHECKPOINTS - 1; run++)
    await agent.run(`Prompt ${run}.`, [write(`src/f${run}.ts`, `line ${run}\n`.repeat(100))]);
  await agent.run("Long diff.", [bash("sed -i '1~2s/one/two/' long.ts")]);
  await agent.run("Many files.", [bash("mkdir many; for n in $(seq 5000); do echo $n > many/$n; done")]);
  await agent.stop();

  const pi = await startTerminal({ directory, home, extension: installed, args: ["--continue"] });
  await timeKeys(pi).finally(() => pi.stop());
}

async function timeKeys(pi: Awaited<ReturnType<typeof startTerminal>>): Promise<void> {
  await pi.shows(`${CHECKPOINTS} checkpoints`);
  const timed = async (key: string, text: string): Promise<number> => {
    await setTimeout(PAUSE_MS);
    return pi.time(key, text);
  };
  const times = {
    open: new Array<number>(),
    runs: new Array<number>(),
    files: new Array<number>(),
    diff: new Array<number>(),
    long: new Array<number>(),
    lines: new Array<number>(),
  };
  for (let round = 0; round < ROUNDS; round++) {
    times.open.push(await timed("M-u", "Many files."));
    await pi.shows("5000 files");
    await timed("Enter", "1 of 5000");
    times.files.push(await timed("NPage", " of 5000"));
    await timed("Left", "Many files.");
    times.runs.push(await timed("Down", "Long diff."));
    await timed("Enter", "enter diff");
    times.long.push(await timed("Enter", "hunk 1 of 2500"));
    for (const key of ["NPage", "]", "NPage", "End"]) times.lines.push(await timed(key, "value"));
    for (const [key, text] of [
      ["Left", "enter diff"],
      ["Left", "Long diff."],
      ["Down", "Prompt 498."],
    ] as const)
      await timed(key, text);
    await timed("Enter", "enter diff");
    times.diff.push(await timed("Enter", "line 498"));
    await pi.press("q", /^(?![^]*esc back)/);
  }
  const withWorst = (all: ReadonlyArray<number>): string => `${ms(median(all))}, at worst ${ms(Math.max(...all))}`;
  const inFrame = (all: ReadonlyArray<number>) => ({ text: "within a frame", isMet: median(all) <= FRAME_MS });
  report("Opening it", withWorst(times.open), { text: "under 100 ms", isMet: median(times.open) < 100 });
  report("A key among 500 runs", withWorst(times.runs), inFrame(times.runs));
  report("A key among 5,000 files", withWorst(times.files), inFrame(times.files));
  report("Opening a diff", withWorst(times.diff));
  report("Opening one of 5,000 lines", withWorst(times.long));
  report("A key in it", withWorst(times.lines), inFrame(times.lines));
}
