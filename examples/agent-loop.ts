// A tiny agent that is not pi. Its two tools gain gates, freshness and undo from one layer.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { nodeBelay } from "pi-belay/layers";
import { Belay, Undo } from "pi-belay/services";

type Call = { tool: "read"; input: { path: string } } | { tool: "write"; input: { path: string; content: string } };

const scratch = mkdtempSync(join(tmpdir(), "belay-agent-"));
const directory = join(scratch, "project");
const original = "export const price = 1;\n";
mkdirSync(join(directory, "src"), { recursive: true });
writeFileSync(join(directory, "src/MODULE.md"), "---\nvisible: [price]\n---\nPrices.\n");
writeFileSync(join(directory, "src/price.ts"), original);

// A real agent would ask its model for each of these.
const plan: ReadonlyArray<Call> = [
  { tool: "write", input: { path: "src/price.ts", content: "export const price = 2;\n" } },
  { tool: "read", input: { path: "src/price.ts" } },
  { tool: "write", input: { path: "src/price.ts", content: "export const price = 2, margin = 1;\n" } },
  { tool: "write", input: { path: "src/price.ts", content: "export const price = 2;\n" } },
];

function execute({ tool, input }: Call): string {
  if (tool === "read") return readFileSync(join(directory, input.path), "utf8");
  writeFileSync(join(directory, input.path), input.content);
  return "Written.";
}

const agent = Effect.gen(function* () {
  const belay = yield* Belay;
  const run = yield* belay.beginRun("Raise the price");
  const results: Array<string> = [];
  for (const [index, call] of plan.entries()) {
    const id = String(index);
    yield* belay.beginTurn();
    const verdict = yield* belay.beforeCall({ id, ...call });
    const text = verdict._tag === "Block" ? verdict.reason : execute(call);
    const added = verdict._tag === "Allow" ? yield* belay.afterCall(id, { text, isError: false }) : undefined;
    results.push(text + (added?.text ?? ""));
    console.log(`> ${call.tool} ${call.input.path}\n${results.at(-1)?.trimEnd()}\n`);
  }
  yield* belay.endRun;
  assert.deepEqual(
    results.map((text) => /^(?:edit-guard|gate|Written)/.exec(text)?.[0]),
    ["edit-guard", undefined, "gate", "Written"],
  );

  const { lines } = yield* (yield* Undo).undo([run.id], { yes: true });
  console.log(`> undo\n${lines.join("\n")}`);
  assert.equal(readFileSync(join(directory, "src/price.ts"), "utf8"), original);
});

const layer = nodeBelay({
  directory,
  agentDirectory: join(scratch, "state"),
  parts: ["gates", "freshness", "snapshots"],
});
await Effect.runPromise(Effect.provide(agent, layer)).finally(() => rmSync(scratch, { recursive: true }));
