// Text cut and broken to the columns of a terminal, where a character may take two.
import { layOut } from "../../text/layout.ts";
import { type Diff, shownLines } from "../review/diff.ts";
import { MOST_LINES } from "../review/unified.ts";
import type { Screen, Sheet } from "./state.ts";

type Measure = Screen["measure"];

const graphemes = (text: string): Array<string> =>
  Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);

/** In pieces of at most `width` columns. */
function broken(characters: ReadonlyArray<string>, width: number, measure: Measure): Array<Array<string>> {
  const pieces: Array<Array<string>> = [[]];
  let used = 0;
  for (const character of characters) {
    const columns = measure(character);
    if (used + columns > width && used > 0) {
      pieces.push([]);
      used = 0;
    }
    pieces.at(-1)?.push(character);
    used += columns;
  }
  return pieces;
}

/** Cuts off the end, or for a path the start. */
export function clip(text: string, width: number, measure: Measure, side: "end" | "start" = "end"): string {
  if (measure(text) <= width) return text;
  if (width < 3) return "…".slice(0, Math.max(0, width));
  if (side === "end") return `${broken(graphemes(text.slice(0, width * 8)), width - 1, measure)[0]?.join("")}…`;
  return `…${broken(graphemes(text).reverse(), width - 1, measure)[0]
    ?.reverse()
    .join("")}`;
}

function wrapped(text: string, width: number, measure: Measure): Array<string> {
  return measure(text) <= width ? [text] : broken(graphemes(text), width, measure).map((piece) => piece.join(""));
}

/** A title that is too long for its line is repeated in full. */
export function sheetLines({ title, lines }: Sheet, { width, measure }: Screen): Array<string> {
  const all = measure(title) > width - 2 ? [title, ...lines] : lines;
  return layOut(all, width - 2).flatMap((line) => wrapped(line, width - 2, measure));
}

/** A file's diff as pi draws one: a sign, a line number and the text. A long line goes on without a number. */
export function numberedLines(diffs: ReadonlyArray<Diff>, { width, measure }: Screen): Array<string> {
  const ends = diffs
    .flatMap(({ hunks }) => hunks.slice(-1))
    .map((last) => Math.max(last.afterStart, last.beforeStart) + last.lines.length);
  const digits = String(Math.max(0, ...ends)).length;
  const found: Array<string> = [];
  const add = (sign: string, number: number | undefined, text: string): void => {
    for (const [index, piece] of wrapped(
      text.replaceAll("\t", "   "),
      Math.max(2, width - digits - 4),
      measure,
    ).entries())
      found.push(`${sign}${String(index === 0 ? (number ?? "") : "").padStart(digits)} ${piece}`);
  };
  for (const { remark, hunks } of diffs) {
    if (remark !== undefined) add(" ", undefined, remark);
    for (const hunk of hunks) {
      if (found.length > 0) add(" ", undefined, "...");
      for (const { sign, number, text } of shownLines(hunk)) {
        if (found.length >= MOST_LINES) return [...found, `Cut at ${MOST_LINES} lines.`];
        add(sign === "\\" ? " " : sign, number, sign === "\\" ? `\\${text}` : text);
      }
    }
  }
  return found.length === 0 ? ["Its content is the same."] : found;
}
