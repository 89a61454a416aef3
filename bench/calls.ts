// What pi-belay adds to each call, against bare pi and against a shadow-git snapshot, interleaved.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { bash, edit, read } from "../test/support/calls.ts";
import { type ProcessStep, startPiProcess } from "../test/support/pi-process.ts";
import { median, ms, report, rotated, timed, times } from "./figures.ts";
import { addSubject, put, shadowGit } from "./project.ts";
import { probe, PROBE, type Setting, targetAt, WRITING_CALL } from "./setting.ts";

const [SETS, ROUNDS, MESSAGES_OF_A_KIND] = [3, 7, 4];

/** The messages of a round, in their order. `n` keeps each from being a repeat. */
const MESSAGES = {
  shell: (file: string, n: number) => bash(`echo // ${n} >> ${file}`),
  script: (file: string, n: number) => bash(`sh append ${n} ${file}`),
  read: (file: string) => read(file),
  edit: (file: string, n: number) => edit(file, `counter = ${n};`, `counter = ${n + 1};`),
  readOnly: (file: string, n: number) => bash(`grep -n 'value${n} ' ${file} | head -n 5`),
  five: (file: string, n: number) => [1, 2, 3, 4, 5].map((k) => bash(`sh append ${n} ${file}.${k}.txt`)),
} satisfies Record<string, (file: string, n: number) => ProcessStep>;

type Kind = keyof typeof MESSAGES | "memory";

/** One set of three fresh processes, which take turns. */
async function sampleCalls({ scratch, directory, files, installed }: Setting, snapshot: () => void) {
  const start = async (name: string) => {
    const extensions = name === "bare" ? [PROBE] : [installed, PROBE];
    const pi = await startPiProcess({
      directory,
      home: path.join(scratch, name),
      extensions,
      env: name === "walk" ? { PI_BELAY_WATCH: "0" } : {},
    });
    await pi.run("Go on.", [WRITING_CALL]);
    return { pi, file: addSubject(directory, name), samples: new Array<{ kind: string | undefined; value: number }>() };
  };
  const [bare, watcher, walk] = [await start("bare"), await start("watcher"), await start("walk")];
  const snapshots: Array<number> = [];
  const kinds = Object.keys(MESSAGES);

  for (let round = 0; round < ROUNDS; round++) {
    for (const { pi, file, samples } of rotated([bare, watcher, walk], round)) {
      const numbers = Array.from({ length: MESSAGES_OF_A_KIND }, (_, index) => round * MESSAGES_OF_A_KIND + index);
      const steps = numbers.flatMap((n) => Object.values(MESSAGES).map((message) => message(file, n)));
      const failed = (await pi.run("Go on.", steps)).find(({ isError }) => isError);
      if (failed !== undefined) throw new Error(failed.text);
      samples.push(...pi.times().map((value, index) => ({ kind: kinds[index % kinds.length], value })));
      // The walk at the end of a run must not be charged to the next entrant.
      await pause(200 + files / 100);
      samples.push({ kind: "memory", value: (await probe(pi)).megabytes });
    }
    fs.appendFileSync(path.join(directory, "src/m0/d0/f0.ts"), "// once more\n");
    snapshots.push(await timed(snapshot));
  }

  for (const { pi } of [bare, watcher, walk]) await pi.stop();
  return { bare: bare.samples, watcher: watcher.samples, walk: walk.samples, snapshots };
}

/** Gives the time added to an edit. */
export async function measureCalls(setting: Setting): Promise<number> {
  const { scratch, directory } = setting;
  put(directory, "append", 'echo "// $1" >> "$2"\n');
  const snapshot = shadowGit(directory, path.join(scratch, "shadow.git"));
  snapshot();
  // V8 sizes a heap in steps of up to 64 MB, so one process says little.
  const sets: Array<Awaited<ReturnType<typeof sampleCalls>>> = [];
  while (sets.length < SETS) sets.push(await sampleCalls(setting, snapshot));

  const one = median(sets.flatMap(({ snapshots }) => snapshots));
  const middle = (samples: (typeof sets)[number]["bare"], wanted: Kind): number =>
    median(samples.flatMap(({ kind, value }) => (kind === wanted ? value : [])));
  const added = (entrant: "watcher" | "walk", kind: Kind): number =>
    median(sets.map((set) => middle(set[entrant], kind) - middle(set.bare, kind)));
  const againstOne = (name: string, time: number, less?: number): void =>
    report(
      name,
      `${ms(time)}, ${time > 0 ? `${times(one / time)} less` : "within the noise"}`,
      less === undefined ? undefined : targetAt(setting, `${less}x less`, time * less <= one),
    );
  report("One shadow-git snapshot", ms(one));
  againstOne("Added to a read", added("watcher", "read"));
  againstOne("Added to an edit", added("watcher", "edit"), 15);
  againstOne("Added to a shell call", added("watcher", "shell"), 10);
  againstOne("Added to a script", added("watcher", "script"));
  report("Memory added", `${added("watcher", "memory").toFixed(0)} MB`);
  const [alone, five] = [added("walk", "script"), added("walk", "five")];
  againstOne("No watcher: a read-only command", added("walk", "readOnly"), 20);
  againstOne("No watcher: a plain write", added("walk", "shell"), 10);
  report(
    "No watcher: a script",
    `${ms(alone)}, ${(alone / one).toFixed(2)} snapshots`,
    targetAt(setting, "at most 1.5", alone <= 1.5 * one),
  );
  report(
    "No watcher: five in one message",
    `${ms(five)}, ${times(five / alone)} one`,
    targetAt(setting, "at most 1.5x", five <= 1.5 * alone),
  );
  report("No watcher: memory added", `${added("walk", "memory").toFixed(0)} MB`);
  return added("watcher", "edit");
}
