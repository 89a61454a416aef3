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
import { stored, type StoreNeeds } from "../store/store.ts";

const bytesOf = (entry: PathState | undefined): Effect.Effect<Uint8Array | undefined, never, StoreNeeds> =>
  entry?.kind === "file" ? stored(entry.id) : Effect.succeed(new Uint8Array());

export const filesOf = Effect.fnUntraced(function* (
  changes: ReadonlyArray<PathChange>,
): Effect.fn.Return<ReadonlyArray<FileChange>, never, StoreNeeds> {
  const files = fileChanges(changes);
  const contents = new Map<string, Uint8Array | undefined>();
  for (const id of renameCandidates(files)) contents.set(id, yield* stored(id));
  return contents.size === 0 ? files : withEditedRenames(files, contents);
});

/** One pair of sides, or several where somebody else's change lies in the way. */
export const sidesOf = Effect.fnUntraced(function* ({
  segments,
}: FileChange): Effect.fn.Return<ReadonlyArray<Sides>, never, StoreNeeds> {
  const sides: Array<Sides> = [];
  for (const change of segments)
    sides.push({ ...change, oldBytes: yield* bytesOf(change.before), newBytes: yield* bytesOf(change.after) });
  // A key that was pressed meanwhile comes first.
  yield* Effect.yieldNow;
  return joined(sides);
});

export function diffsOf(file: FileChange): Effect.Effect<ReadonlyArray<Diff>, never, StoreNeeds> {
  return Effect.map(sidesOf(file), (sides) => sides.map((one) => diffOf(one)));
}

export function countOf(file: FileChange): Effect.Effect<LineCounts, never, StoreNeeds> {
  return Effect.map(bulkOf(file) === undefined ? diffsOf(file) : Effect.succeed([]), countsOf);
}
