import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import type { Unreadable } from "../text/frontmatter.ts";

export type JsonObject = Readonly<Record<string, unknown>>;

function failureOf(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}

/** V8 gives no position for an unexpected token, so we search for the shortest start of the text that has the fault. */
function offsetOfFault(text: string, message: string): number {
  const position = /at position (\d+)/.exec(message)?.[1];
  if (position !== undefined) return Number(position);
  let low = 0;
  let high = text.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (failureOf(text.slice(0, middle + 1))?.startsWith("Unexpected token") === true) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Reads text that `decodeSaved` gave. An empty file is an empty object. */
export function readJsonObject(text: string): Result.Result<JsonObject, Unreadable> {
  if (text.trim() === "") return Result.succeed({});
  const failure = failureOf(text);
  if (failure !== undefined) {
    const line = text.slice(0, offsetOfFault(text, failure)).split("\n").length;
    // The rest of V8's message quotes the file, which may hold secrets.
    const cause = failure.replace(/(?: in JSON)? at position.*|, (?:\.\.\.)?".*/s, "");
    return Result.fail({ line, message: `not valid JSON (${cause})` });
  }
  const value: unknown = JSON.parse(text);
  return Predicate.isObject(value) ? Result.succeed(value) : Result.fail({ line: 1, message: "not a JSON object" });
}

/** The candidate that `key` spells, in any letter case and with or without `-` and `_`. */
export function knownKey<K extends string>(key: string, candidates: ReadonlyArray<K>): K | undefined {
  const bare = (word: string): string => word.trim().toLowerCase().replace(/[-_]/g, "");
  return candidates.find((candidate) => bare(candidate) === bare(key));
}

/** The line on which the last of these nested keys stands. */
export function lineOfKey(text: string, keys: ReadonlyArray<string>): number | undefined {
  let offset = 0;
  for (const key of keys) {
    offset = text.indexOf(JSON.stringify(key), offset);
    if (offset < 0) return undefined;
  }
  return text.slice(0, offset).split("\n").length;
}
