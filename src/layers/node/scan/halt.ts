// Node aborts the whole process if it ends a thread that is setting up a zlib stream. So a thread marks those moments
// in shared memory, and whoever ends it waits for them to pass.
import type { Worker } from "node:worker_threads";

export type Halt = Int32Array;

const [BUSY, HALTED] = [1, 2];
/** A thread that dies in such a moment never marks its end. */
const PATIENCE_MS = 5000;

/** The states of the threads that this one has started. Node ends them all when the process exits. */
const running = new Set<Halt>();
let own: Halt | undefined;

/** Once it returns, the thread that heeds `state` may be ended. */
function halt(state: Halt): void {
  Atomics.or(state, 0, HALTED);
  Atomics.wait(state, 0, BUSY | HALTED, PATIENCE_MS);
}

const haltAll = (): void => running.forEach(halt);

export interface Haltable {
  readonly worker: Worker;
  /** Ends the thread safely. Use it in place of `worker.terminate`. */
  end(): Promise<unknown>;
}

/** `start` must hand the state to its thread, for `heed`. */
export function startHaltable(start: (state: Halt) => Worker): Haltable {
  const state = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const worker = start(state);
  if (running.size === 0) process.on("exit", haltAll);
  running.add(state);
  worker.once("exit", () => {
    running.delete(state);
    if (running.size === 0) process.off("exit", haltAll);
  });
  return {
    worker,
    end: () => {
      halt(state);
      return worker.terminate();
    },
  };
}

/** A thread calls this at its start, with the state that `startHaltable` made for it. */
export function heed(state: Halt): void {
  own = state;
}

/** Runs `work` whole. A thread that has been halted ends instead. */
export function unbroken<A>(work: () => A): A {
  if (own === undefined) return work();
  if (Atomics.compareExchange(own, 0, 0, BUSY) === HALTED) process.exit();
  try {
    return work();
  } finally {
    Atomics.and(own, 0, ~BUSY);
    Atomics.notify(own, 0);
  }
}
