// Finding all descriptors, and those of them that cannot be read or have no effect.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { Module } from "../../../domain/gates/contract.ts";
import { errorAt, type Finding, flawsOf, warningAt } from "../../../domain/gates/report.ts";
import { baseName, isWithin, parent } from "../../../domain/paths/paths.ts";
import { decodeSaved } from "../../../domain/text/text.ts";
import { Files } from "../../ports/files.ts";
import { peekLink } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import { pause } from "../../session/pauses.ts";
import { Modules, type ContractView } from "./modules.ts";

interface ContractScan {
  /** In the order of their paths. */
  readonly modules: ReadonlyArray<Module>;
  readonly findings: ReadonlyArray<Finding>;
}

/** The files with a descriptor's name at or below a directory. */
const namedBelow = Effect.fnUntraced(function* (view: ContractView, top: string) {
  const modules = yield* Modules;
  const { root } = yield* Project;
  const keep = (name: string): boolean => modules.isDescriptorName(name);
  // A walk from above misses a project that lies in an ignored place.
  const starts = top !== root && isWithin(top, root) ? [top, root] : [top];
  const walks = yield* Effect.forEach(starts, (start) => view.unignored.walk(start, { keep, ignoredFiles: true }));
  const tracked = (yield* modules.trackedThoughIgnored).filter((path) => keep(baseName(path)));
  return [...walks.flatMap(({ paths }) => paths), ...tracked, ...view.undone].filter((path) => isWithin(top, path));
});

/** Every module at or below `top`, and what could not be read. */
export const scanDescriptors = Effect.fnUntraced(function* (
  view: ContractView,
  top: string = view.sourceRoot,
): Effect.fn.Return<ContractScan, never, Modules | Project> {
  const { show } = yield* Project;
  const paths = yield* namedBelow(view, top);
  const found: Array<Module> = [];
  const findings: Array<Finding> = [];
  for (const [directory, file] of new Map(paths.map((path) => [parent(path), path]))) {
    const module = yield* Effect.result(view.moduleAt(directory));
    if (Result.isFailure(module)) {
      findings.push(errorAt(show(file), module.failure.message.replace(`${file}: `, "")));
    } else if (module.success !== undefined) found.push(module.success);
    yield* pause;
  }
  found.sort((a, b) => (a.directory < b.directory ? -1 : 1));
  return { modules: found, findings: [...findings, ...found.flatMap((module) => flawsOf(module, show))] };
});

/** Descriptors outside the source root, and a source root that is not there. */
export const uncoveredDescriptors = Effect.fnUntraced(function* (
  view: ContractView,
): Effect.fn.Return<Array<Finding>, never, Files | Modules | Project> {
  const { root, show } = yield* Project;
  const { sourceRoot } = view;
  if (isWithin(sourceRoot, root)) return [];
  const files = yield* Files;
  const isIdle = Effect.fnUntraced(function* (path: string) {
    if (isWithin(sourceRoot, path) || (yield* view.moduleAt(parent(path))) !== undefined) return false;
    const start = decodeSaved(yield* files.read(path, { start: 0, length: 256 }));
    return start.trimStart().startsWith("---");
  });
  const idle = yield* Effect.filter(yield* namedBelow(view, root), (path) =>
    Effect.orElseSucceed(isIdle(path), () => false),
  );
  const message = `this lies outside the source root, ${show(sourceRoot)}, and has no effect; see gates.sourceRoot`;
  const found = idle.map((path) => warningAt(show(path), message));
  if (yield* peekLink(files, sourceRoot)) return found;
  return [errorAt(show(sourceRoot), "gates.sourceRoot names this directory, which does not exist"), ...found];
});
