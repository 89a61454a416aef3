// Checkpoints as data, and a slash command, in a host of one's own.
import assert from "node:assert/strict";
import * as Effect from "effect/Effect";
import { type CommandHost, Commands, guardRun, guardTool, Review } from "pi-belay/services";
import { testBelay } from "pi-belay/testing";

const project = testBelay({ parts: ["checkpoints"], files: { "note.txt": "Hello\n" } });
const write = guardTool("write", ({ path, content }: { path: string; content: string }) =>
  Effect.sync(() => project.disk.write(project.path(path), content)).pipe(Effect.as("Written.")),
);

const program = Effect.gen(function* () {
  const [review, commands] = [yield* Review, yield* Commands];
  const runs = [yield* guardRun("Be brief", (run) => Effect.as(write({ path: "note.txt", content: "Hi\n" }), run.id))];

  const host: CommandHost = { conversation: () => ({ runs }) };
  const [checkpoint] = yield* review.checkpoints(host.conversation());
  const [file] = yield* review.files(host.conversation(), "1");
  const reply = yield* commands.run("undo", "1 --yes", host);

  console.log(checkpoint?.prompt, file?.hunks[0]?.lines, reply.lines);
  assert.deepEqual([checkpoint?.status, file?.change, reply.status], ["standing", "modified", "done"]);
  assert.equal(project.disk.text(project.path("note.txt")), "Hello\n");
});

await Effect.runPromise(Effect.provide(program, project.layer));
