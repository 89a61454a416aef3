// Where a shell command went, as far as its text and its output show.
import { resolve, rootOf } from "../paths/paths.ts";
import type { ShellScript } from "../shell/script.ts";

const MOST_PRINTED = 20;
const LISTING_PROGRAMS: ReadonlySet<string | undefined> = new Set(["ls", "find", "grep", "rg", "fd", "tree"]);

/** The lines of the output that may be what `pwd` printed after a `cd` that the text does not show. */
export function printedDirectories(script: ShellScript, output: string, directory: string): ReadonlyArray<string> {
  if (!script.entersUnknown || !script.commands.some(({ program }) => program === "pwd")) return [];
  const isWindows = rootOf(directory).length > 1;
  const lines = output.match(isWindows ? /^(?:\/|[A-Za-z]:[\\/]).{0,1024}$/gm : /^\/.{0,1024}$/gm) ?? [];
  // `pwd` mostly comes first or last, and what lies between may be a long list of paths.
  const candidates = [...lines.slice(0, MOST_PRINTED), ...lines.slice(MOST_PRINTED).slice(-1)];
  return candidates.map((line) =>
    resolve(directory, isWindows ? line.replace(/^(?:\/mnt|\/cygdrive)?\/([a-z])(?:\/|$)/i, "$1:/") : line),
  );
}

/** The arguments of the commands that ran after such a `cd`, read as paths from where it led. */
export function namedFrom(script: ShellScript, directory: string): ReadonlyArray<string> {
  return script.commands
    .flatMap((command) => (command.directory === undefined ? command.args : []))
    .flatMap((word) => (word === undefined ? [] : [resolve(directory, word)]));
}

/** Whether a directory among the arguments is looked into, as in `ls test`, and not just a word, as in `npm test`. */
export function listsDirectories({ commands }: ShellScript): boolean {
  return commands.some(({ program }) => LISTING_PROGRAMS.has(program));
}
