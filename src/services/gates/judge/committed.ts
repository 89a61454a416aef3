import * as Effect from "effect/Effect";
import { ancestors, child } from "../../../domain/paths/paths.ts";
import { Files } from "../../ports/files.ts";
import { Git, type GitError } from "../../ports/git.ts";
import { peekLink } from "../../project/peek.ts";

/** The content of files in one commit. A path that it lacks is absent. */
export type Committed = ReadonlyMap<string, Uint8Array>;

export interface History {
  /** The nearest working tree around a directory, which may be one inside the project. */
  repositoryOf(directory: string): Effect.Effect<string | undefined>;
  /** These paths in each of these commits. */
  read(
    repository: string,
    commits: ReadonlyArray<string>,
    paths: ReadonlyArray<string>,
  ): Effect.Effect<Array<Committed>, GitError>;
}

export const makeHistory: Effect.Effect<History, never, Files | Git> = Effect.gen(function* () {
  const files = yield* Files;
  const git = yield* Git;
  return {
    repositoryOf: Effect.fnUntraced(function* (directory) {
      for (const above of ancestors(directory)) {
        if (yield* peekLink(files, child(above, ".git"))) return above;
      }
      return undefined;
    }),
    read: Effect.fnUntraced(function* (repository, commits, paths) {
      const trees = yield* Effect.forEach(commits, (commit) => git.files(repository, commit, paths), {
        concurrency: 4,
      });
      const ids = trees.flatMap((tree) => paths.flatMap((path) => tree.get(path)?.id ?? []));
      const contents = yield* git.contents(repository, ids);
      return trees.map((tree) => {
        const found = new Map<string, Uint8Array>();
        for (const path of paths) {
          const bytes = contents.get(tree.get(path)?.id ?? "");
          if (bytes !== undefined) found.set(path, bytes);
        }
        return found;
      });
    }),
  };
});
