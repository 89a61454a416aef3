// Follows a PowerShell command as far as its text shows the way. Beyond what only reads, it proves nothing.
import { runBuiltin } from "../builtins.ts";
import { applyIntent } from "../changes.ts";
import { followProgram } from "../command.ts";
import { handAll } from "../evidence.ts";
import type { AskingDisk } from "../questions.ts";
import { mayDoAnything, unproved } from "../reach.ts";
import type { Streams } from "../redirects.ts";
import type { Sweep } from "../script.ts";
import {
  assign,
  type ExpandedWord,
  type Invoked,
  join,
  pathInShell,
  type ShellProcess,
  type Status,
} from "../state.ts";
import { noteUnknownRemovals, noteUnlistedRemovals, reachOfPattern, noteSweep } from "../sweeps.ts";
import { programName } from "../wrappers.ts";
import { type Argument, bind, type Bound, type Cmdlet, cmdletNamed } from "./cmdlets.ts";
import { type Command, parsePowerShell, type Script, type PowerShellWord } from "./syntax.ts";
import { asPath, hasPowerShellWildcard, matchesOf, valuesOf } from "./values.ts";

const MAX_LENGTH = 300_000;
const NO_STREAMS: Streams = { input: undefined, code: undefined, isFed: false, diverted: false, replaced: undefined };
/** What follows these words runs only when called, or after a fault. */
const DEFERRING = /^(?:function|filter|catch|trap)$/i;
const FILE_METHOD = /^\[(?:system\.)?io\.file\]::(writeall|appendall|delete\()/i;
const PATH_TEST = /^(?:if)?\(\s*(?:(!|-not)\s*\(\s*)?test-path\s+(?:-path\s+)?(["']?)([^\s"'$`()*?]+)\2\s*\)?\s*\)/i;
const LOCATIONS: Readonly<Record<string, string>> = {
  "Set-Location": "cd",
  "Push-Location": "pushd",
  "Pop-Location": "popd",
};

function argumentOf(scope: ShellProcess, word: PowerShellWord): Argument {
  const [head, parameter] = /^-([a-z]\w*):?/i.exec(word.text) ?? [];
  const values = valuesOf(scope, word);
  if (head === undefined) return { parameter, values, isOff: false };
  const [first, ...rest] = values;
  const given = word.text === head ? undefined : [first?.slice(head.length), ...rest];
  return { parameter, values: given, isOff: /:\$false$/i.test(word.text) };
}

function invocation(
  scope: ShellProcess,
  program: string,
  args: ReadonlyArray<ExpandedWord>,
  words: ReadonlyArray<PowerShellWord>,
): Invoked {
  scope.run.found.commands.push({ program: program || undefined, args, wrappers: [], directory: scope.directory });
  const unshown = words.flatMap((word) => (valuesOf(scope, word).includes(undefined) ? ` ${word.text} ` : []));
  const isLiteral = words.every(({ text }) => !text.includes("$"));
  return { program, args, wrappers: [], scope, isLiteral, wildcards: [], unshown, settings: [] };
}

/** Where the files lie that a cmdlet picks, and whether it takes all that is there. */
function placesOf(scope: ShellProcess, paths: ReadonlyArray<ExpandedWord>, bound: Bound): Array<Sweep> {
  const isFiltered = ["filter", "include", "exclude", "file", "directory", "depth"].some((name) => bound.has(name));
  return paths
    .flatMap((path) => (path === undefined ? [] : reachOfPattern(scope, path)))
    .map(({ path, isWhole }) => ({ path, isWhole: isWhole && !isFiltered }));
}

function sweepAll(scope: ShellProcess, places: ReadonlyArray<Sweep>): void {
  mayDoAnything(scope);
  for (const { path, isWhole } of places) noteSweep(scope, path, isWhole);
}

/** Gives the places of the files that it lists. */
function* runCmdlet(invoked: Invoked, cmdlet: Cmdlet, bound: Bound): AskingDisk<ReadonlyArray<Sweep> | undefined> {
  const { scope } = invoked;
  const { found } = scope.run;
  const written = bound.get("literalpath") ?? bound.get("path") ?? bound.get("filepath");
  const given = written?.map((value) => asPath(scope, value));
  const isExact = cmdlet.creates === true || bound.has("literalpath");
  const paths: Array<ExpandedWord> = [];
  for (const path of given ?? []) paths.push(...(isExact ? [path] : yield* matchesOf(scope, path)));
  for (const path of paths.flatMap((one) => pathInShell(scope, one) ?? [])) found.named.add(path);
  found.waits ||= cmdlet.name === "Start-Sleep";
  const builtin = LOCATIONS[cmdlet.name];
  if (builtin !== undefined) yield* runBuiltin(scope, builtin, given ?? []);
  if (cmdlet.intents === undefined) {
    scope.run.reach.opaque ||= paths.includes(undefined);
    return /^Get-(?:Child)?Item$/.test(cmdlet.name) ? placesOf(scope, given ?? ["."], bound) : undefined;
  }
  unproved(scope);
  if (bound.has("whatif")) return undefined;
  // Without a path of its own it takes the files that the pipeline brings.
  const takesFiles = /^(?:Remove|Move|Rename)-Item$|^Clear-/.test(cmdlet.name);
  if (given === undefined && takesFiles) sweepAll(scope, scope.fed);
  else if (["filter", "include", "exclude"].some((name) => bound.has(name)))
    sweepAll(scope, placesOf(scope, given ?? [], bound));
  else {
    const intents = cmdlet.intents(paths, bound);
    for (const intent of intents) yield* applyIntent(scope, intent, cmdlet.name);
    const wildcards = placesOf(scope, isExact ? [] : (given ?? []).filter(hasPowerShellWildcard), bound);
    noteUnlistedRemovals({ ...invoked, wildcards }, intents);
    noteUnknownRemovals({ ...invoked, wildcards }, intents);
  }
  scope.run.pristine = false;
  return undefined;
}

/** Whether the condition of an `if` holds, where it only asks for a path and nothing can have changed that. */
function* holds(scope: ShellProcess, [first, second]: ReadonlyArray<PowerShellWord>): AskingDisk<Status> {
  const condition = /^if$/i.test(first?.text ?? "") ? second?.text : first?.text;
  const [, not, , path] = PATH_TEST.exec(condition ?? "") ?? [];
  if (path === undefined) return undefined;
  return yield* runBuiltin(scope, "test", [...(not === undefined ? [] : ["!"]), "-e", asPath(scope, path)]);
}

/** What the brackets of a command hold. A block counts unless the disk rules it out. */
function* runBrackets(scope: ShellProcess, { words, redirects }: Command): AskingDisk<void> {
  let runs = yield* holds(scope, words);
  for (const { text, items } of [...words, ...redirects.map(({ target }) => target)]) {
    if (DEFERRING.test(text)) runs = false;
    else if (/^else/i.test(text)) runs = runs === true ? false : undefined;
    else if (/^finally/i.test(text)) runs = undefined;
    for (const part of items.flat()) {
      if (part._tag !== "Block" && part._tag !== "Group") continue;
      unproved(scope);
      const inner = { ...scope, doubtful: scope.doubtful || (part._tag === "Block" && runs === false) };
      yield* runScript(inner, part.body);
      if (!inner.doubtful) join(scope, [scope, inner]);
    }
  }
}

/** `[IO.File]::WriteAllText(path, …)` and its kin. They do not follow `cd`. */
function* runFileMethod(scope: ShellProcess, { text, items }: PowerShellWord): AskingDisk<void> {
  const method = FILE_METHOD.exec(text)?.[1]?.toLowerCase();
  const call = items[0]?.find((part) => part._tag === "Group");
  const first = call?._tag === "Group" ? call.body[0]?.[0]?.words[0] : undefined;
  if (method === undefined || first === undefined) return;
  const targets = [asPath(scope, valuesOf(scope, first)[0])];
  const verb = method.startsWith("delete") ? "remove" : "write";
  const intent = { verb, targets, keepsContent: method === "appendall" } as const;
  yield* applyIntent({ ...scope, directory: scope.run.start }, intent, text.slice(0, text.indexOf("(")));
}

function* runAssignment(scope: ShellProcess, name: string, words: ReadonlyArray<PowerShellWord>): AskingDisk<void> {
  const [value, more] = words;
  const isValue = value !== undefined && more === undefined && /^["'$(]/.test(value.text);
  const values = isValue ? valuesOf(scope, value) : [];
  if (values.length !== 1) yield* runWords(scope, words);
  scope.run.found.setsPath ||= name === "env:path";
  assign(scope, name, values.length === 1 ? values[0] : undefined);
  unproved(scope);
}

function* runWords(
  scope: ShellProcess,
  words: ReadonlyArray<PowerShellWord>,
): AskingDisk<ReadonlyArray<Sweep> | undefined> {
  const isCalled = words[0]?.text === "&";
  const [first, ...rest] = isCalled ? words.slice(1) : words;
  if (first === undefined) return undefined;
  if (first.text.startsWith("$") && rest[0]?.text === "=") {
    yield* runAssignment(scope, first.text.slice(1).toLowerCase(), rest.slice(1));
    return undefined;
  }
  // As in `$x += 1`, or in the head of a `foreach`.
  if (!isCalled && rest.length > 0) assign(scope, /^\$([\w:]+)/.exec(first.text)?.[1]?.toLowerCase() ?? "", undefined);
  const [name = ""] = isCalled || /^[\w.\\/]/.test(first.text) ? valuesOf(scope, first) : [];
  const args = rest.flatMap((word) => valuesOf(scope, word));
  const cmdlet = name === "" ? undefined : cmdletNamed(name);
  if (cmdlet !== undefined) {
    const given = rest.map((word) => argumentOf(scope, word));
    const bound = bind(cmdlet, given);
    // Splatting hides the arguments.
    if (rest.some(({ text }) => /^@\w/.test(text)) && cmdlet.intents) mayDoAnything(scope);
    const [program = cmdlet.name] = cmdlet.aliases?.split(" ") ?? [];
    return yield* runCmdlet(invocation(scope, program, args, rest), cmdlet, bound);
  }
  const invoked = invocation(scope, programName(name).toLowerCase(), args, name === "" ? words : rest);
  // Windows has a `find` and a `sort` of its own, so only git is taken for the program that we know.
  if (!/^git(?:\.exe)?$/i.test(name) || rest.some(({ text }) => /^(?:@|--%)/.test(text))) mayDoAnything(scope);
  if (name === "" || /^(?:if|else|elseif|try|catch|finally|foreach|for|while)$/i.test(name))
    handAll(invoked, NO_STREAMS);
  else yield* followProgram(invoked, NO_STREAMS);
  yield* runFileMethod(scope, first);
  return undefined;
}

function* runRedirects(scope: ShellProcess, { redirects }: Command): AskingDisk<void> {
  for (const { operator, target } of redirects) {
    if (/^\$null$/i.test(target.text)) continue;
    const targets = valuesOf(scope, target).map((value) => asPath(scope, value));
    for (const path of targets.flatMap((one) => pathInShell(scope, one) ?? [])) scope.run.found.named.add(path);
    yield* applyIntent(scope, { verb: "write", targets, keepsContent: operator.endsWith(">>") }, operator);
    scope.run.found.diverts.add("file");
    scope.run.pristine = false;
    unproved(scope);
  }
}

function* runScript(scope: ShellProcess, script: Script): AskingDisk<void> {
  const { budget, found } = scope.run;
  for (const pipeline of script) {
    if (pipeline.length > 1) found.diverts.add("pipe");
    let { fed } = scope;
    for (const command of pipeline) {
      if (!budget.spend("commands") || !budget.spend("words", command.words.length)) return;
      const stage = pipeline.length > 1 ? { ...scope, fed } : scope;
      yield* runBrackets(stage, command);
      const listed = yield* runWords(stage, command.words);
      yield* runRedirects(stage, command);
      fed = listed ?? fed.map(({ path }) => ({ path, isWhole: false }));
    }
  }
}

export function* runPowerShell(scope: ShellProcess, text: string): AskingDisk<void> {
  const { script, complete } = parsePowerShell(text.slice(0, MAX_LENGTH));
  yield* runScript(scope, text.length > MAX_LENGTH ? script.slice(0, -1) : script);
  scope.run.budget.complete &&= complete && text.length <= MAX_LENGTH;
  scope.run.reach.confined &&= scope.run.reach.readOnly;
}
