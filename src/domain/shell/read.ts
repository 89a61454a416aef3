import { makeBudget } from "./budget.ts";
import { makeDisk } from "./disk.ts";
import { runText } from "./flow.ts";
import { runPowerShell } from "./powershell/flow.ts";
import type { Reading } from "./questions.ts";
import type { Reach } from "./reach.ts";
import type { ShellScript } from "./script.ts";
import type { Findings } from "./state.ts";

export type Dialect = "bash" | "powershell";

export interface Surroundings {
  readonly directory: string;
  readonly home: string;
  readonly platform: string;
  readonly dialect: Dialect;
}

export function* readScript(
  command: string,
  { directory, home, platform, dialect }: Surroundings,
): Reading<ShellScript> {
  const budget = makeBudget();
  const found: Findings = {
    commands: [],
    named: new Set(),
    writes: new Map(),
    hereDocuments: new Map(),
    entered: new Set(),
    diverts: new Set(),
    handed: new Set(),
    moves: [],
    sweeps: new Map(),
    entersUnknown: false,
    setsPath: false,
    waits: false,
  };
  const reach: Reach = {
    readOnly: true,
    confined: true,
    opaque: false,
    guessed: false,
    beliefs: 0,
    wildcards: 0,
    jumps: 0,
  };
  const overwritten = new Set<string>();
  const run = {
    start: directory,
    platform,
    budget,
    disk: makeDisk(budget),
    found,
    reach,
    overwritten,
    exported: new Set<string>(),
    pristine: true,
    depth: 0,
  };
  const variables = new Map([["HOME", home]]);
  yield* (dialect === "bash" ? runText : runPowerShell)(
    {
      run,
      directory,
      stack: [],
      variables,
      functions: new Map(),
      doubtful: false,
      exited: false,
      fed: [],
      round: undefined,
    },
    command,
  );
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
    sweeps: [...found.sweeps].map(([path, isWhole]) => ({ path, isWhole })),
  };
}
