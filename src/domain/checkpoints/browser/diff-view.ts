// How a file's diff looks.
import type { Diff } from "../review/diff.ts";
import { clip, cut, type Line, type Pane, scrollPosition, type Span, span } from "./cells.ts";
import { isOn } from "./comments.ts";
import { changedWords, styled } from "./ink.ts";
import { fileLabel } from "./list-view.ts";
import { type Cell, type DiffPage, type PageRow, rangeOf } from "./page.ts";
import { chosenFile, filesOfRow, readingOf, roomOf, type BrowserScene } from "./state.ts";

const GROUNDS = { "+": "added", "-": "removed", " ": undefined, "\\": undefined } as const;

/** Removed lines have no syntax colours, so that they cannot be taken for code that is there. */
function cellSpans(
  { loaded, screen }: BrowserScene,
  page: DiffPage,
  diff: Diff,
  cell: Cell | undefined,
  isLeft: boolean,
): Array<Span> {
  if (cell === undefined) return [span(" ".repeat(page.digits + page.cellWidth + 3))];
  const { line, text, start } = cell;
  const ground = GROUNDS[line.sign];
  const number = start > 0 ? "" : String(line.sign === "-" || isLeft ? line.old : line.now);
  const inked = line.sign === "-" ? undefined : loaded.inks.get(diff)?.get(line.now);
  const inks = inked?.text === line.text ? inked.inks : undefined;
  const base = { text, ground, tone: inks === undefined ? (ground ?? "muted") : "plain" } as const;
  return [
    { text: `${line.sign}${number.padStart(page.digits)} `, tone: ground ?? "muted", ground },
    ...styled(base, start, inks ?? [], line.partner === undefined ? [] : changedWords(line.text, line.partner)),
    { ...base, text: " ".repeat(Math.max(0, page.cellWidth + 1 - screen.measure(text))) },
  ];
}

export function diffPane(scene: BrowserScene): Pane {
  const { browser, screen, show } = scene;
  const [files, file, reading] = [filesOfRow(scene), chosenFile(scene), readingOf(scene)];
  const key = browser.rows[browser.row]?.key ?? "";
  const name =
    file === undefined ? "" : fileLabel(file, show) + (browser.overview.taken.has(key, file.path) ? " (undone)" : "");
  if (reading === undefined) return { title: name, aside: "", body: [], keys: ["esc back"] };

  const { page, cursor, top } = reading;
  const room = roomOf(scene);
  const here = page.stops[cursor];
  const [first, last] = rangeOf(page, cursor, browser.anchor);
  const commentOn = (stop: number): string | undefined =>
    browser.comments.find((one) => page.stops[stop]?.lines.some((line) => isOn(one, reading.file.path, line)))?.text;
  const lineOf = (row: PageRow, at: number): Line => {
    const stop = "stop" in row ? page.stops[row.stop] : undefined;
    if ("remark" in row || stop === undefined)
      return cut([span(" ".repeat(page.digits + 4)), span("remark" in row ? row.remark : "", "muted")], screen);
    const isActive = row.stop >= first && row.stop <= last && (stop.hunk !== undefined || browser.anchor !== undefined);
    const mark =
      row.stop === cursor && stop.row === at ? span(">", "chosen") : span(commentOn(row.stop) ? "*" : " ", "warning");
    const cells = row.cells.flatMap((cell, column) =>
      cellSpans(scene, page, stop.diff, cell, column + 1 < row.cells.length),
    );
    return cut([mark, span(isActive ? "▌" : " ", "chosen"), ...cells], screen);
  };

  const aside = [
    here?.hunk === undefined || page.hunks < 2 ? "" : `hunk ${here.hunk + 1} of ${page.hunks}`,
    scrollPosition(top, room, page.rows.length),
    files.length < 2 ? "" : `file ${files.indexOf(reading.file) + 1} of ${files.length}`,
  ]
    .filter((text) => text !== "")
    .join(" · ");
  const comment = commentOn(cursor);
  const keys =
    browser.anchor === undefined
      ? [
          "x undo hunk",
          "] next hunk",
          "c comment",
          "u undo file",
          "esc back",
          "v select lines",
          "e edit",
          "n p files",
          "f history",
        ]
      : ["↑↓ select", "x undo these lines", "c comment", "esc cancel"];
  return {
    title: clip(name, screen.width - 3 - aside.length, screen.measure, "start"),
    aside,
    body: page.rows.slice(top, top + room).map((row, index) => lineOf(row, top + index)),
    keys: comment === undefined ? keys : [`* ${comment}`, "c change"],
  };
}
