// From some lines that the user wants gone to the change that an undo takes back, and the run that wrote them.
import * as Effect from "effect/Effect";
import type { PathChange, PathState } from "../../../domain/checkpoints/entry.ts";
import { distance, type LinesRequest } from "../../../domain/checkpoints/review/lines.ts";
import type { HistoryEntry } from "../../../domain/checkpoints/store/history.ts";
import { segmentsByPath } from "../../../domain/checkpoints/store/segments.ts";
import { mergeBytes } from "../../../domain/checkpoints/undo/merge.ts";
import type { StoreError } from "../../ports/object-store.ts";
import { stored, type StoreNeeds, saveContent } from "../store/store.ts";

export interface Trim {
  /** Taking this back removes the lines from the file as it is now. */
  readonly change: PathChange;
  readonly run: string;
  /** From a state that the run left to that state without the lines. */
  readonly trim: PathChange;
}

const contentOf = Effect.fnUntraced(function* (entry: PathState | undefined) {
  return (entry?.kind === "file" ? yield* stored(entry.id) : undefined) ?? new Uint8Array();
});

/** `entries` are the diff's, oldest first. The lines belong to the latest run whose change shrinks without them. */
export const trimFor = Effect.fnUntraced(function* (
  { path, shown, wanted }: LinesRequest,
  entries: ReadonlyArray<HistoryEntry>,
): Effect.fn.Return<Trim | undefined, StoreError, StoreNeeds> {
  const change = { path, before: { ...shown, ...(yield* saveContent(wanted)) }, after: shown };
  const shownBytes = yield* contentOf(shown);
  const runs = entries.filter((entry) => entry._tag === "Run");
  const written = runs.flatMap(({ id, changes }) => {
    const segments = segmentsByPath(changes.filter((one) => one.path === path)).get(path) ?? [];
    return segments.map(({ before, after }) => ({ run: id, before, after }));
  });
  for (const { run, before, after } of written.toReversed()) {
    if (after?.kind !== "file") continue;
    const [old, left] = [yield* contentOf(before), yield* contentOf(after)];
    const without = mergeBytes(shownBytes, left, wanted, { mayTouch: true });
    if (without !== undefined && distance(old, without) < distance(old, left))
      return { change, run, trim: { path, before: after, after: { ...after, ...(yield* saveContent(without)) } } };
  }
  const run = written.at(-1)?.run;
  return run === undefined ? undefined : { change, run, trim: { path, before: shown, after: change.before } };
});
