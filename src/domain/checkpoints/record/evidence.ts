// What the text of a command says of the files that it will change. Paths lead through no link.
import type { Call } from "../../call/tool-call.ts";
import { baseName, resolve } from "../../paths/paths.ts";
import { onlyReads } from "../../shell/readers.ts";
import type { ShellCommand, ShellScript } from "../../shell/script.ts";
import type { PathMove } from "./moves.ts";

export interface Evidence {
  /** What it plainly writes, moves or removes, with all below it. */
  readonly writes: ReadonlyArray<string>;
  /** The directories that it makes, also those above what it writes. */
  readonly made: ReadonlyArray<string>;
  /** Single paths that it means to change, such as those named in inline code or in a script that the run wrote. */
  readonly aimed: ReadonlyArray<string>;
  /** What it gives to a program that may write it. */
  readonly handed: ReadonlyArray<string>;
  /** Directories that it plainly empties. */
  readonly swept: ReadonlyArray<string>;
  readonly moves: ReadonlyArray<PathMove>;
  /** It may read or remove what it does not name. */
  readonly isOpaque: boolean;
  /** It provably changes nothing but `writes` and `made`. */
  readonly isConfined: boolean;
  readonly installs: boolean;
  /** What it runs, such as `npm run build`. A later command that runs one of these counts as the same. */
  readonly programs: ReadonlyArray<string>;
}

export const NO_EVIDENCE: Evidence = {
  writes: [],
  made: [],
  aimed: [],
  handed: [],
  swept: [],
  moves: [],
  isOpaque: true,
  isConfined: false,
  installs: false,
  programs: [],
};

/** The evidence of commands that run side by side. */
export function joinEvidence(all: ReadonlyArray<Evidence>): Evidence {
  return {
    writes: all.flatMap(({ writes }) => writes),
    made: all.flatMap(({ made }) => made),
    aimed: all.flatMap(({ aimed }) => aimed),
    handed: all.flatMap(({ handed }) => handed),
    swept: all.flatMap(({ swept }) => swept),
    moves: all.flatMap(({ moves }) => moves),
    isOpaque: all.some(({ isOpaque }) => isOpaque),
    isConfined: all.every(({ isConfined }) => isConfined),
    installs: all.some(({ installs }) => installs),
    programs: all.flatMap(({ programs }) => programs),
  };
}

const PACKAGE_MANAGER =
  /^(?:p?npm|yarn|bun|deno|pip[\d.]*|pipx|pipenv|uv|poetry|pdm|conda|(?:micro)?mamba|gem|bundle|composer|cargo|go|brew|apt(?:-get)?)$/;
const INSTALLING = /^(?:i|install|ci|add|get|tidy|lock|require|up|update|upgrade|sync|rm|remove|uninstall)$/;
const PACKAGE_LIST =
  /^(?:package\.json|pnpm-workspace\.yaml|deno\.json|pyproject\.toml|Pipfile|Cargo\.toml|go\.(?:mod|sum)|Gemfile|composer\.json|npm-shrinkwrap\.json|.*[.-]lock(?:\.json|\.yaml|b)?)$/;

export function installsPackages({ commands }: ShellScript): boolean {
  return commands.some(({ program = "", args }) => {
    const [name = "", ...words] = program.startsWith("python") && args[0] === "-m" ? args.slice(1) : [program, ...args];
    if (!PACKAGE_MANAGER.test(name)) return false;
    const verb = words.find((word = "") => INSTALLING.test(word) || /^(?:run|exec|test|build)$/.test(word));
    return verb === undefined ? name === "yarn" && words.length === 0 : INSTALLING.test(verb);
  });
}

/** A manifest or a lock file, which an installer changes by its nature. */
export function isPackageList(path: string): boolean {
  return PACKAGE_LIST.test(baseName(path));
}

const INTERPRETER = /^(?:(?:ba|z|da|k)?sh|python[\d.]*|node|tsx|ruby|perl|php|Rscript|java)$/;

/** `pytest -q tests/a.py` is `pytest`, and `bash reset.sh now` is `bash reset.sh`. */
function programOf({ program = "", args }: ShellCommand): string {
  const words = args.map((word) => word ?? "?");
  if (INTERPRETER.test(program)) {
    const script = words.find((word) => !word.startsWith("-")) ?? "";
    return script === "pytest" ? script : `${program} ${script}`;
  }
  const end = words.findIndex((word) => !/^\w[\w:-]*$/.test(word));
  return [program, ...words.slice(0, end < 0 ? undefined : end)].join(" ");
}

export function programsOf({ commands }: ShellScript): Array<string> {
  return commands.filter(({ program = "", args }) => !onlyReads(program, args)).map(programOf);
}

/** Whether a command runs the file at `path` as a program, or gives it to an interpreter as its script. */
export function isRun({ commands }: ShellScript, path: string): boolean {
  const name = baseName(path);
  const scriptOf = (args: ShellCommand["args"]): string => args.find((word) => !/^(?:-|run$)/.test(word ?? "")) ?? "";
  return commands.some(
    ({ program = "", args }) =>
      program === name ||
      ((/^(?:bun|deno|uv|go)$/.test(program) || INTERPRETER.test(program)) && baseName(scriptOf(args)) === name),
  );
}

const MOST_WORDS = 2000;

/** The paths that a script's words would be, read from `directory`. */
export function pathsInScript(text: string, directory: string): Array<string> {
  const words = new Set(text.match(/[\p{L}\p{N}_@./-]*[./][\p{L}\p{N}_@./-]+|(?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')/gu));
  return [...words].slice(0, MOST_WORDS).map((word) => resolve(directory, word));
}

/** Whether a tool returns while what it started goes on, as Claude Code's `run_in_background` and pi's process tools do. */
export function runsInBackground({ tool, input }: Call): boolean {
  const isAsked = input["run_in_background"] === true || input["background"] === true;
  return isAsked || /(?:^|[_-])(?:process|background|bg|spawn)(?:$|[_-])/i.test(tool);
}
