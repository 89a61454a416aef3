import { type ResourceLimits, Worker, type WorkerOptions } from "node:worker_threads";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { ScanError, type Scanner, type TreeOptions, TreeScanner } from "../../../services/ports/tree-scanner.ts";
import type { Reply, Request } from "./tree-worker.ts";
import { workerUrl } from "./worker-url.ts";

/** Tight limits make V8 collect a walk's garbage instead of growing. */
function limitsFor({ maxFiles }: TreeOptions): ResourceLimits {
  return { maxYoungGenerationSizeMb: 4, maxOldGenerationSizeMb: 256 + Math.min(Math.ceil(maxFiles / 500), 8192) };
}

/** Asks a thread, which it starts when first needed and again after it is lost. */
export const scannerInThread = Effect.fnUntraced(function* (
  options: TreeOptions,
  newWorker: (settings: WorkerOptions) => Worker,
): Effect.fn.Return<Scanner, never, Scope.Scope> {
  // A reply is of the type that its request asked for, which no one type can say: hence `never`.
  const waiting = new Map<number, (reply: Reply<never>) => void>();
  let worker: Worker | undefined;
  let [nextId, isClosed] = [0, false];

  const start = (): Worker => {
    const started = newWorker({ execArgv: [], resourceLimits: limitsFor(options) });
    const settle = (reply: Reply<never>): void => {
      const resume = waiting.get(reply.id);
      waiting.delete(reply.id);
      if (waiting.size === 0 && !isClosed) started.unref();
      resume?.(reply);
    };
    const lose = (fault: string): void => {
      if (worker !== started) return;
      worker = undefined;
      for (const id of Array.from(waiting.keys())) settle({ id, fault });
    };
    return started
      .on("message", settle)
      .on("error", (error) => lose(error.message))
      .on("exit", () => lose("the scanning thread has ended"));
  };

  yield* Effect.addFinalizer(() =>
    Effect.promise(async () => {
      isClosed = true;
      await worker?.terminate();
    }),
  );

  return (name, ...args) =>
    Effect.callback((resume) => {
      if (isClosed) return resume(Effect.fail(new ScanError({ message: "the scanning thread has ended" })));
      const id = nextId++;
      worker ??= start();
      waiting.set(id, (reply) =>
        resume("fault" in reply ? Effect.fail(new ScanError({ message: reply.fault })) : Effect.succeed(reply.value)),
      );
      worker.ref();
      worker.postMessage({ id, name, args } satisfies Request);
    });
});

export const nodeTreeScanner: Layer.Layer<TreeScanner> = Layer.succeed(TreeScanner, {
  open: (options) =>
    scannerInThread(options, (settings) => new Worker(workerUrl("tree-worker"), { ...settings, workerData: options })),
});
