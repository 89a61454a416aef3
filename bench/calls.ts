// What pi-belay adds to each call, against bare pi and against a shadow-git snapshot, interleaved.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { bash, edit, read } from "../test/support/calls.ts";
import { startPiProcess } from "../test/support/pi-process.ts";
import { median, ms, report, rotated, timed, times } from "./figures.ts";
import { addSubject, shadowGit } from "./project.ts";
import { decisionsIn, probe, PROBE, type Setting, targetAt, WRITING_CALL } from "./setting.ts";

const [SETS, ROUNDS, CALLS_OF_A_KIND] = [3, 9, 5];

/** The median time of freshness's own step, from the debug log. */
async function freshnessAlone({ scratch, directory, installed }: Setting): Promise<number> {
  const home = path.join(scratch, "watcher");
  const pi = await startPiProcess({ directory, home, extensions: [installed], env: { PI_BELAY_DEBUG: "1" } });
  const file = addSubject(directory, "logged");
  await pi.run("Go on.", [
    WRITING_CALL,
    read(file),
    ...Array.from({ length: 41 }, (_, n) => edit(file, `counter = ${n};`, `counter = ${n + 1};`)),
  ]);
  await pi.stop();
  return median(
    decisionsIn(home)
      .filter(({ part, step, tool }) => part === "freshness" && step === "check" && tool === "edit")
      .map((entry) => entry.ms),
  );
}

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
    return {
      pi,
      file: addSubject(directory, name),
      read: new Array<number>(),
      edit: new Array<number>(),
      shell: new Array<number>(),
      memory: new Array<number>(),
    };
  };
  const [bare, watcher, walk] = [await start("bare"), await start("watcher"), await start("walk")];
  const snapshots: Array<number> = [];

  for (let round = 0; round < ROUNDS; round++) {
    for (const entrant of rotated([bare, watcher, walk], round)) {
      const { pi, file } = entrant;
      const numbers = Array.from({ length: CALLS_OF_A_KIND }, (_, index) => round * CALLS_OF_A_KIND + index);
      const steps = numbers.flatMap((n) => [
        bash(`echo // ${n} >> ${file}`),
        read(file),
        edit(file, `counter = ${n};`, `counter = ${n + 1};`),
      ]);
      const failed = (await pi.run("Go on.", steps)).find(({ isError }) => isError);
      if (failed !== undefined) throw new Error(failed.text);
      for (const [index, time] of pi.times().entries())
        [entrant.shell, entrant.read, entrant.edit][index % 3]?.push(time);
      // The walk at the end of a run must not be charged to the next entrant.
      await pause(200 + files / 100);
      entrant.memory.push((await probe(pi)).megabytes);
    }
    fs.appendFileSync(path.join(directory, "src/m0/d0/f0.ts"), "// once more\n");
    snapshots.push(await timed(snapshot));
  }

  for (const { pi } of [bare, watcher, walk]) await pi.stop();
  return { bare, watcher, walk, snapshots };
}

/** Gives the time added to an edit. */
export async function measureCalls(setting: Setting): Promise<number> {
  const { scratch, directory, files } = setting;
  const snapshot = shadowGit(directory, path.join(scratch, "shadow.git"));
  snapshot();
  // V8 sizes a heap in steps of up to 64 MB, so one process says little.
  const sets: Array<Awaited<ReturnType<typeof sampleCalls>>> = [];
  while (sets.length < SETS) sets.push(await sampleCalls(setting, snapshot));

  const one = median(sets.flatMap(({ snapshots }) => snapshots));
  const added = (entrant: "watcher" | "walk", kind: "read" | "edit" | "shell" | "memory"): number =>
    median(sets.map((set) => median(set[entrant][kind]) - median(set.bare[kind])));
  const againstOne = (name: string, time: number, less: number): void =>
    report(
      name,
      `${ms(time)}, ${time > 0 ? `${times(one / time)} less` : "within the noise"}`,
      targetAt(setting, `${less}x less`, time * less <= one),
    );
  report("One shadow-git snapshot", ms(one));
  againstOne("Added to an edit", added("watcher", "edit"), 15);
  againstOne("Added to a shell call", added("watcher", "shell"), 10);
  const byWalk = added("walk", "shell");
  report(
    "The same with no watcher",
    `${ms(byWalk)}, ${(byWalk / one).toFixed(2)} snapshots`,
    targetAt(setting, "at most 1.5", byWalk <= 1.5 * one),
  );
  againstOne("Added to a read", added("watcher", "read"), 100);
  againstOne("A freshness check alone", await freshnessAlone(setting), 100);
  const most = files > 20_000 ? 300 : 120;
  for (const [name, entrant] of [
    ["Memory added", "watcher"],
    ["The same with no watcher", "walk"],
  ] as const) {
    const memory = added(entrant, "memory");
    report(name, `${memory.toFixed(0)} MB`, { text: `at most ${most} MB`, isMet: memory <= most });
  }
  return added("watcher", "edit");
}
