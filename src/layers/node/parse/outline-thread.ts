// Outlines a project on a second thread, and on this one whenever it would have to wait for them.
// It loads no Effect runtime, so that the thread can start while that loads.
import { availableParallelism } from "node:os";
import { MessageChannel, receiveMessageOnPort, type Worker } from "node:worker_threads";
import type { Outline } from "../../../domain/source/outline.ts";
import type { OutlineReader } from "../../../services/ports/read-ahead.ts";
import { startThread, workerUrl } from "../scan/thread.ts";
import type { OutlinedFile, OutlineJob } from "./outline-job.ts";

/** The stack is the main thread's, which `mayOverflowParser` counts on. A larger young generation only costs memory. */
const RESOURCES = { stackSizeMb: 8, maxYoungGenerationSizeMb: 24 };

export interface OutlineThread extends OutlineReader {
  close(): void;
}

const sharedIntegers = (count: number): Int32Array =>
  new Int32Array(new SharedArrayBuffer(count * Int32Array.BYTES_PER_ELEMENT));

/**
 * It also works without the thread: on one core, where the system allows no more, or after it has failed. A third thread
 * would take 60 MB more and gain little, since this one needs most of its time to resolve imports.
 */
export function startOutlineThread(
  hasSecondCore: boolean = availableParallelism() > 1,
  entry: URL = workerUrl("outline-worker", import.meta.url),
): OutlineThread {
  const { port1: results, port2: toWorker } = new MessageChannel();
  let worker: Worker | undefined;
  const outlined = new Map<number, string | undefined>();
  let job: OutlineJob = { paths: [], mayBeRough: false, claimed: sharedIntegers(0), turn: sharedIntegers(1) };
  let indexes = new Map<string, number>();
  let hasFailed = false;
  let wake: (() => void) | undefined;

  const keep = ([index, outline]: OutlinedFile): void => {
    outlined.set(index, outline);
    wake?.();
  };
  const fail = (): void => {
    hasFailed = true;
    wake?.();
  };
  const setTurn = (index: number): void => {
    Atomics.store(job.turn, 0, index);
    Atomics.notify(job.turn, 0);
  };
  try {
    if (hasSecondCore) worker = startThread(entry, { resourceLimits: RESOURCES }).on("error", fail).on("exit", fail);
  } catch {
    // The system allows no more threads.
  }
  results.on("message", keep);
  const jobs = import("./outline-job.ts");

  async function outlineAt(index: number): Promise<Outline | undefined> {
    const { claim, claimNext, outlineFile } = await jobs;
    if (claim(job, index)) keep(await outlineFile(job, index));
    for (let last = index; !outlined.has(index);) {
      const arrived = receiveMessageOnPort(results);
      if (arrived !== undefined) {
        keep(arrived.message);
        continue;
      }
      if (hasFailed) return undefined;
      const other = claimNext(job, last);
      if (other !== undefined) keep(await outlineFile(job, (last = other)));
      else await new Promise<void>((resolve) => (wake = resolve));
    }
    const json = outlined.get(index);
    return json === undefined ? undefined : JSON.parse(json);
  }

  return {
    begin(paths, mayBeRough) {
      job = { ...job, paths, mayBeRough, claimed: sharedIntegers(paths.length) };
      indexes = new Map(paths.map((path, index) => [path, index]));
      worker?.postMessage([job, toWorker], [toWorker]);
    },
    async peek(path) {
      const index = indexes.get(path);
      return index === undefined ? undefined : outlineAt(index);
    },
    async take(path) {
      const index = indexes.get(path);
      if (index === undefined) return undefined;
      setTurn(index);
      const outline = await outlineAt(index);
      indexes.delete(path);
      outlined.delete(index);
      return outline;
    },
    close() {
      setTurn(job.paths.length);
      results.unref();
      worker?.unref();
    },
  };
}
