// A file's diff laid out for a screen: in one column or two, with long lines broken.
import type { PickedLines } from "../review/lines.ts";
import { type Diff, type ShownLine, shownLines } from "../review/diff.ts";
import { MOST_LINES } from "../review/unified.ts";
import { type Screen, wrapped } from "./cells.ts";

export interface PageLine extends ShownLine {
  /** Its number in the old file, and the number in the new file of the line that it is or comes before. */
  readonly old: number;
  readonly now: number;
  /** The text of the line that it replaces, or that replaces it. */
  readonly partner?: string | undefined;
}

/** What the cursor can stand on: a line, or in two columns a removed line and the added one beside it. */
export interface Stop {
  readonly diff: Diff;
  readonly lines: ReadonlyArray<PageLine>;
  /** Changed lines with no other between them are one hunk. */
  readonly hunk: number | undefined;
  /** The first row that it takes. */
  readonly row: number;
}

/** The part of a line that fits one row of its column, and where in the line that begins. */
export interface Cell {
  readonly line: PageLine;
  readonly text: string;
  readonly start: number;
}

export type PageRow =
  | { readonly remark: string }
  | { readonly stop: number; readonly cells: ReadonlyArray<Cell | undefined> };

export interface DiffPage {
  readonly rows: ReadonlyArray<PageRow>;
  readonly stops: ReadonlyArray<Stop>;
  readonly hunks: number;
  readonly digits: number;
  /** The columns for the text of one cell. */
  readonly cellWidth: number;
}

const TWO_COLUMNS_FROM = 160;
/** For the cursor, and for the bar beside the lines that a key would act on. */
const GUTTER = 2;
/** A file of this many lines is shown whole, also where every line has changed. */
const MOST_STOPS = 2 * MOST_LINES;

export const shownText = (text: string): string => text.replaceAll("\t", "   ");

/** Stretches of a hunk that are changed or not, with each line's numbers. */
function stretchesOf(hunk: Diff["hunks"][number]): Array<{ isChanged: boolean; lines: Array<PageLine> }> {
  const stretches: ReturnType<typeof stretchesOf> = [];
  let [old, now] = [hunk.beforeStart + 1, hunk.afterStart + 1];
  for (const shown of shownLines(hunk)) {
    if (shown.sign === "\\") continue;
    const isChanged = shown.sign !== " ";
    if (stretches.at(-1)?.isChanged !== isChanged) stretches.push({ isChanged, lines: [] });
    stretches.at(-1)?.lines.push({ ...shown, text: shownText(shown.text), old, now });
    if (shown.sign !== "+") old++;
    if (shown.sign !== "-") now++;
  }
  return stretches;
}

/** The lines of a changed stretch by column. The n-th removed line goes with the n-th added one. */
function sidesOf(lines: ReadonlyArray<PageLine>): [Array<PageLine>, Array<PageLine>] {
  const { "-": removed = [], "+": added = [] } = Object.groupBy(lines, ({ sign }) => sign);
  const paired = (own: Array<PageLine>, others: Array<PageLine>): Array<PageLine> =>
    own.map((line, index) => ({ ...line, partner: others[index]?.text }));
  return [paired(removed, added), paired(added, removed)];
}

export function pageOf(diffs: ReadonlyArray<Diff>, { width, measure }: Screen): DiffPage {
  const ends = diffs.flatMap(({ hunks }) => hunks.slice(-1));
  const digits = String(
    Math.max(0, ...ends.map((last) => Math.max(last.afterStart, last.beforeStart) + last.lines.length)),
  ).length;
  const hasBothSides = diffs.some(({ before, after }) => before?.kind === "file" && after?.kind === "file");
  const columns = width >= TWO_COLUMNS_FROM && hasBothSides ? 2 : 1;
  // Each cell has a sign, a number and a space before its text, and a space after it.
  const cellWidth = Math.max(2, Math.floor((width - GUTTER) / columns) - digits - 3);
  const [rows, stops] = [new Array<PageRow>(), new Array<Stop>()];
  let hunks = 0;

  const cellsOf = (line: PageLine | undefined): Array<Cell> => {
    if (line === undefined) return [];
    let end = 0;
    return wrapped(line.text, cellWidth, measure).map((text) => ({
      line,
      text,
      start: (end += text.length) - text.length,
    }));
  };
  const add = (diff: Diff, hunk: number | undefined, across: ReadonlyArray<PageLine | undefined>): void => {
    const cells = across.map(cellsOf);
    const lines = [...new Set(across)].filter((line) => line !== undefined);
    const stop = stops.push({ diff, lines, hunk, row: rows.length }) - 1;
    for (let row = 0; cells.some(({ length }) => row < length); row++)
      rows.push({ stop, cells: cells.map((column) => column[row]) });
  };

  for (const diff of diffs) {
    if (diff.remark !== undefined) rows.push({ remark: diff.remark });
    for (const hunk of diff.hunks) {
      if (rows.length > 0) rows.push({ remark: "..." });
      for (const { isChanged, lines } of stretchesOf(hunk)) {
        const [removed, added] = isChanged ? sidesOf(lines) : [lines, lines];
        const pairs = Array.from({ length: Math.max(removed.length, added.length) }, (_, n) => [removed[n], added[n]]);
        const number = isChanged ? hunks++ : undefined;
        for (const across of columns === 2 ? pairs : (isChanged ? [...removed, ...added] : lines).map((one) => [one])) {
          if (stops.length === MOST_STOPS)
            return { rows: [...rows, { remark: `Cut at ${MOST_STOPS} lines.` }], stops, hunks, digits, cellWidth };
          add(diff, number, across);
        }
      }
      const unended = hunk.lines.filter(({ text }) => !text.endsWith("\n")).map(({ _tag }) => _tag);
      if (unended.length === 1 && unended[0] !== "Equal")
        rows.push({ remark: `The ${unended[0] === "Delete" ? "old" : "new"} file has no newline at its end.` });
    }
  }
  return { rows: rows.length === 0 ? [{ remark: "Its content is the same." }] : rows, stops, hunks, digits, cellWidth };
}

/** The stops from `anchor` to the cursor. With no anchor, those of the hunk at the cursor, if it is on one. */
export function rangeOf(
  { stops }: DiffPage,
  cursor: number,
  anchor: number | undefined,
): readonly [first: number, last: number] {
  if (anchor !== undefined) return [Math.min(anchor, cursor), Math.max(anchor, cursor)];
  const hunk = stops[cursor]?.hunk;
  let [first, last] = [cursor, cursor];
  while (hunk !== undefined && stops[first - 1]?.hunk === hunk) first--;
  while (hunk !== undefined && stops[last + 1]?.hunk === hunk) last++;
  return [first, last];
}

/** The lines of some stops in the order of a unified diff, as far as they are of the first one's diff. */
export function linesOf(stops: ReadonlyArray<Stop>): Array<PageLine> {
  const own = stops.filter(({ diff }) => diff === stops[0]?.diff);
  const stretches = Map.groupBy(own, (stop) => stop.hunk ?? stop);
  return [...stretches.values()].flatMap((stretch) =>
    stretch.flatMap(({ lines }) => lines).sort((a, b) => Number(a.sign === "+") - Number(b.sign === "+")),
  );
}

export function pickOf(lines: ReadonlyArray<PageLine>): PickedLines {
  return {
    removed: new Set(lines.flatMap(({ sign, old }) => (sign === "-" ? old : []))),
    added: new Set(lines.flatMap(({ sign, now }) => (sign === "+" ? now : []))),
  };
}
