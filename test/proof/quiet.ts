// Whether a day's tests, builds, linters and formatters stay quiet: no question, no refusal and no checkpoint.
// Usage: node test/proof/quiet.ts SCRATCH_CLONE COMMAND...   The clone must have its tools installed.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { bash } from "../support/calls.ts";
import { CHECKOUT, scratchEnvironment, startPiProcess } from "../support/pi-process.ts";

const ROUNDS = 3;

const [directory = ".", ...commands] = process.argv.slice(2);
const home = fs.mkdtempSync(path.join(os.tmpdir(), "belay-quiet-"));
const pi = await startPiProcess({ directory, home, extensions: [CHECKOUT] });
let failed = 0;
for (let round = 0; round < ROUNDS; round++) {
  for (const command of commands) {
    const [outcome] = await pi.run(command, [bash(command)]);
    if (outcome?.isError === false) continue;
    failed++;
    console.log(`${command} failed or was refused: ${outcome?.text.slice(-300)}`);
  }
}
await pi.stop();

const belay = [path.join(CHECKOUT, "dist/bundle/belay.js"), "checkpoints", "--format", "json"];
const listed = execFileSync(process.execPath, belay, { cwd: directory, env: scratchEnvironment(home) });
const { checkpoints }: { checkpoints: Array<{ prompt: string; files: Array<string> }> } = JSON.parse(String(listed));
for (const { prompt, files } of checkpoints) console.log(`Checkpoint for ${prompt}: ${files.slice(0, 5).join(", ")}`);
for (const text of pi.shown) console.log(`Shown: ${text}`);
console.log(
  `${ROUNDS * commands.length} runs: ${failed} failed, ${pi.shown.length} notices, ${checkpoints.length} checkpoints`,
);
fs.rmSync(home, { recursive: true });
process.exitCode = failed + pi.shown.length + checkpoints.length === 0 ? 0 : 1;
