// What the browser shows. The host gives each tone a colour.
import { counted } from "../../text/text.ts";
import { type Counts, countWords } from "../review/diff.ts";
import { bulkOf, type FileChange, letterOf } from "../review/files.ts";
import { captionOf, sizeOf, statesOf, timeOf } from "../review/listing.ts";
import type { Show } from "../undo/report.ts";
import { clip, sheetLines } from "./cells.ts";
import {
  type Browser,
  diffLinesOf,
  filesOfRow,
  keyOf,
  type Loaded,
  roomOf,
  type Screen,
  type Sheet,
  windowOf,
} from "./state.ts";

export type Tone = "plain" | "title" | "chosen" | "muted" | "added" | "removed" | "warning" | "rule";

export interface Span {
  readonly text: string;
  readonly tone: Tone;
}

/** A line, or several lines of a diff for the host's own rendering. */
export type Block = { readonly spans: ReadonlyArray<Span> } | { readonly diff: ReadonlyArray<string> };

export interface Scene {
  readonly browser: Browser;
  readonly loaded: Loaded;
  readonly screen: Screen;
  readonly now: number;
  readonly show: Show;
}

interface Pane {
  readonly title: string;
  readonly aside: string;
  readonly body: ReadonlyArray<Block>;
  readonly keys: ReadonlyArray<string>;
}

const MINUTE = 60_000;
const WIDTHS = { age: 12, size: 11, counts: 13 } as const;
const LETTER_TONES = { A: "added", D: "removed", M: "warning", R: "warning" } as const;

const span = (text: string, tone: Tone = "plain"): Span => ({ text, tone });
const widthOf = (spans: ReadonlyArray<Span>, { measure }: Screen): number =>
  spans.reduce((sum, { text }) => sum + measure(text), 0);

/** `left` from the margin, and `right` against the other one. What does not fit is cut. */
function line(screen: Screen, left: ReadonlyArray<Span>, right: ReadonlyArray<Span> = []): Block {
  const gap = " ".repeat(right.length === 0 ? 0 : Math.max(1, screen.width - 2 - widthOf([...left, ...right], screen)));
  let room = screen.width;
  const spans = [span(" "), ...left, span(gap), ...right].map(({ text, tone }) => {
    const cut = clip(text, room, screen.measure);
    room -= screen.measure(cut);
    return span(cut, tone);
  });
  return { spans };
}

const rule = ({ width }: Screen): Block => ({ spans: [span("─".repeat(width), "rule")] });
const cursor = (isChosen: boolean): Span => span(isChosen ? "> " : "  ", "chosen");

function ageOf(at: number, now: number): string {
  const minutes = Math.floor((now - at) / MINUTE);
  if (minutes >= 24 * 60) return timeOf(at);
  return minutes < 1 ? "just now" : minutes < 60 ? `${minutes} min ago` : `${Math.floor(minutes / 60)} h ago`;
}

function countSpans(counts: Counts | undefined): Array<Span> {
  return counts === undefined
    ? []
    : countWords(counts).map((word) => span(` ${word}`, word.startsWith("+") ? "added" : "removed"));
}

function nameOf(file: FileChange, show: Show): string {
  const name = show(file.path) + ((file.after ?? file.before)?.kind === "directory" ? "/" : "");
  return file.from === undefined ? name : `${show(file.from)} → ${name}`;
}

const placeOf = (top: number, room: number, count: number): string =>
  count > room ? `lines ${top + 1}-${Math.min(count, top + room)} of ${count}` : "";

function runLine({ browser: { overview, row: chosen }, loaded, screen, now }: Scene, row: number): Block {
  const checkpoint = overview.checkpoints[row - 1];
  const key = keyOf(overview, row);
  const files = loaded.files.get(key);
  const states = checkpoint === undefined ? [] : statesOf(checkpoint.run, overview.taken);
  if (checkpoint?.isNumbered === false) states.unshift("other branch");
  const digits = overview.checkpoints.find(({ isNumbered }) => isNumbered)?.name.length ?? 1;
  const age = checkpoint === undefined ? "" : ageOf(checkpoint.run.at, now);
  const head = [
    cursor(row === chosen),
    span(`${(checkpoint?.isNumbered === true ? checkpoint.name : "").padStart(digits)}  `),
    span(screen.width < 60 ? "" : `${age.padEnd(WIDTHS.age)} `, "muted"),
  ];
  const counts = countSpans(loaded.totals.get(key));
  const tail = [
    span((files === undefined ? "" : sizeOf(files).replace(/(file|folder)$/, "$1 ")).padStart(WIDTHS.size), "muted"),
    ...counts,
    span(" ".repeat(Math.max(0, (screen.width < 60 ? 0 : WIDTHS.counts) - widthOf(counts, screen)))),
  ];
  const state = span(states.length === 0 ? "" : ` (${states.join(", ")})`, "warning");
  const room = screen.width - 3 - widthOf([...head, state, ...tail], screen);
  const caption = checkpoint === undefined ? "All that stands, as one change" : captionOf(checkpoint.run);
  const tone = row === chosen ? "chosen" : checkpoint === undefined || states.includes("undone") ? "muted" : "plain";
  return line(screen, [...head, span(clip(caption, room, screen.measure), tone), state], tail);
}

/** As many of the chosen run's files as fit on a line. */
function strip({ browser, loaded, screen, show }: Scene): Block {
  const files = filesOfRow(browser, loaded);
  const spans = [span("  ")];
  const room = screen.width - ` and ${files.length} more  `.length;
  for (const [index, file] of files.entries()) {
    const letter = letterOf(file);
    const name = clip(nameOf(file, show), room - 20, screen.measure, "start");
    const next = [
      span(`${letter} `, LETTER_TONES[letter]),
      span(name),
      ...countSpans(loaded.counts.get(file)),
      span("   "),
    ];
    if (index > 0 && widthOf([...spans, ...next], screen) > (index === files.length - 1 ? screen.width : room))
      return line(screen, [...spans, span(`and ${files.length - index} more`, "muted")]);
    spans.push(...next);
  }
  return line(screen, spans);
}

function runsPane(scene: Scene): Pane {
  const { browser, screen } = scene;
  const { checkpoints, standing, canRedo } = browser.overview;
  const undone = checkpoints.length - standing.length;
  const redo = canRedo ? ["r redo"] : [];
  if (checkpoints.length === 0) {
    const body = [line(screen, [span("None yet. Each prompt that changes a file makes one.", "muted")])];
    return { title: "Checkpoints", aside: "", body, keys: [...redo, "esc close"] };
  }
  const rows = windowOf(browser.row, checkpoints.length + 1, roomOf(browser, screen));
  return {
    title: "Checkpoints",
    aside: counted(standing.length, "stands", "stand") + (undone > 0 ? `, ${undone} undone` : ""),
    body: [...rows.map((row) => runLine(scene, row)), rule(screen), strip(scene)],
    keys: [
      "enter files and diffs",
      ...(browser.row === 0 ? ["u undo all"] : ["u undo to here", "o undo only this"]),
      ...redo,
      "esc",
    ],
  };
}

function fileLine({ browser, loaded, screen, show }: Scene, file: FileChange, isChosen: boolean): Block {
  const { checkpoints, taken } = browser.overview;
  const letter = letterOf(file);
  const isUndone = taken.has(checkpoints[browser.row - 1]?.run.id ?? "", file.path);
  const head = [cursor(isChosen), span(`${letter} `, LETTER_TONES[letter])];
  const bulk = bulkOf(file);
  const tail = [
    span(" "),
    ...(bulk === undefined ? countSpans(loaded.counts.get(file)) : [span(` ${bulk}`, "muted")]),
    span(isUndone ? " (undone)" : "", "warning"),
  ];
  const name = clip(
    nameOf(file, show),
    screen.width - 2 - widthOf([...head, ...tail], screen),
    screen.measure,
    "start",
  );
  return line(screen, [...head, span(name, isChosen ? "chosen" : isUndone ? "muted" : "plain"), ...tail]);
}

function filesPane(scene: Scene): Pane {
  const { browser, loaded, screen } = scene;
  const files = filesOfRow(browser, loaded);
  const checkpoint = browser.overview.checkpoints[browser.row - 1];
  const name = checkpoint?.isNumbered === true ? `${checkpoint.name}  ` : "";
  const shown = windowOf(browser.file, files.length, roomOf(browser, screen));
  return {
    title: checkpoint === undefined ? "All that stands" : name + captionOf(checkpoint.run),
    aside: files.length > shown.length ? `${browser.file + 1} of ${sizeOf(files)}` : sizeOf(files),
    body: shown.flatMap((index) =>
      files[index] === undefined ? [] : fileLine(scene, files[index], index === browser.file),
    ),
    keys: ["enter diff", "u undo this file", ...(browser.overview.canRedo ? ["r redo"] : []), "esc back", "q close"],
  };
}

function diffPane({ browser, loaded, screen, show }: Scene): Pane {
  const files = filesOfRow(browser, loaded);
  const file = files[browser.file];
  const lines = diffLinesOf(browser, loaded);
  const room = roomOf(browser, screen);
  const top = Math.max(0, Math.min(browser.top, lines.length - room));
  const aside = [placeOf(top, room, lines.length), `file ${browser.file + 1} of ${files.length}`]
    .filter((text) => text !== "")
    .join(" · ");
  const isUndone = browser.overview.taken.has(keyOf(browser.overview, browser.row), file?.path ?? "");
  const name = file === undefined ? "" : nameOf(file, show) + (isUndone ? " (undone)" : "");
  return {
    title: clip(name, screen.width - 3 - aside.length, screen.measure, "start"),
    aside,
    body: lines.length === 0 ? [] : [{ diff: lines.slice(top, top + room) }],
    keys: ["↑↓ space scroll", "n p next, previous file", "u undo this file", "esc back"],
  };
}

function sheetPane({ browser, screen }: Scene, sheet: Sheet): Pane {
  const lines = sheetLines(sheet, screen);
  const room = roomOf(browser, screen);
  const toneOf = (text: string): Tone =>
    /^ {2}(?:keep|kept|conflict|missing|problem|overwr)/.test(text) ? "warning" : "plain";
  const keys = {
    working: [],
    question: ["enter do it", "esc leave it"],
    report: [...(sheet.refused === undefined ? [] : ["f overwrite them, after saving what is there"]), "esc back"],
  }[sheet.kind];
  return {
    title: sheet.title,
    aside: placeOf(sheet.top, room, lines.length),
    body: lines.slice(sheet.top, sheet.top + room).map((text) => line(screen, [span(text, toneOf(text))])),
    keys: [...keys, ...(lines.length > room ? ["↑↓ scroll"] : [])],
  };
}

/** No line is wider than the screen, and there are no more of them than it has. */
export function view(scene: Scene): Array<Block> {
  const { browser, screen } = scene;
  const { title, aside, body, keys } =
    browser.sheet === undefined
      ? { runs: runsPane, files: filesPane, diff: diffPane }[browser.level](scene)
      : sheetPane(scene, browser.sheet);
  const heading = span(clip(title, screen.width - 2 - (aside === "" ? 0 : aside.length + 1), screen.measure), "title");
  return [
    rule(screen),
    line(screen, [heading], aside === "" ? [] : [span(aside, "muted")]),
    ...body,
    line(screen, [span(keys.join(" · "), "muted")]),
    rule(screen),
  ];
}
