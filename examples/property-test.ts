// A property test of your own on the test layers: whatever an agent writes, the contract holds and undo restores.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import * as Arbitrary from "effect/Arbitrary";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { Belay, Undo } from "pi-belay/services";
import { testBelay } from "pi-belay/testing";

const Writes = Schema.Array(
  Schema.Struct({
    path: Schema.Literals(["src/keys.txt", "src/notes.txt", "src/new/deep.txt"]),
    content: Schema.String,
  }),
);

function holds(writes: typeof Writes.Type): Effect.Effect<boolean, unknown> {
  const { disk, root, path, layer } = testBelay({
    files: {
      "src/MODULE.md": "---\nreadonly: [keys.txt]\n---\n",
      "src/keys.txt": "keys\n",
      "src/notes.txt": "notes\n",
    },
    parts: ["gates", "snapshots"],
  });
  const before = disk.tree(root);
  return Effect.gen(function* () {
    const belay = yield* Belay;
    const run = yield* belay.beginRun("Write things");
    for (const input of writes) {
      const verdict = yield* belay.beforeCall({ id: "call", tool: "write", input });
      if (verdict._tag === "Block") continue;
      disk.write(path(input.path), input.content);
      yield* belay.afterCall("call", { text: "Written.", isError: false });
    }
    yield* belay.endRun;
    const keysHeld = disk.text(path("src/keys.txt")) === "keys\n";
    yield* (yield* Undo).undo([run.id], { yes: true });
    return keysHeld && isDeepStrictEqual(disk.tree(root), before);
  }).pipe(Effect.provide(layer));
}

const result = await Effect.runPromise(Arbitrary.checkEffect(Arbitrary.schema(Writes), holds, { runs: 100, seed: 1 }));
assert.equal(result._tag, "Passed", Arbitrary.formatCheckFailure(result));
console.log("The property held for 100 histories.");
