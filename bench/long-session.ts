// Time and memory over 5,000 calls. pi's own cost grows with the conversation, so ours is timed by itself.
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { bash, edit, read } from "../test/support/calls.ts";
import { startPiProcess } from "../test/support/pi-process.ts";
import { median, ms, report } from "./figures.ts";
import { addSubject } from "./project.ts";
import { probe, PROBE, type Setting } from "./setting.ts";

const [RUNS, MESSAGES_OF_A_RUN, CALLS_OF_A_MESSAGE] = [50, 10, 10];
/** Edits with no pause make oxc reserve 2 GB of addresses, which Node counts as held until oxc lets go after 10 s. */
const PARSER_IDLE_MS = 11_000;

export async function measureLongSession({ scratch, directory, installed }: Setting): Promise<void> {
  const stopwatched = [
    path.join(import.meta.dirname, "stopwatch.ts"),
    installed,
    path.join(import.meta.dirname, "stopwatch-end.ts"),
  ];
  const start = async (name: string, extensions: ReadonlyArray<string>) => ({
    pi: await startPiProcess({ directory, home: path.join(scratch, name), extensions: [...extensions, PROBE] }),
    file: addSubject(directory, `long-${name}`),
  });
  const [bare, guarded] = [await start("bare", []), await start("watcher", stopwatched)];
  const [perCall, memory] = [new Array<number>(), new Array<number>()];

  for (let run = 0; run < RUNS; run++) {
    for (const { pi, file } of [bare, guarded]) {
      const messages = Array.from({ length: MESSAGES_OF_A_RUN }, (_, index) => {
        const n = run * MESSAGES_OF_A_RUN + index;
        const others = Array.from({ length: CALLS_OF_A_MESSAGE - 2 }, (__, k) =>
          read(`src/m1/d${n % 100}/f${k}.ts`, { limit: 5 }),
        );
        const change = n === 0 ? read(file) : edit(file, `counter = ${n - 1};`, `counter = ${n};`);
        return [change, bash(`echo ${n} > ${file}.txt`), ...others];
      });
      const failed = (await pi.run("Go on.", messages)).find(({ isError }) => isError);
      if (failed !== undefined) throw new Error(failed.text);
    }
    perCall.push(Number(await guarded.pi.command("/stopwatch")) / (MESSAGES_OF_A_RUN * CALLS_OF_A_MESSAGE));
    memory.push((await probe(guarded.pi)).megabytes - (await probe(bare.pi)).megabytes);
  }
  await pause(PARSER_IDLE_MS);
  const live = Number(await guarded.pi.command("/live")) - Number(await bare.pi.command("/live"));
  for (const { pi } of [bare, guarded]) await pi.stop();

  const ends = (values: ReadonlyArray<number>): [number, number] => [
    median(values.slice(0, 10)),
    median(values.slice(-10)),
  ];
  const [[early, late], [atFirst, atLast]] = [ends(perCall), ends(memory)];
  report("Per call, first and last 1,000", `${ms(early)}, ${ms(late)}`, {
    text: "within 25%",
    isMet: late <= early * 1.25,
  });
  report("Memory added, first and last 1,000", `${atFirst.toFixed(0)} MB, ${atLast.toFixed(0)} MB`);
  report("Live heap added at the end", `${live.toFixed(0)} MB`);
}
