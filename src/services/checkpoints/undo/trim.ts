// From some lines that the user wants gone to the change that an undo takes back, and the run that wrote them.
import * as Effect from "effect/Effect";
import type { PathChange, PathState, FileEntry } from "../../../domain/checkpoints/entry.ts";
import { distance, type LinesRequest } from "../../../domain/checkpoints/review/lines.ts";
import type { RecordedRun } from "../../../domain/checkpoints/store/history.ts";
import { segmentsByPath } from "../../../domain/checkpoints/store/segments.ts";
import { mergeBytes } from "../../../domain/checkpoints/undo/merge.ts";
import { ObjectStore, type StoreError } from "../../ports/object-store.ts";
import { Store } from "../store/store.ts";
import { stored } from "../store/stored.ts";

export interface Trim {
  /** Taking this back removes the lines from the file as it is now. */
  readonly change: PathChange;
  readonly run: string;
  /** From a state that the run left to that state without the lines. */
  readonly trim: PathChange;
}

const withContent = Effect.fnUntraced(function* (entry: FileEntry, bytes: Uint8Array) {
  const id = yield* (yield* ObjectStore).put((yield* Store).directory, bytes);
  return { ...entry, id, size: bytes.length };
});

const contentOf = Effect.fnUntraced(function* (entry: PathState | undefined) {
  return (entry?.kind === "file" ? yield* stored(entry.id) : undefined) ?? new Uint8Array();
});

/** `runs` are those of the diff, oldest first. The lines belong to the latest whose own change shrinks without them. */
export const trimFor = Effect.fnUntraced(function* (
  { path, shown, wanted }: LinesRequest,
  runs: ReadonlyArray<RecordedRun>,
): Effect.fn.Return<Trim | undefined, StoreError, ObjectStore | Store> {
  const change = { path, before: yield* withContent(shown, wanted), after: shown };
  const shownBytes = yield* contentOf(shown);
  const written = runs.flatMap(({ id, changes }) => {
    const segments = segmentsByPath(changes.filter((one) => one.path === path)).get(path) ?? [];
    return segments.map(({ before, after }) => ({ run: id, before, after }));
  });
  for (const { run, before, after } of written.toReversed()) {
    if (after?.kind !== "file") continue;
    const [old, left] = [yield* contentOf(before), yield* contentOf(after)];
    const without = mergeBytes(shownBytes, left, wanted, { mayTouch: true });
    if (without !== undefined && distance(old, without) < distance(old, left))
      return { change, run, trim: { path, before: after, after: yield* withContent(after, without) } };
  }
  const run = written.at(-1)?.run;
  return run === undefined ? undefined : { change, run, trim: { path, before: shown, after: change.before } };
});
