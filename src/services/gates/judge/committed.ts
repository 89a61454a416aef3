import * as Effect from "effect/Effect";
import type { CommitContents } from "../../../domain/gates/git-origin.ts";
import { ancestors, child, parent } from "../../../domain/paths/paths.ts";
import type { Files } from "../../ports/files.ts";
import type { Git, GitError } from "../../ports/git.ts";
import { peekLink } from "../../project/peek.ts";

/** The nearest working tree around a directory, which may be one inside the project. */
export const repositoryOf = Effect.fnUntraced(function* (
  files: Files["Service"],
  directory: string,
): Effect.fn.Return<string | undefined> {
  for (const above of ancestors(directory)) {
    if (yield* peekLink(files, child(above, ".git"))) return above;
  }
  return undefined;
});

/** What each of these commits holds of these files. */
export const readCommitted = Effect.fnUntraced(function* (
  git: Git["Service"],
  repository: string,
  commits: ReadonlyArray<string>,
  files: ReadonlyArray<{ readonly path: string }>,
): Effect.fn.Return<Array<CommitContents>, GitError> {
  const paths = files.map(({ path }) => path);
  const trees = yield* Effect.forEach(commits, (commit) => git.files(repository, commit, paths), { concurrency: 4 });
  const ids = trees.flatMap((tree) => paths.flatMap((path) => tree.get(path)?.id ?? []));
  const contents = yield* git.contents(repository, ids);
  return trees.map((tree) => {
    const found = new Map<string, { id: string; bytes: Uint8Array }>();
    for (const path of paths) {
      const id = tree.get(path)?.id ?? "";
      const bytes = contents.get(id);
      if (bytes !== undefined) found.set(path, { id, bytes });
    }
    return found;
  });
});

/** A file as HEAD has it. `undefined` also outside a repository, and where git fails. */
export const bytesAtHead = Effect.fnUntraced(function* (files: Files["Service"], git: Git["Service"], path: string) {
  const repository = yield* repositoryOf(files, parent(path));
  if (repository === undefined) return undefined;
  const [head] = yield* Effect.orElseSucceed(readCommitted(git, repository, ["HEAD"], [{ path }]), () => []);
  return head?.get(path)?.bytes;
});
