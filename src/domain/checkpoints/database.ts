// A database is one thing in up to four files. A write-ahead log beside a main file of another time destroys both.
import { type PathChange, type PathState, entryKey } from "./entry.ts";

const COMPANION = /(?<=[^/])-(?:wal|shm|journal)$/;

export function mainFileOf(path: string): string {
  return path.replace(COMPANION, "");
}

/** The files that would be one database with this one, the main file first. */
export function databaseFiles(path: string): Array<string> {
  const main = mainFileOf(path);
  return [main, `${main}-wal`, `${main}-shm`, `${main}-journal`];
}

export const SQLITE_HEADER = "SQLite format 3\0";

export function hasDatabaseName(path: string): boolean {
  return /\.(?:db|sqlite3?|duckdb|mdb)$/.test(path) || COMPANION.test(path);
}

export function isFileLike(entry: PathState | undefined): boolean {
  return entry?.kind === "file" || (entry?.kind === "uncaptured" && entry.isFile);
}

/** One text for one state of all the files. Modes do not count. */
export function databaseState(path: string, entryAt: (path: string) => PathState | undefined): string {
  return databaseFiles(path)
    .map(entryAt)
    .map((entry) => (entry?.kind === "file" ? entry.id : entryKey(entry)))
    .join();
}

/** Gives each change of a database the state before it. `unchanged` tells of the paths that are not among the changes. */
export function withDatabases<C extends PathChange>(
  changes: ReadonlyArray<C>,
  unchanged: (path: string) => PathState | undefined,
): Array<C> {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const before = (path: string): PathState | undefined =>
    byPath.has(path) ? byPath.get(path)?.before : unchanged(path);
  const isFile = (path: string): boolean => isFileLike(before(path)) || isFileLike(byPath.get(path)?.after);
  return changes.map((change) => {
    const [main = "", ...companions] = databaseFiles(change.path);
    return isFile(main) && companions.some(isFile) ? { ...change, database: databaseState(main, before) } : change;
  });
}
