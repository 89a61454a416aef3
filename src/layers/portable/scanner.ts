// The tree is synchronous and the port is not, so the tree runs in a thread that waits for this one to ask the port.
import { MessageChannel, type Worker, type WorkerOptions } from "node:worker_threads";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberSet from "effect/FiberSet";
import * as Layer from "effect/Layer";
import { messageOf } from "../../domain/text/thrown.ts";
import { Files } from "../../services/ports/files.ts";
import { type TreeOptions, TreeScanner } from "../../services/ports/tree-scanner.ts";
import { scannerInThread } from "../node/scan/scanner.ts";
import { startThread, workerUrl } from "../node/scan/thread.ts";
import { type ErrandRunner, type Errands, errandsOn } from "./errands.ts";
import type { FilesWorkerStart } from "./files-worker.ts";

function startWorker(
  options: TreeOptions,
  settings: WorkerOptions,
  errands: ErrandRunner,
  fork: (work: Effect.Effect<unknown>) => unknown,
): Worker {
  const { port1: ours, port2: port } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const answer = (exit: Exit.Exit<unknown, unknown>): void => {
    ours.postMessage(Exit.isSuccess(exit) ? { value: exit.value } : { fault: messageOf(Cause.squash(exit.cause)) });
    Atomics.add(answered, 0, 1);
    Atomics.notify(answered, 0);
  };
  ours.on("message", ({ name, args }: { name: keyof Errands; args: ReadonlyArray<unknown> }) => {
    const errand = Effect.suspend((): Effect.Effect<unknown, unknown> => Reflect.apply(errands[name], errands, args));
    fork(Effect.map(Effect.exit(errand), answer));
  });
  ours.unref();
  const workerData: FilesWorkerStart = { options, port, answered };
  return startThread(workerUrl("files-worker", import.meta.url), { ...settings, workerData, transferList: [port] });
}

export const treeScannerOnFiles: Layer.Layer<TreeScanner, never, Files> = Layer.effect(
  TreeScanner,
  Files.useSync((files) => ({
    open: Effect.fnUntraced(function* (options: TreeOptions) {
      const fork = yield* FiberSet.makeRuntime();
      return yield* scannerInThread(options, (settings) => startWorker(options, settings, errandsOn(files), fork));
    }),
  })),
);
