// Files that a run has edited where no look at the project reaches. Its shell calls capture them too, so that a script
// written to /tmp and then made executable is the agent's work throughout, and no conflict.
import * as Effect from "effect/Effect";
import type { PathChange } from "../../../domain/checkpoints/entry.ts";
import { MB } from "../../../domain/limits.ts";
import { Observer } from "./observer.ts";

const MOST_FOLLOWED = 32;
/** Edits since the last shell call, of which we have not yet asked whether a look reaches them. */
const MOST_UNSORTED = 256;
const MOST_BYTES = 1 * MB;

function keepLast(paths: Set<string>, most: number): void {
  for (const oldest of paths) {
    if (paths.size <= most) return;
    paths.delete(oldest);
  }
}

export class UncoveredEdits {
  readonly edited: Set<string> = new Set();
  readonly followed: Set<string> = new Set();

  note(changes: ReadonlyArray<PathChange>): void {
    for (const { path, after } of changes) {
      this.followed.delete(path);
      if (after?.kind === "file" && after.size <= MOST_BYTES) this.edited.add(path);
      else this.edited.delete(path);
    }
    keepLast(this.edited, MOST_UNSORTED);
  }
}

/** The latest edited files that no look reaches. `isSeen` says whether the project is being looked at. */
export const pathsToFollow = Effect.fnUntraced(function* (
  { edited, followed }: UncoveredEdits,
  isSeen: boolean,
): Effect.fn.Return<ReadonlyArray<string>, never, Observer> {
  const { scanner } = yield* Observer;
  for (const path of edited) {
    edited.delete(path);
    if (!isSeen || !(yield* Effect.orElseSucceed(scanner("covers", path), () => false))) followed.add(path);
  }
  keepLast(followed, MOST_FOLLOWED);
  return [...followed];
});
