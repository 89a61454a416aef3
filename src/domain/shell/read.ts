import { makeBudget } from "./budget.ts";
import { makeDisk } from "./disk.ts";
import { runText } from "./flow.ts";
import { runPowerShell } from "./powershell/flow.ts";
import type { AskingDisk } from "./questions.ts";
import type { ShellScript } from "./script.ts";
import type { Findings, ReadingState, ShellProcess } from "./state.ts";

export type ShellDialect = "bash" | "powershell";

export interface ShellSurroundings {
  readonly directory: string;
  readonly home: string;
  readonly platform: string;
  readonly dialect: ShellDialect;
  /** The variables that the shell inherits. */
  readonly environment: Readonly<Record<string, string | undefined>>;
}

/** Shells set these anew, and `HOME` is given apart. */
const SET_BY_THE_SHELL = /^(?:HOME|OLDPWD|SHLVL|_|IFS)$/;

function inheritedFrom({ environment, dialect }: ShellSurroundings): Map<string, string> {
  const inherited = new Map<string, string>();
  for (const [name, value] of Object.entries(environment)) {
    if (value && !SET_BY_THE_SHELL.test(name))
      inherited.set(dialect === "bash" ? name : `env:${name.toLowerCase()}`, value);
  }
  return inherited;
}

export function* readScript(command: string, surroundings: ShellSurroundings): AskingDisk<ShellScript> {
  const { directory, home, platform, dialect } = surroundings;
  const budget = makeBudget();
  const found: Findings = {
    commands: [],
    named: new Set(),
    writes: new Map(),
    hereDocuments: new Map(),
    entered: new Set(),
    diverts: new Set(),
    handed: new Set(),
    aimed: new Set(),
    made: [],
    unknownRemovals: [],
    jobWrites: undefined,
    git: [],
    moves: [],
    sweeps: new Map(),
    entersUnknown: false,
    setsPath: false,
    waits: false,
  };
  const run: ReadingState = {
    start: directory,
    platform,
    budget,
    disk: makeDisk(budget),
    found,
    reach: { readOnly: true, confined: true, opaque: false, guessed: false, beliefs: 0, wildcards: 0, jumps: 0 },
    overwritten: new Set(),
    // Reading the environment takes longer than reading most commands.
    inherited: command.includes("$") ? inheritedFrom(surroundings) : new Map<string, string>(),
    exported: new Set<string>(),
    pristine: true,
    depth: 0,
  };
  const shell: ShellProcess = {
    run,
    directory,
    stack: [],
    variables: new Map([["HOME", home]]),
    functions: new Map(),
    doubtful: false,
    exited: false,
    fed: [],
    round: undefined,
  };
  yield* (dialect === "bash" ? runText : runPowerShell)(shell, command);
  const { reach, overwritten } = run;
  return {
    ...found,
    complete: budget.complete,
    named: [...found.named],
    writes: [...found.writes.values()].map((write) =>
      write.keepsContent && overwritten.has(write.path) ? { path: write.path, kind: write.kind, by: write.by } : write,
    ),
    hereDocuments: [...found.hereDocuments].map(([path, content]) => ({ path, content })),
    entered: [...found.entered],
    diverts: [...found.diverts],
    readOnly: budget.complete && reach.readOnly,
    confined: budget.complete && reach.confined,
    opaque: !budget.complete || reach.opaque,
    handed: [...found.handed],
    aimed: [...found.aimed],
    sweeps: [...found.sweeps].map(([path, isWhole]) => ({ path, isWhole })),
  };
}
