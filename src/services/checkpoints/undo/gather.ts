// From the selected runs to the changes that an undo takes back.
import * as Effect from "effect/Effect";
import type { PathChange, FoundChange } from "../../../domain/checkpoints/entry.ts";
import { lessForgotten } from "../../../domain/checkpoints/store/forgotten.ts";
import type { History, RecordedRun, HistoryEntry } from "../../../domain/checkpoints/store/history.ts";
import type { Take } from "../../../domain/checkpoints/store/journal.ts";
import { keepingOnlyCopies } from "../../../domain/checkpoints/record/losses.ts";
import { within } from "../../../domain/checkpoints/undo/named-paths.ts";
import { type EntryChanges, standing, type UndoScope } from "../../../domain/checkpoints/undo/standing.ts";
import type { Taken } from "../../../domain/checkpoints/undo/taken.ts";
import { changesSince, sightedPaths, unendedChanges } from "../../../domain/checkpoints/undo/whole-tree.ts";
import { Observer } from "../record/observer.ts";

export interface Gathered {
  readonly changes: ReadonlyArray<PathChange>;
  readonly takes: ReadonlyArray<Take>;
  /** What the user should know that this undo cannot cover. */
  readonly caveats: ReadonlyArray<string>;
}

/** From a run's baseline to the project as the snapshot `until` has it, or else as a full walk finds it now. */
const sinceBaseline = Effect.fnUntraced(function* (
  { forgotten }: History,
  run: RecordedRun | undefined,
  paths: ReadonlyArray<string>,
  until?: string,
): Effect.fn.Return<ReadonlyArray<FoundChange> | undefined, never, Observer> {
  if (run?.baseline === undefined) return undefined;
  const observer = yield* Observer;
  yield* observer.audit;
  if (!(yield* observer.look)) yield* observer.survey(undefined);
  const { tree, at } = run.baseline;
  const differences = yield* Effect.orElseSucceed(observer.scanner("compare", tree, paths, until), () => undefined);
  return differences?.map((difference) => lessForgotten(difference, at, forgotten));
});

export const gather = Effect.fnUntraced(function* (
  history: History,
  entries: ReadonlyArray<HistoryEntry>,
  taken: Taken,
  scope: UndoScope,
): Effect.fn.Return<Gathered, never, Observer> {
  const { paths, all } = scope;
  const caveats = new Set<string>();
  const runs = entries.filter((entry) => entry._tag === "Run");
  const mark = keepingOnlyCopies(runs, history.runs.values(), (run, path) => taken.has(run, path));
  const hasPicks = all || paths !== undefined || (scope.unsure ?? false) !== false;
  const selected: Array<EntryChanges> = [];
  for (const entry of entries) {
    let changes = entry.changes.map(mark);
    if (entry._tag === "Run" && (hasPicks || taken.statusOf(entry) !== "undone")) {
      const isCutShell = entry.unended.some(({ wide }) => wide);
      const isToBeCompared = isCutShell || (entry.unended.length > 0 && entry.aftermath !== undefined);
      const differences = isToBeCompared
        ? yield* sinceBaseline(history, entry, sightedPaths(entry), entry.aftermath?.tree)
        : [];
      if (differences === undefined && isCutShell)
        caveats.add("A command never ended, and what it changed cannot be told.");
      changes = [...changes, ...unendedChanges(entry, differences ?? [])];
    }
    selected.push({ entry, changes });
  }
  const { changes: recorded, takes } = standing(selected, taken, scope);
  if (!all) return { changes: recorded, takes, caveats: [...caveats] };

  const first = entries[0]?._tag === "Run" ? entries[0] : undefined;
  const recordedPaths = recorded.map(({ path }) => path);
  const differences = yield* sinceBaseline(history, first, recordedPaths);
  if (first !== undefined && differences === undefined) {
    caveats.add("There is no snapshot of the whole project from then, so only the agent's paths are restored.");
  }
  const changes = changesSince(first, recorded, differences ?? []);
  return { changes: paths ? within(changes, paths) : changes, takes, caveats: [...caveats] };
});
