// What the user may mean by a path after `--`.
import * as Effect from "effect/Effect";
import { baseName, child, expandHome, isWithin, parent, resolve } from "../../../domain/paths/paths.ts";
import type { History } from "../../../domain/checkpoints/store/history.ts";
import { Environment } from "../../ports/environment.ts";
import { Files } from "../../ports/files.ts";
import { peekLink, realOrSame } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";

/**
 * Every absolute path that the typed `words` may mean: a link and what it leads to, `@path` as pi's users write it, and
 * a path copied from a report, which shows it from the project's root.
 */
export const pathsMeantBy = Effect.fnUntraced(function* (
  words: ReadonlyArray<string>,
  history: History,
): Effect.fn.Return<ReadonlyArray<string>, never, Environment | Files | Project> {
  const { launchDirectory, home } = yield* Environment;
  const files = yield* Files;
  const { show } = yield* Project;
  const real = (path: string): Effect.Effect<string> => realOrSame(files, path);
  const known = [...history.runs.values()].flatMap(({ changes }) => changes);
  const found: Array<string> = [];
  for (const typed of words) {
    const paths = [...new Set([typed, typed.replace(/^@/, "")])].map((text) =>
      resolve(launchDirectory, expandHome(text, home)),
    );
    const isThere = yield* peekLink(files, resolve(launchDirectory, typed));
    if (isThere === undefined && known.every(({ path }) => !paths.some((top) => isWithin(top, path))))
      paths.push(...known.flatMap(({ path }) => (show(path) === typed ? path : [])).slice(0, 1));
    found.push(...paths);
    for (const path of paths) found.push(child(yield* real(parent(path)), baseName(path)), yield* real(path));
  }
  return found;
});
