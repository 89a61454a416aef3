// Where a command destroys files that it does not name one by one.
import { ancestors, child, isWithin } from "../paths/paths.ts";
import { readSearch, type FindCommand } from "./find.ts";
import { readArguments } from "./options.ts";
import type { AskingDisk } from "./questions.ts";
import { mayDoAnything } from "./reach.ts";
import type { Sweep } from "./script.ts";
import { type ExpandedWord, type Invoked, isSkipped, isSure, pathInShell, type ShellProcess } from "./state.ts";
import { unquoted } from "./words.ts";
import { isPosixShell, programName, unwrap } from "./wrappers.ts";
import { type Intent, intentsOf, transferEnds } from "./writers.ts";

const RSYNC_VALUED = "e rsh f filter exclude include exclude-from include-from files-from chmod chown link-dest T B";
const RSYNC_FILTERS = "f F C filter exclude include exclude-from include-from files-from max-size min-size";
const XARGS_VALUED = "I J n max-args P max-procs d delimiter L s E a arg-file";

export function noteSweep(scope: ShellProcess, path: string | undefined, isWhole: boolean): void {
  mayDoAnything(scope);
  const { sweeps } = scope.run.found;
  if (path !== undefined) sweeps.set(path, sweeps.get(path) === true || (isWhole && isSure(scope)));
}

/** The directory before the first wildcard of a pattern, and whether the pattern takes all that is in it. */
export function reachOfPattern(scope: ShellProcess, pattern: string): Array<Sweep> {
  const wildcard = pattern.replace(/\\[^]/g, "__").search(/[*?[]/);
  const cut = wildcard < 0 ? pattern.length : pattern.lastIndexOf("/", wildcard) + 1;
  const path = pathInShell(scope, unquoted(pattern.slice(0, cut)) || ".");
  return path === undefined ? [] : [{ path, isWhole: /^\**$/.test(pattern.slice(cut)) }];
}

function removedBy(intent: Intent): ReadonlyArray<ExpandedWord> {
  if ("args" in intent) return intent.verb === "move" ? transferEnds(intent).sources : [];
  return intent.verb.startsWith("remove") ? intent.targets : [];
}

/** Removals that `writes` lacks, because their branch is in doubt or because we had stopped looking at the disk. */
export function noteUnlistedRemovals({ scope, wildcards }: Invoked, intents: ReadonlyArray<Intent>): void {
  const { budget, found } = scope.run;
  const removed = intents.flatMap(removedBy);
  const isUnshown = removed.includes(undefined);
  // As in `find data | while read f; do rm "$f"; done`.
  if (isUnshown) for (const { path } of scope.fed) noteSweep(scope, path, false);
  const hasRunOut = !budget.spend("lookups", 0) || !budget.spend("entries", 0) || (isUnshown && !budget.complete);
  if (isSure(scope) && !hasRunOut) return;
  const directories = hasRunOut && removed.length > 0 ? wildcards : [];
  for (const { path, isWhole } of directories) noteSweep(scope, path, isWhole);
  for (const word of removed) {
    const path = pathInShell(scope, word);
    if (path === undefined || found.writes.has(`removal ${path}`)) continue;
    if (!directories.some((directory) => isWithin(directory.path, path))) noteSweep(scope, path, true);
  }
}

const removesTree = (intent: Intent): boolean => !("args" in intent) && intent.verb === "removeTree";

/** Notes a recursive removal that has a target which nothing shows: no word, no wildcard, and no `find` that feeds it. */
export function noteUnknownRemovals(invoked: Invoked, intents: ReadonlyArray<Intent>): void {
  const { program, scope, unshown, wildcards } = invoked;
  const unplaced = intents
    .filter(removesTree)
    .flatMap(removedBy)
    .filter((word) => word !== "" && pathInShell(scope, word) === undefined);
  const isShownElsewhere = scope.fed.length > 0 || (wildcards.length > 0 && !scope.run.budget.complete);
  // What `git rm` removes is in git.
  if (unplaced.length === 0 || isShownElsewhere || isSkipped(scope) || program === "git rm") return;
  for (const text of unshown.length > 0 ? unshown : unplaced.map((word) => word ?? program)) {
    const searched = /^"?\$\(find ([^\s$`"'*?-][^\s$`"'*?]*) [^|;&]*\)"?$/.exec(text)?.[1];
    const start = /^"?([^$`"'*?~]*\/)/.exec(text)?.[1];
    if (pathInShell(scope, searched) !== undefined) noteSweep(scope, pathInShell(scope, searched), false);
    else scope.run.found.unknownRemovals.push({ text, within: pathInShell(scope, start) });
  }
}

/** Whether a command that is run for each file found destroys it. */
function destroys(scope: ShellProcess, words: ReadonlyArray<ExpandedWord>): boolean {
  const [word = "", ...args] = unwrap({ ...scope }, words).words;
  const program = programName(word);
  if (isPosixShell(program)) return args.some((arg) => /(?:^|[\s;&|(])(?:rm|mv)\s/.test(arg ?? ""));
  const { intents } = intentsOf(program, args);
  return intents.some((intent) =>
    "args" in intent
      ? intent.verb === "move"
      : !intent.keepsContent && intent.targets.length > 0 && intent.verb !== "makeDirectory" && intent.verb !== "prune",
  );
}

function placesOf(scope: ShellProcess, { roots, isWhole }: FindCommand): Array<Sweep> {
  return roots.flatMap((root) => pathInShell(scope, root) ?? []).map((path) => ({ path, isWhole }));
}

/** Where the files lie whose names a stage of a pipeline prints. */
export function listedBy({ program, args, scope }: Invoked): ReadonlyArray<Sweep> {
  if (program === "find") return placesOf(scope, readSearch(args));
  const listed = program === "ls" ? readArguments(args, {}).operands : undefined;
  const places = listed?.length === 0 ? ["."] : (listed ?? scope.fed.map(({ path }) => path));
  return places.flatMap((word) => pathInShell(scope, word) ?? []).map((path) => ({ path, isWhole: false }));
}

function* repositoryOf(scope: ShellProcess): AskingDisk<ExpandedWord> {
  for (const directory of scope.directory === undefined ? [] : ancestors(scope.directory)) {
    if ((yield* scope.run.disk.kind(child(directory, ".git"), false)) !== "missing") return directory;
  }
  return scope.directory;
}

function* sweepPathspecs(scope: ShellProcess, specs: ReadonlyArray<ExpandedWord>, isWhole: boolean): AskingDisk<void> {
  const takesAll = isWhole && !specs.some((spec) => spec?.startsWith(":"));
  for (const spec of specs) {
    if (spec === undefined || /^:[!^]/.test(spec)) noteSweep(scope, scope.directory, false);
    else if (spec.startsWith(":")) noteSweep(scope, yield* repositoryOf(scope), isWhole && spec === ":/");
    else for (const place of reachOfPattern(scope, spec)) noteSweep(scope, place.path, takesAll && place.isWhole);
  }
}

function sweepRsync(scope: ShellProcess, words: ReadonlyArray<ExpandedWord>): void {
  const args = readArguments(words, { valued: RSYNC_VALUED });
  if (args.has("n dry-run list-only") || args.operands.length < 2) return;
  const local = args.operands.map((word) => (/^[^/]{2,}:/.test(word ?? "") ? undefined : pathInShell(scope, word)));
  if (args.options.some(([name]) => /^del(?:ete|$)/.test(name))) noteSweep(scope, local.at(-1), false);
  if (!args.has("remove-source-files remove-sent-files")) return;
  for (const source of local.slice(0, -1)) noteSweep(scope, source, !args.has(RSYNC_FILTERS));
}

function sweepTar(scope: ShellProcess, [first, ...rest]: ReadonlyArray<ExpandedWord>): void {
  const words = [first === undefined || first.startsWith("-") ? first : `-${first}`, ...rest];
  const args = readArguments(words, { valued: "f file C directory T files-from X exclude-from exclude I" });
  if (!args.has("remove-files")) return;
  const inner = { ...scope };
  for (const directory of args.values("C directory")) inner.directory = pathInShell(inner, directory);
  if (args.has("T files-from")) noteSweep(scope, inner.directory, false);
  for (const word of args.operands) noteSweep(scope, pathInShell(inner, word), !args.has("X exclude-from exclude"));
}

export function* noteSweeps({ program, args: words, scope }: Invoked): AskingDisk<void> {
  if (program === "find") {
    const search = readSearch(words);
    if (!search.deletes && !search.commands.some((command) => destroys(scope, command))) return;
    const isOnlyAction = search.commands.length + Number(search.deletes) === 1;
    for (const { path, isWhole } of placesOf(scope, search)) noteSweep(scope, path, isWhole && isOnlyAction);
  } else if (program === "xargs") {
    const { operands } = readArguments(words, { valued: XARGS_VALUED, attached: "il", ordered: true });
    if (destroys(scope, [...operands, "{}"]))
      for (const { path, isWhole } of scope.fed) noteSweep(scope, path, isWhole);
    const [name = "", ...args] = operands;
    const { found } = scope.run;
    if (isSkipped(scope)) return;
    if (name === "git")
      found.git.push({ action: args[0] ?? "", args: [...args.slice(1), undefined], directory: scope.directory });
    if (scope.fed.length === 0 && intentsOf(programName(name), args).intents.some(removesTree))
      found.unknownRemovals.push({ text: `xargs ${operands.join(" ")}`, within: undefined });
  } else if (program === "git clean") {
    const args = readArguments(words, { valued: "e exclude" });
    if (!args.has("x X") || args.has("n dry-run h help")) return;
    const hasPaths = args.operands.length > 0;
    const isWhole = (hasPaths || args.has("d")) && !args.has("e exclude");
    yield* sweepPathspecs(scope, hasPaths ? args.operands : ["."], isWhole);
  } else if (program === "git stash") {
    const args = readArguments(words, { valued: "m message" });
    const [action] = args.operands;
    if (!args.has("a all") || /^(?:list|show)$/.test(action ?? "")) return;
    const pathspecs = action === "save" ? [] : args.operands.slice(action === "push" ? 1 : 0);
    yield* sweepPathspecs(scope, pathspecs.length > 0 ? pathspecs : [":/"], true);
  } else if (program === "rsync") sweepRsync(scope, words);
  else if (/^g?tar$/.test(program)) sweepTar(scope, words);
  else if (program === "zip") {
    const args = readArguments(words, { valued: "b n t P" });
    if (!args.has("m move")) return;
    const sources = args.operands.slice(1);
    for (const word of sources) noteSweep(scope, pathInShell(scope, word), !args.has("x exclude i include"));
  }
}
