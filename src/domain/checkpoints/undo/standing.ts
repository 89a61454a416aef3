// Which changes of the selected runs and undos still stand, and so are taken back.
import type { Change } from "../entry.ts";
import type { RecordedRun, Undo } from "../store/history.ts";
import type { Take } from "../store/journal.ts";
import { insistence, within } from "./named-paths.ts";
import type { Taken } from "./taken.ts";

export interface Scope {
  readonly paths: ReadonlyArray<string> | undefined;
  readonly all: boolean;
}

export interface EntryChanges {
  readonly entry: RecordedRun | Undo;
  readonly changes: ReadonlyArray<Change>;
}

export function standing(
  selected: ReadonlyArray<EntryChanges>,
  taken: Taken,
  { paths, all }: Scope,
): { readonly changes: ReadonlyArray<Change>; readonly takes: ReadonlyArray<Take> } {
  const isInsisted = insistence(paths);
  const left = selected.flatMap(({ entry, changes: recorded }) => {
    const changes = (paths ? within(recorded, paths) : recorded).filter(
      (change) => all || entry._tag === "Undo" || !taken.has(entry.id, change.path) || isInsisted(change),
    );
    const isTaken = changes.length > 0 || (paths === undefined && taken.statusOf(entry) !== "undone");
    return isTaken ? [{ id: entry.id, changes }] : [];
  });
  return {
    changes: left.flatMap(({ changes }) => changes),
    takes: left.map(({ id, changes }) => ({ id, paths: paths && changes.map(({ path }) => path) })),
  };
}
