// The browser of checkpoints: where the user is in it, and what has been read for it.
import type { LineCounts, Diff } from "../review/diff.ts";
import type { FileChange } from "../review/files.ts";
import type { Screen } from "./cells.ts";
import type { Comment } from "./comments.ts";
import type { InkedLine } from "./ink.ts";
import type { DiffPage } from "./page.ts";
import { type Filter, type Overview, type BrowserRow, rowsOf, type StandingChange } from "./rows.ts";
import type { Sheet } from "./sheet.ts";
import type { Show } from "../../paths/paths.ts";

/** A line of text that the user is typing. */
export type Typing = { readonly text: string } & (
  | { readonly of: "filter" }
  | { readonly of: "comment"; readonly on: Comment }
);

export interface Browser {
  readonly overview: Overview;
  readonly filter?: Filter | undefined;
  readonly rows: ReadonlyArray<BrowserRow>;
  readonly level: "runs" | "files" | "diff";
  readonly row: number;
  readonly file: number;
  /** In a diff: the first row in view, the stop at the cursor, and the stop at which a selection began. */
  readonly top: number;
  /** Unset, the cursor is on the first change. */
  readonly cursor?: number | undefined;
  readonly anchor?: number | undefined;
  readonly comments: ReadonlyArray<Comment>;
  readonly sheet?: Sheet | undefined;
  readonly typing?: Typing | undefined;
  /** It stands in place of the keys until the next key. */
  readonly notice?: string | undefined;
  /** An undo is being planned or carried out. */
  readonly isWorking?: boolean | undefined;
  /** When a character last came that means nothing here. */
  readonly strayAt?: number | undefined;
}

/** It is read only as it comes into view. Rows go by their keys. */
export interface Loaded {
  /** The changes of the net row. */
  net?: ReadonlyArray<StandingChange> | undefined;
  readonly files: Map<string, ReadonlyArray<FileChange>>;
  readonly totals: Map<string, LineCounts>;
  readonly counts: Map<FileChange, LineCounts>;
  open?: { readonly file: FileChange; readonly width: number; readonly page: DiffPage } | undefined;
  /** By the number of a line in the diff's new file. */
  readonly inks: WeakMap<Diff, Map<number, InkedLine | undefined>>;
}

/** All that a key or a frame depends on. */
export interface BrowserScene {
  readonly browser: Browser;
  readonly loaded: Readonly<Loaded>;
  readonly screen: Screen;
  readonly now: number;
  readonly show: Show;
  /** The host has a conversation that can go back with an undo. */
  readonly canRewind: boolean;
}

/** The title, two rules and the keys. */
const FRAME_LINES = 4;
/** A rule, and the files of the chosen run. */
const STRIP_LINES = 2;

export function nothingLoaded(): Loaded {
  return { files: new Map(), totals: new Map(), counts: new Map(), inks: new WeakMap() };
}

export function opened(overview: Overview, show: Show): Browser {
  const rows = rowsOf(overview, undefined, show);
  const first = overview.standing[0] ?? overview.checkpoints[0];
  const row = rows.findIndex(({ checkpoint }) => checkpoint === first);
  return { overview, rows, level: "runs", row: Math.max(0, row), file: 0, top: 0, comments: [] };
}

/** With another overview or filter. The cursor stays on its run if that is still listed. */
export function relisted(
  browser: Browser,
  changes: Partial<Pick<Browser, "overview" | "filter">>,
  show: Show,
): Browser {
  const next = { ...browser, ...changes };
  const rows = rowsOf(next.overview, next.filter, show);
  const row = rows.findIndex(({ key }) => key === browser.rows[browser.row]?.key);
  return row < 0 ? { ...next, rows, row: 0, level: "runs" } : { ...next, rows, row };
}

export function filesOfRow({ browser, loaded }: Pick<BrowserScene, "browser" | "loaded">): ReadonlyArray<FileChange> {
  return loaded.files.get(browser.rows[browser.row]?.key ?? "") ?? [];
}

/** The file at the cursor. After an undo the list may have become shorter. */
export function chosenFile(scene: Pick<BrowserScene, "browser" | "loaded">): FileChange | undefined {
  const files = filesOfRow(scene);
  return files[scene.browser.file] ?? files.at(-1);
}

/** How many lines of a list, a diff or a sheet are in view. */
export function roomOf({ browser: { level, sheet }, screen }: Pick<BrowserScene, "browser" | "screen">): number {
  return Math.max(1, screen.height - FRAME_LINES - (level === "runs" && sheet === undefined ? STRIP_LINES : 0));
}

/** The open diff, with the cursor and the first row in view kept within it. */
export function readingOf(
  scene: BrowserScene,
): { page: DiffPage; file: FileChange; cursor: number; top: number } | undefined {
  const { browser, loaded } = scene;
  if (loaded.open === undefined || loaded.open.file !== chosenFile(scene)) return undefined;
  const { page, file } = loaded.open;
  const wanted = browser.cursor ?? page.stops.findIndex(({ hunk }) => hunk !== undefined);
  const cursor = Math.max(0, Math.min(wanted, page.stops.length - 1));
  return { page, file, cursor, top: Math.max(0, Math.min(browser.top, page.rows.length - roomOf(scene))) };
}
