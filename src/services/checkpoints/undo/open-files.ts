// The files that an undo must leave because a process has them open. Replacing one would cost that process its writes.
import * as Effect from "effect/Effect";
import {
  databaseFiles,
  hasDatabaseName,
  isFileLike,
  mainFileOf,
  SQLITE_HEADER,
} from "../../../domain/checkpoints/database.ts";
import type { PathState } from "../../../domain/checkpoints/entry.ts";
import { heldOpenBy } from "../../../domain/checkpoints/undo/held.ts";
import { Files } from "../../ports/files.ts";
import { OpenFiles } from "../../ports/open-files.ts";
import { textOrNone } from "../../project/peek.ts";

const isDatabase = Effect.fnUntraced(function* (path: string) {
  return hasDatabaseName(path) || (yield* textOrNone(yield* Files, path, SQLITE_HEADER.length)) === SQLITE_HEADER;
});

/** Why each of `paths` that is held must stay. A database is held by any process that has one of its files open at all. */
export const heldOpen = Effect.fnUntraced(function* (
  paths: ReadonlyArray<string>,
  present: ReadonlyMap<string, PathState | undefined>,
): Effect.fn.Return<Map<string, string>, never, Files | OpenFiles> {
  const asked = [...new Set(paths.flatMap(databaseFiles))].filter((path) => isFileLike(present.get(path)));
  const reasons = new Map<string, string>();
  for (const holder of yield* (yield* OpenFiles).holders(asked))
    if (holder.isWriting || (yield* isDatabase(holder.path))) reasons.set(mainFileOf(holder.path), heldOpenBy(holder));
  return new Map(
    paths.flatMap((path) => {
      const why = reasons.get(mainFileOf(path));
      return why === undefined ? [] : [[path, why]];
    }),
  );
});
