// The one rule for what a project's file may bring before the model by a link or an import. Without it, the words
// "Never print @.env" in a cloned AGENTS.md would send `.env`.
import * as Effect from "effect/Effect";
import { ancestors, child, isWithin, parent } from "../../domain/paths/paths.ts";
import { isInGitDirectory, isMarkdown } from "../../domain/paths/secrets.ts";
import { Files } from "../ports/files.ts";
import { Git } from "../ports/git.ts";
import { peekLink, realOrSame } from "./peek.ts";
import { Project } from "./project.ts";

/**
 * Gives the reason why `realPath` is held back, or `undefined` if it may be read. `from` is the path of the file that
 * imports it, or the path by which it was found, with links left as they are.
 */
export type Fence = (from: string, realPath: string, kind?: "file" | "directory") => Effect.Effect<string | undefined>;

/** A fence asks git at most once about each repository, so open a new one for each round of reading. */
export const openFence: Effect.Effect<Fence, never, Files | Git | Project> = Effect.gen(function* () {
  const files = yield* Files;
  const git = yield* Git;
  const { root, repository } = yield* Project;
  const top = repository ?? root;
  const shareable = new Map<string, ReadonlySet<string>>();

  /** A clone below the launch directory is a repository of its own. One that a link leads to is not the link's. */
  const repositoryOf = Effect.fnUntraced(function* (path: string) {
    for (const directory of ancestors(parent(path), top)) {
      const hasGit = (yield* peekLink(files, child(directory, ".git"))) !== undefined;
      if (hasGit && (yield* realOrSame(files, directory)) === directory) return directory;
    }
    return repository;
  });

  /** People commit a `.env`, ignore it later, and then type their keys into it, so being tracked is not enough. */
  const trackedAndNotIgnored = Effect.fnUntraced(function* (own: string) {
    const known = shareable.get(own);
    if (known !== undefined) return known;
    const [all, ignored] = yield* Effect.all([git.tracked(own, "all"), git.tracked(own, "ignored")], {
      concurrency: 2,
    });
    const paths = new Set(all);
    for (const path of ignored) paths.delete(path);
    shareable.set(own, paths);
    return paths;
  });

  return Effect.fnUntraced(function* (from, realPath, kind = "file") {
    const needsGit = kind === "file" && !isMarkdown(realPath);
    const own = from === realPath && !needsGit ? repository : yield* repositoryOf(from);
    if (!isWithin(own ?? top, realPath))
      return `it leads outside ${own === undefined ? "the launch directory" : "the repository"}`;
    if (isInGitDirectory(top, realPath)) return "it lies in .git";
    if (!needsGit || (own !== undefined && (yield* trackedAndNotIgnored(own)).has(realPath))) return undefined;
    return "it is not Markdown, and git ignores it or does not track it";
  });
});
