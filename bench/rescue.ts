// What `rm -rf` of an ignored directory of 100,000 files costs: one past the budget, and one that is spared.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { bash } from "../test/support/calls.ts";
import { scratchEnvironment, startPiProcess } from "../test/support/pi-process.ts";
import { median, ms, report, rotated } from "./figures.ts";
import { decisionsIn, type Setting, WRITING_CALL } from "./setting.ts";

const ROUNDS = 7;
const FILES = 100_000;

function makeFiles(top: string, toDirectory: number): string {
  for (let index = 0; index < FILES; index++) {
    const directory = toDirectory === FILES ? top : path.join(top, `d${Math.floor(index / toDirectory)}`);
    if (index % toDirectory === 0) fs.mkdirSync(directory, { recursive: true });
    fs.writeFileSync(path.join(directory, `f${index}`), `${index}\n`.repeat(20));
  }
  return top;
}

function storedBytes(home: string): number {
  return fs
    .globSync(path.join(home, ".pi/agent/pi-belay/*/objects/*/*"))
    .reduce((sum, file) => sum + fs.statSync(file).size, 0);
}

export async function measureRescue({ scratch, directory, files, installed }: Setting): Promise<void> {
  // This `rm` moves the directory out of the project. The seconds that a real one takes would drown what we add.
  const bin = path.join(scratch, "bin");
  fs.mkdirSync(bin);
  const removed = path.join(scratch, "removed");
  fs.writeFileSync(path.join(bin, "rm"), `#!/bin/sh\nexec mv "$2" '${removed}'\n`, { mode: 0o755 });
  fs.appendFileSync(path.join(directory, ".gitignore"), "data/\n");
  const env = { PATH: [bin, scratchEnvironment(scratch)["PATH"]].join(path.delimiter), PI_BELAY_DEBUG: "1" };
  const home = path.join(scratch, "rescue");
  const bare = await startPiProcess({ directory, home: path.join(scratch, "bare"), extensions: [], env });
  const guarded = await startPiProcess({ directory, home, extensions: [installed], env });
  await guarded.run("Go on.", [WRITING_CALL]);

  const removal = (name: string, source: string) => ({
    name,
    source,
    added: new Array<number>(),
    usual: new Array<number>(),
    decided: new Array<number>(),
    stored: new Array<number>(),
  });
  const nested = makeFiles(path.join(scratch, "nested"), 100);
  const deep = removal("data", nested);
  const flat = removal("data", makeFiles(path.join(scratch, "flat"), FILES));
  const spared = removal("node_modules", nested);

  for (let round = 0; round < ROUNDS; round++) {
    for (const { name, source, added, usual, decided, stored } of rotated([deep, flat, spared], round)) {
      const before = storedBytes(home);
      for (const pi of rotated([bare, guarded], round)) {
        fs.renameSync(source, path.join(directory, name));
        // The first call waits for the walk with which a run begins.
        const [, , outcome] = await pi.run("Go on.", [
          WRITING_CALL,
          bash(`echo ${round} >> notes.txt`),
          bash(`rm -rf ${name}`),
        ]);
        await pause(200 + files / 100);
        // Nobody can be asked here, so what is past the budget is refused.
        const isRefused = pi === guarded && name === "data";
        if (outcome?.isError !== isRefused) throw new Error(`rm -rf ${name} led to: ${outcome?.text}`);
        fs.renameSync(isRefused ? path.join(directory, name) : removed, source);
      }
      const addedTo = (step: number): number => (guarded.times()[step] ?? NaN) - (bare.times()[step] ?? NaN);
      usual.push(addedTo(1));
      added.push(addedTo(2));
      decided.push(decisionsIn(home).findLast(({ step }) => step === "checkpoint")?.ms ?? NaN);
      stored.push(storedBytes(home) - before);
    }
  }
  for (const pi of [bare, guarded]) await pi.stop();

  for (const [name, { decided, stored }] of [
    ["rm -rf of 100,000 ignored files", deep],
    ["The same in one directory", flat],
  ] as const) {
    const figure = `decided in ${ms(median(decided))}, ${(median(stored) / 1024).toFixed(1)} KB kept`;
    report(name, figure, { text: "within a second", isMet: median(decided) <= 1000 });
  }
  report("Added to rm -rf node_modules", `${ms(median(spared.added))}, other call ${ms(median(spared.usual))}`, {
    text: "within 2x",
    isMet: median(spared.added) <= 2 * median(spared.usual),
  });
  // Any run saves the listings of the directories that it changed.
  const most = Math.max(...spared.stored);
  report("Stored in such a run, at most", `${(most / 1024).toFixed(1)} KB`, {
    text: "under 20 KB",
    isMet: most < 20 * 1024,
  });
}
