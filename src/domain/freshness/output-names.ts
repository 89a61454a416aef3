// The files that some output names, and which of its lines belong to each. A name may turn out to be no file.
import type { ShellScript } from "../shell/script.ts";
import { resolve } from "../paths/paths.ts";
import { plainLines } from "./verbatim.ts";

// oxlint-disable-next-line no-control-regex -- a colour code starts with the escape character
const COLOUR = /\u001B\[[\d;]*[mK]/g;
const LONGEST_NAME = 300;
/** How a search starts a line: `any name:12:`, `dir/name:` or `name.ext:`, `Makefile:`, and `name.ext-12-`. */
const PREFIXES = [
  /^(?:[A-Za-z]:(?=[/\\]))?[^\s:][^:]*(?=:\d+[:-])/,
  /^(?:[A-Za-z]:(?=[/\\]))?[^\s:"'=,;./]*[./][^\s:"'=,;]+(?=:)/,
  /^[A-Z]\w+(?=:\S)/,
  /^[^\s:]+?\.\w+(?=-\d+-)/,
];
/** A name alone on its line, as `rg` prints it, or in the frame that `head`, `echo`, rtk or a compiler puts round it. */
const HEADING =
  /^(?:\s*[=#*>-]{2,}\s*|[Ff]ile:? |📄 )?([^\s"'=,;./]*[./][^\s"'=,;]*?\w)(?::\d+:\d+|:|\s*[=#*<-]{2,})?$/;
const FRAMED_HEADING = /^==> (.+) <==$/;
const DIFF_HEADING = /^\+\+\+ (?:[biw]\/)?([^\t]+)/;

export function outputLines(output: string): ReadonlyArray<string> {
  return plainLines(output.replace(COLOUR, ""));
}

function prefixOf(line: string): string | undefined {
  const start = line.slice(0, LONGEST_NAME);
  return PREFIXES.find((prefix) => prefix.test(start))?.exec(start)?.[0];
}

function headingOf(line: string): string | undefined {
  if (line.length > LONGEST_NAME) return undefined;
  return (DIFF_HEADING.exec(line) ?? FRAMED_HEADING.exec(line) ?? HEADING.exec(line))?.[1];
}

/** In their order. A list of names shows nothing of them, so a heading counts only with text under it. */
export function namesInOutput(lines: ReadonlyArray<string>): ReadonlyArray<string> {
  const names = new Set<string | undefined>();
  let heading: string | undefined;
  for (const line of lines) {
    const above = heading;
    heading = headingOf(line);
    if (heading === undefined) names.add(above).add(prefixOf(line));
  }
  return [...names].filter((name) => name !== undefined);
}

/** The name that `line` starts with, before the `:` of a match or the `-` of its context. */
function nameBefore(line: string, names: ReadonlySet<string>): string | undefined {
  const ofMatch = line.slice(0, Math.max(0, line.indexOf(":", 2)));
  if (names.has(ofMatch)) return ofMatch;
  const start = line.slice(0, LONGEST_NAME);
  for (let dash = start.lastIndexOf("-"); dash > 0; dash = start.lastIndexOf("-", dash - 1)) {
    if (names.has(line.slice(0, dash))) return line.slice(0, dash);
  }
  return undefined;
}

/** For each of the names, the lines that start with it, less the name, and those under it as a heading. */
export function linesByName(
  lines: ReadonlyArray<string>,
  names: ReadonlySet<string>,
): ReadonlyMap<string, ReadonlyArray<string>> {
  const byName = new Map(Array.from(names, (name) => [name, new Array<string>()]));
  let section: Array<string> | undefined;
  for (const line of names.size === 0 ? [] : lines) {
    const name = nameBefore(line, names);
    const next = byName.get(headingOf(line) ?? "");
    if (next !== undefined) section = next;
    else if (name === undefined) section?.push(line);
    else byName.get(name)?.push(line.slice(name.length + 1));
  }
  return byName;
}

/** The directories that the names in a command's output may start from. `start` is where it began. */
export function directoriesOf({ commands }: ShellScript, start: string): ReadonlyArray<string> {
  const directories = commands.flatMap(({ program, args, directory = start }) => {
    if (program === "cd" || program === "pushd") return [];
    const [option, value] = args;
    return program === "git" && option === "-C" && value !== undefined ? [resolve(directory, value)] : [directory];
  });
  return directories.length === 0 ? [start] : [...new Set(directories)];
}

/** The paths that a command names: as words, in inline code, or after a revision, as in `HEAD:src/a.ts`. */
export function pathsInCommand({ named, handed, commands }: ShellScript, start: string): ReadonlyArray<string> {
  const ofRevisions = commands.flatMap(({ args, directory }) =>
    args.flatMap((arg = "") => {
      const path = /^[\w/.~^@-]*:([^\s:/][^\s:]*)$/.exec(arg)?.[1];
      return path === undefined || directory === undefined ? [] : [resolve(directory, path)];
    }),
  );
  // A `cd` whose target the text does not show mostly leads to where the agent works.
  const guessed = commands.flatMap(({ args, directory }) =>
    directory === undefined ? args.flatMap((arg = "") => (/^[^-\s]\S*$/.test(arg) ? [resolve(start, arg)] : [])) : [],
  );
  return [...new Set([...named, ...handed, ...ofRevisions, ...guessed])];
}
