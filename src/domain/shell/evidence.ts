// What one simple command shows of its reach: whether it only reads, and which paths it is trusted with.
import { readArguments } from "./options.ts";
import { believe, mayDoAnything, unproved } from "./reach.ts";
import { alwaysReads, onlyReads, readsUnnamed } from "./readers.ts";
import type { Streams } from "./redirects.ts";
import { useOf } from "./plain-uses.ts";
import { type ExpandedWord, type Invoked, pathInShell, type ShellProcess } from "./state.ts";
import { type Intent, transferEnds } from "./writers.ts";

const MAX_HANDED = 2000;
const QUOTED_PATH = /(["'`])([\p{L}\p{N}_./~@][^"'`\n]{0,500}?)\\?(?=\1)/gu;

const REWRITES_OPERANDS = /^--(?:fix|write|in-place|apply|autocorrect)(?:-all|-only|-unsafe)?$/;
const NAMES_OUTPUT = /^(?:-o|--out(?:put)?(?:-?[fF]ile)?)$/;

/** Programs that touch only what they are given, and the options with which they go further. */
const ON_NAMED_PATHS: Readonly<Record<string, RegExp>> = {
  tar: /^(?:-?[a-zA-Z]*[TIF][a-zA-Z]*$|--(?:rem|del|files|to-c|use|checkpoint-|rec))/,
  zip: /^(?:-[a-zA-Z]*[m@TRi]|--(?:mov|names|recurse-pat|inc))/,
  unzip: /^$/,
  rsync: /^--(?:del|rem|files)/,
  curl: /^(?:-[a-zA-Z]*K|--conf)/,
  wget: /^(?:-[a-zA-Z]*[ie]|--(?:del|input|exec|conf))/,
};
const COMPRESSOR = /^(?:g(?:un)?zip|b(?:un)?zip2|(?:un)?xz|(?:un)?zstd)$/;

function hand(scope: ShellProcess, word: ExpandedWord, isAimed: boolean): void {
  const { handed, aimed } = scope.run.found;
  const path = handed.size < MAX_HANDED && !word?.includes("\n") ? pathInShell(scope, word) : undefined;
  if (path === undefined) return;
  handed.add(path);
  if (isAimed) aimed.add(path);
}

/** Hands over each path that the code has in quotes, and says whether there is one. */
function handQuoted(scope: ShellProcess, code: string): boolean {
  const quoted = [...code.matchAll(QUOTED_PATH)];
  for (const [, , text] of quoted) hand(scope, text, true);
  return quoted.length > 0;
}

export function handAll({ args, unshown, settings, scope }: Invoked, { code }: Streams): void {
  const rewritesOperands = args.some((arg = "") => REWRITES_OPERANDS.test(arg));
  for (const [index, word] of [...args, ...settings].entries()) {
    if (word === undefined || handQuoted(scope, word)) continue;
    const value = word.replace(/^[\w.-]+=/, "").replace(/^(?:file:(?:\/\/)?|sqlite3?:(?:\/\/\/)?)/, "");
    const isOutput = NAMES_OUTPUT.test(word.includes("=") ? word.slice(0, word.indexOf("=")) : (args[index - 1] ?? ""));
    if (!value.startsWith("-") && !value.includes("://")) hand(scope, value, rewritesOperands || isOutput);
  }
  for (const text of unshown) handQuoted(scope, text.slice(1, -1));
  if (code !== undefined) handQuoted(scope, code);
}

function targetsOf(intent: Intent): ReadonlyArray<ExpandedWord> {
  if (!("args" in intent)) return intent.targets;
  const { sources, destination } = transferEnds(intent);
  return intent.verb === "move" ? [...sources, destination] : [destination];
}

function staysOnNamedPaths(program: string, args: ReadonlyArray<ExpandedWord>): boolean {
  if (COMPRESSOR.test(program)) return !readArguments(args, {}).has("r recursive files files0 filelist");
  const further = Object.hasOwn(ON_NAMED_PATHS, program) ? ON_NAMED_PATHS[program] : undefined;
  // Only tar's first word may be options without a dash.
  return further !== undefined && !args.some((arg = "", at) => (at === 0 || arg.startsWith("-")) && further.test(arg));
}

/** Notes a command that only reads, and says whether it is one. */
export function noteReader(invoked: Invoked, { isFed }: Streams): boolean {
  const { program, args, scope } = invoked;
  if (!onlyReads(program, args)) {
    // `sort "$x" a` cannot be proved to only read, but `a` is no more its output than in `sort x a`.
    const filledIn = args.map((arg) => arg ?? "x");
    if (!args.includes(undefined) || !onlyReads(program, filledIn)) return false;
    unproved(scope);
  } else if (!alwaysReads(program) && !invoked.isLiteral) believe(scope);
  scope.run.reach.opaque ||= readsUnnamed(program, scope.directory === undefined ? [undefined] : args, isFed);
  return true;
}

/** Notes any other command, before its intents are set against the disk. */
export function noteActor(invoked: Invoked, intents: ReadonlyArray<Intent>, streams: Streams): void {
  const { program, args, scope } = invoked;
  const isShown = !args.includes(undefined) && scope.directory !== undefined;
  const use = useOf(program, args);
  if (!invoked.isLiteral) believe(scope);
  if (!isShown || (use === "other" && !staysOnNamedPaths(program, args))) mayDoAnything(scope);
  else if (use !== "exact") unproved(scope);
  scope.run.reach.readOnly = false;
  if (use === "other") handAll(invoked, streams);
  else for (const target of intents.flatMap(targetsOf)) hand(scope, target, true);
}
