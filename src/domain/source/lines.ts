// Offsets and lines in a text.
import type { TextSpan } from "../syntax.ts";

/** Turns offsets into `text` into line numbers, counted from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return (offset) => countAtMost(starts, offset);
}

/** How many numbers of an ascending list are at most `limit`. */
export function countAtMost(sorted: ReadonlyArray<number>, limit: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Spaces in place of all but the line ends. */
export function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

/** Tests offsets against spans, which may overlap. */
export function withinSpans(spans: ReadonlyArray<TextSpan>): (offset: number) => boolean {
  const sorted = spans.map(({ start, end }) => ({ start, end })).sort((a, b) => a.start - b.start);
  const starts = sorted.map(({ start }) => start);
  let reach = 0;
  const reaches = sorted.map(({ end }) => (reach = Math.max(reach, end)));
  return (offset) => (reaches[countAtMost(starts, offset) - 1] ?? 0) > offset;
}
