// One simple command: its words, what it names and what it writes.
import { isHarmless, letsTimePass, runBuiltin } from "./builtins.ts";
import { applyIntent } from "./changes.ts";
import { noteActor, noteReader } from "./evidence.ts";
import { expandValue, expandWord } from "./expand.ts";
import { readArguments } from "./options.ts";
import type { AskingDisk } from "./questions.ts";
import { mayDoAnything, unproved } from "./reach.ts";
import type { Streams } from "./redirects.ts";
import {
  assign,
  type ExpandedWord,
  type Invoked,
  isSkipped,
  isSure,
  pathInShell,
  type ShellProcess,
  type Status,
  valueOf,
} from "./state.ts";
import type { ShellWord } from "./statements.ts";
import { noteSweeps, noteUnknownRemovals, noteUnlistedRemovals, reachOfPattern } from "./sweeps.ts";
import { programName, unwrap } from "./wrappers.ts";
import { intentsOf } from "./writers.ts";

const ASSIGNMENT = /^([A-Za-z_]\w*)(\[[^\]]*\])?(\+?)=/;
const DECLARATION = /^(?:export|declare|typeset|local|readonly)$/;
const GIT_OPTIONS = { valued: "C c git-dir work-tree namespace config-env", ordered: true };

function applyAssignment(scope: ShellProcess, text: string): void {
  const [head, name = "", index, appends] = ASSIGNMENT.exec(text) ?? [];
  if (head === undefined) return;
  // A subscript is arithmetic, which can run commands.
  if (index !== undefined) unproved(scope);
  const before = appends ? valueOf(scope, name) : "";
  const value = expandValue(scope, text.slice(head.length));
  assign(scope, name, before === undefined || value === undefined || index !== undefined ? undefined : before + value);
}

function noteDeclaration(scope: ShellProcess, [keyword, ...texts]: ReadonlyArray<string>): void {
  if (keyword !== "export" || !texts.every((text) => ASSIGNMENT.test(text))) unproved(scope);
  if (keyword === "export") for (const text of texts) scope.run.exported.add(/\w+/.exec(text)?.[0] ?? "");
}

function settingsOf(outer: ShellProcess, inner: ShellProcess): Array<string> {
  if (inner.variables === outer.variables && inner.run.exported.size === 0) return [];
  return [...inner.variables]
    .filter(([name, value]) => name !== "PATH" && (inner.run.exported.has(name) || outer.variables.get(name) !== value))
    .map(([, value]) => value);
}

/** Expands the words and records the command. Assignments alone change the scope and invoke nothing. */
export function* invoke(outer: ShellProcess, words: ReadonlyArray<ShellWord>): AskingDisk<Invoked | undefined> {
  const texts = words.map(({ text }) => text);
  const [first = ""] = texts;
  if (first === "((") {
    unproved(outer);
    for (const name of texts.filter((text) => /^\w+$/.test(text))) assign(outer, name, undefined);
    return undefined;
  }
  const start = texts.findIndex((text) => !ASSIGNMENT.test(text));
  if (start < 0 || DECLARATION.test(first)) {
    if (start >= 0) noteDeclaration(outer, texts);
    for (const text of texts) applyAssignment(outer, text.replace(/^"(\w+=)/, '$1"'));
    return undefined;
  }
  const fields: Array<ExpandedWord> = [];
  const patterns: Array<string> = [];
  const unshown: Array<string> = [];
  for (const text of texts.slice(start)) {
    const expanded = yield* expandWord(outer, text, patterns);
    if (expanded.includes(undefined)) unshown.push(text);
    fields.push(...expanded);
  }
  const environment = { ...outer };
  // These change the shell itself, so they do not run in the copy.
  const isOwn = /^(?:cd|pushd|popd|read)$/.test(fields[0] ?? "");
  for (const text of texts.slice(0, start)) if (!isOwn || !text.startsWith("IFS=")) applyAssignment(environment, text);
  const { words: inner, wrappers, scope } = unwrap(start > 0 && !isOwn ? environment : outer, fields);
  const [word, ...args] = inner;
  const program = word === undefined ? undefined : programName(word);
  const { found } = scope.run;
  found.commands.push({ program, args, wrappers, directory: scope.directory });
  found.waits ||= letsTimePass(program ?? "", args);
  if (word?.includes("/")) noteNames(scope, [word]);
  // `./cat` is not cat.
  if (program !== word) mayDoAnything(scope);
  // Nor is a program that a variable picks what the reader believes it to be, in every round of a loop.
  if (texts.slice(start, start + fields.length - args.length).some((text) => /[$*?]/.test(text))) unproved(scope);
  return {
    program: program ?? "",
    args,
    wrappers,
    scope,
    isLiteral: patterns.length === 0 && !texts.some((text) => text.replace(/^'[^']*'$/, "").includes("$")),
    wildcards: patterns.flatMap((pattern) => reachOfPattern(outer, pattern)),
    unshown,
    settings: settingsOf(outer, scope),
  };
}

function noteNames(scope: ShellProcess, words: ReadonlyArray<ExpandedWord>): void {
  for (const word of words) {
    if (word === undefined || word.includes("\n")) continue;
    const value = /^(?:--[\w-]+|if|of)=(.+)$/.exec(word)?.[1];
    const path = pathInShell(scope, value ?? (word.startsWith("-") ? undefined : word));
    if (path !== undefined) scope.run.found.named.add(path);
  }
}

/** Git's subcommand as a program of its own, in the directory that `-C` names. */
function gitSubcommand(invoked: Invoked): Invoked {
  const args = readArguments(invoked.args, GIT_OPTIONS);
  const scope = { ...invoked.scope };
  for (const directory of args.values("C")) if (directory !== "") scope.directory = pathInShell(scope, directory);
  if (args.has("work-tree")) scope.directory = undefined;
  const [name = "", ...rest] = args.operands;
  return { ...invoked, program: `git ${name}`, args: rest, scope };
}

/** Whether it prints its input as it is. */
export function passesInputOn({ program, args }: Invoked): boolean {
  return program === "tee" || (program === "cat" && args.every((arg) => arg === "-"));
}

function noteHereDocuments(invoked: Invoked, { input, replaced }: Streams): void {
  const { program, args, scope } = invoked;
  if (input === undefined || !passesInputOn(invoked) || !isSure(scope)) return;
  const tee = readArguments(program === "tee" ? args : [], {});
  const teed = tee.has("a append") ? [] : tee.operands.map((word) => pathInShell(scope, word));
  const { writes, hereDocuments } = scope.run.found;
  for (const path of [replaced, ...teed]) {
    if (path !== undefined && writes.has(`content ${path}`)) hereDocuments.set(path, input);
  }
}

export function* followProgram(invoked: Invoked, streams: Streams): AskingDisk<Status> {
  const acting = invoked.program === "git" ? gitSubcommand(invoked) : invoked;
  const { program, args, scope } = acting;
  noteNames(scope, args);
  const { by, intents } = intentsOf(program, args);
  if (!noteReader(invoked, streams)) {
    noteActor(acting, intents, streams);
    if (invoked.program === "git" && !isSkipped(scope))
      scope.run.found.git.push({ action: program.slice("git ".length), args, directory: scope.directory });
    yield* noteSweeps(acting);
  }
  for (const intent of intents) yield* applyIntent(scope, intent, by);
  noteUnlistedRemovals(acting, intents);
  noteUnknownRemovals(acting, intents);
  noteHereDocuments(invoked, streams);
  const status = yield* runBuiltin(scope, program, args);
  scope.run.pristine &&= isSkipped(scope) || (isHarmless(program) && !streams.diverted);
  return status;
}
