import * as Effect from "effect/Effect";
import type { ModuleChain } from "../../../domain/gates/contract.ts";
import { type Edge, flowchart } from "../../../domain/gates/graph.ts";
import { importViolations } from "../../../domain/gates/imports.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { parent } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Project } from "../../project/project.ts";
import { scanDescriptors } from "../contracts/lint.ts";
import { Modules } from "../contracts/modules.ts";
import type { Judging } from "../judge/judge.ts";
import { placeImports } from "../judge/source-files.ts";
import { listSources, parseEach, type OnProgress, type Visit } from "./walk.ts";

export interface Graph {
  readonly lines: Array<string>;
  readonly findings: Array<Finding>;
}

export const graph = Effect.fnUntraced(function* (progress?: OnProgress): Effect.fn.Return<Graph, Fault, Judging> {
  const modules = yield* Modules;
  const { show } = yield* Project;
  const placeOf = ([module]: ModuleChain): string => (module === undefined ? "(in no module)" : show(module.directory));
  const view = yield* modules.view();
  const scan = yield* scanDescriptors(view);
  const listed = yield* listSources(view);
  const edges = new Map<string, Edge>();
  const visit: Visit = Effect.fnUntraced(function* (path, outline) {
    const chain = yield* view.chainAt(parent(path));
    const judged = (yield* placeImports(view, path, outline)).map((imported) => ({
      imported,
      found:
        view.gateSettings.imports === "check" ? importViolations(chain, path, imported, view.gateSettings).length : 0,
    }));
    if (outline.isRough === true && judged.some(({ found }) => found > 0)) return "needs-exact";
    for (const { imported, found } of judged) {
      const { target } = imported;
      const from = placeOf(chain);
      const to = target._tag === "Package" ? `(package ${target.name})` : placeOf(imported.chain);
      if (found === 0 && (target._tag !== "Local" || from === to)) continue;
      const key = `${from}\0${to}`;
      edges.set(key, { from, to, violations: found + (edges.get(key)?.violations ?? 0) });
    }
    return undefined;
  });
  const unread = yield* parseEach(scan.modules.length === 0 ? [] : listed.paths, visit, progress, "sketch");
  const places = scan.modules.map((module) => placeOf([module]));
  return {
    lines: flowchart(places, [...edges.values()]),
    findings: [...scan.findings, ...listed.findings, ...unread],
  };
});
