import * as Effect from "effect/Effect";
import { isOwnWork, type ReflogMove, movesSince, ownCommits } from "../../../domain/gates/git-traces.ts";
import { child } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { gitDirectories } from "../../project/git-directories.ts";

const MOST_STASHES = 4;
const MOST_MOVES = 500;
/** Enough to find the place again in a reflog that has grown. */
const MOVES_TO_REMEMBER = 10;

/** What git did during a command. */
export interface Traces {
  /** The index was written, as it is whenever git writes the working tree. */
  readonly ran: boolean;
  readonly own: ReadonlySet<string>;
  /** Where HEAD stood before. */
  readonly head: string;
  /** The latest stashes from before, and whether one was made or dropped since. */
  readonly stashes: ReadonlyArray<string>;
  readonly stashed: boolean;
}

/** The latest entries of a repository's reflogs, and the state of the files that held them then. */
export interface Reflogs {
  readonly stamp: string;
  readonly head: ReadonlyArray<ReflogMove>;
  readonly stashes: ReadonlyArray<ReflogMove>;
}

/** Whether no commit was ever made in a working tree, as in a new clone. */
export const isPristine = Effect.fnUntraced(function* (repository: string): Effect.fn.Return<boolean, Fault, Git> {
  const moves = yield* (yield* Git).reflog(repository, "HEAD", MOST_MOVES);
  return moves.length > 0 && !moves.some(({ action }) => isOwnWork(action));
});

/**
 * Gives the way to ask what git has done since. This precedes every command, so git is asked only if a file that can
 * hold a reflog, in either of its formats, has changed since the `known` ones were read.
 */
export const watchTraces = Effect.fnUntraced(function* (
  repository: string,
  known: Reflogs | undefined,
): Effect.fn.Return<{ readonly reflogs: Reflogs; readonly traces: Effect.Effect<Traces, Fault> }, Fault, Files | Git> {
  const files = yield* Files;
  const git = yield* Git;
  const { own, common } = yield* gitDirectories(repository);
  const tables = [own, common].map((directory) => child(directory, "reftable/tables.list"));
  const stamp = (yield* files.stamps([child(own, "logs/HEAD"), child(common, "logs/refs/stash"), ...tables])).join("");
  const ask = (most: number): Effect.Effect<Omit<Reflogs, "stamp">, Fault> =>
    Effect.all(
      { head: git.reflog(repository, "HEAD", most), stashes: git.reflog(repository, "refs/stash", MOST_STASHES) },
      { concurrency: 2 },
    );
  const reflogs = stamp !== "" && stamp === known?.stamp ? known : { stamp, ...(yield* ask(MOVES_TO_REMEMBER)) };
  const indexState = Effect.map(files.stat(child(own, "index")), (info) => `${info?.modifiedAt} ${info?.size}`);
  const index = yield* indexState;
  const commitsOf = (moves: ReadonlyArray<ReflogMove>): Array<string> => moves.map(({ commit }) => commit);

  const traces = Effect.gen(function* () {
    const now = yield* ask(MOST_MOVES);
    const moves = movesSince(reflogs.head, now.head);
    return {
      ran: index !== (yield* indexState),
      own: ownCommits(moves),
      head: (moves.length === 0 ? undefined : reflogs.head[0]?.commit) ?? "HEAD",
      stashes: commitsOf(reflogs.stashes),
      stashed: commitsOf(reflogs.stashes).join() !== commitsOf(now.stashes).join(),
    };
  });
  return { reflogs, traces };
});
