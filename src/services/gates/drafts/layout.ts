// How a project is divided, and whether gates can be made to see all of it.
import * as Effect from "effect/Effect";
import { isManifest, type Layout, packagesIn, WORKSPACE_FILES } from "../../../domain/gates/draft-places.ts";
import { withWholeProject } from "../../../domain/gates/draft.ts";
import type { Module } from "../../../domain/gates/contract.ts";
import { baseName, child, isWithin, parent } from "../../../domain/paths/paths.ts";
import { toBytes, fromBytes } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { PROJECT_SETTINGS, Settings } from "../../project/settings.ts";
import { uncoveredDescriptors } from "../contracts/lint.ts";
import type { Modules, View } from "../contracts/modules.ts";
import { readSource } from "../judge/source-files.ts";

export const textAt = (path: string): Effect.Effect<string | undefined, never, Files> =>
  Effect.orElseSucceed(readSource(path), () => undefined);

/** The layout of the source root. Another working tree in it is not ours to draft. */
export const readLayout = Effect.fnUntraced(function* (
  view: View,
  paths: ReadonlyArray<string>,
): Effect.fn.Return<Layout, Fault, Files | Project | ProjectFiles> {
  const { root } = yield* Project;
  const top = view.gateSettings.sourceRoot;
  const declarations = yield* Effect.filter(WORKSPACE_FILES, ([name, holds]) =>
    Effect.map(textAt(child(root, name)), (text) => text !== undefined && holds.test(text)),
  );
  const isWorkspace = declarations.length > 0;
  const found = yield* (yield* ProjectFiles).walk(isWithin(root, top) ? root : top, { keep: isManifest });
  // A package.json without a name only says what kind of modules its folder holds.
  const manifests = yield* Effect.filter(found.paths, (path) =>
    isWorkspace || baseName(path) !== "package.json"
      ? Effect.succeed(true)
      : Effect.map(textAt(path), (text) => text?.includes('"name"') === true),
  );
  const sources = yield* Effect.filter(paths, (path) => Effect.map(view.treeAt(parent(path)), (tree) => !tree));
  return { top, sources, homes: manifests.map(parent), isWorkspace };
});

/** A workspace's packages that gates do not cover, merely because the project also has a `src`. */
export const packagesLeftOut = Effect.fnUntraced(function* (
  layout: Layout,
): Effect.fn.Return<Array<string>, never, Project | Settings> {
  const { root } = yield* Project;
  if ((yield* Settings).config.gates.sourceRoot !== null || !layout.isWorkspace) return [];
  return packagesIn({ ...layout, top: root }).filter((home) => !isWithin(layout.top, home));
});

export interface Widening {
  readonly file: string;
  readonly bytes: Uint8Array;
}

/** The settings that make gates cover the whole project; `undefined` if that would wake or end a descriptor. */
export const widening = Effect.fnUntraced(function* (
  view: View,
  existing: ReadonlyArray<Module>,
): Effect.fn.Return<Widening | undefined, Fault, Files | Modules | Project | ProjectFiles> {
  const files = yield* Files;
  if (existing.some(({ frontmatter }) => frontmatter === undefined)) return undefined;
  if ((yield* uncoveredDescriptors(view)).length > 0) return undefined;
  const file = yield* files.realPath(child((yield* Project).root, PROJECT_SETTINGS));
  const text = withWholeProject((yield* files.stat(file)) === undefined ? "" : fromBytes(yield* files.read(file)));
  return text === undefined ? undefined : { file, bytes: toBytes(text) };
});
