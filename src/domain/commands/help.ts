// Usage lines and help, from the table of verbs.
import { layOut } from "../text/layout.ts";
import { type Flag, flagsOn, type Surface, type Verb, VERBS, verbsIn } from "./verbs.ts";

const WIDTH = 80;

function spelled(name: string, { value }: Flag): string {
  return value === undefined ? `--${name}` : `--${name} ${typeof value === "string" ? value : value.join("|")}`;
}

/** Only a conversation numbers its checkpoints, and the `belay` command is in none. */
function operandUsage({ operands }: Verb, { has }: Surface): Array<string> {
  if (operands === undefined) return [];
  return [operands.of === "checkpoint" && has.includes("slash") ? "[n | n..m | id]" : operands.usage];
}

/** One line for each verb. With `isBrief`, "[options]" stands for the flags. */
export function usageLines(verbs: ReadonlyArray<Verb>, surface: Surface, isBrief: boolean = false): Array<string> {
  return verbs.map((verb, index) => {
    const flags = flagsOn(surface, verb).map(([name, flag]) => `[${spelled(name, flag)}]`);
    return [
      index === 0 ? "Usage:" : "      ",
      surface.nameOf(verb),
      ...operandUsage(verb, surface),
      ...(isBrief && flags.length > 1 ? ["[options]"] : flags),
      ...(verb.pathsAfterDashes ? ["[-- PATH...]"] : []),
    ].join(" ");
  });
}

function columns(rows: ReadonlyArray<readonly [string, string]>): Array<string> {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, text]) => `  ${name.padEnd(width)}  ${text}`);
}

/** `below` are the verbs that begin with this one's words, as `/gates check` does with `/gates`. */
export function helpLines(verb: Verb, surface: Surface, below: ReadonlyArray<Verb> = []): ReadonlyArray<string> {
  const flags = flagsOn(surface, verb).map(([name, flag]) => {
    return [`${flag.short === undefined ? "" : `-${flag.short}, `}${spelled(name, flag)}`, flag.help] as const;
  });
  const rows = columns([...flags, ...below.map((one) => [surface.nameOf(one), one.summary] as const)]);
  const about = verb.about ?? `${verb.summary}.`;
  return layOut([...usageLines([verb], surface, true), "", about, ...(rows.length > 0 ? ["", ...rows] : [])], WIDTH);
}

/** `belay --help`. */
export function overviewLines(): Array<string> {
  return [
    "Usage: belay <command> [options]",
    "",
    "Checkpoints, module contracts and rule files, outside pi.",
    "",
    "Commands:",
    ...columns(verbsIn("shell").map((name) => [VERBS[name].shell, VERBS[name].summary])),
    "",
    "Options:",
    ...columns([
      ["-h, --help", "Show this help, or a command's own"],
      ["-v, --version", "Show the version"],
    ]),
    "",
    "Exit codes: 0 clean, 1 violations or a conflict, 2 a broken descriptor,",
    "setting or call.",
  ];
}
