// What comparing a command's output with files costs: in usual commands, and in a search that names 10,000 files.
import path from "node:path";
import { bash } from "../test/support/calls.ts";
import { startPiProcess } from "../test/support/pi-process.ts";
import { median, ms, report } from "./figures.ts";
import { put } from "./project.ts";
import { decisionsIn, type Setting } from "./setting.ts";

const ROUNDS = 41;
const FILES = 10_000;

const source = (file: number, lines: number): string =>
  Array.from({ length: lines }, (_, line) => `export const value${file}_${line} = compute(${line}, "text");\n`).join(
    "",
  );

/** Each with its most milliseconds. A round's number keeps a command from being a repeat. */
const COMMANDS: ReadonlyArray<readonly [name: string, most: number, command: (round: number) => string]> = [
  ["Output that shows no file", 1, (round) => `ls -l src; seq ${100 + round}`],
  ["sed -n of 60 lines", 1, (round) => `sed -n ${round + 1},${round + 60}p src/f${round % 5}.ts`],
  ["grep -n -A5 of one file", 1, (round) => `grep -n -A5 '_${round} ' src/f${round % 5}.ts`],
  ["grep -rn with five files", 1, (round) => `grep -rn '_${round} ' src`],
  ["grep -rn with 10,000 files", 50, (round) => `grep -rn '_${round} ' many`],
];

export async function measureShown({ scratch, installed }: Pick<Setting, "scratch" | "installed">): Promise<void> {
  const [directory, home] = [path.join(scratch, "shown"), path.join(scratch, "shown-home")];
  for (let file = 0; file < 5; file++) put(directory, `src/f${file}.ts`, source(file, 300));
  for (let file = 0; file < FILES; file++) put(directory, `many/f${file}.ts`, source(file, 70));
  const pi = await startPiProcess({ directory, home, extensions: [installed], env: { PI_BELAY_DEBUG: "1" } });
  for (const [, , command] of COMMANDS) {
    const steps = Array.from({ length: ROUNDS }, (_, round) => bash(command(round)));
    await pi.run("Go on.", steps);
  }
  await pi.stop();
  const times = decisionsIn(home).flatMap((entry) => (entry.step === "ledger" ? [entry.ms] : []));
  if (times.length !== COMMANDS.length * ROUNDS) throw new Error(`Only ${times.length} commands were compared.`);
  for (const [index, [name, most]] of COMMANDS.entries()) {
    const time = median(times.slice(index * ROUNDS, (index + 1) * ROUNDS));
    report(name, ms(time), { text: `at most ${most} ms`, isMet: time <= most });
  }
}
