// How a project is divided into packages.
import * as Effect from "effect/Effect";
import { isManifest, type ProjectLayout, WORKSPACE_FILES } from "../../../domain/gates/draft-places.ts";
import { baseName, child, isWithin, parent } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import { Project } from "../../project/project.ts";
import type { ContractView } from "../contracts/modules.ts";
import { readSource } from "../judge/source-files.ts";

export const textAt = (path: string): Effect.Effect<string | undefined, never, Files> =>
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
