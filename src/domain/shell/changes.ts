// What a program is told to do, set against the disk, gives the paths that will change.
import { ancestors, baseName, child, parent, resolve } from "../paths/paths.ts";
import type { EntryKind, AskingDisk } from "./questions.ts";
import { believe, mayDoAnything, unproved } from "./reach.ts";
import type { ShellWrite } from "./script.ts";
import { type ExpandedWord, isSure, pathInShell, type ShellProcess } from "./state.ts";
import { type Intent, type Transfer, transferEnds, type WriteVerb } from "./writers.ts";
import { noteSweep } from "./sweeps.ts";

const DEVICE = /^\/(?:dev\/(?!shm\/)|proc\/self\/fd\/)/;

const SINK = /^\/dev\/(?:null|stdout|stderr)$/;

function record(scope: ShellProcess, write: ShellWrite, becomes: EntryKind | "missing" | undefined): void {
  const { found, disk } = scope.run;
  if (DEVICE.test(write.path)) return;
  const key = `${write.kind} ${write.path}`;
  const earlier = found.writes.get(key);
  if (earlier === undefined || (earlier.onlyMetadata && !write.onlyMetadata)) found.writes.set(key, write);
  if (!write.keepsContent && write.kind !== "removal") scope.run.overwritten.add(write.path);
  found.hereDocuments.delete(write.path);
  if (becomes !== undefined) disk.assume(write.path, becomes);
}

function* makeDirectory(scope: ShellProcess, path: string): AskingDisk<void> {
  for (const directory of ancestors(path)) {
    if ((yield* scope.run.disk.kind(directory, true)) !== "missing") return;
    scope.run.disk.assume(directory, "directory");
    scope.run.found.made.push(directory);
  }
}

/** Says whether the change is listed. */
function* change(scope: ShellProcess, verb: WriteVerb, write: Omit<ShellWrite, "kind">): AskingDisk<boolean> {
  const { disk } = scope.run;
  const { path } = write;
  if (verb === "makeDirectory") {
    yield* makeDirectory(scope, path);
    return true;
  }
  if (DEVICE.test(path)) return false;
  const kind = yield* disk.kind(path, verb === "write" || verb === "modify" || verb === "replace");
  if (verb === "write") {
    if (kind !== "directory") record(scope, { ...write, kind: "content" }, kind === "missing" ? "file" : undefined);
    return kind !== "directory";
  }
  if (kind === "missing" || kind === "unknown") return false;
  if (verb === "modify" || verb === "replace") {
    if (kind === "file") record(scope, { ...write, kind: verb === "modify" ? "content" : "entry" }, undefined);
    return kind === "file";
  }
  const isEmpty = verb === "prune" && kind === "directory" && (yield* disk.list(path)).length === 0;
  const goes = verb === "removeTree" || isEmpty || (verb === "remove" && kind !== "directory");
  if (goes) record(scope, { ...write, kind: "removal" }, "missing");
  return goes;
}

function overwrites({ verb, args }: Transfer, by: string): boolean {
  const isForced = args.has("f force b backup");
  if (verb === "link" || by === "git mv") return isForced;
  const holdsBack = args.has("n no-clobber u") || args.values("update").some((value) => value !== "all");
  return !holdsBack && (!args.has("i interactive") || (verb === "move" && isForced));
}

/** One source arrives at `path`. Says whether it does. */
function* land(
  scope: ShellProcess,
  transfer: Transfer,
  source: ExpandedWord,
  path: string,
  by: string,
): AskingDisk<boolean> {
  const { disk } = scope.run;
  const { verb, args } = transfer;
  if (source === path) return false;
  // A missing source counts as a file: an earlier command, or a call beside this one, may make it.
  const arriving = source === undefined || verb === "link" ? "file" : yield* disk.kind(source, verb !== "move");
  const isTree = arriving === "directory";
  const copiesTrees = verb === "copy" && args.has("r R recursive a archive");
  if (isTree && verb !== "move" && !copiesTrees) return false;
  // A link may arrive, and a later write go through it.
  scope.run.reach.guessed ||= arriving !== "file" || copiesTrees;
  const present = yield* disk.kind(path, isTree);
  if (present === "unknown") return false;
  if (present === "missing") {
    record(scope, { path, kind: "entry", by }, verb === "link" ? undefined : isTree ? "directory" : "file");
    return true;
  }
  if (isTree && present === "directory" && source !== undefined) {
    if (verb === "move") {
      const isEmpty = (yield* disk.list(path)).length === 0;
      if (isEmpty) record(scope, { path, kind: "entry", by }, undefined);
      return isEmpty;
    }
    // The listing lacks what earlier commands put there.
    unproved(scope);
    for (const { name, kind } of yield* disk.list(source)) {
      // A link inside a tree is copied as a link.
      yield* land(scope, transfer, kind === "link" ? undefined : child(source, name), child(path, name), by);
    }
    return true;
  }
  if (isTree || present === "directory" || !overwrites(transfer, by)) return false;
  const writesThrough = verb === "copy" && !args.has("remove-destination l link s symbolic-link b backup");
  record(scope, { path, kind: writesThrough ? "content" : "entry", by }, undefined);
  return true;
}

/** Where a source goes inside a directory. */
function nameInside(scope: ShellProcess, { verb, args }: Transfer, source: string): string {
  if (args.has("parents")) return `./${source}`;
  // The cp of macOS reads `dir/` as the directory's contents.
  if (verb === "copy" && source.endsWith("/") && scope.run.platform === "darwin") return ".";
  const name = baseName(source.replace(/(?<!\/)\/+$/, ""));
  return name === ".." ? "." : name;
}

function* transferAll(scope: ShellProcess, transfer: Transfer, by: string): AskingDisk<void> {
  const { verb, args } = transfer;
  const { sources, destination: written, isDirectory } = transferEnds(transfer);
  const target = pathInShell(scope, written);
  const follows = !(verb === "link" && args.has("n h no-dereference"));
  const kind = target === undefined ? "unknown" : yield* scope.run.disk.kind(target, follows);
  const first = written?.endsWith("/") ? pathInShell(scope, sources[0]) : undefined;
  const isFileIntoDirectory = first !== undefined && (yield* scope.run.disk.kind(first, true)) !== "directory";
  const mustBeDirectory = isDirectory || isFileIntoDirectory;
  if (mustBeDirectory && kind === "file") return unproved(scope);
  const isInside = !args.has("T no-target-directory") && (mustBeDirectory || kind === "directory");
  // Had the command that makes the directory not run, the source would take its name.
  if (isInside && !mustBeDirectory && target !== undefined && scope.run.disk.isAssumed(target)) unproved(scope);
  if (verb === "install" && args.has("D") && target !== undefined) {
    yield* makeDirectory(scope, isInside ? target : parent(target));
  }
  for (const word of sources) {
    const source = pathInShell(scope, word);
    const inside = target === undefined || !word ? undefined : resolve(target, nameInside(scope, transfer, word));
    const path = kind === "unknown" ? undefined : isInside ? inside : target;
    const lands = path === undefined || (yield* land(scope, transfer, verb === "link" ? undefined : source, path, by));
    if (!lands || path === undefined || DEVICE.test(path)) unproved(scope);
    if (!lands || verb !== "move" || source === undefined) continue;
    scope.run.found.moves.push({ from: source, to: path });
    if (!(yield* change(scope, "removeTree", { path: source, by }))) unproved(scope);
  }
}

export function* applyIntent(scope: ShellProcess, intent: Intent, by: string): AskingDisk<void> {
  const words = "args" in intent ? [...intent.args.operands, transferEnds(intent).destination] : intent.targets;
  if (intent.verb === "write" && words.every((word) => SINK.test(word ?? ""))) return;
  scope.run.reach.readOnly = false;
  believe(scope);
  if (words.some((word) => pathInShell(scope, word) === undefined)) mayDoAnything(scope);
  // Behind a link, `..` leads elsewhere than the text says.
  if (words.some((word) => /[^./]\/+\.\.(?:\/|$)/.test(word ?? ""))) unproved(scope);
  if (!isSure(scope)) return unproved(scope);
  if ("args" in intent) return yield* transferAll(scope, intent, by);
  for (const target of intent.targets) {
    const path = pathInShell(scope, target);
    if (path === undefined) continue;
    if (intent.suffix && (yield* scope.run.disk.kind(path, true)) === "file") {
      record(scope, { path: path + intent.suffix, kind: "entry", by }, "file");
    }
    if (target?.endsWith("/") && (yield* scope.run.disk.kind(path, false)) === "link") {
      unproved(scope);
      // `rm -r link/` empties the directory that the link leads to.
      if (intent.verb === "removeTree") noteSweep(scope, path, true);
    }
    const { keepsContent, onlyMetadata } = intent;
    const write = { path, by, ...(keepsContent && { keepsContent }), ...(onlyMetadata && { onlyMetadata }) };
    if (!(yield* change(scope, intent.verb, write)) && !SINK.test(path)) unproved(scope);
  }
}
