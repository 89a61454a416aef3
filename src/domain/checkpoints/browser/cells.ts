// Text cut and broken to the columns of a terminal, where a character may take two.
import { layOut } from "../../text/layout.ts";

export interface Screen {
  readonly width: number;
  readonly height: number;
  /** The columns that a text takes. */
  readonly measure: (text: string) => number;
}

export type Tone = "plain" | "title" | "chosen" | "muted" | "added" | "removed" | "warning" | "rule";

/** A piece of a line. The host gives each tone and ground a colour. */
export interface Span {
  readonly text: string;
  readonly tone: Tone;
  /** The escape sequences of the host's syntax colour, which it uses in place of the tone. */
  readonly ink?: string | undefined;
  readonly ground?: "added" | "removed" | undefined;
  /** It is among the words that changed within their line. */
  readonly isMarked?: boolean | undefined;
}

export type Line = ReadonlyArray<Span>;

/** What one level of the browser shows between the rules. */
export interface Pane {
  readonly title: string;
  readonly aside: string;
  readonly body: ReadonlyArray<Line>;
  /** The most useful first. Those that do not fit are left out. */
  readonly keys: ReadonlyArray<string>;
}

type MeasureText = Screen["measure"];

const segmenter = new Intl.Segmenter();
const graphemes = (text: string): Array<string> => Array.from(segmenter.segment(text), ({ segment }) => segment);

/** In pieces of at most `width` columns. */
function broken(characters: ReadonlyArray<string>, width: number, measure: MeasureText): Array<Array<string>> {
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
export function clip(text: string, width: number, measure: MeasureText, side: "end" | "start" = "end"): string {
  if (measure(text) <= width) return text;
  if (width < 3) return "…".slice(0, Math.max(0, width));
  if (side === "end") return `${broken(graphemes(text.slice(0, width * 8)), width - 1, measure)[0]?.join("")}…`;
  const [last = []] = broken(graphemes(text).reverse(), width - 1, measure);
  return `…${last.reverse().join("")}`;
}

export function wrapped(text: string, width: number, measure: MeasureText): Array<string> {
  return measure(text) <= width ? [text] : broken(graphemes(text), width, measure).map((piece) => piece.join(""));
}

/** A text as the lines that it takes within the margins. */
export function paragraph(text: string, { width, measure }: Screen): Array<string> {
  return layOut([text], width - 2).flatMap((piece) => wrapped(piece, width - 2, measure));
}

export const span = (text: string, tone: Tone = "plain"): Span => ({ text, tone });
export const widthOf = (spans: Line, { measure }: Screen): number =>
  spans.reduce((sum, { text }) => sum + measure(text), 0);

/** Cuts what does not fit the screen. */
export function cut(spans: Line, { width, measure }: Screen): Line {
  let room = width;
  return spans.map((one) => {
    const text = clip(one.text, room, measure);
    room -= measure(text);
    return { ...one, text };
  });
}

/** `left` from the margin, and `right` against the other one. */
export function line(screen: Screen, left: Line, right: Line = []): Line {
  const gap = " ".repeat(right.length === 0 ? 0 : Math.max(1, screen.width - 2 - widthOf([...left, ...right], screen)));
  return cut([span(" "), ...left, span(gap), ...right], screen);
}

export const rule = ({ width }: Screen): Line => [span("─".repeat(width), "rule")];
export const pointer = (isChosen: boolean): Span => span(isChosen ? "> " : "  ", "chosen");

export const scrollPosition = (top: number, room: number, count: number): string =>
  count > room ? `lines ${top + 1}-${Math.min(count, top + room)} of ${count}` : "";

/** The indices in view of a list, with the cursor as near the middle as the ends allow. */
export function windowOf(cursor: number, count: number, room: number): Array<number> {
  const start = Math.max(0, Math.min(cursor - Math.floor(room / 2), count - room));
  return Array.from({ length: Math.min(room, count) }, (_, index) => start + index);
}
