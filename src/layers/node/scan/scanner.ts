import type { ResourceLimits, Worker, WorkerOptions } from "node:worker_threads";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { messageOf } from "../../../domain/text/thrown.ts";
import { ScanError, type Scanner, type TreeOptions, TreeScanner } from "../../../services/ports/tree-scanner.ts";
import { type Halt, type Haltable, startHaltable } from "./halt.ts";
import type { TreeReply, TreeRequest, TreeWorkerStart } from "./tree-worker.ts";
import { startThread, workerUrl } from "./thread.ts";

/** Tight limits make V8 collect a walk's garbage instead of growing. */
function limitsFor({ maxFiles }: TreeOptions): ResourceLimits {
  return { maxYoungGenerationSizeMb: 4, maxOldGenerationSizeMb: 256 + Math.min(Math.ceil(maxFiles / 500), 8192) };
}

/** Asks a thread, which it starts when first needed and again after it is lost. */
export const scannerInThread = Effect.fnUntraced(function* (
  options: TreeOptions,
  newWorker: (settings: WorkerOptions, halting: Halt) => Worker,
): Effect.fn.Return<Scanner, never, Scope.Scope> {
  // A reply is of the type that its request asked for, which no one type can say: hence `never`.
  const waiting = new Map<number, (reply: TreeReply<never>) => void>();
  let thread: Haltable | undefined;
  let [nextId, isClosed] = [0, false];

  const start = (): Haltable => {
    const started = startHaltable((halting) => newWorker({ resourceLimits: limitsFor(options) }, halting));
    const settle = (reply: TreeReply<never>): void => {
      const resume = waiting.get(reply.id);
      waiting.delete(reply.id);
      if (waiting.size === 0 && !isClosed) started.worker.unref();
      resume?.(reply);
    };
    const lose = (fault: string): void => {
      if (thread !== started) return;
      thread = undefined;
      for (const id of Array.from(waiting.keys())) settle({ id, fault });
    };
    started.worker
      .on("message", settle)
      .on("error", (error) => lose(error.message))
      .on("exit", () => lose("the scanning thread has ended"));
    return started;
  };

  yield* Effect.addFinalizer(() =>
    Effect.promise(async () => {
      isClosed = true;
      await thread?.end();
    }),
  );

  return (name, ...args) =>
    Effect.callback((resume) => {
      const fail = (message: string): void => resume(Effect.fail(new ScanError({ message })));
      if (isClosed) return fail("the scanning thread has ended");
      try {
        thread ??= start();
      } catch (error) {
        return fail(`the scanning thread could not start: ${messageOf(error)}`);
      }
      const id = nextId++;
      waiting.set(id, (reply) => ("fault" in reply ? fail(reply.fault) : resume(Effect.succeed(reply.value))));
      thread.worker.ref();
      thread.worker.postMessage({ id, name, args } satisfies TreeRequest);
    });
});

export const nodeTreeScanner: Layer.Layer<TreeScanner> = Layer.succeed(TreeScanner, {
  open: (options) =>
    scannerInThread(options, (settings, halting) =>
      startThread(workerUrl("tree-worker"), {
        ...settings,
        workerData: { options, halting } satisfies TreeWorkerStart,
      }),
    ),
});
