// Syntax colours and changed words. The host colours a file's new side, a piece at a time as it comes into view.
import * as TextDiff from "effect/TextDiff";
import { printable } from "../../text/text.ts";
import { readable } from "../review/diff.ts";
import { splitLines, widen } from "../undo/merge.ts";
import type { Span } from "./cells.ts";
import { shownText } from "./page.ts";

/** Gives the code's lines with escape sequences for their colours, or nothing for a language that it does not know. */
export type Highlight = (code: string, path: string) => ReadonlyArray<string> | undefined;

/** A line's text, and the offsets at which its colour changes. */
export interface InkedLine {
  readonly text: string;
  readonly inks: ReadonlyArray<readonly [offset: number, ink: string]>;
}

const PIECE_LINES = { least: 60, most: 200 };
const LONGEST_COLOURED = 400;
const MOST_WORDS = 200;
/** Where less of a line stays, it is another line, and marking its words would only be noise. */
const LEAST_SHARED = 0.4;
// oxlint-disable-next-line no-control-regex -- it finds the escape sequences that set colours
const COLOUR = /(\u001B\[[\d;]*m)/;

/**
 * The piece of a file that holds a line, and the number of its first line. A piece ends before a line with no indentation
 * that follows an empty one, since that is seldom inside a comment or a string.
 */
export function pieceAround(bytes: Uint8Array, number: number): { first: number; lines: Array<string> } {
  const lines = splitLines(widen(bytes));
  let [start, end] = [0, 0];
  while (end < Math.min(number, lines.length)) {
    [start, end] = [end, end + PIECE_LINES.least];
    const isBreak = (): boolean => lines[end - 1]?.trim() === "" && /^\S/.test(lines[end] ?? "");
    while (end < Math.min(lines.length, start + PIECE_LINES.most) && !isBreak()) end++;
  }
  const shown = (line: string): string =>
    line.length > LONGEST_COLOURED ? "" : shownText(printable(readable(line.replace(/\r?\n$/, ""))));
  return { first: start + 1, lines: lines.slice(start, end).map(shown) };
}

/** A colour lasts until it is ended, also into the next line, as that of a long comment does. */
export function inkedLines(coloured: ReadonlyArray<string>): Array<InkedLine> {
  let ink = "";
  return coloured.map((line) => {
    let text = "";
    const inks: Array<[number, string]> = [[0, ink]];
    for (const [index, part] of line.split(COLOUR).entries()) {
      if (index % 2 === 0) text += part;
      else inks.push([text.length, (ink = /\[(?:0|39)?m$/.test(part) ? "" : ink + part)]);
    }
    return { text, inks };
  });
}

/** The stretches of `text`, by offset, whose words its `partner` lacks. */
export function changedWords(text: string, partner: string): Array<readonly [start: number, end: number]> {
  const [own = [], other = []] = [text, partner].map((one) => one.match(/[\p{L}\p{N}\p{M}_]+|\s+|./gu) ?? []);
  if (own.length + other.length > 2 * MOST_WORDS) return [];
  const changed: Array<[number, number]> = [];
  let [offset, shared] = [0, 0];
  for (const { _tag, items } of TextDiff.diffWith<string>((a, b) => a === b)(other, own)) {
    const piece = items.join("");
    if (_tag === "Equal") shared += piece.trim().length;
    if (_tag === "Insert") changed.push([offset, offset + piece.length]);
    if (_tag !== "Delete") offset += piece.length;
  }
  return shared < LEAST_SHARED * Math.min(text.trim().length, partner.trim().length) ? [] : changed;
}

/** `base` holds the part of a line from `start`. It is cut wherever the ink changes, or a changed word begins or ends. */
export function styled(
  base: Span,
  start: number,
  inks: InkedLine["inks"],
  marks: ReturnType<typeof changedWords>,
): Array<Span> {
  const end = start + base.text.length;
  const inside = [...inks.map(([offset]) => offset), ...marks.flat()].filter((at) => at > start && at < end);
  const cuts = [...new Set([start, ...inside])].sort((a, b) => a - b);
  return cuts.map((from, index) => ({
    ...base,
    text: base.text.slice(from - start, (cuts[index + 1] ?? end) - start),
    ink: inks.findLast(([offset]) => offset <= from)?.[1] || undefined,
    isMarked: marks.some(([first, last]) => first <= from && from < last),
  }));
}
