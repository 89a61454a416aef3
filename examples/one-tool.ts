// The shortest agent: one guarded tool, one run, and its undo.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import * as Effect from "effect/Effect";
import { nodeBelay } from "pi-belay/layers";
import { guardRun, guardTool, Undo } from "pi-belay/services";

const scratch = mkdtempSync(`${tmpdir()}/belay-one-tool-`);
const directory = mkdtempSync(`${scratch}/project-`);
process.env["PI_CODING_AGENT_DIR"] = `${scratch}/state`; // So that the example leaves no store in your home.

const write = guardTool("write", ({ path, content }: { path: string; content: string }) =>
  Effect.tryPromise(() => writeFile(`${directory}/${path}`, content)).pipe(Effect.as("Written.")),
);

const agent = Effect.gen(function* () {
  const id = yield* guardRun("Add a note", (run) => Effect.as(write({ path: "note.txt", content: "Hi" }), run.id));
  return yield* Undo.use((undo) => undo.undo([id], { yes: true }));
}).pipe(Effect.provide(nodeBelay({ directory })));

const { status, lines } = await Effect.runPromise(agent);
console.log(`> undo\n${lines.join("\n")}`);
assert.deepEqual([status, existsSync(`${directory}/note.txt`)], ["done", false]);
rmSync(scratch, { recursive: true });
