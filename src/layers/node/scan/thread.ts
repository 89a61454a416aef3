import { getCompileCacheDir } from "node:module";
import { Worker, type WorkerOptions } from "node:worker_threads";

/** A thread's entry lies beside its starter: as source in a checkout, and built in a package. */
export function workerUrl(name: string, starter: string = import.meta.url): URL {
  return new URL(`${name}.${starter.endsWith(".ts") ? "ts" : "js"}`, starter);
}

/**
 * A thread does not inherit its host's compile cache, and so would strip the types of our source anew each time. That is
 * slow, and the stripper is WebAssembly, on which Node 24 can crash once another thread that ran it has ended.
 */
export function startThread(entry: URL, options: WorkerOptions): Worker {
  const env = { NODE_COMPILE_CACHE: getCompileCacheDir(), ...process.env };
  return new Worker(entry, { execArgv: [], ...(env.NODE_COMPILE_CACHE !== undefined && { env }), ...options });
}
