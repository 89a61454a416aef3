// What is particular to the store and the scan on a `Files` port. The contract is in checkpoint-ports.test.ts.
import fs from "node:fs";
import type { Worker } from "node:worker_threads";
import { expect, it, onTestFinished } from "@effect/vitest";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import { nodeFiles } from "../../src/layers/node/files.ts";
import { idOf, loosePath } from "../../src/layers/node/store/loose.ts";
import { treeScannerOnFiles } from "../../src/layers/portable/scanner.ts";
import { FileError } from "../../src/services/ports/files.ts";
import { TreeScanner } from "../../src/services/ports/tree-scanner.ts";
import { diskProject } from "../support/checkpoints.ts";
import { type Distance, farFiles } from "../support/far-files.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

const MANY = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`d/${n}`, `text ${n}\n`.repeat(n * 20)]));

it.for([
  ["Node", undefined, farFiles(nodeFiles)],
  ["a port", farFiles(nodeFiles), undefined],
] as const)("the other undoes what %s recorded", async ([name, writer, reader]) => {
  const project = diskProject(scratchDirectory());
  onTestFinished(project.stopAll);
  writeFiles(project.root, { ...MANY, large: "large\n".repeat(400_000) });
  const before = project.tree();
  const first = project.start({}, [], writer);
  await first.run(project.script("rm -r d large"));
  await first.stop();
  expect(fs.existsSync(`${project.store}/objects/pack`)).toBe(name === "Node");

  expect((await project.start({}, first.runs, reader).undo()).status).toBe("done");
  expect(project.tree()).toEqual(before);
});

/** A project of one file, `d/a`, with a store. */
function sample(distance: Distance) {
  const base = scratchDirectory();
  const [root, store] = [`${base}/project`, `${base}/store`];
  writeFiles(root, { "d/a": "one\n" });
  for (const name of ["objects", "tmp"]) fs.mkdirSync(`${store}/${name}`, { recursive: true });
  const open = Effect.gen(function* () {
    const options = {
      root,
      skipped: [],
      exclude: [],
      maxFileBytes: 1e6,
      maxFiles: 9,
      maxWatches: 9,
      ignoredBudget: { bytes: 0, files: 0 },
    };
    const scan = yield* (yield* TreeScanner).open(options);
    yield* scan("attach", store, undefined);
    return scan;
  }).pipe(Effect.provide(Layer.provide(treeScannerOnFiles, farFiles(nodeFiles, distance))));
  return { root, store, open, object: loosePath(store, idOf(Buffer.from("one\n"))) };
}

const lost = Effect.fail(new FileError({ reason: "Other", path: "/", message: "connection lost" }));

it.live("sweeps nothing when the port fails to read a snapshot", () =>
  Effect.gen(function* () {
    let isDown = false;
    const { open, object } = sample({ before: (method) => (isDown && method === "read" ? lost : undefined) });
    const scan = yield* open;
    yield* scan("look", { afresh: true });
    const held = [{ blobs: [], trees: [yield* scan("snapshot")] }];
    isDown = true;
    expect((yield* Effect.flip(scan("sweep", held, Infinity))).message).toBe("connection lost");
    expect(fs.existsSync(object)).toBe(true);
  }),
);

it.live("keeps a new object though the port's clock is behind ours", () =>
  Effect.gen(function* () {
    const { open, object } = sample({ clockAhead: -3_600_000 });
    const scan = yield* open;
    yield* scan("look", { afresh: true });
    yield* scan("sweep", [], Date.now() - 600_000);
    expect(fs.existsSync(object)).toBe(true);
    yield* scan("sweep", [], Date.now() + 600_000);
    expect(fs.existsSync(object)).toBe(false);
  }),
);

it.live.each(["read", "list", "lstat"])("takes no failed %s for a removal, and saves the file once it can", (failing) =>
  Effect.gen(function* () {
    let isDown = false;
    const { root, store, open } = sample({
      before: (method, [path]) =>
        isDown && method === failing && String(path).includes("/project/d") ? lost : undefined,
    });
    const scan = yield* open;
    yield* scan("look", { afresh: true });
    fs.writeFileSync(`${root}/d/a`, "two\n");
    isDown = true;
    const { differences } = yield* scan("look", {});
    expect(differences.filter(({ after }) => after === undefined)).toEqual([]);
    isDown = false;
    yield* scan("look", {});
    expect(fs.existsSync(loosePath(store, idOf(Buffer.from("two\n"))))).toBe(true);
  }),
);

it.live("ends its thread and its requests when it closes, though the port hangs", () =>
  Effect.gen(function* () {
    const workers: Array<Worker> = [];
    const note = (worker: Worker) => void workers.push(worker);
    process.on("worker", note);
    onTestFinished(() => void process.off("worker", note));
    const asked = yield* Deferred.make<void>();
    let isCancelled = false;
    const hang = Effect.andThen(Deferred.succeed(asked, undefined), Effect.never).pipe(
      Effect.onInterrupt(() => Effect.sync(() => void (isCancelled = true))),
    );
    const { open } = sample({ before: (method) => (method === "list" ? hang : undefined) });
    const looking = yield* Effect.scoped(
      Effect.gen(function* () {
        const fiber = yield* Effect.forkDetach((yield* open)("look", { afresh: true }));
        yield* Deferred.await(asked);
        return fiber;
      }),
    );
    expect([workers.map(({ threadId }) => threadId), isCancelled]).toEqual([[-1], true]);
    expect((yield* Effect.flip(Fiber.join(looking)))._tag).toBe("ScanError");
  }),
);
