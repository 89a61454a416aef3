import { printable } from "./text.ts";

/**
 * Breaks a line at spaces so that it fits `width`. What follows is indented as far as the line was, or to its last
 * gap of two spaces, so that tables keep their columns. A word that is too long stays whole.
 */
export function wrap(line: string, width: number): ReadonlyArray<string> {
  if (line.length <= width) return [line];
  const columns = /^.* {2}(?=\S)/.exec(line.slice(0, width / 2))?.[0] ?? "";
  const indent = " ".repeat(columns.length);
  const lines = [columns];
  for (const [index, word] of line.slice(columns.length).split(" ").entries()) {
    const current = lines.pop() ?? "";
    if (index === 0) lines.push(current + word);
    else if (current.length + 1 + word.length <= width) lines.push(`${current} ${word}`);
    else lines.push(current, indent + word);
  }
  return lines;
}

/** A report as it is safe to draw. */
export function layOut(lines: ReadonlyArray<string>, width: number): ReadonlyArray<string> {
  return lines.flatMap((line) => printable(line).split("\n")).flatMap((line) => wrap(line, width));
}
