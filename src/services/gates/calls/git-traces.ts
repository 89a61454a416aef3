import * as Effect from "effect/Effect";
import { ownCommits, readReflog } from "../../../domain/gates/git-traces.ts";
import { child, resolve } from "../../../domain/paths/paths.ts";
import { fromBytes } from "../../../domain/text/text.ts";
import type { FileError, Files } from "../../ports/files.ts";

const MOST_STASHES = 4;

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

const readText = Effect.fnUntraced(function* (files: Files["Service"], path: string, start = 0) {
  const info = yield* files.stat(path);
  if (info?.kind !== "file" || info.size <= start) return "";
  return fromBytes(yield* files.read(path, { start, length: info.size - start })).trim();
});

/** In a linked working tree or a submodule, `.git` is a file that names git's directory. */
function gitDirectory(files: Files["Service"], repository: string): Effect.Effect<string, FileError> {
  return Effect.map(readText(files, child(repository, ".git")), (text) =>
    resolve(repository, text.replace("gitdir: ", "") || ".git"),
  );
}

/** Whether no commit was ever made in a working tree, as in a new clone. */
export const isPristine = Effect.fnUntraced(function* (
  files: Files["Service"],
  repository: string,
): Effect.fn.Return<boolean, FileError> {
  const moves = readReflog(yield* readText(files, child(yield* gitDirectory(files, repository), "logs/HEAD")));
  return moves.length > 0 && ownCommits(moves).size === 0;
});

/** Gives the way to ask what git has done since. This precedes every command, so it starts no process. */
export const watchTraces = Effect.fnUntraced(function* (
  files: Files["Service"],
  repository: string,
): Effect.fn.Return<Effect.Effect<Traces, FileError>, FileError> {
  const textOf = (path: string, start?: number): Effect.Effect<string, FileError> => readText(files, path, start);
  const own = yield* gitDirectory(files, repository);
  // Linked working trees share their stashes.
  const common = resolve(own, yield* textOf(child(own, "commondir")));
  const log = child(own, "logs/HEAD");
  const stashLog = child(common, "logs/refs/stash");
  const indexState = Effect.map(files.stat(child(own, "index")), (info) => `${info?.modifiedAt} ${info?.size}`);
  const index = yield* indexState;
  const logged = (yield* files.stat(log))?.size;
  const stashes = yield* textOf(stashLog);

  return Effect.gen(function* () {
    const moves = readReflog(yield* textOf(log, logged));
    return {
      ran: index !== (yield* indexState),
      own: ownCommits(moves),
      head: moves[0]?.from ?? "HEAD",
      stashes: readReflog(stashes)
        .slice(-MOST_STASHES)
        .map(({ to }) => to),
      stashed: stashes !== (yield* textOf(stashLog)),
    };
  });
});
