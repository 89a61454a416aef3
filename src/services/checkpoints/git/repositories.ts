// The repositories that a command's git reaches.
import * as Effect from "effect/Effect";
import { discardedBy } from "../../../domain/checkpoints/git/commands.ts";
import { ancestors, child, isWithin, resolve } from "../../../domain/paths/paths.ts";
import type { GitCommand } from "../../../domain/shell/script.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { peekLink, realOrSame } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import { slotNames } from "../../../domain/checkpoints/git/state.ts";

/** The top of the working tree that a directory lies in. */
export const repositoryAround = Effect.fnUntraced(function* (
  directory: string,
): Effect.fn.Return<string | undefined, never, Files> {
  const files = yield* Files;
  for (const above of ancestors(yield* realOrSame(files, directory)))
    if (yield* peekLink(files, child(above, ".git"))) return above;
  return undefined;
});

/** The uncommitted files that these commands would destroy in working trees outside the project, which no look covers. */
export const discardedElsewhere = Effect.fnUntraced(function* (
  commands: ReadonlyArray<GitCommand>,
): Effect.fn.Return<Array<string>, never, Files | Git | Project> {
  const [{ states }, { root }] = [yield* Git, yield* Project];
  const found: Array<string> = [];
  for (const command of commands) {
    const { tree, which } = discardedBy(command) ?? {};
    if (states === undefined || tree === undefined || which === undefined || command.directory === undefined) continue;
    const top = yield* repositoryAround(resolve(command.directory, tree));
    if (top === undefined || isWithin(root, top)) continue;
    const staged = which === "untracked" ? Effect.succeed([]) : states.staged(top, "HEAD");
    const listing = Effect.zipWith(states.uncommitted(top, which), staged, (names, slots) =>
      names.concat(slotNames(slots)),
    );
    const within = command.action === "clean" ? command.directory : top;
    for (const name of yield* Effect.orElseSucceed(listing, () => []))
      if (isWithin(within, child(top, name))) found.push(child(top, name));
  }
  return found;
});
