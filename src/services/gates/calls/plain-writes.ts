// The readonly gate for what a call shows it will write, before it runs.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { Target } from "../../../domain/call/tool-call.ts";
import { gitCalls } from "../../../domain/gates/git-origin.ts";
import { changesOurSettings, settingsViolation } from "../../../domain/gates/readonly.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { ancestors, baseName, child, isWithin, parent, relative } from "../../../domain/paths/paths.ts";
import type { ShellScript, ShellWrite } from "../../../domain/shell/script.ts";
import { toBytes } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import type { FileVersion } from "../../project/changed-file.ts";
import { listOrNone } from "../../project/peek.ts";
import type { Project } from "../../project/project.ts";
import { fileOf, versionOnDisk } from "../../project/versions.ts";
import { Modules, type ContractView } from "../contracts/modules.ts";
import { readonlyAt } from "../judge/judge.ts";
import { Breaches } from "./breaches.ts";

const UNKNOWN_CONTENT = fileOf(Effect.undefined);
/** Stands for whatever replaces a whole file, which will hardly begin with the same frontmatter. */
const OTHER_CONTENT = fileOf(Effect.succeed(new Uint8Array()));
const MOST_RESTORE_SOURCES = 16;

/** By each name that the file goes by on the way through its links. */
export const readonlyForTarget = Effect.fnUntraced(function* (
  view: ContractView,
  { path, named }: Target,
  after: FileVersion | undefined,
): Effect.fn.Return<Violation | undefined, Fault, Files | Modules | Project> {
  const files = yield* Files;
  const names = new Set([path]);
  for (const above of named === path ? [] : ancestors(parent(named))) {
    names.add(child(yield* files.realPath(above), relative(above, named) ?? ""));
  }
  for (const name of names) {
    const violation = yield* readonlyAt(view, name, after);
    // A name that differs from the real one only in letter case is no second descriptor.
    if (violation !== undefined && (name === path || violation.rule !== "new-descriptor")) return violation;
  }
  return undefined;
});

/** The readonly files in a directory that is about to go, and whether it holds new breaches, which may. */
const below = Effect.fnUntraced(function* (view: ContractView, top: string) {
  const breaches = yield* Breaches;
  const files = yield* Files;
  const modules = yield* Modules;
  const { sourceRoot } = view;
  const queue = isWithin(top, sourceRoot) ? [sourceRoot] : isWithin(sourceRoot, top) ? [top] : [];
  const violations: Array<Violation> = [];
  let restores = false;
  const judge = Effect.fnUntraced(function* (path: string) {
    const violation = yield* readonlyAt(view, path, undefined);
    if (violation === undefined) return;
    if (yield* breaches.wouldRestore(path, undefined)) restores = true;
    else violations.push(violation);
  });
  for (const path of modules.settingsFiles) if (isWithin(top, path)) yield* judge(path);
  const known = [...modules.seen().keys()];
  const ownTree = yield* view.treeAt(parent(top));
  for (const directory of queue) {
    // A working tree may go as a whole: its contracts bind what is done inside it.
    const isOtherTree = (yield* view.treeAt(directory)) !== ownTree;
    const chain = yield* view.chainAt(isOtherTree ? parent((yield* view.treeAt(directory)) ?? top) : directory);
    const hasLists = chain.some(({ contract }) => contract.readonly.length > 0);
    const mayHoldModules =
      !isOtherTree && (known.some((one) => isWithin(directory, one)) || !(yield* view.isIgnored(directory)));
    if (!hasLists && !mayHoldModules) continue;
    for (const { name, kind } of yield* listOrNone(files, directory)) {
      const path = child(directory, name);
      if (kind === "directory" && name !== "node_modules" && name !== ".git") queue.push(path);
      if (kind !== "directory" && (hasLists || modules.isDescriptorName(name))) yield* judge(path);
    }
    yield* Effect.yieldNow;
  }
  return { violations, restores };
});

/** A copy or a move of a file with the old content, or git's own copy of it. The audit checks the outcome. */
const copiesBack = Effect.fnUntraced(function* (script: ShellScript, { by }: ShellWrite, path: string) {
  const breaches = yield* Breaches;
  const files = yield* Files;
  if (!(yield* breaches.stands(path))) return false;
  if (gitCalls(script).some(({ action }) => action === "show")) return true;
  const copies =
    ["cp", "mv", "git mv", "install"].includes(by) || script.commands.some(({ program }) => program === "cat");
  for (const source of copies ? script.named.slice(0, MOST_RESTORE_SOURCES) : []) {
    const version = yield* Effect.orElseSucceed(versionOnDisk(files, source), () => undefined);
    if (version !== undefined && (yield* breaches.wouldRestore(path, version))) return true;
  }
  return false;
});

/** Settings take effect at the next start, so a write of unknown content is refused if the file or the command has our keys. */
const blindSettingsWrite = Effect.fnUntraced(function* (view: ContractView, { commands }: ShellScript, path: string) {
  if (!(yield* Modules).isSettingsFile(path) || view.gateSettings.descriptorReadonly === "off") return undefined;
  const namesKey = commands.some(({ args }) =>
    args.some((arg) => /(?<![\w/-])(?:belay|module.?gates?)\b/i.test(arg ?? "")),
  );
  return namesKey || changesOurSettings(yield* view.bytesAt(path), undefined) ? settingsViolation(path) : undefined;
});

/** For one plain write of a command. Putting back what a breach replaced is let through. */
export const readonlyForShell = Effect.fnUntraced(function* (
  view: ContractView,
  script: ShellScript,
  write: ShellWrite,
): Effect.fn.Return<ReadonlyArray<Violation>, Fault, Breaches | Files | Modules | Project> {
  const breaches = yield* Breaches;
  const files = yield* Files;
  const named = write.path;
  const info = yield* Effect.result(files.lstat(named));
  // The command cannot reach a path that we cannot look at.
  if (Result.isFailure(info)) return [];
  const kind = info.success?.kind;
  const staysAtLink = kind === "link" && write.kind !== "content";
  const path = staysAtLink
    ? child(yield* files.realPath(parent(named)), baseName(named))
    : yield* files.realPath(named);
  if (write.kind === "removal") {
    const inside = kind === "directory" ? yield* below(view, path) : undefined;
    if (inside !== undefined && (inside.violations.length > 0 || inside.restores)) return inside.violations;
    if (yield* breaches.wouldRestore(path, undefined)) return [];
    const violation = yield* readonlyForTarget(view, { path, named }, undefined);
    return violation === undefined ? [] : [violation];
  }
  const given = script.hereDocuments.find((document) => document.path === named)?.content;
  const known = given === undefined ? undefined : fileOf(Effect.succeed(toBytes(given)));
  const after = known ?? (write.by === ">" ? OTHER_CONTENT : UNKNOWN_CONTENT);
  const violation =
    (yield* readonlyForTarget(view, { path, named }, after)) ??
    (known === undefined && write.keepsContent !== true ? yield* blindSettingsWrite(view, script, path) : undefined);
  if (violation === undefined) return [];
  const restores = yield* known === undefined ? copiesBack(script, write, path) : breaches.wouldRestore(path, known);
  return restores ? [] : [violation];
});
