// Reads the arguments of the `belay` command.
import * as Result from "effect/Result";
import { nearest, oneLine } from "../text/text.ts";
import { helpLines, overviewLines } from "./help.ts";
import { asksForHelp, readWords } from "./parse.ts";
import { failure, type Reply, report } from "./reply.ts";
import { type Given, type Surface, type VerbIn, VERBS, verbsIn } from "./verbs.ts";

const SHELL: Surface = { nameOf: ({ shell }) => `belay ${shell}`, has: ["shell"] };

export interface ShellLine extends Given {
  readonly verb: VerbIn<"shell"> | "version";
}

const verbNamed = (word: string | undefined): VerbIn<"shell"> | undefined =>
  verbsIn("shell").find((name) => VERBS[name].shell === word);

/** Gives the reply itself where the line asks for help, or is wrong. */
export function readShellLine([word, ...words]: ReadonlyArray<string>): ShellLine | Reply {
  if (word === "--version" || word === "-v")
    return { verb: "version", operands: [], paths: undefined, flags: new Map() };
  const verb = verbNamed(word === "help" ? words[0] : word);
  const help = verb === undefined ? overviewLines() : helpLines(VERBS[verb], SHELL);
  const misuse = (problem: string): Reply => failure([problem, "", ...help].join("\n"));
  if (word === undefined) return misuse("A command is needed.");
  if (word === "help" || asksForHelp(verb === undefined ? [word] : words)) return report(help);
  if (verb === undefined) {
    const known = verbsIn("shell").map((name) => VERBS[name].shell);
    return misuse(`There is no command "${oneLine(word)}". The nearest is "${nearest(word, known)}".`);
  }
  const given = readWords(words, VERBS[verb], SHELL);
  return Result.isFailure(given) ? misuse(given.failure) : { ...given.success, verb };
}
