// What commits and stashes hold of the files that a command changed.
import * as Effect from "effect/Effect";
import {
  type CommitContents,
  isBroughtByCommand,
  isBroughtUnseen,
  makesCommit,
  revisionsAfter,
} from "../../../domain/gates/git-origin.ts";
import type { GitCommand } from "../../../domain/shell/script.ts";
import type { Fault } from "../../ports/fault.ts";
import { type CommittedChange, Git } from "../../ports/git.ts";
import type { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { readCommitted } from "../judge/committed.ts";
import { explained } from "./explained.ts";
import { isPristine, type Traces } from "./git-traces.ts";

/** Gives the paths of the changes that git explains in one way. */
type Explanation<More extends Array<unknown> = []> = (
  repository: string,
  changes: ReadonlyArray<ChangedFile>,
  ...more: More
) => Effect.Effect<Array<string>, Fault, Git | Hasher>;

/** What any earlier commit or stash explains, where git ran but the command does not say on what. */
export const broughtUnseen: Explanation<[Traces]> = Effect.fnUntraced(function* (repository, changes, traces) {
  const git = yield* Git;
  const paths = changes.map(({ path }) => path);
  const earlier = (base?: string): Effect.Effect<Map<string, Array<CommittedChange>>, Fault> =>
    Effect.map(git.changesOf(repository, paths, base), (all) =>
      Map.groupBy(
        all.filter(({ commit }) => !traces.own.has(commit)),
        ({ path }) => path,
      ),
    );
  const anywhere = yield* earlier();
  const elsewhere = yield* earlier(traces.head);
  const ids = [...anywhere.values(), ...elsewhere.values()].flat().flatMap(({ id }) => id ?? []);
  const contents = yield* git.contents(repository, ids);
  const read = (revisions: ReadonlyArray<string>): Effect.Effect<Array<CommitContents>, Fault> =>
    Effect.flatMap(git.commits(repository, revisions), (commits) => readCommitted(git, repository, commits, changes));
  const stashes = yield* read(traces.stashes.flatMap((stash) => [stash, `${stash}^3`]));
  const holders = yield* read([traces.head, ...(traces.stashed ? ["refs/stash", "refs/stash^3"] : [])]);

  const versionsIn = (made: typeof anywhere, path: string): Array<CommitContents> =>
    (made.get(path) ?? []).map(({ id = "" }) => {
      const bytes = contents.get(id);
      return new Map(bytes === undefined ? [] : [[path, { id, bytes }]]);
    });

  return yield* explained(
    repository,
    changes,
    Effect.fnUntraced(function* (change, asOnDisk) {
      return isBroughtUnseen(change, {
        anywhere: versionsIn(anywhere, change.path),
        elsewhere: yield* asOnDisk(versionsIn(elsewhere, change.path)),
        stashes: yield* asOnDisk(stashes),
        holders,
        stashed: traces.stashed,
      });
    }),
  );
});

/** What the commits that a command names, or a move of HEAD, explain. */
export const broughtInto = Effect.fnUntraced(function* (
  repository: string,
  changes: ReadonlyArray<ChangedFile>,
  calls: ReadonlyArray<GitCommand>,
  named: ReadonlyArray<string>,
  traces: Traces | undefined,
): Effect.fn.Return<Array<string>, Fault, Git | Hasher> {
  const git = yield* Git;
  const read = (revisions: ReadonlyArray<string>): Effect.Effect<Array<CommitContents>, Fault> =>
    git.commits(repository, revisions).pipe(
      Effect.flatMap((commits) => readCommitted(git, repository, commits, changes)),
      Effect.orElseSucceed(() => []),
    );
  const sources = yield* read([...named, ...revisionsAfter(calls)]);
  const stashes = calls.some(({ action }) => action === "stash") ? ["refs/stash", "refs/stash^3"] : [];
  const removes = sources.length > 0 && changes.some(({ after }) => after === undefined);
  // git removes only what it holds.
  const holders = removes ? [...sources, ...(yield* read(["HEAD", ...stashes]))] : [];
  const hasCommitted = calls.some(makesCommit) || (traces?.own.size ?? 0) > 0;
  // The reflog shows a move of HEAD even where a script made it.
  const moves = hasCommitted ? [] : yield* Effect.orElseSucceed(git.previousHeads(repository), () => []);
  const head = moves.length === 0 ? [] : yield* read(["HEAD"]);
  const previous = moves.length === 0 ? [] : yield* read(moves);
  const left = moves.length === 0 || traces === undefined || traces.head === "HEAD" ? [] : yield* read([traces.head]);

  return yield* explained(repository, changes, (change, asOnDisk) =>
    Effect.map(asOnDisk(sources), (texts) =>
      isBroughtByCommand(change, { sources: texts, holders, head, previous, left }),
    ),
  );
});

/** The changes of which HEAD holds the version on this side. */
const heldByHead = Effect.fnUntraced(function* (
  repository: string,
  changes: ReadonlyArray<ChangedFile>,
  side: "old" | "now",
) {
  const heads = yield* readCommitted(yield* Git, repository, ["HEAD"], changes);
  return yield* explained(repository, changes, (change) => Effect.succeed(heads.some(change[side].isIn)));
});

/** The files that a sparse checkout has taken off the disk. HEAD holds each as it was, and git does not miss it. */
export const leftOutOfCheckout: Explanation = Effect.fnUntraced(function* (repository, changes) {
  const removed = changes.filter(({ after }) => after === undefined);
  if (removed.length === 0) return [];
  const missed = new Set(yield* (yield* Git).changedSince(repository, "HEAD"));
  const unmissed = removed.filter(({ path }) => !missed.has(path));
  return yield* heldByHead(repository, unmissed, "old");
});

/** The files that came with a clone, a submodule or a linked working tree. */
export const checkedOut: Explanation = Effect.fnUntraced(function* (repository, changes) {
  const created = changes.filter(({ before }) => before === undefined);
  return created.length > 0 && (yield* isPristine(repository)) ? yield* heldByHead(repository, created, "now") : [];
});
