// How the tools of other agents find and replace a text that the model has not quoted exactly.
import { withLineFeeds, withoutBom } from "../text/text.ts";
import type { Replacement } from "./host-call.ts";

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

/** The piece of the text that the model means. */
function meantBy(typed: string, text: string): string | undefined {
  if (text.includes(typed)) return typed;
  const at = withPlainQuotes(text).indexOf(withPlainQuotes(typed));
  if (at >= 0) return text.slice(at, at + typed.length);
  const lines = text.split("\n");
  const wanted = typed.replace(/\n$/, "").split("\n");
  const [place] = placesOf(lines, wanted);
  if (place !== undefined) return lines.slice(place, place + wanted.length).join("\n");
  return text.includes(typed.trim()) ? typed.trim() : undefined;
}

function replace(text: string, { oldText, newText, all }: Replacement): string | undefined {
  const replacement = withLineFeeds(newText);
  if (oldText === "") return text.trim() === "" ? replacement : undefined;
  const meant = meantBy(withLineFeeds(oldText), text);
  if (meant === undefined || meant === "") return undefined;
  const parts = text.split(meant);
  return parts.length === 2 || all === true ? parts.join(replacement) : undefined;
}

/**
 * What the replacements, each made in the result of the one before, make of a text; `undefined` if one fits nowhere
 * or is ambiguous. To match more loosely than the tool does no harm: such an edit would have failed anyway.
 */
export function applyReplacements(text: string, replacements: ReadonlyArray<Replacement>): string | undefined {
  return keepingLayout(text, (plain) =>
    replacements.reduce<string | undefined>((now, one) => (now === undefined ? now : replace(now, one)), plain),
  );
}
