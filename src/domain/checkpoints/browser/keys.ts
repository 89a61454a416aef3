// What a key does in the browser.
import { pathsOf } from "../review/files.ts";
import type { UndoRequest } from "../undo/request.ts";
import { sheetLines } from "./cells.ts";
import { type Browser, diffLinesOf, filesOfRow, type Loaded, roomOf, type Screen, type Sheet } from "./state.ts";

export const NAMED_KEYS = [
  "up",
  "down",
  "left",
  "right",
  "pageUp",
  "pageDown",
  "home",
  "end",
  "enter",
  "escape",
  "space",
] as const;

export type Action =
  | { readonly _tag: "Close" }
  | { readonly _tag: "Undo"; readonly request: UndoRequest }
  | { readonly _tag: "Answer"; readonly isYes: boolean };

export interface Step {
  readonly browser: Browser;
  readonly action?: Action | undefined;
}

const ALIASES: Readonly<Record<string, string>> = {
  k: "up",
  j: "down",
  h: "left",
  l: "right",
  g: "home",
  G: "end",
  space: "pageDown",
};
const WORKING: Sheet = { kind: "working", title: "Working…", lines: [], top: 0 };

/** Where a key takes a position between 0 and `last`. Other keys leave it. */
function moved(key: string, position: number, last: number, page: number): number {
  const steps: Readonly<Record<string, number>> = {
    up: -1,
    down: 1,
    pageUp: -page,
    pageDown: page,
    home: -Infinity,
    end: Infinity,
  };
  return Math.max(0, Math.min(position + (steps[key] ?? 0), last));
}

function undoing(browser: Browser, request: UndoRequest | undefined): Step {
  return request === undefined
    ? { browser }
    : { browser: { ...browser, sheet: WORKING }, action: { _tag: "Undo", request } };
}

/** Back to before the chosen run, or for the net row before the first that stands. */
function toHere({ overview: { checkpoints, standing }, row }: Browser): UndoRequest | undefined {
  const first = checkpoints[row - 1] ?? standing.at(-1);
  if (first === undefined) return undefined;
  // Only a number takes the later ones with it.
  return { target: first.isNumbered ? first.name : `${first.name}..${checkpoints[0]?.name}` };
}

function onlyThis(browser: Browser): UndoRequest | undefined {
  const target = browser.overview.checkpoints[browser.row - 1]?.name;
  return target === undefined ? toHere(browser) : { target, only: true };
}

function onSheet(browser: Browser, sheet: Sheet, key: string, screen: Screen): Step {
  if (sheet.kind === "working") return { browser };
  const isYes = key === "enter" || key === "y";
  if (isYes || key === "escape" || key === "n" || key === "q") {
    return sheet.kind === "question"
      ? { browser: { ...browser, sheet: WORKING }, action: { _tag: "Answer", isYes } }
      : { browser: { ...browser, sheet: undefined } };
  }
  if (key === "f") return undoing(browser, sheet.refused && { ...sheet.refused, force: true });
  const room = roomOf(browser, screen);
  const top = moved(key, sheet.top, sheetLines(sheet, screen).length - room, room);
  return { browser: { ...browser, sheet: { ...sheet, top } } };
}

function onRuns(browser: Browser, key: string, room: number): Step {
  const { checkpoints } = browser.overview;
  if (key === "escape") return { browser, action: { _tag: "Close" } };
  if (key === "u") return undoing(browser, toHere(browser));
  if (key === "o") return undoing(browser, onlyThis(browser));
  if ((key === "enter" || key === "right") && checkpoints.length > 0)
    return { browser: { ...browser, level: "files", file: 0 } };
  return { browser: { ...browser, row: moved(key, browser.row, checkpoints.length, room) } };
}

/** `typed` is one of `NAMED_KEYS`, or a character. */
export function press(browser: Browser, typed: string, loaded: Loaded, screen: Screen): Step {
  const key = ALIASES[typed] ?? typed;
  const { level, sheet } = browser;
  if (sheet !== undefined) return onSheet(browser, sheet, key, screen);
  if (key === "q") return { browser, action: { _tag: "Close" } };
  if (key === "r") return undoing(browser, { redo: true });
  const room = roomOf(browser, screen);
  if (level === "runs") return onRuns(browser, key, room);

  const files = filesOfRow(browser, loaded);
  const file = files[browser.file];
  const to = (changes: Partial<Browser>): Step => ({ browser: { ...browser, ...changes } });
  if (key === "escape" || key === "left") return to({ level: level === "diff" ? "files" : "runs" });
  if (key === "u") {
    const request = onlyThis(browser);
    return undoing(browser, file && request && { ...request, paths: pathsOf(file) });
  }
  if (level === "files") {
    if ((key === "enter" || key === "right") && file !== undefined) return to({ level: "diff", top: 0 });
    return to({ file: moved(key, browser.file, files.length - 1, room) });
  }
  const neighbour = browser.file + (key === "n" ? 1 : key === "p" ? -1 : NaN);
  if (files[neighbour] !== undefined) return to({ file: neighbour, top: 0 });
  return to({ top: moved(key, browser.top, diffLinesOf(browser, loaded).length - room, room) });
}

/** What an undo has to say. Its advice about flags is for the command; here there are keys. */
export function reportSheet(
  request: UndoRequest,
  status: string,
  [title = "", ...lines]: ReadonlyArray<string>,
): Sheet | undefined {
  if (status === "declined") return undefined;
  if (status !== "conflict") return { kind: "report", title, lines, top: 0 };
  return { kind: "report", title, lines: lines.filter((line) => line.startsWith(" ")), top: 0, refused: request };
}
