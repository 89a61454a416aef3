// What is wrong with the descriptors themselves.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { type Module, pathIn } from "../../../domain/gates/contract.ts";
import { tidyPath } from "../../../domain/gates/patterns.ts";
import { type Finding, flawsOf } from "../../../domain/gates/report.ts";
import { interfaceFileOf } from "../../../domain/gates/visibility.ts";
import { hasWildcard } from "../../../domain/paths/globs.ts";
import { isWithin, parent, resolve } from "../../../domain/paths/paths.ts";
import { decodeSaved } from "../../../domain/text/text.ts";
import { Files } from "../../ports/files.ts";
import { peekLink } from "../../project/peek.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { pause } from "../../session/pauses.ts";
import { Modules, type View } from "./modules.ts";

interface Scan {
  /** In the order of their paths. */
  readonly modules: ReadonlyArray<Module>;
  readonly findings: ReadonlyArray<Finding>;
}

const warning = (file: string, line: number | undefined, message: string): Finding => ({
  file,
  line,
  message,
  isError: false,
});

const exists = (path: string): Effect.Effect<boolean, never, Files> =>
  Files.use((files) => Effect.map(peekLink(files, path), (info) => info !== undefined));

const namedBelow = Effect.fnUntraced(function* (directory: string) {
  const modules = yield* Modules;
  const keep = (name: string): boolean => modules.isDescriptorName(name);
  return (yield* (yield* ProjectFiles).walk(directory, { keep, ignoredFiles: true })).paths;
});

/** Every module, and what could not be read. */
export const scanDescriptors = Effect.fnUntraced(function* (
  view: View,
): Effect.fn.Return<Scan, never, Modules | Project | ProjectFiles> {
  const { show } = yield* Project;
  const paths = [...(yield* namedBelow(view.gateSettings.sourceRoot)), ...view.undone.map(({ path }) => path)];
  const found: Array<Module> = [];
  const findings: Array<Finding> = [];
  for (const [directory, file] of new Map(paths.map((path) => [parent(path), path]))) {
    const module = yield* Effect.result(view.moduleAt(directory));
    if (Result.isFailure(module)) {
      findings.push({ file: show(file), message: module.failure.message.replace(`${file}: `, ""), isError: true });
    } else if (module.success !== undefined) found.push(module.success);
    yield* pause;
  }
  found.sort((a, b) => (a.directory < b.directory ? -1 : 1));
  return { modules: found, findings: [...findings, ...found.flatMap((module) => flawsOf(module, show))] };
});

/** Paths and patterns that match nothing. */
export const unmatchedPatterns = Effect.fnUntraced(function* (
  module: Module,
): Effect.fn.Return<Array<Finding>, never, Files | Project | ProjectFiles> {
  const { show } = yield* Project;
  const projectFiles = yield* ProjectFiles;
  const { directory, file, contract } = module;
  const found: Array<Finding> = [];
  let inside: ReadonlyArray<string> | undefined;
  for (const key of ["readonly", "generated", "sealed"] as const) {
    for (const pattern of contract[key]) {
      if (yield* exists(resolve(directory, tidyPath(pattern.text)))) continue;
      if (hasWildcard(pattern.text)) {
        inside ??= (yield* projectFiles.walk(directory, { ignoredFiles: true })).paths.map((path) =>
          pathIn(module, path),
        );
        yield* pause;
        if (inside.some((path) => pattern.matches(path))) continue;
      }
      found.push(warning(show(file), pattern.line, `"${pattern.text}" in ${key} matches nothing`));
    }
  }
  const interfaceFile = interfaceFileOf(module);
  if (interfaceFile === undefined || (yield* exists(interfaceFile))) return found;
  return [
    ...found,
    warning(show(file), contract.interfaceFile?.line, `the interface file ${show(interfaceFile)} does not exist`),
  ];
});

const hasFrontmatter = (path: string): Effect.Effect<boolean, never, Files> =>
  Effect.match(
    Files.use((files) => files.read(path, { start: 0, length: 256 })),
    {
      onSuccess: (bytes) => decodeSaved(bytes).trimStart().startsWith("---"),
      onFailure: () => false,
    },
  );

/** Descriptors outside the source root, and a source root that is not there. */
export const uncoveredDescriptors = Effect.fnUntraced(function* (
  view: View,
): Effect.fn.Return<Array<Finding>, never, Files | Modules | Project | ProjectFiles> {
  const { root, show } = yield* Project;
  const { sourceRoot } = view.gateSettings;
  if (isWithin(sourceRoot, root)) return [];
  const outside = yield* Effect.filter(
    (yield* namedBelow(root)).filter((path) => !isWithin(sourceRoot, path)),
    (path) => Effect.match(view.moduleAt(parent(path)), { onSuccess: (module) => !module, onFailure: () => false }),
  );
  const message = `this lies outside the source root, ${show(sourceRoot)}, and has no effect; see gates.sourceRoot`;
  const found = (yield* Effect.filter(outside, hasFrontmatter)).map((path) => warning(show(path), undefined, message));
  if (yield* exists(sourceRoot)) return found;
  return [
    { file: show(sourceRoot), message: "gates.sourceRoot names this directory, which does not exist", isError: true },
    ...found,
  ];
});
