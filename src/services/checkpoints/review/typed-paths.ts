// What the user may mean by a path after `--`.
import * as Effect from "effect/Effect";
import { baseName, child, expandHome, isWithin, parent, resolve } from "../../../domain/paths/paths.ts";
import { type History } from "../../../domain/checkpoints/store/history.ts";
import { Environment } from "../../ports/environment.ts";
import { Files } from "../../ports/files.ts";
import { peekLink, realOrSame } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";

/** A link may be meant, or what it leads to; and pi's users write `@path`. Reports show paths from the project's root. */
export const pathsMeantBy = Effect.fnUntraced(function* (
  typed: string,
  history: History,
): Effect.fn.Return<ReadonlyArray<string>, never, Environment | Files | Project> {
  const { launchDirectory, home } = yield* Environment;
  const files = yield* Files;
  const { show } = yield* Project;
  const paths = [...new Set([typed, typed.replace(/^@/, "")])].map((text) =>
    resolve(launchDirectory, expandHome(text, home)),
  );
  const real = (path: string): Effect.Effect<string> => realOrSame(files, path);
  const known = [...history.runs.values()].flatMap(({ changes }) => changes);
  const isThere = yield* peekLink(files, resolve(launchDirectory, typed));
  if (isThere === undefined && known.every(({ path }) => !paths.some((top) => isWithin(top, path))))
    paths.push(...known.flatMap(({ path }) => (show(path) === typed ? path : [])).slice(0, 1));
  const found = [...paths];
  for (const path of paths) found.push(child(yield* real(parent(path)), baseName(path)), yield* real(path));
  return found;
});
