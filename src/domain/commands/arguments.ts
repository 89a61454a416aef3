// The arguments of the slash commands, but for `/undo`'s.
import * as Result from "effect/Result";
import { type Part, PARTS } from "../settings/schema.ts";
import { parseUndoArguments } from "../checkpoints/undo/request.ts";

const wordsOf = (text: string): ReadonlyArray<string> => text.split(/\s+/).filter((word) => word !== "");

export interface Switch {
  readonly on: boolean;
  readonly parts: ReadonlyArray<Part>;
}

/** `undefined` asks for the report. The failure is the usage. */
export function parseGuardArguments(text: string): Result.Result<Switch | undefined, string> {
  const words = wordsOf(text.toLowerCase());
  if (words.length === 0) return Result.succeed(undefined);
  const [state, ...moreStates] = words.filter((word) => word === "on" || word === "off");
  const names = words.filter((word) => word !== state);
  const parts = PARTS.filter((part) => names.length === 0 || names.includes("all") || names.includes(part));
  const areKnown = names.every((name) => name === "all" || parts.some((part) => part === name));
  if (state !== undefined && moreStates.length === 0 && areKnown) return Result.succeed({ on: state === "on", parts });
  return Result.fail(`Usage: /guard [on|off [${PARTS.join("|")}]]`);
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

/** The failure is the usage. */
export function parseCheckpointsArguments(
  text: string,
): Result.Result<{ readonly name?: string; readonly all: boolean }, string> {
  const [word, extra] = wordsOf(text);
  if (word === undefined || (word === "--all" && extra === undefined))
    return Result.succeed({ all: word !== undefined });
  if (extra === undefined && !word.startsWith("-") && Result.isSuccess(parseUndoArguments(word)))
    return Result.succeed({ name: word, all: false });
  return Result.fail("Usage: /checkpoints [n | id | pre-undo-<k> | --all]");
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
  if (finished.length === 0) return ["on", "off", ...PARTS];
  return finished.includes("on") || finished.includes("off") ? PARTS : ["on", "off"];
}
