// Which copies go when the user wants some paths out of the store, and how the journals read afterwards.
import type { PathChange, PathState } from "../entry.ts";
import { type Journal, recordsOf } from "./journal.ts";

/** A file's content that the store holds. One in a snapshot has no time. */
export interface Copy {
  readonly path: string;
  readonly id: string;
  readonly at?: number | undefined;
}

export interface Forgetting {
  /** The objects to remove, and the files that they are copies of. */
  readonly ids: ReadonlyArray<string>;
  readonly paths: ReadonlyArray<string>;
  /** Other files with the same content, whose copies stay. */
  readonly twins: ReadonlyArray<string>;
}

/** The id of the content that we hold for an entry. An empty file has none, since it holds no secret. */
export function contentId(entry: PathState | undefined): string | undefined {
  const file = entry?.kind === "uncaptured" ? entry.copy : entry;
  return file?.kind === "file" && file.size > 0 ? file.id : undefined;
}

export function copiesInJournals(journals: ReadonlyArray<Journal>): Array<Copy> {
  return journals.flatMap(({ records }) =>
    records.flatMap((record) =>
      ("changes" in record ? record.changes : []).flatMap(({ path, before, after }) =>
        [contentId(before), contentId(after)].flatMap((id) => (id === undefined ? [] : { path, id, at: record.at })),
      ),
    ),
  );
}

export function sortOut(copies: ReadonlyArray<Copy>, isUnwanted: (copy: Copy) => boolean): Forgetting {
  const { unwanted = [], wanted = [] } = Object.groupBy(copies, (copy) => (isUnwanted(copy) ? "unwanted" : "wanted"));
  const [unwantedIds, wantedIds] = [new Set(unwanted.map(({ id }) => id)), new Set(wanted.map(({ id }) => id))];
  const going = unwanted.filter(({ id }) => !wantedIds.has(id));
  const pathsOf = (some: ReadonlyArray<Copy>): Array<string> => [...new Set(some.map(({ path }) => path))].sort();
  return {
    ids: [...new Set(going.map(({ id }) => id))],
    paths: pathsOf(going),
    twins: pathsOf(wanted.filter(({ id }) => unwantedIds.has(id))),
  };
}

/** When each object was last forgotten. */
export type Forgotten = ReadonlyMap<string, number>;

export function forgottenIn(journals: ReadonlyArray<Journal>): Forgotten {
  return new Map(recordsOf(journals, "forgotten").flatMap(({ ids, at }) => ids.map((id) => [id, at])));
}

/** The change, with each side whose content was forgotten after `recordedAt` marked as not captured. */
export function lessForgotten<A extends PathChange>(change: A, recordedAt: number, forgotten: Forgotten): A {
  const held = (entry: PathState | undefined): PathState | undefined => {
    const id = contentId(entry);
    if (id === undefined || (forgotten.get(id) ?? 0) < recordedAt) return entry;
    return entry?.kind === "uncaptured"
      ? { ...entry, copy: undefined }
      : { kind: "uncaptured", reason: "forgotten", isFile: true, stamp: id };
  };
  return forgotten.size === 0 ? change : { ...change, before: held(change.before), after: held(change.after) };
}

export function journalsLessForgotten(journals: ReadonlyArray<Journal>, forgotten: Forgotten): ReadonlyArray<Journal> {
  if (forgotten.size === 0) return journals;
  return journals.map((journal) => ({
    ...journal,
    records: journal.records.map((record) =>
      "changes" in record
        ? { ...record, changes: record.changes.map((change) => lessForgotten(change, record.at, forgotten)) }
        : record,
    ),
  }));
}
