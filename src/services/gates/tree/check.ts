// `belay check`: the contracts against a whole tree.
import * as Effect from "effect/Effect";
import type { CheckResult } from "../../../domain/gates/check-output.ts";
import { limitsDependencies, limitsOutsiders } from "../../../domain/gates/contract.ts";
import { placeOfImport } from "../../../domain/gates/dependencies.ts";
import { exportViolations, visibleLimit } from "../../../domain/gates/exports.ts";
import { isGenerated } from "../../../domain/gates/readonly.ts";
import { type Finding, flawsOf, unlistedExports } from "../../../domain/gates/report.ts";
import { type MetGap } from "../../../domain/gates/unchecked.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { isWithin, parent } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Project } from "../../project/project.ts";
import { Sources } from "../../source/sources.ts";
import { danglingNames } from "../contracts/dangling.ts";
import { scanDescriptors, uncoveredDescriptors } from "../contracts/lint.ts";
import { Modules } from "../contracts/modules.ts";
import { unmatchedEntries } from "../contracts/unmatched.ts";
import type { Judging } from "../judge/judge.ts";
import { importViolationsIn, placeImports } from "../judge/source-files.ts";
import { gapsOf, uncheckedWarnings } from "./unchecked.ts";
import { listSources, parseEach, type OnProgress, type Visit } from "./walk.ts";

export const checkProject = Effect.fnUntraced(function* (
  progress?: OnProgress,
): Effect.fn.Return<CheckResult, Fault, Judging> {
  const modules = yield* Modules;
  const { show } = yield* Project;
  const sources = yield* Sources;
  const view = yield* modules.view();
  const listed = yield* listSources(view);
  const scan = yield* scanDescriptors(view);
  const guarded = scan.modules.filter(limitsOutsiders);
  const checksImports = view.gateSettings.imports === "check";
  const wanted = yield* Effect.filter(listed.paths, (path) =>
    Effect.map(
      view.chainAt(parent(path)),
      (chain) =>
        visibleLimit(chain, path) !== undefined ||
        (checksImports && (chain.some(limitsDependencies) || guarded.some((one) => !isWithin(one.directory, path)))),
    ),
  );

  const violations: Array<Array<Violation>> = [];
  const unlisted: Array<Array<Violation>> = [];
  const gaps: Array<Array<MetGap>> = [];
  const exported = new Map<string, ReadonlyArray<string>>();
  const imported = new Map<string, Set<string>>();
  const visit: Visit = Effect.fnUntraced(function* (path, outline) {
    if (checksImports) {
      const imports = yield* placeImports(view, path, outline);
      const found = yield* importViolationsIn(view, path, imports);
      const met = yield* gapsOf(view, path, outline, imports);
      const isSuspect = found.length > 0 || met.some(({ _tag }) => _tag === "Escapes" || _tag === "Beside");
      if (outline.isRough === true && isSuspect) return "needs-exact";
      violations.push(found);
      for (const one of imports) {
        const place = placeOfImport(one);
        if (place === undefined) continue;
        for (const { name } of one.names) imported.set(name, (imported.get(name) ?? new Set<string>()).add(place));
      }
      gaps.push(met);
    }
    const chain = yield* view.chainAt(parent(path));
    if (!chain.some(limitsOutsiders)) return undefined;
    const exports = yield* sources.exportsOf(path, outline);
    const names = exports.map(({ name }) => name);
    if (outline.complete) exported.set(path, names);
    const limit = visibleLimit(chain, path);
    if (limit !== undefined && !isGenerated(chain, path)) unlisted.push(exportViolations(limit, path, exports));
    return undefined;
  });
  yield* sources.refresh;
  const unread = yield* parseEach(wanted, visit, progress, "sketch");

  const findings = [scan.findings, listed.findings, yield* uncoveredDescriptors(view)];
  findings.push(yield* danglingNames(scan.modules, { exported, imported: checksImports ? imported : undefined }));
  for (const module of scan.modules) findings.push(yield* unmatchedEntries(module));
  findings.push(yield* uncheckedWarnings(view, scan.modules, gaps.flat(), listed.others));
  return {
    violations: violations.flatMap((found) => found.sort((a, b) => a.line - b.line)),
    findings: [...findings, unread, unlistedExports(unlisted.flat(), show)].flat(),
    files: listed.paths.length,
    contracts: scan.modules.length,
  };
});

export const errorsAround = Effect.fnUntraced(function* (
  path: string,
): Effect.fn.Return<Array<Finding>, Fault, Files | Modules | Project> {
  const { show } = yield* Project;
  const view = yield* (yield* Modules).view();
  const chain = yield* view.chainAt(yield* (yield* Files).realPath(path));
  return chain.flatMap((module) => flawsOf(module, show)).filter(({ isError }) => isError);
});
