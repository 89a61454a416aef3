// Ending a thread at the wrong moment would abort the process, and the user's session with it.
import { once } from "node:events";
import fs from "node:fs";
import { Worker } from "node:worker_threads";
import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { startHaltable } from "../../src/layers/node/scan/halt.ts";
import { scannerInThread } from "../../src/layers/node/scan/scanner.ts";
import { startThread, workerUrl } from "../../src/layers/node/scan/thread.ts";
import { openGitBlobs } from "../../src/layers/node/store/blobs.ts";
import { scratchDirectory } from "../support/scratch.ts";

const optionsAt = (root: string) => ({
  root,
  skipped: [],
  exclude: [],
  maxFileBytes: 1e6,
  maxFiles: 99,
  maxWatches: 0,
  ignoredBudget: { bytes: 0, files: 0 },
});

/** It is busy from its first request until it is halted, and for a while after. */
const BUSY_THREAD = `
const { parentPort, workerData: { module, halting, done } } = require("node:worker_threads");
parentPort.on("message", async ({ id }) => {
  const { heed, unbroken } = await import(module);
  heed(halting);
  unbroken(() => {
    const busy = Atomics.load(halting, 0);
    parentPort.postMessage({ id, value: true });
    while (Atomics.load(halting, 0) === busy);
    for (let step = 0; step < 1e6; step++) Atomics.add(done, 0, 1);
  });
});`;

it.live.each(["its scope closes", "the process exits"])("a scanning thread finishes with zlib before %s", (ending) =>
  Effect.gen(function* () {
    const done = new Int32Array(new SharedArrayBuffer(4));
    const module = workerUrl("halt").href;
    const stepsAtExit = yield* Effect.scoped(
      Effect.gen(function* () {
        const scan = yield* scannerInThread(
          optionsAt("/"),
          (settings, halting) =>
            new Worker(BUSY_THREAD, { ...settings, execArgv: [], eval: true, workerData: { module, halting, done } }),
        );
        yield* scan("covers", "/");
        if (ending !== "the process exits") return undefined;
        for (const listener of process.listeners("exit")) if (listener.name === "haltAll") listener(0);
        return Atomics.load(done, 0);
      }),
    );
    expect(stepsAtExit ?? done[0]).toBe(1e6);
  }),
);

it.for(["deflating", "inflating"])("a halted scanning thread ends before %s", async (work) => {
  const [root, store] = [scratchDirectory(), scratchDirectory()];
  for (const name of ["tmp", "objects/pack"]) fs.mkdirSync(`${store}/${name}`, { recursive: true });
  fs.writeFileSync(`${root}/large`, "text ".repeat(10_000));
  const blobs = openGitBlobs(store);
  const id = blobs.put(Buffer.from("[]"));
  blobs.flush();
  const thread = startHaltable((halting) => {
    // Halts it at once, with no `terminate` to follow.
    halting[0] = 2;
    return startThread(workerUrl("tree-worker"), { workerData: { options: optionsAt(root), halting } });
  });
  const ask = async (name: string, ...args: Array<unknown>) => {
    thread.worker.postMessage({ id: 0, name, args });
    return Promise.race(["message", "exit"].map((event) => once(thread.worker, event).then(() => event)));
  };
  const answers = [
    await ask("attach", store, undefined),
    await (work === "deflating" ? ask("look", { afresh: true }) : ask("compare", id, [])),
  ];
  await thread.end();
  expect(answers).toEqual(["message", "exit"]);
});
