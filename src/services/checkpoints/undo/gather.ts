// From the selected runs to the changes that an undo takes back.
import * as Effect from "effect/Effect";
import type { Change, Difference } from "../../../domain/checkpoints/entry.ts";
import type { History, RecordedRun, Undo } from "../../../domain/checkpoints/store/history.ts";
import type { Take } from "../../../domain/checkpoints/store/journal.ts";
import { onlyCopies } from "../../../domain/checkpoints/record/losses.ts";
import { insistence, within } from "../../../domain/checkpoints/undo/select.ts";
import type { Taken } from "../../../domain/checkpoints/undo/taken.ts";
import { changesSince, sightedPaths, unendedChanges } from "../../../domain/checkpoints/undo/whole-tree.ts";
import type { Observer } from "../record/observer.ts";

export interface Gathered {
  readonly changes: ReadonlyArray<Change>;
  readonly takes: ReadonlyArray<Take>;
  /** What the user should know that this undo cannot cover. */
  readonly caveats: ReadonlyArray<string>;
}

/** From a run's baseline to the project as a full walk finds it now. */
const sinceBaseline = Effect.fnUntraced(function* (
  observer: Observer,
  run: RecordedRun | undefined,
  paths: ReadonlyArray<string>,
): Effect.fn.Return<ReadonlyArray<Difference> | undefined> {
  if (run?.baseline === undefined) return undefined;
  yield* observer.audit;
  if (!(yield* observer.look)) yield* observer.survey(undefined);
  return yield* Effect.orElseSucceed(observer.scanner("compare", run.baseline.tree, paths), () => undefined);
});

export const gather = Effect.fnUntraced(function* (
  observer: Observer,
  history: History,
  entries: ReadonlyArray<RecordedRun | Undo>,
  taken: Taken,
  { paths, all }: { readonly paths: ReadonlyArray<string> | undefined; readonly all: boolean },
): Effect.fn.Return<Gathered> {
  const caveats = new Set<string>();
  const chosen = (changes: ReadonlyArray<Change>): ReadonlyArray<Change> => (paths ? within(changes, paths) : changes);
  const parts: Array<{ entry: RecordedRun | Undo; changes: ReadonlyArray<Change> }> = [];
  const runs = entries.filter((entry) => entry._tag === "Run");
  const irreplaceable = onlyCopies(runs, history.runs.values());
  for (const entry of entries) {
    let changes = entry.changes.map((change): Change =>
      irreplaceable.has(change.path) && change.before === undefined
        ? { ...change, hold: change.hold ?? "only-copy" }
        : change,
    );
    if (entry._tag === "Run" && (all || paths !== undefined || taken.statusOf(entry) !== "undone")) {
      const isCutShell = entry.unended.some(({ wide }) => wide);
      const differences = isCutShell ? yield* sinceBaseline(observer, entry, sightedPaths(entry)) : [];
      if (differences === undefined) caveats.add("A command never ended, and what it changed cannot be told.");
      changes = [...changes, ...unendedChanges(entry, differences ?? [])];
    }
    parts.push({ entry, changes: chosen(changes) });
  }

  const isInsisted = insistence(paths);
  const stands = (entry: RecordedRun | Undo, change: Change): boolean =>
    all || entry._tag === "Undo" || !taken.has(entry.id, change.path) || isInsisted(change);
  const final = parts
    .map(({ entry, changes }) => ({ entry, changes: changes.filter((change) => stands(entry, change)) }))
    .filter(({ entry, changes }) => changes.length > 0 || (paths === undefined && taken.statusOf(entry) !== "undone"));
  const takes = final.map(({ entry, changes }) => ({ id: entry.id, paths: paths && changes.map(({ path }) => path) }));
  const recorded = final.flatMap(({ changes }) => changes);
  if (!all) return { changes: recorded, takes, caveats: [...caveats] };

  const first = entries[0]?._tag === "Run" ? entries[0] : undefined;
  const differences = yield* sinceBaseline(
    observer,
    first,
    recorded.map(({ path }) => path),
  );
  if (first !== undefined && differences === undefined) {
    caveats.add("There is no snapshot of the whole project from then, so only the agent's paths are restored.");
  }
  return { changes: chosen(changesSince(first, recorded, differences ?? [])), takes, caveats: [...caveats] };
});
