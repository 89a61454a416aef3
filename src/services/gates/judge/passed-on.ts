// A sealed file or an interface file gains an export without being changed, if it has `export *` of the file that gains it.
import * as Effect from "effect/Effect";
import { isSealedBy, type Module, type ModuleChain } from "../../../domain/gates/contract.ts";
import { addedExports, exportLimit, exportViolations } from "../../../domain/gates/exports.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { interfaceFileOf } from "../../../domain/gates/visibility.ts";
import { parent } from "../../../domain/paths/paths.ts";
import { languageOf } from "../../../domain/source/registry.ts";
import { type Export, STAR_EXPORT } from "../../../domain/source/outline.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import { type Overlay, Sources } from "../../source/sources.ts";
import type { ContractView } from "../contracts/modules.ts";
import { resolvedExports, sourceOrEmpty } from "./source-files.ts";

/** Whether the modules around a file limit the exports of some other file, which may pass on those of this one. */
export function mayBePassedOn(chain: ModuleChain, path: string): boolean {
  const limitsOneFile = ({ contract }: Module): boolean =>
    contract.sealed.length > 0 || (contract.interfaceFile !== undefined && contract.visible !== undefined);
  return languageOf(path)?.hasStarExports === true && chain.some(limitsOneFile);
}

/** The sealed files and the interface files of these modules. */
const limitedFiles = Effect.fnUntraced(function* (view: ContractView, chain: ModuleChain) {
  const found = new Set(chain.flatMap((module) => interfaceFileOf(module) ?? []));
  for (const module of chain.filter(({ contract }) => contract.sealed.length > 0)) {
    for (const path of (yield* view.unignored.walk(module.directory)).paths)
      if (isSealedBy(module, path)) found.add(path);
  }
  return [...found].filter((path) => languageOf(path)?.hasStarExports === true);
});

/** Gives the judge of the exports that a file gains in one step, which leads from the files `earlier` to the files `later`. */
export function passedOnJudge(
  view: ContractView,
  earlier: Overlay,
  later: Overlay,
): (path: string, added: ReadonlyArray<Export>) => Effect.Effect<Array<Violation>, Fault, Files | Sources> {
  const gainedIn = Effect.fnUntraced(function* (file: string) {
    const limit = exportLimit(yield* view.chainAt(parent(file)), file);
    // A file that the step itself changes is judged as a change.
    if (limit === undefined || (yield* later(file)) !== undefined) return [];
    const text = yield* sourceOrEmpty(file);
    if (!STAR_EXPORT.test(text)) return [];
    const outline = yield* (yield* Sources).outline(file, text);
    const had = yield* resolvedExports(file, outline, earlier);
    return exportViolations(limit, file, addedExports(had, yield* resolvedExports(file, outline, later)));
  });
  const byModule = new Map<string | undefined, ReadonlyArray<Violation>>();

  return Effect.fnUntraced(function* (path, added) {
    if (added.length === 0) return [];
    const chain = yield* view.chainAt(parent(path));
    const gained =
      byModule.get(chain[0]?.directory) ?? (yield* Effect.forEach(yield* limitedFiles(view, chain), gainedIn)).flat();
    byModule.set(chain[0]?.directory, gained);
    const lines = new Map(added.map(({ name, line }) => [name, line]));
    const starLine = lines.get("*");
    return gained.flatMap((violation) => {
      const line = lines.get(violation.name) ?? starLine;
      return line === undefined ? [] : [{ ...violation, path, line, passedOnBy: violation.path }];
    });
  });
}
