// What a check had to pass over.
import * as Effect from "effect/Effect";
import { limitsDependencies, limitsOutsiders, limitsSource, type Module } from "../../../domain/gates/contract.ts";
import { withoutExtension } from "../../../domain/gates/dependency-entries.ts";
import { importViolations, type PlacedImport } from "../../../domain/gates/imports.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { gapWarnings, isLoss, type MetGap, otherLanguageWarnings } from "../../../domain/gates/unchecked.ts";
import { isWithin, parent, rootOf } from "../../../domain/paths/paths.ts";
import type { Outline } from "../../../domain/source/outline.ts";
import { ANY_NAME } from "../../../domain/source/script/members.ts";
import { localFile } from "../../../domain/source/targets.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { Sources } from "../../source/sources.ts";
import type { ContractView } from "../contracts/modules.ts";
import { exportedNamesAt } from "../judge/source-files.ts";

export function limitsImports(module: Module): boolean {
  return limitsOutsiders(module) || limitsDependencies(module);
}

/** An import that is passed on whole is a gap if some module on its way leaves one of its exports unlisted. */
const escapeOf = Effect.fnUntraced(function* (view: ContractView, path: string, imported: PlacedImport) {
  const { escapesAt: line, specifier, target } = imported;
  if (line === undefined || imported.chain.length === 0) return [];
  const exported = yield* exportedNamesAt(localFile(target));
  const given = (exported ?? [ANY_NAME]).filter((name) => name !== "*");
  const names = given.map((name) => ({ name, line, typeOnly: false }));
  const violations = importViolations([], path, { ...imported, names }, view.gateSettings);
  const hidden = violations.find(({ rule }) => rule === "hidden");
  return hidden === undefined ? [] : [{ _tag: "Escapes", cause: hidden.module.directory, specifier, line } as const];
});

/** Rust keeps a module's own code in `pay.rs`, which lies beside the directory `pay` and so outside its contract. */
const besideModule = Effect.fnUntraced(function* (view: ContractView, path: string, imported: PlacedImport) {
  if (!path.endsWith(".rs")) return [];
  const moduleBeside = (file: string | undefined): Effect.Effect<Module | undefined, Fault> =>
    file?.endsWith(".rs") === true ? view.moduleAt(withoutExtension(file)) : Effect.undefined;
  const [from, to] = [yield* moduleBeside(path), yield* moduleBeside(localFile(imported.target))];
  const [found] = [
    ...(from ? importViolations([from], path, { ...imported, chain: [] }, view.gateSettings) : []),
    ...(to ? importViolations([], path, { ...imported, chain: [to] }, view.gateSettings) : []),
  ].filter(({ rule }) => rule !== "interfaceFile");
  return found === undefined
    ? []
    : [{ _tag: "Beside", cause: found.module.directory, specifier: found.name, line: found.line } as const];
});

export const gapsOf = Effect.fnUntraced(function* (
  view: ContractView,
  path: string,
  outline: Outline,
  imports: ReadonlyArray<PlacedImport>,
): Effect.fn.Return<Array<MetGap>, Fault, Files | Sources> {
  const gaps = [...(yield* (yield* Sources).gapsIn(path, outline, imports))];
  for (const imported of imports.filter(({ escapesAt }) => escapesAt !== undefined || path.endsWith(".rs")))
    gaps.push(...(yield* escapeOf(view, path, imported)), ...(yield* besideModule(view, path, imported)));
  return gaps.map((gap) => ({ ...gap, path }));
});

/** `others` are the source files in languages that we cannot read. */
export const uncheckedWarnings = Effect.fnUntraced(function* (
  view: ContractView,
  modules: ReadonlyArray<Module>,
  gaps: ReadonlyArray<MetGap>,
  others: ReadonlyArray<string>,
): Effect.fn.Return<Array<Finding>, Fault, Project | ProjectFiles> {
  const { root, show } = yield* Project;
  const projectFiles = yield* ProjectFiles;
  if (!modules.some(limitsSource)) return [];
  // What git ignores is written by a build, and holds no contract.
  const absent = new Set(gaps.filter(({ _tag }) => _tag === "NoFile").map(({ cause }) => cause));
  const unbuilt = new Set(yield* Effect.filter(absent, (path) => projectFiles.isIgnoredDirectory(path)));
  const lost = yield* Effect.filter(others, (path) =>
    Effect.map(view.chainAt(parent(path)), (chain) => isLoss(chain, path, root, view.gateSettings.sourceRoot)),
  );
  const mayCross = ({ path }: MetGap, below: string): boolean =>
    modules.some((module) =>
      isWithin(module.directory, path)
        ? limitsDependencies(module) && !isWithin(module.directory, below)
        : limitsOutsiders(module) && (isWithin(below, module.directory) || isWithin(module.directory, below)),
    );
  const open = gaps.filter((gap) =>
    gap._tag === "Unfollowed" ? mayCross(gap, gap.below ?? rootOf(root)) : !unbuilt.has(gap.cause),
  );
  return [...gapWarnings(open, show), ...otherLanguageWarnings(lost, show)];
});
