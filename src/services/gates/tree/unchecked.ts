// What a check had to pass over.
import * as Effect from "effect/Effect";
import { limitsDependencies, limitsOutsiders, type Module } from "../../../domain/gates/contract.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { gapWarnings, isLoss, type MetGap, otherLanguageWarnings } from "../../../domain/gates/unchecked.ts";
import { parent } from "../../../domain/paths/paths.ts";
import type { Outline, ResolvedImport } from "../../../domain/source/outline.ts";
import type { Fault } from "../../ports/fault.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { Sources } from "../../source/sources.ts";
import type { View } from "../contracts/modules.ts";

export function limitsImports(module: Module): boolean {
  return limitsOutsiders(module) || limitsDependencies(module);
}

export const gapsOf = Effect.fnUntraced(function* (
  path: string,
  outline: Outline,
  imports: ReadonlyArray<ResolvedImport>,
): Effect.fn.Return<Array<MetGap>, Fault, Sources> {
  const sources = yield* Sources;
  return (yield* sources.gapsIn(path, outline, imports)).map((gap) => ({ ...gap, path }));
});

/** `others` are the source files in languages that we cannot read. */
export const uncheckedWarnings = Effect.fnUntraced(function* (
  view: View,
  modules: ReadonlyArray<Module>,
  gaps: ReadonlyArray<MetGap>,
  others: ReadonlyArray<string>,
): Effect.fn.Return<Array<Finding>, Fault, Project | ProjectFiles> {
  const { root, show } = yield* Project;
  const projectFiles = yield* ProjectFiles;
  if (!modules.some((module) => limitsImports(module) || module.contract.sealed.length > 0)) return [];
  // What git ignores is written by a build, and holds no contract.
  const absent = new Set(gaps.filter(({ _tag }) => _tag === "NoFile").map(({ cause }) => cause));
  const unbuilt = new Set(yield* Effect.filter(absent, (path) => projectFiles.isIgnoredDirectory(path)));
  const lost = yield* Effect.filter(others, (path) =>
    Effect.map(view.chainAt(parent(path)), (chain) => isLoss(chain, path, root, view.gateSettings.sourceRoot)),
  );
  const open = gaps.filter(({ cause }) => !unbuilt.has(cause));
  return [...gapWarnings(open, show), ...otherLanguageWarnings(lost, show)];
});
