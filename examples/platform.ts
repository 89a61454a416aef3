// pi-belay on Effect's own `FileSystem` and `ChildProcessSpawner`. Here they are Node's; a sandbox's would do as well.
import assert from "node:assert/strict";
import * as NodeServices from "@effect/platform-node/NodeServices";
import * as Effect from "effect/Effect";
import { FileSystem } from "effect/FileSystem";
import * as Layer from "effect/Layer";
import * as ChildProcess from "effect/process/ChildProcess";
import { ChildProcessSpawner } from "effect/process/ChildProcessSpawner";
import { belayOn, platformPorts } from "pi-belay/layers";
import { guardRun, guardTool, Undo } from "pi-belay/services";

const main = Effect.gen(function* () {
  const fs = yield* FileSystem;
  const spawner = yield* ChildProcessSpawner;
  const directory = yield* fs.makeTempDirectoryScoped({ prefix: "belay-project-" });
  const home = yield* fs.makeTempDirectoryScoped({ prefix: "belay-home-" });
  yield* fs.writeFileString(`${directory}/notes.txt`, "The only copy.\n");
  yield* fs.writeFileString(`${directory}/clean.sh`, "rm notes.txt\n");

  const bash = guardTool("bash", ({ command }: { command: string }) =>
    spawner.string(ChildProcess.make("sh", ["-c", command], { cwd: directory })),
  );
  const agent = Effect.gen(function* () {
    const id = yield* guardRun("Tidy up", (run) => Effect.as(bash({ command: "sh clean.sh" }), run.id));
    assert.equal(yield* fs.exists(`${directory}/notes.txt`), false);

    const { lines } = yield* Undo.use((undo) => undo.undo([id], { yes: true }));
    console.log(`> undo\n${lines.join("\n")}`);
    assert.equal(yield* fs.readFileString(`${directory}/notes.txt`), "The only copy.\n");
  });
  yield* Effect.provide(agent, belayOn({ directory, home }).pipe(Layer.provide(platformPorts)));
});

await main.pipe(Effect.scoped, Effect.provide(NodeServices.layer), Effect.runPromise);
