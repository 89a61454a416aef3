// What guarding adds to an edit in Claude Code and opencode, from one request to the model to the next.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { HostName } from "../src/extension/child/protocol.ts";
import { placeFor } from "../test/hosts/programs.ts";
import { median } from "./figures.ts";

const ROUNDS = 3;
const EDITS = 40;
const WARM_UP = 5;

const FILES = Object.fromEntries([
  ["src/MODULE.md", "---\nvisible: [value]\n---\n"],
  ...Array.from({ length: 1000 }, (_, index) => [`src/${index % 25}/${index}.ts`, "export const value = 0;\n"]),
]);

/** In milliseconds. */
interface Times {
  readonly wall: number;
  /** Of the host's threads and the child's. Other work on the machine hardly changes it. */
  readonly cpu: number;
}

function cpuOf(pids: ReadonlyArray<number>): number {
  let nanoseconds = 0;
  for (const file of fs.globSync(pids.map((pid) => `/proc/${pid}/task/*/schedstat`))) {
    try {
      nanoseconds += Number.parseInt(fs.readFileSync(file, "utf8"));
    } catch {
      // The thread has just ended.
    }
  }
  return nanoseconds / 1e6;
}

async function editTimes(host: HostName, isGuarded: boolean): Promise<ReadonlyArray<Times>> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "belay-bench-"));
  try {
    const { belay, prompt, read, edit, guards, textOf } = placeFor(host, top, FILES);
    if (isGuarded) belay("install", host);
    const pids: Array<number> = [];
    const starts: Array<Times> = [];
    const edits = Array.from({ length: EDITS }, (_, index) => () => {
      if (index === 0) pids.push(...guards());
      starts.push({ cpu: cpuOf(pids), wall: performance.now() });
      return edit("src/0/0.ts", `= ${index};`, `= ${index + 1};`);
    });
    const { main } = await prompt([read("src/0/0.ts"), ...edits], { onStart: (pid) => pids.push(pid) });
    if (!textOf("src/0/0.ts")?.includes(`= ${EDITS};`)) throw new Error(`${host} did not make every edit`);
    if (pids.length !== (isGuarded ? 2 : 1)) throw new Error(`${host} was not set up as intended`);
    return starts
      .slice(0, -1)
      .map(({ wall, cpu }, index) => ({ wall: main[index + 2].at - wall, cpu: starts[index + 1].cpu - cpu }))
      .slice(WARM_UP);
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}

for (const host of ["claude", "opencode"] as const) {
  const bare: Array<ReadonlyArray<Times>> = [];
  const guarded: Array<ReadonlyArray<Times>> = [];
  for (let round = 0; round < ROUNDS; round++) {
    bare.push(await editTimes(host, false));
    guarded.push(await editTimes(host, true));
  }
  for (const clock of ["wall", "cpu"] as const) {
    const middle = (edits: ReadonlyArray<Times>) => Math.round(median(edits.map((times) => times[clock])));
    const line = (rounds: typeof bare) => `${middle(rounds.flat())} ms (rounds: ${rounds.map(middle).join(", ")})`;
    const added = middle(guarded.flat()) - middle(bare.flat());
    console.log(`${host}, ${clock}: bare ${line(bare)}, guarded ${line(guarded)}, added ${added} ms`);
  }
}
