// How far a command may reach. It starts as read-only, and whatever the reader cannot vouch for widens it.

/** What is needed here of a shell's state. */
interface Scope {
  readonly run: { readonly reach: Reach };
  readonly directory: string | undefined;
  readonly variables: ReadonlyMap<string, string>;
}

export interface Reach {
  readOnly: boolean;
  confined: boolean;
  opaque: boolean;
  /** The reader has guessed at a directory, a variable or a link, as it may for `writes` but not for a proof. */
  guessed: boolean;
  /** How many conclusions so far rest on what it believes of those. */
  beliefs: number;
}

/** A script's own variables, and settings that change only how output looks. */
const HARMLESS_VARIABLE =
  /^(?:\d+|(?!(?:cd|f|module_)?path$)[a-z]\w*|[A-Z]\d?|FILES?|DIR|ROOT|SRC|DEST|OUT|LOG|NAME|PATTERN|OLDPWD|LC_[A-Z]+|LANG|TZ|NO_COLOR|COLUMNS)?$/;
const QUOTING = /\\[^]|\$'(?:[^'\\]|\\[^])*'|'[^']*'|"(?:[^"\\]|\\[^])*"/g;
/** All that may run code or assign: substitutions, arithmetic, and any `${…}` but the plainest. */
const ACTIVE = /`|\$[([]|\$\{(?!#?\w+\}|\w+(?::?-|##?|%%?)[\w ./*-]*\})/;

export function unproved({ run: { reach } }: Scope): void {
  reach.readOnly = false;
  reach.confined = false;
}

/** It may do anything. */
export function unknown(scope: Scope): void {
  unproved(scope);
  scope.run.reach.opaque = true;
}

/** What was just concluded holds only if the directory and the variables are what the reader believes. */
export function believe(scope: Scope): void {
  scope.run.reach.beliefs++;
  if (scope.run.reach.guessed) unproved(scope);
}

/** Whether what was known in `before` no longer holds. */
export function hasMovedOn(before: Scope, after: Scope): boolean {
  if (before.directory !== after.directory) return true;
  return (
    before.variables !== after.variables &&
    [...before.variables].some(([name, value]) => after.variables.get(name) !== value)
  );
}

export function noteAssignment(scope: Scope, name: string, value: string | undefined): void {
  if (!HARMLESS_VARIABLE.test(name) && !(/^(?:GIT_)?PAGER$/.test(name) && value === "cat")) unproved(scope);
}

/** For text in which only a backslash quotes: a here-document, or what stands in double quotes. */
export function runsCode(text: string): boolean {
  return ACTIVE.test(text.replace(/\\([^])/g, (_, next) => (next === "\n" ? "" : "_")));
}

export function noteWord(scope: Scope, text: string): void {
  if (!/[$`(]/.test(text)) return;
  const parts: Array<string> = [];
  const bare = text.replace(QUOTING, (part) => {
    if (part.startsWith('"')) parts.push(part);
    return part === "\\\n" ? "" : "_";
  });
  if (bare.includes("(") || [bare, ...parts].some(runsCode)) unproved(scope);
}
