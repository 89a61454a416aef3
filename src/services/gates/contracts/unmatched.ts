// The entries of a contract that match nothing, and so guard nothing.
import * as Effect from "effect/Effect";
import { type DependencyEntry, type Module, pathInModule } from "../../../domain/gates/contract.ts";
import { pathEntry } from "../../../domain/gates/dependencies.ts";
import { coversPlace, separatorFor } from "../../../domain/gates/dependency-entries.ts";
import { tidyPath } from "../../../domain/gates/patterns.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { interfaceFileOf } from "../../../domain/gates/visibility.ts";
import { LIMITS } from "../../../domain/limits.ts";
import { hasWildcard } from "../../../domain/paths/globs.ts";
import { ancestors, child, isWithin, parent, resolve } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { listOrNone, peekLink } from "../../project/peek.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { pause } from "../../session/pauses.ts";
import { Sources } from "../../source/sources.ts";

const exists = (path: string): Effect.Effect<boolean, never, Files> =>
  Files.use((files) => Effect.map(peekLink(files, path), (info) => info !== undefined));

type FilesBelow = (directory: string) => Effect.Effect<ReadonlyArray<string>>;

/** Why an entry of `imports` that is a path has no effect, if it has none. */
const flawOfPath = Effect.fnUntraced(function* (directory: string, entry: DependencyEntry, filesBelow: FilesBelow) {
  const wanted = resolve(directory, entry.bare);
  if (isWithin(directory, wanted)) return "has no effect: imports inside a module are always free";
  if (yield* exists(wanted)) return undefined;
  const candidates =
    entry.glob === undefined
      ? (yield* listOrNone(yield* Files, parent(wanted))).map(({ name }) => child(parent(wanted), name))
      : yield* filesBelow(resolve(directory, entry.glob.up));
  if (candidates.some((path) => coversPlace(entry, directory, path))) return undefined;
  // A build may yet write what git ignores.
  return (yield* (yield* ProjectFiles).isIgnoredDirectory(wanted)) ? undefined : "matches nothing";
});

/** Why an entry that is a package has no effect: `src/views` may be meant as a folder, and `a::b` is no name in Python. */
const flawOfPackage = Effect.fnUntraced(function* (directory: string, entry: DependencyEntry, filesBelow: FilesBelow) {
  const { bare } = entry;
  const sources = yield* Sources;
  const own = (yield* filesBelow(directory)).filter((path) => sources.isSource(path));
  const [importer] = own;
  if (importer === undefined) return undefined;
  const separators = new Set(own.map(separatorFor));
  const isForeign = bare.includes("::") ? !separators.has("::") : bare.includes("/") && !separators.has("/");
  const folders = ancestors(parent(directory), (yield* Project).root).map((above) => resolve(above, bare));
  const [folder] = yield* Effect.filter(folders, exists);
  if (folder === undefined || isWithin(folder, directory))
    return isForeign
      ? `matches nothing: this module's code writes ${[...separators].join(" or ")} between names`
      : undefined;
  const outline = { exports: [], imports: [{ specifier: bare, names: [], typeOnly: false, line: 1 }], complete: true };
  const gaps = yield* sources.gapsIn(importer, outline, yield* sources.importsOf(importer, outline));
  const isUnknown = isForeign || gaps.some(({ _tag }) => _tag === "Unknown");
  return isUnknown ? `names no known package; for the folder, write ${pathEntry(directory, folder)}` : undefined;
});

export const unmatchedEntries = Effect.fnUntraced(function* (
  module: Module,
): Effect.fn.Return<Array<Finding>, Fault, Files | Project | ProjectFiles | Sources> {
  const { show } = yield* Project;
  const projectFiles = yield* ProjectFiles;
  const { directory, file, contract } = module;
  const found: Array<Finding> = [];
  const warn = (line: number | undefined, message: string): void =>
    void found.push({ file: show(file), line, message, isError: false });
  const listings = new Map<string, ReadonlyArray<string>>();
  const filesBelow: FilesBelow = Effect.fnUntraced(function* (top) {
    const paths = listings.get(top) ?? (yield* projectFiles.walk(top, { ignoredFiles: true })).paths;
    listings.set(top, paths);
    yield* pause;
    return paths;
  });

  for (const key of ["readonly", "generated", "sealed"] as const) {
    for (const pattern of contract[key]) {
      if (found.length >= LIMITS.complaintsPerFile || (yield* exists(resolve(directory, tidyPath(pattern.text)))))
        continue;
      const inside = hasWildcard(pattern.text) ? yield* filesBelow(directory) : [];
      if (!inside.some((path) => pattern.matches(pathInModule(module, path))))
        warn(pattern.line, `"${pattern.text}" in ${key} matches nothing`);
    }
  }
  for (const key of ["allow", "deny"] as const) {
    for (const entry of contract[key] ?? []) {
      if (found.length >= LIMITS.complaintsPerFile) break;
      const flaw = yield* (entry.isPath ? flawOfPath : flawOfPackage)(directory, entry, filesBelow);
      if (flaw !== undefined) warn(entry.line, `"${entry.text}" in imports.${key} ${flaw}`);
    }
  }
  const interfaceFile = interfaceFileOf(module);
  if (interfaceFile !== undefined && !(yield* exists(interfaceFile)))
    warn(contract.interfaceFile?.line, `the interface file ${show(interfaceFile)} does not exist`);
  return found.slice(0, Math.max(0, LIMITS.complaintsPerFile - module.flaws.length));
});
