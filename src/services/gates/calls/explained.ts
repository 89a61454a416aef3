// Setting changes against commits, also where a filter such as LFS stands between a commit and the disk.
import * as Effect from "effect/Effect";
import { type CommandChange, type CommitContents, sideOf } from "../../../domain/gates/git-origin.ts";
import type { Fault } from "../../ports/fault.ts";
import { Git } from "../../ports/git.ts";
import { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile, FileVersion } from "../../project/changed-file.ts";

/** To run a filter takes one process for each version of each file. */
const MOST_FILES_TO_CONVERT = 50;

/** Says whether commits explain a change. It must pass each commit whose text it reads through `asOnDisk`. */
type Explains = (
  change: CommandChange,
  asOnDisk: (commits: ReadonlyArray<CommitContents>) => Effect.Effect<ReadonlyArray<CommitContents>>,
) => Effect.Effect<boolean>;

const readSide = Effect.fnUntraced(function* (path: string, version: FileVersion | undefined, storedId?: string) {
  const hasher = yield* Hasher;
  const known = version && { blobId: version.blobId, bytes: yield* version.bytes };
  return sideOf(path, known, (content) => hasher.blobId(content), storedId);
});

/** The paths of the changes that are explained. Filters are slow, so each step runs them on what the last has left. */
export const explained = Effect.fnUntraced(function* (
  repository: string,
  changes: ReadonlyArray<ChangedFile>,
  explains: Explains,
): Effect.fn.Return<Array<string>, Fault, Git | Hasher> {
  const git = yield* Git;
  const idsOf = (files: Parameters<typeof git.filteredIds>[1]): Effect.Effect<ReadonlyMap<string, string>> =>
    Effect.orElseSucceed(git.filteredIds(repository, files), () => new Map());
  const filtered = (path: string): Parameters<Explains>[1] =>
    Effect.forEach((commit: CommitContents): Effect.Effect<CommitContents> => {
      const id = commit.get(path)?.id;
      if (id === undefined) return Effect.succeed(commit);
      return Effect.match(git.filteredContent(repository, path, id), {
        onSuccess: (bytes) => new Map([[path, { id, bytes }]]),
        onFailure: () => commit,
      });
    });
  let left = changes;
  let oldIds: ReadonlyMap<string, string> = new Map();
  let newIds = oldIds;
  const found: Array<string> = [];
  const judge = Effect.fnUntraced(function* (some: ReadonlyArray<ChangedFile>, converts = false) {
    for (const { path, before, after } of some) {
      const old = yield* readSide(path, before, oldIds.get(path));
      const now = yield* readSide(path, after, newIds.get(path));
      if (yield* explains({ path, old, now }, converts ? filtered(path) : Effect.succeed)) found.push(path);
      yield* Effect.yieldNow;
    }
    const done = new Set(found);
    left = left.filter(({ path }) => !done.has(path));
  });

  yield* judge(left);
  newIds = yield* idsOf(left.filter(({ after }) => after?.kind === "file"));
  yield* judge(left.filter(({ path }) => newIds.has(path)));
  const earlier: Array<{ path: string; content: Uint8Array }> = [];
  for (const { path, before } of left) {
    const content = before?.kind === "file" ? yield* before.bytes : undefined;
    if (content !== undefined) earlier.push({ path, content });
  }
  oldIds = yield* idsOf(earlier);
  yield* judge(left.filter(({ path }) => oldIds.has(path)));
  // A merge is recognised by its lines, and those must be the lines on the disk.
  yield* judge(left.filter(({ path }) => newIds.has(path)).slice(0, MOST_FILES_TO_CONVERT), true);
  return found;
});
