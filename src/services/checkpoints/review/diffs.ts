// Reads the stored content that a diff needs.
import * as Effect from "effect/Effect";
import type { PathChange, PathState } from "../../../domain/checkpoints/entry.ts";
import {
  type LineCounts,
  countsOf,
  type Diff,
  diffOf,
  joined,
  type Sides,
} from "../../../domain/checkpoints/review/diff.ts";
import {
  bulkOf,
  type FileChange,
  fileChanges,
  renameCandidates,
  withEditedRenames,
} from "../../../domain/checkpoints/review/files.ts";
import type { ObjectStore } from "../../ports/object-store.ts";
import type { Store } from "../store/store.ts";
import { stored } from "../store/stored.ts";

export type DiffNeeds = ObjectStore | Store;

const bytesOf = (entry: PathState | undefined): Effect.Effect<Uint8Array | undefined, never, DiffNeeds> =>
  entry?.kind === "file" ? stored(entry.id) : Effect.succeed(new Uint8Array());

export const filesOf = Effect.fnUntraced(function* (
  changes: ReadonlyArray<PathChange>,
): Effect.fn.Return<ReadonlyArray<FileChange>, never, DiffNeeds> {
  const files = fileChanges(changes);
  const contents = new Map<string, Uint8Array | undefined>();
  for (const id of renameCandidates(files)) contents.set(id, yield* stored(id));
  return contents.size === 0 ? files : withEditedRenames(files, contents);
});

/** One pair of sides, or several where somebody else's change lies in the way. */
export const sidesOf = Effect.fnUntraced(function* ({
  segments,
}: FileChange): Effect.fn.Return<ReadonlyArray<Sides>, never, DiffNeeds> {
  const sides = yield* Effect.forEach(segments, (change) =>
    Effect.zipWith(bytesOf(change.before), bytesOf(change.after), (oldBytes, newBytes) => {
      return { ...change, oldBytes, newBytes };
    }),
  );
  // A key that was pressed meanwhile comes first.
  yield* Effect.yieldNow;
  return joined(sides);
});

export function diffsOf(file: FileChange): Effect.Effect<ReadonlyArray<Diff>, never, DiffNeeds> {
  return Effect.map(sidesOf(file), (sides) => sides.map(diffOf));
}

export function countOf(file: FileChange): Effect.Effect<LineCounts, never, DiffNeeds> {
  return Effect.map(bulkOf(file) === undefined ? diffsOf(file) : Effect.succeed([]), countsOf);
}
