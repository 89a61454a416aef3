// It loads no Effect runtime, so that the thread can start while that loads.
import type { Worker } from "node:worker_threads";
import type { Reader } from "../../../services/ports/read-ahead.ts";
import { startThread, workerUrl } from "../scan/thread.ts";
import type { Job, Sketch } from "./sketch-worker.ts";

/** The stack is the main thread's, which `mayOverflowParser` counts on. A larger young generation only costs memory. */
const RESOURCES = { stackSizeMb: 8, maxYoungGenerationSizeMb: 24 };

export interface SketchThread extends Reader {
  close(): void;
}

/** If the thread fails, every file is left to the caller. There is none where the system allows no more threads. */
export function startSketchThread(entry: URL = workerUrl("sketch-worker", import.meta.url)): SketchThread | undefined {
  try {
    return readerOn(startThread(entry, { resourceLimits: RESOURCES }));
  } catch {
    return undefined;
  }
}

function readerOn(worker: Worker): SketchThread {
  const asked = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const arrived = new Map<number, string | undefined>();
  let places = new Map<string, number>();
  let [latest, hasEnded] = [-1, false];
  let wake: (() => void) | undefined;

  const ask = (index: number): void => {
    Atomics.store(asked, 0, index);
    Atomics.notify(asked, 0);
  };
  worker
    .on("message", ([index, outline]: Sketch) => {
      arrived.set((latest = index), outline);
      wake?.();
    })
    .on("error", () => {})
    .on("exit", () => {
      hasEnded = true;
      wake?.();
    });
  const isDue = (index: number): boolean => latest < index && !hasEnded;

  return {
    begin: (paths) => {
      places = new Map(paths.map((path, index) => [path, index]));
      worker.postMessage({ paths, asked } satisfies Job);
    },
    take: async (path) => {
      const index = places.get(path);
      if (index === undefined) return undefined;
      ask(index);
      while (isDue(index)) await new Promise<void>((resolve) => (wake = resolve));
      const outline = arrived.get(index);
      for (const passed of arrived.keys()) {
        if (passed > index) break;
        arrived.delete(passed);
      }
      return outline === undefined ? undefined : JSON.parse(outline);
    },
    close: () => {
      ask(places.size);
      worker.unref();
    },
  };
}
