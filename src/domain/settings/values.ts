import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import * as SchemaAST from "effect/SchemaAST";
import { nearest } from "../text/text.ts";
import { knownKey } from "./json.ts";

export type ValueSchema = Schema.Codec<unknown>;

export function unknownKey(key: string, candidates: ReadonlyArray<string>): string {
  return `unknown key "${key.slice(0, 64)}"; did you mean "${nearest(key, candidates)}"?`;
}

/** What else a person may have meant by a value: one in place of a list, `"true"`, `"50"`, `"Report"`, `false`. */
function readings(value: unknown): ReadonlyArray<unknown> {
  if (typeof value === "boolean") return [value, value ? "file" : "off"];
  if (typeof value !== "string") return [value];
  const word = value.trim().toLowerCase();
  const flag = word === "true" || word === "false" ? readings(word === "true") : [];
  return [value, word, ...flag, ...(word === "" ? [] : [Number(word), [value]])];
}

function choicesOf({ ast }: ValueSchema): ReadonlyArray<string> {
  return SchemaAST.isUnion(ast) ? ast.types.filter(SchemaAST.isLiteral).map(({ literal }) => String(literal)) : [];
}

/** The failure says what is wrong, and names the nearest valid choice where there are choices. */
export function readValue(schema: ValueSchema, value: unknown): Result.Result<unknown, string> {
  const decode = Schema.decodeUnknownResult(schema);
  const choices = choicesOf(schema);
  // A flag stands for a word only among choices: `true` is no name for a descriptor.
  const tried = typeof value === "boolean" && choices.length === 0 ? [value] : readings(value);
  const good = tried.map((reading) => decode(reading)).find(Result.isSuccess);
  if (good !== undefined) return Result.succeed(good.success);
  const shown = JSON.stringify(value).slice(0, 64);
  if (choices.length > 0) {
    return Result.fail(`${shown} is not one of ${choices.join(", ")}; did you mean "${nearest(shown, choices)}"?`);
  }
  const message = Result.match(decode(value), { onSuccess: () => "", onFailure: (error) => error.message });
  const [cause = ""] = message.split("\n");
  return Result.fail(`${shown} is not valid (${cause.replace(/, got .*/, "").toLowerCase()})`);
}

/** One entry of a `tools` table. Any mistake voids all of it. */
export function readToolEntry(fields: Schema.Struct.Fields, entry: unknown): Result.Result<unknown, string> {
  if (entry === false) return Result.succeed(false);
  const names = Object.keys(fields);
  const [required = ""] = names;
  if (!Predicate.isObject(entry)) return Result.fail(`it must be false, or an object with "${required}"`);
  const read: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(entry)) {
    const name = knownKey(key, names);
    const field = name === undefined ? undefined : fields[name];
    if (name === undefined || field === undefined) return Result.fail(unknownKey(key, names));
    if (!Schema.is(field)(value)) return Result.fail(`${JSON.stringify(value)} is not valid for "${name}"`);
    read[name] = value;
  }
  return required in read ? Result.succeed(read) : Result.fail(`"${required}" is missing`);
}
