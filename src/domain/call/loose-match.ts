// How the tools of other agents find a text that the model has not quoted exactly.
import { withLineFeeds, withoutBom } from "../text/text.ts";

/** Each character stays one character. */
export const withPlainQuotes = (text: string): string =>
  text.replace(/[\u2018-\u201B]/g, "'").replace(/[\u201C-\u201F]/g, '"');

/** From the strictest to the loosest. */
const LIKENESSES: ReadonlyArray<(line: string) => string> = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) =>
    withPlainQuotes(line.trim())
      .replace(/[\u2010-\u2015\u2212]/g, "-")
      .replace(/\s+/g, " "),
];

/** Where `wanted` starts among the lines, at `from` or later, by the strictest likeness that finds it at all. */
export function placesOf(lines: ReadonlyArray<string>, wanted: ReadonlyArray<string>, from: number = 0): Array<number> {
  for (const like of LIKENESSES) {
    const [have, want] = [lines.map(like), wanted.map(like)];
    const places: Array<number> = [];
    for (let at = from; at + want.length <= have.length; at++) {
      if (want.every((line, index) => line === have[at + index])) places.push(at);
    }
    if (places.length > 0) return places;
  }
  return [];
}

/** Makes a change in the text without its BOM and CRs, and gives them back. */
export function keepingLayout(text: string, change: (plain: string) => string | undefined): string | undefined {
  const body = withoutBom(text);
  const bom = text.slice(0, text.length - body.length);
  const changed = change(withLineFeeds(body));
  if (changed === undefined) return undefined;
  return bom + (text.includes("\r\n") ? changed.replaceAll("\n", "\r\n") : changed);
}
