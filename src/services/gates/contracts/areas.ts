// Where descriptors count: in the project's source root, and in that of each git working tree inside the project.
import * as Effect from "effect/Effect";
import { ancestors, child, isWithin, resolve } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { peekLink, realOrSame } from "../../project/peek.ts";
import type { UnignoredFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";

export interface Areas {
  /** The directory that `gates.sourceRoot` names. Unset, it is the whole repository, so no new directory can change it. */
  readonly sourceRoot: string;
  /** The top of the nearest working tree around a directory, if that is another than the project's own. */
  treeAt(directory: string): Effect.Effect<string | undefined>;
  /** Whether the directory lies in the source root of the project, or of the working tree around it. */
  isCovered(directory: string): Effect.Effect<boolean>;
  /** In a working tree that the project ignores, that tree's own rules decide. */
  isIgnored(directory: string): Effect.Effect<boolean>;
  /** Documentation is often called `module.md`, so prose alone is a descriptor only in `src` or a named source root. */
  needsFrontmatter(directory: string): Effect.Effect<boolean>;
}

/** It looks at each directory at most once, so it serves one judgement. */
export const areasOf = Effect.fnUntraced(function* (
  unignored: UnignoredFiles,
): Effect.fn.Return<Areas, Fault, Files | Project | Settings> {
  const files = yield* Files;
  const { root, repository = root } = yield* Project;
  const configured = (yield* Settings).config.gates.sourceRoot?.replaceAll("\\", "/");
  const sourceRoot = configured === undefined ? repository : yield* files.realPath(resolve(root, configured));
  const isTop = new Map<string, boolean>();

  const treeAt = Effect.fnUntraced(function* (directory: string) {
    for (const above of ancestors(directory, repository).slice(0, -1)) {
      if (!isTop.has(above)) isTop.set(above, (yield* peekLink(files, child(above, ".git"))) !== undefined);
      if (isTop.get(above) === true) return above;
    }
    return undefined;
  });

  const sourceRootOfTree = Effect.fnUntraced(function* (top: string) {
    const named = resolve(top, configured ?? "");
    return isWithin(top, named) && (yield* peekLink(files, named))?.kind === "directory" ? named : top;
  });

  const isCovered = Effect.fnUntraced(function* (directory: string) {
    if (isWithin(sourceRoot, directory)) return true;
    const tree = yield* treeAt(directory);
    return tree !== undefined && isWithin(yield* sourceRootOfTree(tree), directory);
  });

  const isIgnored = Effect.fnUntraced(function* (directory: string) {
    if (!(yield* unignored.isIgnoredDirectory(directory))) return false;
    const tree = yield* treeAt(directory);
    return tree === undefined || (yield* unignored.isIgnoredDirectory(directory, tree));
  });

  const holdsProse = (top: string, own: string, directory: string): Effect.Effect<boolean> =>
    Effect.map(isWithin(own, top) ? realOrSame(files, child(top, "src")) : Effect.succeed(own), (sources) =>
      isWithin(sources, directory),
    );

  const needsFrontmatter = Effect.fnUntraced(function* (directory: string) {
    if (yield* holdsProse(root, sourceRoot, directory)) return false;
    const tree = yield* treeAt(directory);
    return tree === undefined || !(yield* holdsProse(tree, yield* sourceRootOfTree(tree), directory));
  });

  return { sourceRoot, treeAt, isCovered, isIgnored, needsFrontmatter };
});
