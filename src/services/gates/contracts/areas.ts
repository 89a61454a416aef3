// Where descriptors count: in the project's source root, and in that of each git working tree inside the project.
import * as Effect from "effect/Effect";
import { ancestors, child, isWithin, resolve } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { peekLink } from "../../project/peek.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";

/** The project, or a working tree in it. */
export interface Area {
  readonly top: string;
  readonly sourceRoot: string;
  isIgnored(directory: string): Effect.Effect<boolean>;
}

export interface Areas {
  /** The nearest working tree around a directory, if that lies below the project's root. */
  treeAt(directory: string): Effect.Effect<Area | undefined, Fault>;
  /** The project where it covers the directory itself; else the working tree around it, if there is one. */
  areaAt(directory: string): Effect.Effect<Area, Fault>;
}

/** It looks at each directory at most once, so it serves one judgement. */
export const areasOf = Effect.fnUntraced(function* (
  sourceRoot: string,
): Effect.fn.Return<Areas, never, Files | Project | ProjectFiles | Settings> {
  const files = yield* Files;
  const projectFiles = yield* ProjectFiles;
  const { root } = yield* Project;
  const configured = (yield* Settings).config.gates.sourceRoot?.replaceAll("\\", "/");
  const project: Area = { top: root, sourceRoot, isIgnored: (directory) => projectFiles.isIgnoredDirectory(directory) };
  const trees = new Map<string, Area | undefined>();

  const treeWithTop = Effect.fnUntraced(function* (top: string): Effect.fn.Return<Area | undefined, Fault> {
    if ((yield* peekLink(files, child(top, ".git"))) === undefined) return undefined;
    const usual = [resolve(top, configured ?? "src"), child(top, "src")].filter((path) => isWithin(top, path));
    const [own = top] = yield* Effect.filter(usual, (path) =>
      Effect.map(peekLink(files, path), (info) => info?.kind === "directory"),
    );
    return { top, sourceRoot: own, isIgnored: (directory) => projectFiles.isIgnoredDirectory(directory, top) };
  });

  const treeAt = Effect.fnUntraced(function* (directory: string) {
    for (const above of ancestors(directory, root).slice(0, -1)) {
      if (!trees.has(above)) trees.set(above, yield* treeWithTop(above));
      const tree = trees.get(above);
      if (tree !== undefined) return tree;
    }
    return undefined;
  });

  const areaAt = Effect.fnUntraced(function* (directory: string) {
    const tree = yield* treeAt(directory);
    if (tree === undefined) return project;
    return isWithin(sourceRoot, directory) && !(yield* project.isIgnored(directory)) ? project : tree;
  });

  return { treeAt, areaAt };
});
