// What guarding adds to an edit in Claude Code and opencode, from one request to the model to the next.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { HostName } from "../src/domain/host/protocol.ts";
import { placeFor } from "../test/hosts/programs.ts";

const ROUNDS = 3;
const EDITS = 40;
const WARM_UP = 5;
const LIMIT_MS = 40;

const FILES = Object.fromEntries([
  ["src/MODULE.md", "---\nvisible: [value]\n---\n"],
  ...Array.from({ length: 1000 }, (_, index) => [`src/${index % 25}/${index}.ts`, "export const value = 0;\n"]),
]);

async function editTimes(host: HostName, isGuarded: boolean): Promise<ReadonlyArray<number>> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "belay-bench-"));
  try {
    const { belay, prompt, read, edit, textOf } = placeFor(host, top, FILES);
    if (isGuarded) belay("install", host);
    const edits = Array.from({ length: EDITS }, (_, index) => edit("src/0/0.ts", `= ${index};`, `= ${index + 1};`));
    const { main } = await prompt([read("src/0/0.ts"), ...edits]);
    if (!textOf("src/0/0.ts")?.includes(`= ${EDITS};`)) throw new Error(`${host} did not make every edit`);
    if (main[0].all.includes("<belay-gates>") !== isGuarded) throw new Error(`${host} was not set up as intended`);
    return main
      .slice(2)
      .map(({ at }, index) => at - main[index + 1].at)
      .slice(WARM_UP);
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}

const median = (times: ReadonlyArray<number>) => Math.round(times.toSorted((a, b) => a - b)[times.length >> 1]);

for (const host of ["claude", "opencode"] as const) {
  const bare: Array<ReadonlyArray<number>> = [];
  const guarded: Array<ReadonlyArray<number>> = [];
  for (let round = 0; round < ROUNDS; round++) {
    bare.push(await editTimes(host, false));
    guarded.push(await editTimes(host, true));
  }
  const line = (rounds: typeof bare) => `${median(rounds.flat())} ms (rounds: ${rounds.map(median).join(", ")})`;
  const added = median(guarded.flat()) - median(bare.flat());
  console.log(`${host}: bare ${line(bare)}, guarded ${line(guarded)}, added ${added} ms (at most ${LIMIT_MS})`);
}
