// Which lines an edit aims at, and whether it harms others.
import * as Result from "effect/Result";
import { withPlainQuotes } from "../call/loose-match.ts";
import { withLineFeeds } from "../text/text.ts";
import { difference } from "./difference.ts";
import { mergeRanges, type Range } from "./ranges.ts";

/** Drops the differences that an edit tool overlooks when it matches. Lines keep their numbers. */
function loosely(text: string): string {
  return withPlainQuotes(text.normalize("NFKC"))
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n");
}

function lineFeedsIn(text: string, from: number, to: number): number {
  let count = 0;
  for (let at = text.indexOf("\n", from); at >= 0 && at < to; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The lines on which `part` stands. No search shows blank lines, so those count only if it has no others. */
function placesOf(text: string, part: string): ReadonlyArray<Range> {
  const places: Array<Range> = [];
  const worded = part
    .split("\n")
    .flatMap((piece, index): Array<Range> => (piece.trim() === "" ? [] : [[index, index]]));
  const rows: ReadonlyArray<Range> =
    worded.length > 0 ? mergeRanges(worded) : [[0, lineFeedsIn(part, 0, part.length - 1)]];
  let [line, counted] = [1, 0];
  for (let at = part === "" ? -1 : text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) {
    line += lineFeedsIn(text, counted, at);
    counted = at;
    for (const [first, last] of rows) places.push([line + first, line + last]);
  }
  return places;
}

/** The lines on which the old texts stand, each wherever it does; `undefined` if one stands nowhere. */
export function linesAimedAt(content: string, oldTexts: ReadonlyArray<string>): ReadonlyArray<Range> | undefined {
  const text = withLineFeeds(content);
  const aims = oldTexts.map((oldText) => {
    const exact = placesOf(text, withLineFeeds(oldText));
    return exact.length > 0 ? exact : placesOf(loosely(text), loosely(oldText));
  });
  return aims.some((places) => places.length === 0) ? undefined : mergeRanges(aims.flat());
}

/** The lines of `before` that a change replaces. What is only added rests on the line above it. */
export function linesChanged(before: string, after: string): ReadonlyArray<Range> {
  return difference(before, after).splices.map(([at, removed]): Range => {
    const above = Math.max(1, at - 1);
    return removed === 0 ? [above, above] : [at, at + removed - 1];
  });
}

const strictDecoder = new TextDecoder("utf-8", { fatal: true });

export function isUtf8(bytes: Uint8Array): boolean {
  return Result.isSuccess(Result.try(() => strictDecoder.decode(bytes)));
}

/** Whether a text that replaces a file which is not UTF-8 loses bytes of it. Each of those was read as U+FFFD. */
export function losesBytes(text: string | undefined): boolean {
  return text?.includes("\uFFFD") !== false;
}
