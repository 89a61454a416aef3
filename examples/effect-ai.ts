// Guards a toolkit of Effect's AI package. The lines that end in `// belay` are all that it takes.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Chat, LanguageModel, type Response, Tool, Toolkit } from "effect/ai";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Schema from "effect/Schema";
import * as Stream from "effect/Stream";
import { nodeBelay } from "pi-belay/layers";
import { Belay, guardRun, guardTool, guardTurn, ToolError, Undo } from "pi-belay/services";

const scratch = mkdtempSync(join(tmpdir(), "belay-ai-"));
process.env["PI_CODING_AGENT_DIR"] = join(scratch, "state"); // So that the example leaves no store in your home.
const directory = mkdtempSync(join(scratch, "project-"));
const original = "export const price = 1;\n";
writeFileSync(join(directory, "MODULE.md"), "---\nvisible: [price]\n---\n");
writeFileSync(join(directory, "price.ts"), original);

// The agent's tools.
const ReadInput = Schema.Struct({ path: Schema.String });
const EditInput = Schema.Struct({ path: Schema.String, oldText: Schema.String, newText: Schema.String });

const read = ({ path }: typeof ReadInput.Type) => Effect.try(() => readFileSync(join(directory, path), "utf8"));
const edit = Effect.fn(function* ({ path, oldText, newText }: typeof EditInput.Type) {
  const parts = (yield* read({ path })).split(oldText);
  if (parts.length !== 2) return yield* Effect.fail("oldText must stand once in the file.");
  yield* Effect.try(() => writeFileSync(join(directory, path), parts.join(newText)));
  return "Edited.";
});

const guarded = { failure: ToolError, failureMode: "return" as const, dependencies: [Belay] }; // belay
const Tools = Toolkit.make(
  Tool.make("read", { parameters: ReadInput, success: Schema.String, ...guarded }), // belay
  Tool.make("edit", { parameters: EditInput, success: Schema.String, ...guarded }), // belay
);
const handlers = Tools.toLayer({ read: guardTool("read", read), edit: guardTool("edit", edit) }); // belay

// The agent. It gives the run's id, for an undo.
const answer = (prompt: string) =>
  guardRun(prompt, ({ id, systemPrompt }) => Effect.as(converse(systemPrompt, prompt), id)); // belay

const converse = Effect.fn(function* (system: string, prompt: string) {
  const chat = yield* Chat.fromPrompt([
    { role: "system", content: system },
    { role: "user", content: prompt },
  ]);
  const request = guardTurn(chat.generateText({ prompt: [], toolkit: Tools })); // belay
  yield* Effect.repeat(request, { while: ({ toolCalls }) => toolCalls.length > 0 });
});

// A model that follows a script, and notes the results that it is sent.
const raise = { path: "price.ts", oldText: "price = 1", newText: "price = 2" };
const script = [
  { name: "edit", params: raise },
  { name: "read", params: { path: "price.ts" } },
  { name: "edit", params: { ...raise, newText: "price = 2, margin = 1" } },
  { name: "edit", params: raise },
];
let results: ReadonlyArray<string> = [];
const scriptedModel = LanguageModel.make({
  streamText: () => Stream.die("This model does not stream."),
  generateText: ({ prompt }) =>
    Effect.sync((): Array<Response.PartEncoded> => {
      const parts = prompt.content.flatMap((message) => (message.role === "tool" ? message.content : []));
      results = parts.flatMap((part) => (part.type === "tool-result" ? [JSON.stringify(part.result)] : []));
      const call = script[results.length];
      return [call ? { type: "tool-call", id: `call-${results.length}`, ...call } : { type: "text", text: "Done." }];
    }),
});

const main = Effect.gen(function* () {
  const id = yield* answer("Raise the price");
  const expected = [/Refused.*edit-guard: .*read/, /price = 1/, /Refused.*gate.*margin/, /^"Edited\./];
  for (const [index, sign] of expected.entries()) {
    console.log(`> ${script[index]?.name}\n${results[index]}\n`);
    assert.match(results[index] ?? "", sign);
  }
  assert.equal(yield* read({ path: "price.ts" }), "export const price = 2;\n");

  const { lines } = yield* Undo.use((undo) => undo.undo([id], { yes: true })); // belay
  console.log(`> undo\n${lines.join("\n")}`);
  assert.equal(yield* read({ path: "price.ts" }), original);
});

await main
  .pipe(
    Effect.provide([handlers, Layer.effect(LanguageModel.LanguageModel, scriptedModel)]),
    Effect.provide(nodeBelay({ directory })), // belay
    Effect.runPromise,
  )
  .finally(() => rmSync(scratch, { recursive: true }));
