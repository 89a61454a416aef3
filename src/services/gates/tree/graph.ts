import * as Effect from "effect/Effect";
import type { Chain } from "../../../domain/gates/contract.ts";
import { type Edge, flowchart } from "../../../domain/gates/graph.ts";
import { importViolations } from "../../../domain/gates/imports.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { parent } from "../../../domain/paths/paths.ts";
import type { Outline } from "../../../domain/source/outline.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import type { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import type { Sources } from "../../source/sources.ts";
import type { Modules } from "../contracts/modules.ts";
import { makeSourceFiles } from "../judge/source-files.ts";
import { makeDescriptorLint } from "../contracts/lint.ts";
import { makeTreeWalk, type Progress } from "./walk.ts";

export interface ModuleGraph {
  /** The lines of a Mermaid flowchart. A package appears only where importing it is a violation. */
  graph(
    progress?: Progress,
  ): Effect.Effect<{ readonly lines: Array<string>; readonly findings: Array<Finding> }, Fault>;
}

export const makeModuleGraph = Effect.fnUntraced(function* (
  modules: Modules,
): Effect.fn.Return<ModuleGraph, never, Files | Project | ProjectFiles | Sources> {
  const project = yield* Project;
  const sourceFiles = yield* makeSourceFiles;
  const survey = yield* makeDescriptorLint(modules);
  const tree = yield* makeTreeWalk(modules);
  const placeOf = ([module]: Chain): string =>
    module === undefined ? "(in no module)" : project.show(module.directory);

  const graph = Effect.fnUntraced(function* (progress?: Progress) {
    const view = yield* modules.view();
    const scan = yield* survey.scan(view);
    const listed = yield* tree.list(view);
    const edges = new Map<string, Edge>();
    const visit = Effect.fnUntraced(function* (path: string, outline: Outline) {
      const chain = yield* view.chainAt(parent(path));
      for (const imported of yield* sourceFiles.place(view, path, outline)) {
        const { target } = imported;
        const found =
          view.gateSettings.imports === "check" ? importViolations(chain, path, imported, view.gateSettings).length : 0;
        const [from, to] = [
          placeOf(chain),
          target._tag === "Package" ? `(package ${target.name})` : placeOf(imported.chain),
        ];
        if (found === 0 && (target._tag !== "Local" || from === to)) continue;
        const key = `${from}\0${to}`;
        edges.set(key, { from, to, violations: found + (edges.get(key)?.violations ?? 0) });
      }
    });
    const unread = yield* tree.parse(scan.modules.length === 0 ? [] : listed.paths, visit, progress);
    const places = scan.modules.map((module) => placeOf([module]));
    return {
      lines: flowchart(places, [...edges.values()]),
      findings: [...scan.findings, ...listed.findings, ...unread],
    };
  });

  return { graph };
});
