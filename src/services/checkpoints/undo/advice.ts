// Asks git what it still holds of the work that an undo took back.
import * as Effect from "effect/Effect";
import type { Change } from "../../../domain/checkpoints/entry.ts";
import type { Aftermath } from "../../../domain/checkpoints/store/history.ts";
import * as Advice from "../../../domain/checkpoints/undo/advice.ts";
import { relative } from "../../../domain/paths/paths.ts";
import { Environment } from "../../ports/environment.ts";
import { Git, type GitError } from "../../ports/git.ts";
import { Project } from "../../project/project.ts";

const REFLOG_ENTRIES = 1000;

const gitLines = Effect.fnUntraced(function* (
  aftermaths: ReadonlyArray<Aftermath>,
  restored: ReadonlyArray<Change>,
): Effect.fn.Return<ReadonlyArray<string>, GitError, Environment | Git | Project> {
  const git = yield* Git;
  const { launchDirectory } = yield* Environment;
  const project = yield* Project;
  const repository = project.repository ?? project.root;
  const lines: Array<string> = [];
  if (aftermaths.some(({ head }) => head !== undefined)) {
    const { own, base } = Advice.commitsMade(aftermaths, yield* git.reflog(repository, "HEAD", REFLOG_ENTRIES));
    const since = own.size === 0 ? [] : yield* git.commitsSince(repository, base);
    // A reset unstages too.
    if (base !== undefined && Advice.canReset(own, since)) return Advice.resetLines(since.length, base);
    const held = since.filter(({ id }) => own.has(id));
    lines.push(...Advice.revertLines(held));
  }
  const staged = yield* git.staged(repository);
  const names = Advice.stillStaged(staged, restored).map((path) => relative(launchDirectory, path) ?? path);
  const hasCommit = names.length > 0 && (yield* git.head(repository)) !== undefined;
  return [...lines, ...Advice.unstageLines(names, { isAll: names.length === staged.length, hasCommit })];
});

/** Where git cannot be asked there is no advice about it: the undo itself is done. */
export function advise(
  aftermaths: ReadonlyArray<Aftermath>,
  restored: ReadonlyArray<Change>,
): Effect.Effect<ReadonlyArray<string>, never, Environment | Git | Project> {
  return gitLines(aftermaths, restored).pipe(
    Effect.orElseSucceed(() => []),
    Effect.map((lines) => [...lines, ...Advice.packageLines(aftermaths)]),
  );
}
