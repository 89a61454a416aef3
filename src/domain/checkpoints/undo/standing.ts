// Which changes of the selected runs and undos still stand, and which of them an undo has really taken back.
import type { PathChange } from "../entry.ts";
import { GIT_PATH } from "../git/state.ts";
import type { HistoryEntry } from "../store/history.ts";
import type { Take } from "../store/journal.ts";
import { insistence, type Picks, within } from "./named-paths.ts";
import type { Taken } from "./taken.ts";

export interface UndoScope extends Picks {
  readonly all: boolean;
  /** What the runs did to git goes back too. */
  readonly git: boolean;
}

export interface EntryChanges {
  readonly entry: HistoryEntry;
  readonly changes: ReadonlyArray<PathChange>;
}

export function hasGitStanding(entry: HistoryEntry, taken: Taken): boolean {
  const moves = entry._tag === "Run" ? entry.git.filter(({ unsure }) => unsure !== true) : (entry.git ?? []);
  return moves.length > 0 && !taken.has(entry.id, GIT_PATH);
}

export function standing(
  selected: ReadonlyArray<EntryChanges>,
  taken: Taken,
  scope: UndoScope,
): { readonly changes: ReadonlyArray<PathChange>; readonly takes: ReadonlyArray<Take> } {
  const { paths, all } = scope;
  const isInsisted = insistence(scope);
  const left = selected.flatMap(({ entry, changes: recorded }) => {
    const changes = (paths ? within(recorded, paths) : recorded).filter(
      (change) => all || entry._tag === "Undo" || !taken.has(entry.id, change.path) || isInsisted(change),
    );
    const own = new Set(changes.map(({ path }) => path));
    const hasMore = taken.statusOf(entry) !== "undone" || (scope.git && hasGitStanding(entry, taken));
    if (own.size === 0 && (paths !== undefined || !hasMore)) return [];
    // What an earlier undo took stays that undo's, so that reversing this one does not forget it.
    const except = [...new Set(recorded.flatMap(({ path }) => (own.has(path) ? [] : path)))];
    return [{ changes, take: paths ? { id: entry.id, paths: [...own] } : { id: entry.id, except } }];
  });
  return { changes: left.flatMap(({ changes }) => changes), takes: left.map(({ take }) => take) };
}

/** The takes less the paths that the undo leaves standing. `gitTaken` are the entries whose moves of git go back. */
export function settledTakes(
  takes: ReadonlyArray<Take>,
  changesOf: (id: string) => ReadonlyArray<PathChange>,
  left: ReadonlySet<string>,
  gitTaken: ReadonlySet<string>,
): Array<Take> {
  const settled = takes.map((take): Take => {
    if (take.paths !== undefined) return { ...take, paths: take.paths.filter((path) => !left.has(path)) };
    const own = changesOf(take.id).flatMap(({ path }) => (left.has(path) ? path : []));
    const git = gitTaken.has(take.id) ? [] : [GIT_PATH];
    return { ...take, except: [...new Set([...(take.except ?? []), ...own, ...git])] };
  });
  const onlyOfGit = [...gitTaken].filter((id) => !takes.some((take) => take.id === id));
  return [...settled, ...onlyOfGit.map((id) => ({ id, paths: [GIT_PATH] }))];
}
