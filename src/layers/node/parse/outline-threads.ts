// Outlines a project on other threads, and on this one whenever it would have to wait for them.
// It loads no Effect runtime, so that the first thread can start while that loads.
import { availableParallelism } from "node:os";
import { MessageChannel, type MessagePort, receiveMessageOnPort, type Worker } from "node:worker_threads";
import type { Outline } from "../../../domain/source/outline.ts";
import type { OutlineReader } from "../../../services/ports/read-ahead.ts";
import { startThread, workerUrl } from "../scan/thread.ts";
import type { OutlinedFile, OutlineJob } from "./outline-job.ts";

/** The stack is the main thread's, which `mayOverflowParser` counts on. A larger young generation only costs memory. */
const RESOURCES = { stackSizeMb: 8, maxYoungGenerationSizeMb: 24 };
/** A thread takes about 50 MB, and the main thread cannot resolve imports much faster than two of them parse. */
const MOST_THREADS = 2;
const FILES_FOR_EACH_THREAD = 200;

export interface OutlineThreads extends OutlineReader {
  close(): void;
}

const sharedIntegers = (count: number): Int32Array =>
  new Int32Array(new SharedArrayBuffer(count * Int32Array.BYTES_PER_ELEMENT));

/** It also works with no thread at all, as on one core, where the system allows no more, or after one has failed. */
export function startOutlineThreads(
  most: number = Math.min(MOST_THREADS, availableParallelism() - 1),
  entry: URL = workerUrl("outline-worker", import.meta.url),
): OutlineThreads {
  const workers: Array<Worker> = [];
  const ports: Array<MessagePort> = [];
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
  const startUpTo = (count: number): void => {
    try {
      while (workers.length < Math.min(count, most))
        workers.push(startThread(entry, { resourceLimits: RESOURCES }).on("error", fail).on("exit", fail));
    } catch {
      // The system allows no more threads.
    }
  };
  const setTurn = (index: number): void => {
    Atomics.store(job.turn, 0, index);
    Atomics.notify(job.turn, 0);
  };
  startUpTo(1);
  const jobs = import("./outline-job.ts");

  async function outlineAt(index: number): Promise<Outline | undefined> {
    const { claim, claimNext, outlineFile } = await jobs;
    if (claim(job, index)) keep(await outlineFile(job, index));
    for (let last = index; !outlined.has(index);) {
      const arrived = ports.flatMap((port): Array<OutlinedFile> =>
        [receiveMessageOnPort(port)?.message].filter(Boolean),
      );
      for (const file of arrived) keep(file);
      if (arrived.length > 0) continue;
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
      startUpTo(Math.ceil(paths.length / FILES_FOR_EACH_THREAD));
      for (const worker of workers) {
        const { port1, port2 } = new MessageChannel();
        ports.push(port1.on("message", keep));
        worker.postMessage([job, port2], [port2]);
      }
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
      for (const one of [...ports, ...workers]) one.unref();
    },
  };
}
