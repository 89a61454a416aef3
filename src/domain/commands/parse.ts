// Reads a command's words by its row in the table of verbs.
import * as Result from "effect/Result";
import { oneLine } from "../text/text.ts";
import { flagsOn, type Given, type Surface, type Verb } from "./verbs.ts";

const RUN = String.raw`(?:[1-9]\d{0,8}|[a-z][0-9a-z]{7})`;
/** `3`, `k3f9a0zz`, `2..4` or `pre-undo-1`. */
const CHECKPOINT = new RegExp(String.raw`^(?:${RUN}(?:\.\.${RUN})?|pre-undo-[1-9]\d{0,8})$`);

const either = (words: ReadonlyArray<string>): string =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(words);

/** Splits the words before `--` into flags and operands. */
function readOptions(
  words: ReadonlyArray<string>,
  verb: Verb,
  surface: Surface,
): Result.Result<Omit<Given, "paths">, string> {
  const [operands, flags] = [new Array<string>(), new Map<string, string>()];
  const rest = words.values();
  for (const word of rest) {
    if (!word.startsWith("-")) {
      operands.push(word);
      continue;
    }
    const [typed, ...attached] = word.split("=");
    const found = flagsOn(surface, verb).find(([name, { short }]) => typed === `--${name}` || typed === `-${short}`);
    if (found === undefined) return Result.fail(`There is no option ${typed}.`);
    const [name, { value: takes }] = found;
    const value = attached.length > 0 || takes === undefined ? attached.join("=") : (rest.next().value ?? "");
    if (takes === undefined && attached.length > 0) return Result.fail(`--${name} takes no value.`);
    if (typeof takes === "object" && !takes.includes(value)) return Result.fail(`--${name} takes ${either(takes)}.`);
    const isNextFlag = attached.length === 0 && value.startsWith("-");
    if (typeof takes === "string" && (value === "" || isNextFlag)) return Result.fail(`--${name} needs a value.`);
    flags.set(name, value);
  }
  return Result.succeed({ operands, flags });
}

function operandProblem(
  { operands: takes, pathsAfterDashes }: Verb,
  operands: ReadonlyArray<string>,
): string | undefined {
  const { of = [], least = 0, most = takes === undefined ? 0 : Infinity } = takes ?? {};
  const hint = pathsAfterDashes ? " Paths go after --." : "";
  if (operands.length > most) return `"${operands[most]}" is one word too many.${hint}`;
  if (operands.length < least) return `It needs ${takes?.usage}.`;
  if (of === "path") return operands.includes("") ? "A path is empty." : undefined;
  const wrong = operands.find((word) => (of === "checkpoint" ? !CHECKPOINT.test(word) : !of.includes(word)));
  if (wrong === undefined) return undefined;
  return of === "checkpoint"
    ? `${wrong} is not a checkpoint's number or id.${hint}`
    : `It takes ${either(of)}, not "${wrong}".`;
}

export function asksForHelp(words: ReadonlyArray<string>): boolean {
  const divider = words.indexOf("--");
  return words.slice(0, divider < 0 ? undefined : divider).some((word) => word === "--help" || word === "-h");
}

/** `words` are those after the verb. The failure says what is wrong with them. */
export function readWords(words: ReadonlyArray<string>, verb: Verb, surface: Surface): Result.Result<Given, string> {
  const divider = words.indexOf("--");
  const afterDashes = divider < 0 ? undefined : words.slice(divider + 1);
  // An empty list of paths, as from a search that found none, must not mean all of them.
  if (afterDashes?.length === 0 || afterDashes?.includes("") === true) return Result.fail("Name a path after --.");
  const read = readOptions(divider < 0 ? words : words.slice(0, divider), verb, surface);
  if (Result.isFailure(read)) return Result.fail(oneLine(read.failure));
  const { operands: before, flags } = read.success;
  const all = verb.pathsAfterDashes ? before : [...before, ...(afterDashes ?? [])];
  const operands = typeof verb.operands?.of === "object" ? all.map((word) => word.toLowerCase()) : all;
  const given = { operands, flags, paths: verb.pathsAfterDashes && afterDashes };
  const problem = operandProblem(verb, operands) ?? verb.problem?.(given);
  return problem === undefined ? Result.succeed(given) : Result.fail(oneLine(problem));
}
