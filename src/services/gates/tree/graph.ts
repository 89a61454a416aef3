import * as Effect from "effect/Effect";
import type { Chain } from "../../../domain/gates/contract.ts";
import { type Edge, flowchart } from "../../../domain/gates/graph.ts";
import { importViolations } from "../../../domain/gates/imports.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { parent } from "../../../domain/paths/paths.ts";
import type { Outline } from "../../../domain/source/outline.ts";
import type { Fault } from "../../ports/fault.ts";
import { Project } from "../../project/project.ts";
import { scanDescriptors } from "../contracts/lint.ts";
import { Modules } from "../contracts/modules.ts";
import type { Judging } from "../judge/judge.ts";
import { placeImports } from "../judge/source-files.ts";
import { listSources, parseEach, type Progress } from "./walk.ts";

export interface Graph {
  readonly lines: Array<string>;
  readonly findings: Array<Finding>;
}

export const graph = Effect.fnUntraced(function* (progress?: Progress): Effect.fn.Return<Graph, Fault, Judging> {
  const modules = yield* Modules;
  const { show } = yield* Project;
  const placeOf = ([module]: Chain): string => (module === undefined ? "(in no module)" : show(module.directory));
  const view = yield* modules.view();
  const scan = yield* scanDescriptors(view);
  const listed = yield* listSources(view);
  const edges = new Map<string, Edge>();
  const visit = Effect.fnUntraced(function* (path: string, outline: Outline) {
    const chain = yield* view.chainAt(parent(path));
    for (const imported of yield* placeImports(view, path, outline)) {
      const { target } = imported;
      const found =
        view.gateSettings.imports === "check" ? importViolations(chain, path, imported, view.gateSettings).length : 0;
      const from = placeOf(chain);
      const to = target._tag === "Package" ? `(package ${target.name})` : placeOf(imported.chain);
      if (found === 0 && (target._tag !== "Local" || from === to)) continue;
      const key = `${from}\0${to}`;
      edges.set(key, { from, to, violations: found + (edges.get(key)?.violations ?? 0) });
    }
  });
  const unread = yield* parseEach(scan.modules.length === 0 ? [] : listed.paths, visit, progress);
  const places = scan.modules.map((module) => placeOf([module]));
  return {
    lines: flowchart(places, [...edges.values()]),
    findings: [...scan.findings, ...listed.findings, ...unread],
  };
});
