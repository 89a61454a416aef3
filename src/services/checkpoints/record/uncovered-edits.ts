// Files that a run has edited where no look at the project reaches. Its shell calls capture them too, so that a script
// written to /tmp and then made executable is the agent's work throughout, and no conflict.
import * as Effect from "effect/Effect";
import type { Change } from "../../../domain/checkpoints/entry.ts";
import { MB } from "../../../domain/limits.ts";
import { type Observer } from "./observer.ts";

const MOST_FOLLOWED = 32;
/** Edits since the last shell call, of which we have not yet asked whether a look reaches them. */
const MOST_UNSORTED = 256;
const MOST_BYTES = 1 * MB;

export interface UncoveredEdits {
  note(changes: ReadonlyArray<Change>): void;
  /** The latest of them. `isSeen` says whether the project is being looked at. */
  paths(isSeen: boolean): Effect.Effect<ReadonlyArray<string>>;
}

function keepLast(paths: Set<string>, most: number): void {
  for (const oldest of paths) {
    if (paths.size <= most) return;
    paths.delete(oldest);
  }
}

export function makeUncoveredEdits({ scanner }: Observer): UncoveredEdits {
  const [edited, followed] = [new Set<string>(), new Set<string>()];
  return {
    note: (changes) => {
      for (const { path, after } of changes) {
        followed.delete(path);
        if (after?.kind === "file" && after.size <= MOST_BYTES) edited.add(path);
        else edited.delete(path);
      }
      keepLast(edited, MOST_UNSORTED);
    },
    paths: Effect.fnUntraced(function* (isSeen) {
      for (const path of edited) {
        edited.delete(path);
        if (!isSeen || !(yield* Effect.orElseSucceed(scanner("covers", path), () => false))) followed.add(path);
      }
      keepLast(followed, MOST_FOLLOWED);
      return [...followed];
    }),
  };
}
