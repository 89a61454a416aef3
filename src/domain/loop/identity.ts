import * as Predicate from "effect/Predicate";

/** Equal for calls whose tool and arguments are equal, in any key order. */
export function callIdentity(tool: string, input: unknown): string {
  return JSON.stringify([tool, input], (_, value: unknown) =>
    Predicate.isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

/** Test runners print how long they took, and pi names a new file for each long output. Neither is news. */
export function withoutTimings(output: string): string {
  return output.replace(/\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|secs?|seconds)\b/g, "").replace(/pi-bash-[0-9a-f]+/g, "");
}
