// How far a command may reach. It starts as read-only, and whatever the reader cannot vouch for widens it.

import type { AskingDisk } from "./questions.ts";
import type { ShellProcess } from "./state.ts";

export interface ScriptReach {
  readOnly: boolean;
  confined: boolean;
  opaque: boolean;
  /** The reader has guessed at a directory, a variable or a link, as it may for `writes` but not for a proof. */
  guessed: boolean;
  /** How many conclusions so far rest on a directory or a variable being what the reader believes. */
  beliefs: number;
  /** How many wildcards it has matched against the disk. */
  wildcards: number;
  /** How many times it has passed a `break` or `continue`. */
  jumps: number;
}

/** A script's own variables, and settings that change only how output looks. */
const HARMLESS_VARIABLE =
  /^(?:\d+|(?!(?:cd|f|module_)?path$)[a-z]\w*|[A-Z]\d?|FILES?|DIR|ROOT|SRC|DEST|OUT|LOG|NAME|PATTERN|OLDPWD|LC_[A-Z]+|LANG|TZ|NO_COLOR|COLUMNS)?$/;
const QUOTING = /\\[^]|\$'(?:[^'\\]|\\[^])*'|'[^']*'|"(?:[^"\\]|\\[^])*"/g;
/** All that may run code or assign: substitutions, arithmetic, and any `${…}` but the plainest. */
const ACTIVE = /`|\$[([]|\$\{(?!#?\w+\}|\w+(?::?-|##?|%%?)[\w ./*-]*\})/;

/** The command is no longer proved to only read, nor to change only the paths in `writes`. */
export function unproved({ run: { reach } }: ShellProcess): void {
  reach.readOnly = false;
  reach.confined = false;
}

/** The command may also read or remove files that its text does not name. */
export function mayDoAnything(scope: ShellProcess): void {
  unproved(scope);
  scope.run.reach.opaque = true;
}

/** What was just concluded holds only if the directory and the variables are what the reader believes. */
export function believe(scope: ShellProcess): void {
  scope.run.reach.beliefs++;
  if (scope.run.reach.guessed) unproved(scope);
}

/** Wildcards are matched against the disk as it is now, which a wait or an earlier write may outdate. */
export function noteWildcard({ run: { reach, found }, directory }: ShellProcess): void {
  reach.wildcards++;
  reach.guessed ||= found.waits || !reach.readOnly || directory === undefined;
}

/** Runs one round of a loop that may have any number of them. A later one would start where this one ends. */
export function* asAnyRound(scope: ShellProcess, round: AskingDisk<unknown>): AskingDisk<void> {
  const { reach, found } = scope.run;
  const before = { ...scope };
  const { beliefs, wildcards, jumps } = reach;
  yield* round;
  // An assignment that a jump skips may leave another in force.
  const mayDiffer = hasMovedOn(before, scope) || (reach.jumps > jumps && before.variables !== scope.variables);
  const isOutdated = mayDiffer || (reach.wildcards > wildcards && (found.waits || !reach.readOnly));
  if (isOutdated && reach.beliefs > beliefs) unproved(scope);
  reach.guessed ||= isOutdated || before.variables !== scope.variables;
}

/** Whether what was known in `before` no longer holds. */
export function hasMovedOn(before: ShellProcess, after: ShellProcess): boolean {
  if (before.directory !== after.directory) return true;
  return (
    before.variables !== after.variables &&
    [...before.variables].some(([name, value]) => after.variables.get(name) !== value)
  );
}

export function noteAssignment(scope: ShellProcess, name: string, value: string | undefined): void {
  if (!HARMLESS_VARIABLE.test(name) && !(/^(?:GIT_)?PAGER$/.test(name) && value === "cat")) unproved(scope);
}

/** For text in which only a backslash quotes: a here-document, or what stands in double quotes. */
export function runsCode(text: string): boolean {
  return ACTIVE.test(text.replace(/\\([^])/g, (_, next) => (next === "\n" ? "" : "_")));
}

export function noteWord(scope: ShellProcess, text: string): void {
  // The operators of a test come as words.
  if (!/[$`(;&|<>\n]/.test(text) || /^(?:&&|\|\||[<>])$/.test(text)) return;
  const parts: Array<string> = [];
  const bare = text.replace(QUOTING, (part) => {
    if (part.startsWith('"')) parts.push(part);
    return part === "\\\n" ? "" : "_";
  });
  // Unquoted punctuation inside a word belongs to an array, a process substitution or a pattern that bash may not know.
  if (/[(;&|<>\n]/.test(bare) || [bare, ...parts].some(runsCode)) unproved(scope);
}
