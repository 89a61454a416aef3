// What the reader knows at one point of a script, and what it has found so far.
import type { Budget } from "./budget.ts";
import { type ShellDisk, locate } from "./disk.ts";
import { noteAssignment, type ScriptReach } from "./reach.ts";
import type { GitCommand, ShellCommand, ShellScript, ShellWrite, Sweep, UnknownRemoval } from "./script.ts";
import type { ShellBlock } from "./statements.ts";

/** A word after expansion; `undefined` where the text does not show it. */
export type ExpandedWord = string | undefined;

/** Whether a command succeeds; `undefined` where only running it would tell. */
export type Status = boolean | undefined;

export interface Findings {
  readonly commands: Array<ShellCommand>;
  readonly named: Set<string>;
  readonly writes: Map<string, ShellWrite>;
  readonly hereDocuments: Map<string, string>;
  readonly entered: Set<string>;
  readonly diverts: Set<ShellScript["diverts"][number]>;
  readonly handed: Set<string>;
  readonly aimed: Set<string>;
  readonly made: Array<string>;
  readonly unknownRemovals: Array<UnknownRemoval>;
  jobWrites: Array<string> | undefined;
  readonly git: Array<GitCommand>;
  readonly moves: Array<ShellScript["moves"][number]>;
  /** By path, whether all that lies below it is swept. */
  readonly sweeps: Map<string, boolean>;
  entersUnknown: boolean;
  setsPath: boolean;
  waits: boolean;
}

/** Shared by every subshell of one reading. */
export interface ReadingState {
  readonly start: string;
  readonly platform: string;
  readonly budget: Budget;
  readonly disk: ShellDisk;
  readonly found: Findings;
  readonly reach: ScriptReach;
  /** The names of the variables that it exports. */
  readonly exported: Set<string>;
  readonly overwritten: Set<string>;
  /** The environment's variables, less those that the script may have set. */
  readonly inherited: Map<string, string>;
  /** Nothing has run yet that could have changed the disk. */
  pristine: boolean;
  depth: number;
}

/** One shell process. Its collections are replaced, never changed, so a spread makes a subshell. */
export interface ShellProcess {
  readonly run: ReadingState;
  directory: ExpandedWord;
  stack: ReadonlyArray<ExpandedWord>;
  variables: ReadonlyMap<string, string>;
  functions: ReadonlyMap<string, ShellBlock>;
  /** Commands here may well not run, so their writes are not listed. */
  doubtful: boolean;
  exited: boolean;
  /** Where the files lie whose names arrive on standard input. */
  readonly fed: ReadonlyArray<Sweep>;
  /** The current round of a loop over several values. After a `continue` or `break` it is `filtered`. */
  round: { filtered: boolean } | undefined;
}

/** One simple command with its words expanded, seen through its wrappers. */
export interface Invoked {
  /** Empty where the text does not show it. */
  readonly program: string;
  readonly args: ReadonlyArray<ExpandedWord>;
  readonly wrappers: ReadonlyArray<string>;
  readonly scope: ShellProcess;
  /** No word depends on a variable or on the disk. */
  readonly isLiteral: boolean;
  /** Where its wildcards were matched. */
  readonly wildcards: ReadonlyArray<Sweep>;
  /** As written, the words whose value the text does not show. */
  readonly unshown: ReadonlyArray<string>;
  /** The values that the command puts in its environment. */
  readonly settings: ReadonlyArray<string>;
}

const MAX_VARIABLES = 200;

export function pathInShell(scope: ShellProcess, word: ExpandedWord): string | undefined {
  return locate(scope.directory, scope.run.start, word);
}

export function valueOf(scope: ShellProcess, name: string): ExpandedWord {
  if (name === "PWD") return scope.directory;
  return scope.variables.get(name) ?? inheritedValue(scope, name);
}

/** The shell's environment may differ from ours, so such a value shows where to look but proves nothing. */
export function inheritedValue({ run }: ShellProcess, name: string): ExpandedWord {
  const value = run.inherited.get(name);
  run.reach.guessed ||= value !== undefined;
  return value;
}

export function assign(scope: ShellProcess, name: string, value: ExpandedWord): void {
  if (name === "PATH") scope.run.found.setsPath = true;
  noteAssignment(scope, name, value);
  scope.run.inherited.delete(name);
  if (value === scope.variables.get(name)) return;
  const variables = new Map(scope.variables);
  variables.delete(name);
  if (value !== undefined && variables.size < MAX_VARIABLES) variables.set(name, value);
  scope.variables = variables;
}

/** Leaves in `scope` what all the ways through a choice agree on. */
export function join(scope: ShellProcess, ways: ReadonlyArray<ShellProcess>): void {
  scope.exited = ways.every((way) => way.exited);
  const [first = scope, ...others] = ways.filter((way) => !way.exited);
  const { directory, stack, variables } = first;
  scope.directory = others.every((way) => way.directory === directory) ? directory : undefined;
  scope.stack = others.every((way) => way.stack === stack) ? stack : [];
  const changed = others.filter((way) => way.variables !== variables);
  const agreed = ([name, value]: [string, string]): boolean =>
    changed.every((way) => way.variables.get(name) === value);
  scope.variables = changed.length === 0 ? variables : new Map([...variables].filter(agreed));
}

/** Whether commands here are known not to run, as after `false &&`. In a loop, `doubtful` is only a maybe. */
export function isSkipped(scope: ShellProcess): boolean {
  return scope.doubtful && scope.round === undefined;
}

export function isSure(scope: ShellProcess): boolean {
  return !scope.doubtful && !scope.exited && scope.round?.filtered !== true;
}
