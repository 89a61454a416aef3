// Reads and completes what follows a slash command.
import * as Result from "effect/Result";
import type { HostOptions } from "../host/options.ts";
import { helpLines, usageLines } from "./help.ts";
import { asksForHelp, readWords } from "./parse.ts";
import { failure, type Reply, report } from "./reply.ts";
import { flagsOn, type Given, type Surface, type Verb, type VerbIn, VERBS, verbsIn } from "./verbs.ts";
import { splitWords } from "./words.ts";

export interface SlashCommand {
  /** Without the slash. */
  readonly name: string;
  readonly description: string;
}

export const SLASH_COMMANDS: ReadonlyArray<SlashCommand> = verbsIn("slash")
  .map((verb) => ({ name: VERBS[verb].slash, description: VERBS[verb].summary }))
  .filter(({ name }) => !name.includes(" "));

/** `names` are those under which the host offers the commands. */
export function slashSurface(names: HostOptions["commands"], canRewind: boolean): Surface {
  const own: Readonly<Record<string, string | undefined>> = names ?? {};
  return {
    nameOf: ({ slash = "" }) => slash.replace(/^\S+/, (name) => own[name] ?? `/${name}`),
    has: canRewind ? ["slash", "rewind"] : ["slash"],
  };
}

const verbsBelow = (slash: string): Array<Verb> =>
  verbsIn("slash").flatMap((verb) => (VERBS[verb].slash.startsWith(`${slash} `) ? VERBS[verb] : []));

/** `/gates check --base main` is the verb `check`, with the rest. A path named `check` needs `./` or quotes. */
function verbOf(name: string, text: string): { readonly verb: VerbIn<"slash"> | undefined; readonly rest: string } {
  const spelled = (slash: string): VerbIn<"slash"> | undefined =>
    verbsIn("slash").find((verb) => VERBS[verb].slash === slash);
  const [start = "", word = ""] = /^\s*(\S+)/.exec(text) ?? [];
  const inner = spelled(`${name} ${word}`);
  return inner === undefined ? { verb: spelled(name), rest: text } : { verb: inner, rest: text.slice(start.length) };
}

export interface SlashLine extends Given {
  readonly verb: VerbIn<"slash">;
}

/** Gives the reply itself where the line asks for help, or is wrong. */
export function readSlashLine(name: string, text: string, surface: Surface): SlashLine | Reply {
  const { verb, rest } = verbOf(name, text);
  if (verb === undefined) return failure(`pi-belay has no command ${name}.`);
  const [row, below] = [VERBS[verb], verbsBelow(VERBS[verb].slash)];
  const misuse = (problem: string): Reply => failure(problem, ...usageLines([row, ...below], surface));
  const words = splitWords(rest);
  if (words === undefined) return misuse("A quote is not closed.");
  if (asksForHelp(words)) return report(helpLines(row, surface, below));
  const given = readWords(words, row, surface);
  return Result.isFailure(given) ? misuse(given.failure) : { ...given.success, verb };
}

export interface Suggestion {
  readonly label: string;
  readonly description?: string;
}

export interface Completion extends Suggestion {
  /** All of the command's text, with the last word finished. */
  readonly value: string;
}

/** What may stand in place of the word that is being typed. */
export interface NextWord {
  readonly start: string;
  /** The finished words before it. */
  readonly earlier: ReadonlyArray<string>;
  readonly known: ReadonlyArray<Suggestion>;
  /** What must be looked up besides: entries of a directory, checkpoints, or the paths that `target` changed. */
  readonly lookUp?: "path" | "checkpoint" | "changed" | undefined;
  readonly target?: string | undefined;
}

export function nextWord(name: string, text: string, surface: Surface): NextWord {
  const start = /(?:\\ |\S)*$/.exec(text)?.[0] ?? "";
  const { verb, rest } = verbOf(name, text.slice(0, text.length - start.length));
  const earlier = splitWords(rest) ?? [];
  const row: Verb = verb === undefined ? { summary: "" } : VERBS[verb];
  const divider = earlier.indexOf("--");
  const operands = earlier.slice(0, divider < 0 ? undefined : divider).filter((word) => !word.startsWith("-"));
  const flags = flagsOn(surface, row);
  const nothing = { start, earlier, known: [] };
  if (divider >= 0) return { ...nothing, lookUp: row.pathsAfterDashes ? "changed" : "path", target: operands[0] };
  if (flags.some(([flag, { value }]) => value !== undefined && earlier.at(-1) === `--${flag}`)) return nothing;
  // After a space Enter should run the command, so flags wait for their dash.
  if (start.startsWith("-"))
    return { ...nothing, known: flags.map(([flag, { help }]) => ({ label: `--${flag}`, description: help })) };
  const { of = [], most = Infinity } = row.operands ?? {};
  if (operands.length >= most) return nothing;
  const inner = (earlier.length === 0 ? verbsBelow(row.slash ?? "") : []).map(({ slash = "", summary }) => {
    return { label: slash.slice(name.length + 1), description: summary };
  });
  return typeof of === "string"
    ? { ...nothing, known: inner, lookUp: of }
    : { ...nothing, known: [...of.map((label) => ({ label })), ...inner] };
}

const MOST_COMPLETIONS = 200;

export function completionsOf(
  text: string,
  { start, earlier, known }: NextWord,
  found: ReadonlyArray<Suggestion>,
): Array<Completion> {
  const open = [...known, ...found].filter(
    ({ label }) => label.startsWith(start) && !earlier.includes(splitWords(label)?.[0] ?? ""),
  );
  // Offering a finished word would make Enter accept the offer instead of running the command.
  if (open.some(({ label }) => label === start)) return [];
  const before = text.slice(0, text.length - start.length);
  return open.slice(0, MOST_COMPLETIONS).map((one) => ({ ...one, value: before + one.label }));
}
