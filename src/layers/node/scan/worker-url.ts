/** A thread's entry lies beside its starter: as source in a checkout, and built in a package. */
export function workerUrl(name: string, starter: string = import.meta.url): URL {
  return new URL(`${name}.${starter.endsWith(".ts") ? "ts" : "js"}`, starter);
}
