import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import * as Effect from "effect/Effect";
import { languageOf } from "../../../domain/source/registry.ts";
import type { Reader } from "../../../services/source/read-ahead.ts";
import type { Done, Job } from "./outline-worker.ts";

/** Fewer are done before a thread has warmed up. */
const LEAST_FILES = 300;
/** As much as the main thread has, which `mayOverflowParser` counts on. */
const STACK_MB = 8;

/** Shares a large project's scripts with a second thread, which starts at the command's own `entry`. */
export function secondThread(entry: URL): Reader {
  const ready = new Map<string, Done>();
  let running: { replies: MessagePort; claims: Uint8Array; places: Map<string, number> } | undefined;

  const start = (paths: ReadonlyArray<string>): Worker => {
    // In a run this short, inlining costs the optimiser more time than it saves, and on the core that the thread needs.
    setFlagsFromString("--no-turbo-inlining");
    const { port1: replies, port2: port } = new MessageChannel();
    const claims = new Uint8Array(new SharedArrayBuffer(paths.length));
    const workerData: Job = { paths, claims, port };
    const worker = new Worker(entry, { workerData, transferList: [port], resourceLimits: { stackSizeMb: STACK_MB } });
    running = { replies, claims, places: new Map(paths.map((path, index) => [path, index])) };
    // Nothing waits for the thread, so its failure only costs time.
    return worker.on("error", () => {});
  };

  const stop = (worker: Worker): Promise<number> => {
    running?.replies.close();
    running = undefined;
    ready.clear();
    return worker.terminate();
  };

  return {
    expect(all) {
      const paths = all.filter((path) => languageOf(path)?.syntax === "script");
      if (paths.length < LEAST_FILES || availableParallelism() < 2) return Effect.void;
      return Effect.ignore(
        Effect.acquireRelease(
          Effect.try(() => start(paths)),
          (worker) => Effect.promise(() => stop(worker)),
        ),
      );
    },
    take(path, text) {
      const place = running?.places.get(path);
      if (running === undefined || place === undefined || Atomics.exchange(running.claims, place, 1) === 0)
        return undefined;
      for (let next; !ready.has(path) && (next = receiveMessageOnPort(running.replies));) {
        const done: Done = next.message;
        ready.set(done.path, done);
      }
      const done = ready.get(path);
      ready.delete(path);
      return done?.text === text ? done.outline : undefined;
    },
  };
}
