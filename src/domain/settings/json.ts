import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import { type JSONVisitor, type ParseError, parse, printParseErrorCode, visit } from "jsonc-parser";
import type { Unreadable } from "../text/frontmatter.ts";

export type JsonObject = Readonly<Record<string, unknown>>;

/** jsonc-parser recurses, so the visit ends early in a text that is nested thousands deep. */
function visitStrictly(text: string, visitor: JSONVisitor): void {
  Result.try(() => visit(text, visitor, { disallowComments: true }));
}

/** Such as "comma expected". The message of `JSON.parse` would quote the file, which may hold secrets. */
function firstErrorIn(text: string): Unreadable {
  let first: Unreadable | undefined;
  visitStrictly(text, {
    onError: (code, _offset, _length, line) => {
      const cause = printParseErrorCode(code).replace(/\B(?=[A-Z])/g, " ");
      first ??= { line: line + 1, message: `not valid JSON (${cause.toLowerCase()})` };
    },
  });
  return first ?? { line: 1, message: "not valid JSON" };
}

/** Reads text that `decodeSaved` gave as strictly as pi reads its settings. An empty file is an empty object. */
export function readJsonObject(text: string): Result.Result<JsonObject, Unreadable> {
  if (text.trim() === "") return Result.succeed({});
  const read = Result.try({ try: (): unknown => JSON.parse(text), catch: () => firstErrorIn(text) });
  return Result.filterOrFail(read, Predicate.isObject, () => ({ line: 1, message: "not a JSON object" }));
}

/** Says where a text stops being a JSON object. Unlike V8's message, it quotes nothing of the text. */
export function whyNotJson(text: string): string | undefined {
  const read = readJsonObject(text);
  return Result.isFailure(read) ? `line ${read.failure.line}: ${read.failure.message}` : undefined;
}

/** JSON with comments and trailing commas, as in a tsconfig. Of a broken text it gives what can still be read. */
export function readJsonc(text: string): { readonly json: JsonObject; readonly isBroken: boolean } {
  const errors: Array<ParseError> = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const value = Result.getOrUndefined(Result.try((): unknown => parse(text, errors, options) ?? {}));
  return Predicate.isObject(value) ? { json: value, isBroken: errors.length > 0 } : { json: {}, isBroken: true };
}

/** The candidate that `key` spells, in any letter case and with or without `-` and `_`. */
export function knownKey<K extends string>(key: string, candidates: ReadonlyArray<K>): K | undefined {
  const bare = (word: string): string => word.trim().toLowerCase().replace(/[-_]/g, "");
  return candidates.find((candidate) => bare(candidate) === bare(key));
}

/** As in `belay.rtk.tools.bash`. */
const DEEPEST_KEY = 4;

/** Gives the line of the last of some nested keys. Of a key that stands twice the later counts, as for its value. */
export function keyLinesOf(text: string): (keys: ReadonlyArray<string>) => number | undefined {
  const lines = new Map<string, number>();
  visitStrictly(text, {
    onObjectProperty: (key, _offset, _length, line, _column, pathOf) => {
      const path = pathOf();
      if (path.length < DEEPEST_KEY) lines.set([...path, key].join("\0"), line + 1);
    },
  });
  // `"tools": ["patch"]` names a tool that is no key.
  return (keys) => lines.get(keys.join("\0")) ?? lines.get(keys.slice(0, -1).join("\0"));
}
