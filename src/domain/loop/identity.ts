import * as Predicate from "effect/Predicate";

/** Equal for calls whose tool and arguments are equal, in any key order. */
export function callIdentity(tool: string, input: unknown): string {
  return JSON.stringify([tool, input], (_, value: unknown) =>
    Predicate.isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

/** What a host puts into every result anew: the file that holds a long output, and how long a script took. */
export function withoutHostNoise(output: string): string {
  return output.replace(/pi-[a-z]{1,16}-[0-9a-f]{8,}|^Wall time:? [\d.]+ seconds$|^Chunk ID: \w+$/gm, "");
}

/** Test runners print how long they took, which says nothing of a failure. */
export function withoutTimings(output: string): string {
  return withoutHostNoise(output).replace(/\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|secs?|seconds)\b/g, "");
}
