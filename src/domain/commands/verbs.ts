// Every command, with its operands and flags. Parsing, help and completion all follow from this table.
import { PART_NAMES } from "../settings/parts.ts";

export interface Flag {
  readonly help: string;
  readonly short?: string;
  /** It takes a value: any, which the help calls by this name, or one of these. */
  readonly value?: string | ReadonlyArray<string>;
  /** It exists only in the `belay` command, only after a slash, or only where the host can rewind its conversation. */
  readonly only?: "shell" | "slash" | "rewind";
}

export interface Operands {
  /** A list holds the words that are allowed. */
  readonly of: "checkpoint" | "path" | ReadonlyArray<string>;
  readonly usage: string;
  readonly least?: number;
  readonly most?: number;
}

/** A command as it was typed, once it fits its row of the table. */
export interface Given {
  readonly operands: ReadonlyArray<string>;
  /** The words after `--`, for a verb that has `pathsAfterDashes`. */
  readonly paths: ReadonlyArray<string> | undefined;
  /** A flag without a value has the empty one. */
  readonly flags: ReadonlyMap<string, string>;
}

export interface Verb {
  /** The word after `belay`. */
  readonly shell?: string;
  /** The words after a slash. */
  readonly slash?: string;
  readonly summary: string;
  readonly about?: string;
  readonly operands?: Operands;
  readonly pathsAfterDashes?: true;
  readonly flags?: Readonly<Record<string, Flag>>;
  /** What else is wrong with it. */
  readonly problem?: (given: Given) => string | undefined;
}

const CHECKPOINT: Operands = { of: "checkpoint", usage: "[ID | ID..ID]", most: 1 };
const AGENT = { of: ["claude", "opencode"], usage: "claude|opencode", least: 1, most: 1 };
const YES: Flag = { short: "y", help: "Do not ask" };
const SIDES: Verb["flags"] = {
  keep: { help: "In a conflict, keep the later change" },
  force: { help: "In a conflict, take the old text; what is there is saved first" },
};

function undoProblem({ operands: [target], paths, flags }: Given): string | undefined {
  if (flags.has("rewind") && paths !== undefined)
    return "--rewind takes back whole runs, so it cannot be used with paths.";
  const wide = ["rewind", "all"].find((flag) => flags.has(flag));
  const narrow = flags.has("only") ? "--only" : target?.includes("..") === true ? "a range" : undefined;
  return wide && narrow && `--${wide} takes back the later runs too, so it cannot be used with ${narrow}.`;
}

/** In the order of `belay --help`. */
export const VERBS = {
  review: {
    shell: "review",
    summary: "Browse what agents changed, and take back any hunk of it",
    about:
      "Opens the browser of checkpoints in this terminal; ? there lists the keys. The comments that you make on " +
      "lines are printed when it closes.",
  },
  checkpoints: {
    shell: "checkpoints",
    slash: "checkpoints",
    summary: "See the runs that changed files, or the diff of one",
    about:
      "Lists the checkpoints, or those that changed the named paths. With one checkpoint or a range it shows the diff.",
    operands: CHECKPOINT,
    pathsAfterDashes: true,
    flags: {
      all: { only: "slash", help: "List those of other conversations too" },
      format: { only: "shell", value: ["text", "json", "patch"], help: "A patch is one that git apply takes" },
    },
    problem: ({ operands, flags }) => {
      if (operands.length > 0) return flags.has("all") ? "--all is for the list." : undefined;
      return flags.get("format") === "patch" ? "A patch needs an id." : undefined;
    },
  },
  show: {
    shell: "show",
    summary: "Print a file as it was before a checkpoint",
    operands: { of: "path", usage: "ID PATH", least: 2, most: 2 },
  },
  undo: {
    shell: "undo",
    slash: "undo",
    summary: "Take back the agent's changes to files",
    about:
      "Takes back a checkpoint, by default the latest that is not yet undone. Your own edits stay. It asks first, and where " +
      "it cannot ask it only previews.",
    operands: CHECKPOINT,
    pathsAfterDashes: true,
    flags: {
      yes: YES,
      ...SIDES,
      unsure: { help: "Take back too what you may have changed while a command ran" },
      git: { help: "Take back HEAD, branches, tags, the stash and the index too" },
      only: { help: "Keep the later runs, as belay undo ID does anyway" },
      all: { help: "Restore every covered path, whoever changed it" },
      rewind: { only: "rewind", help: "Take the conversation back too, to before that prompt" },
    },
    problem: undoProblem,
  },
  redo: {
    shell: "redo",
    slash: "redo",
    summary: "Reverse the latest undo",
    about: "Reverses the latest undo. Run again, it reverses the one before.",
    pathsAfterDashes: true,
    flags: { yes: YES, ...SIDES },
  },
  forget: {
    shell: "forget",
    slash: "guard forget",
    summary: "Remove some files' copies from the store, or all of it",
    about:
      "Removes every copy of these files or directories from the project's store, and with no path the whole " +
      "store. Your files stay as they are. It asks first, and where it cannot ask it only previews.",
    operands: { of: "path", usage: "[PATH...]" },
    flags: { yes: YES },
  },
  check: {
    shell: "check",
    slash: "gates check",
    summary: "Find imports that break a contract, or judge a branch",
    about:
      "Lists every import in the project that breaks a contract, and warns of descriptors that have drifted from the code.",
    flags: {
      format: { only: "shell", value: ["text", "json", "github"], help: "github gives annotations" },
      base: {
        value: "REV",
        help: "Judge only what changed from REV to the working tree, by all gates and by the contracts at REV",
      },
      "allow-contract-changes": { help: "With --base: let descriptors change; the new ones judge" },
    },
    problem: ({ flags }) =>
      flags.has("allow-contract-changes") && !flags.has("base") ? "--allow-contract-changes needs --base." : undefined,
  },
  init: {
    shell: "init",
    slash: "gates init",
    summary: "Draft contracts from what is imported today",
    about:
      "Drafts a contract in each DIR that limits outsiders to what they import today, and keeps it from importing " +
      "the modules that depend on it. Without DIR, in each package of a workspace, or else in each top folder of " +
      "the code. An existing descriptor is kept.",
    operands: { of: "path", usage: "[DIR...]" },
    flags: { strict: { help: "Draft visible, which also limits the module's own new exports" } },
  },
  explain: {
    shell: "explain",
    summary: "Show the contracts and rules that apply to a path",
    about: "Shows the contracts and rules that apply to a file or a directory, which need not exist yet.",
    operands: { of: "path", usage: "PATH", least: 1, most: 1 },
  },
  graph: {
    shell: "graph",
    summary: "Draw the modules as a Mermaid flowchart",
    about: "Prints the modules and the imports between them as a Mermaid flowchart. Edges with violations are red.",
  },
  ruleFiles: {
    shell: "rules",
    summary: "List the rule files as they are read, with their warnings",
    flags: { format: { value: ["text", "json"], help: "text is the default" } },
  },
  install: {
    shell: "install",
    summary: "Guard Claude Code or opencode in this project",
    about:
      "Sets up the project in the working directory, so that Claude Code or opencode is guarded from its next " +
      "start. It keeps the host's other settings, and says what it wrote. Run it again after you move or upgrade " +
      "pi-belay or Node.",
    operands: AGENT,
  },
  uninstall: {
    shell: "uninstall",
    summary: "Reverse install",
    about: "Reverses belay install in the working directory, for one host or both. The checkpoints stay.",
    operands: { ...AGENT, usage: "[claude|opencode]", least: 0 },
  },
  hook: {
    shell: "hook",
    summary: "Judge one call by the gates, as a PreToolUse hook",
    about: `Reads a PreToolUse event of Claude Code on standard input, and judges a call of Write, Edit, MultiEdit, \
NotebookEdit or Bash, or of Codex's apply_patch. It exits with 0 to let the call run, 2 to block it, and 1 if it cannot \
read the event. In .claude/settings.json:

  { "hooks": { "PreToolUse": [{
      "matcher": "Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor",
      "hooks": [{ "type": "command", "command": "belay hook claude" }]
  }] } }`,
    operands: { ...AGENT, of: ["claude"], usage: "claude" },
  },
  serve: {
    shell: "serve",
    summary: "The guard that a host starts after install",
    about: "A host starts it after belay install. It is not meant to be run by hand, and ends with its standard input.",
    operands: AGENT,
  },
  guard: {
    slash: "guard",
    summary: "Show pi-belay's state or its log, switch parts on and off, or forget stored copies",
    about: "Shows the state of each part. on or off switches the named parts, or all, for this session.",
    operands: { of: ["on", "off", "all", ...PART_NAMES], usage: "[on|off [PART...]]" },
    problem: ({ operands }) =>
      operands.length === 0 || operands.filter((word) => word === "on" || word === "off").length === 1
        ? undefined
        : "Say either on or off.",
  },
  log: { slash: "guard log", summary: "Show this session's latest refusals and notices" },
  contracts: {
    slash: "gates",
    summary: "Show, draft or check module contracts, or allow a refused change",
    about: "Shows the project's contracts, or those that apply to a path.",
    operands: { of: "path", usage: "[PATH]" },
  },
  allow: {
    slash: "gates allow",
    summary: "Let the last refused change through",
    flags: { always: { help: "Add it to the contract" } },
  },
  rules: {
    slash: "rules",
    summary: "Show the rules, reload them, or hide the report",
    operands: { of: ["reload", "hide"], usage: "[reload|hide]", most: 1 },
  },
  context: { slash: "list-context", summary: "Show the directory context that was loaded or skipped" },
  rtk: {
    slash: "rtk",
    summary: "Show rtk's state, or switch it on and off",
    operands: { of: ["on", "off"], usage: "[on|off]", most: 1 },
  },
} as const satisfies Record<string, Verb>;

export type VerbName = keyof typeof VERBS;

/** The verbs that have this spelling. */
export type VerbIn<Spelling extends "shell" | "slash"> = {
  [Name in VerbName]: (typeof VERBS)[Name] extends Record<Spelling, string> ? Name : never;
}[VerbName];

export function verbsIn<Spelling extends "shell" | "slash">(spelling: Spelling): Array<VerbIn<Spelling>> {
  const rows: Readonly<Record<string, Verb>> = VERBS;
  return Object.keys(rows).filter((name): name is VerbIn<Spelling> => rows[name]?.[spelling] !== undefined);
}

/** Where a command is typed. */
export interface Surface {
  /** What the user types to reach the verb, such as `belay undo` or `/gates check`. */
  readonly nameOf: (verb: Verb) => string;
  readonly has: ReadonlyArray<Flag["only"]>;
}

export function flagsOn({ has }: Surface, { flags = {} }: Verb): Array<readonly [string, Flag]> {
  return Object.entries(flags).filter(([, { only }]) => only === undefined || has.includes(only));
}
