// The arguments of the slash commands, but for those of checkpoints.
import * as Result from "effect/Result";
import { type Part, PART_NAMES, partNamed, PARTS } from "../settings/schema.ts";
import { splitWords } from "./words.ts";

const wordsOf = (text: string): ReadonlyArray<string> => text.split(/\s+/).filter((word) => word !== "");

export interface Switch {
  readonly on: boolean;
  readonly parts: ReadonlyArray<Part>;
}

export type GuardRequest =
  | { readonly _tag: "Report" }
  | { readonly _tag: "Log" }
  | ({ readonly _tag: "Switch" } & Switch)
  | { readonly _tag: "Forget"; readonly paths: ReadonlyArray<string>; readonly yes: boolean };

const GUARD_USAGE = `Usage: /guard [on|off [${PARTS.join("|")}]]\n       /guard log\n       /guard forget [--yes] [path...]`;

function parseForget(text: string): Result.Result<GuardRequest, string> {
  const words = splitWords(text)?.slice(1);
  const paths = words?.filter((word) => word !== "--yes");
  if (words === undefined || paths === undefined || paths.some((path) => path === "" || path.startsWith("-")))
    return Result.fail(GUARD_USAGE);
  return Result.succeed({ _tag: "Forget", paths, yes: words.includes("--yes") });
}

/** The failure is the usage. */
export function parseGuardArguments(text: string): Result.Result<GuardRequest, string> {
  const words = wordsOf(text.toLowerCase());
  if (words.length === 0) return Result.succeed({ _tag: "Report" });
  if (words.join() === "log") return Result.succeed({ _tag: "Log" });
  if (words[0] === "forget") return parseForget(text);
  const [state, ...moreStates] = words.filter((word) => word === "on" || word === "off");
  const names = words.filter((word) => word !== state);
  const parts = PARTS.filter(
    (part) => names.length === 0 || names.includes("all") || names.map(partNamed).includes(part),
  );
  const areKnown = names.every((name) => name === "all" || partNamed(name) !== undefined);
  if (state !== undefined && moreStates.length === 0 && areKnown)
    return Result.succeed({ _tag: "Switch", on: state === "on", parts });
  return Result.fail(GUARD_USAGE);
}

/** For a command that takes one word or none. The failure is the usage. */
export function parseChoice<Choice extends string>(
  command: string,
  text: string,
  choices: ReadonlyArray<Choice>,
): Result.Result<Choice | undefined, string> {
  const word = text.trim().toLowerCase();
  const choice = choices.find((candidate) => candidate === word);
  if (word === "" || choice !== undefined) return Result.succeed(choice);
  return Result.fail(`Usage: /${command}${choices.length === 0 ? "" : ` [${choices.join("|")}]`}`);
}

/** The ways to finish the last word of `text`. pi replaces all the arguments, so each `value` holds them all. */
export function complete(text: string, candidates: ReadonlyArray<string>): Array<{ value: string; label: string }> {
  const start = text.search(/\S*$/);
  const before = text.slice(0, start);
  const last = text.slice(start);
  const open = candidates.filter((candidate) => candidate.startsWith(last) && !wordsOf(before).includes(candidate));
  // Offering a finished word would make Enter accept the offer instead of running the command.
  return open.includes(last) ? [] : open.map((label) => ({ value: before + label, label }));
}

export function guardCandidates(text: string): ReadonlyArray<string> {
  const finished = wordsOf(text.replace(/\S*$/, ""));
  if (finished.length === 0) return ["on", "off", "log", "forget", ...PART_NAMES];
  return finished.includes("on") || finished.includes("off") ? PART_NAMES : ["on", "off"];
}
