/** A thread's entry lies beside its starter: as source in a checkout, and built in a package. */
export function workerUrl(name: string): URL {
  return new URL(`${name}.${import.meta.url.endsWith(".ts") ? "ts" : "js"}`, import.meta.url);
}
