// The browser of checkpoints: where the user is in it, and what has been read for it.
import { type Checkpoint, timeline } from "../conversation.ts";
import type { Change } from "../entry.ts";
import type { Counts } from "../review/diff.ts";
import type { FileChange } from "../review/files.ts";
import type { UndoRequest } from "../undo/request.ts";
import { type Known, latestUndo } from "../undo/select.ts";
import type { Taken } from "../undo/taken.ts";

export interface Overview {
  /** Newest first. Row 0 is their net change, so each one's row is its index plus one. */
  readonly checkpoints: ReadonlyArray<Checkpoint>;
  readonly standing: ReadonlyArray<Checkpoint>;
  readonly taken: Taken;
  readonly canRedo: boolean;
}

/** A text that covers the browser until it is answered or read. */
export interface Sheet {
  readonly kind: "working" | "question" | "report";
  readonly title: string;
  readonly lines: ReadonlyArray<string>;
  readonly top: number;
  /** The undo that met a conflict. */
  readonly refused?: UndoRequest | undefined;
}

export interface Browser {
  readonly overview: Overview;
  readonly level: "runs" | "files" | "diff";
  readonly row: number;
  readonly file: number;
  /** The first line of the diff that is in view. */
  readonly top: number;
  readonly sheet?: Sheet | undefined;
}

/** It is read only as it comes into view. Rows go by `keyOf`. */
export interface Loaded {
  readonly files: ReadonlyMap<string, ReadonlyArray<FileChange>>;
  readonly totals: ReadonlyMap<string, Counts>;
  readonly counts: ReadonlyMap<FileChange, Counts>;
  readonly diff:
    | { readonly file: FileChange; readonly width: number; readonly lines: ReadonlyArray<string> }
    | undefined;
}

export interface Screen {
  readonly width: number;
  readonly height: number;
  /** The columns that a text takes. */
  readonly measure: (text: string) => number;
}

export const NET = "net";
/** The title, two rules and the keys. */
const FRAME_LINES = 4;
/** A rule, and the files of the chosen run. */
const STRIP_LINES = 2;

export function overviewOf(known: Known): Overview {
  const { history, conversation, taken } = known;
  const checkpoints = timeline(history, conversation).reverse();
  const standing = checkpoints.filter(({ run }) => taken.statusOf(run) !== "undone");
  return { checkpoints, standing, taken, canRedo: latestUndo(known) !== undefined };
}

export function opened(overview: Overview): Browser {
  const [latest] = overview.standing;
  const row =
    latest === undefined ? Math.min(1, overview.checkpoints.length) : overview.checkpoints.indexOf(latest) + 1;
  return { overview, level: "runs", row, file: 0, top: 0 };
}

/** After an undo. The net change has other files then, so its diff is closed. */
export function refreshed(browser: Browser, overview: Overview): Browser {
  const id = keyOf(browser.overview, browser.row);
  const row = overview.checkpoints.findIndex(({ run }) => run.id === id) + 1;
  if (row > 0) return { ...browser, overview, row };
  return { ...browser, overview, row, file: 0, level: browser.level === "runs" ? "runs" : "files" };
}

export function keyOf({ checkpoints }: Overview, row: number): string {
  return checkpoints[row - 1]?.run.id ?? NET;
}

export function changesOf({ checkpoints, standing, taken }: Overview, row: number): ReadonlyArray<Change> {
  const own = checkpoints[row - 1]?.run.changes;
  return own ?? standing.toReversed().flatMap(({ run }) => run.changes.filter(({ path }) => !taken.has(run.id, path)));
}

export function filesOfRow({ overview, row }: Browser, { files }: Loaded): ReadonlyArray<FileChange> {
  return files.get(keyOf(overview, row)) ?? [];
}

export function diffLinesOf(browser: Browser, loaded: Loaded): ReadonlyArray<string> {
  return loaded.diff?.file === filesOfRow(browser, loaded)[browser.file] ? (loaded.diff?.lines ?? []) : [];
}

/** How many lines of a list, a diff or a sheet are in view. */
export function roomOf({ level, sheet }: Browser, { height }: Screen): number {
  return Math.max(1, height - FRAME_LINES - (level === "runs" && sheet === undefined ? STRIP_LINES : 0));
}

/** The indices in view of a list, with the cursor as near the middle as the ends allow. */
export function windowOf(cursor: number, count: number, room: number): Array<number> {
  const start = Math.max(0, Math.min(cursor - Math.floor(room / 2), count - room));
  return Array.from({ length: Math.min(room, count) }, (_, index) => start + index);
}
