// How a project is divided into packages, and what the entry files of each offer to others.
import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import { placeOfImport } from "../../../domain/gates/dependencies.ts";
import {
  entryFilesOf,
  exportedFiles,
  isManifest,
  type ProjectLayout,
  WORKSPACE_FILES,
} from "../../../domain/gates/draft-places.ts";
import type { DirectoryOffer, ImportUse } from "../../../domain/gates/draft.ts";
import { baseName, child, isWithin, parent } from "../../../domain/paths/paths.ts";
import { readJsonObject } from "../../../domain/settings/json.ts";
import { UNREADABLE_OUTLINE } from "../../../domain/source/outline.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import { Project } from "../../project/project.ts";
import { Sources } from "../../source/sources.ts";
import type { ContractView } from "../contracts/modules.ts";
import { readSource } from "../judge/source-files.ts";

const textAt = (path: string): Effect.Effect<string | undefined, never, Files> =>
  Effect.orElseSucceed(readSource(path), () => undefined);

/** The layout of the source root. Another working tree in it is not ours to draft. */
export const readLayout = Effect.fnUntraced(function* (
  view: ContractView,
  paths: ReadonlyArray<string>,
): Effect.fn.Return<ProjectLayout, Fault, Files | Project> {
  const { root } = yield* Project;
  const top = isWithin(view.sourceRoot, root) ? root : view.sourceRoot;
  const declarations = yield* Effect.filter(WORKSPACE_FILES, ([name, holds]) =>
    Effect.map(textAt(child(root, name)), (text) => text !== undefined && holds.test(text)),
  );
  const isWorkspace = declarations.length > 0;
  const found = yield* view.unignored.walk(isWithin(root, top) ? root : top, { keep: isManifest });
  // A package.json without a name only says what kind of modules its folder holds.
  const manifests = yield* Effect.filter(found.paths, (path) =>
    isWorkspace || baseName(path) !== "package.json"
      ? Effect.succeed(true)
      : Effect.map(textAt(path), (text) => text?.includes('"name"') === true),
  );
  const sources = yield* Effect.filter(paths, (path) => Effect.map(view.treeAt(parent(path)), (tree) => !tree));
  return { top, sources, homes: manifests.map(parent), isWorkspace };
});

/** The source files that a package.json leads to, found as an import of each of its entries would find them. */
const declaredEntries = Effect.fnUntraced(function* (directory: string, layout: ProjectLayout) {
  const text = yield* textAt(child(directory, "package.json"));
  if (text === undefined) return [];
  const { name, exports } = Result.getOrUndefined(readJsonObject(text)) ?? {};
  const subpaths = Object.keys(Predicate.isObject(exports) ? exports : {}).filter((key) => /^\.\/[^*]+$/.test(key));
  const specifiers = typeof name === "string" ? [name, ...subpaths.map((key) => name + key.slice(1))] : ["./"];
  const imports = specifiers.map((specifier) => ({ specifier, names: [], typeOnly: false, line: 1 }));
  const outline = { exports: [], imports, complete: true };
  const resolved = yield* (yield* Sources).importsOf(child(directory, "entry.ts"), outline);
  const places = new Set(resolved.map(placeOfImport));
  return layout.sources.filter((path) => places.has(path) && isWithin(directory, path));
});

const javaEntries = Effect.fnUntraced(function* (directory: string, { sources }: ProjectLayout) {
  const info = child(directory, "src/main/java/module-info.java");
  return exportedFiles(info, (yield* textAt(info)) ?? "", sources);
});

const offeredBy = Effect.fnUntraced(function* (directory: string, entry: string, uses: ReadonlyArray<ImportUse>) {
  const sources = yield* Sources;
  const outline = (yield* sources.outlineOnDisk(entry)) ?? UNREADABLE_OUTLINE;
  const names = (yield* sources.exportsOf(entry, outline)).map(({ name }) => name);
  if (!baseName(entry).startsWith("__init__.")) return names;
  // A Python package passes on what it imports from its own modules.
  const passed = uses.filter(({ importer, place }) => importer === entry && isWithin(directory, place));
  return [...names, ...passed.flatMap((use) => use.names).filter((name) => !name.startsWith("_"))];
});

export const offerOf = Effect.fnUntraced(function* (
  directory: string,
  layout: ProjectLayout,
  uses: ReadonlyArray<ImportUse>,
): Effect.fn.Return<DirectoryOffer, Fault, Files | Sources> {
  const declared = yield* declaredEntries(directory, layout);
  const entries =
    declared.length > 0 ? declared : entryFilesOf(directory, layout.homes.includes(directory), layout.sources);
  const all = [...entries, ...(yield* javaEntries(directory, layout))];
  const names = yield* Effect.forEach(all, (entry) => offeredBy(directory, entry, uses));
  return { soleEntry: declared.length === 1 ? declared[0] : undefined, names: names.flat() };
});
