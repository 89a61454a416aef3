// Diffs as text, bounded in lines and in bytes.
import { counted, formatSize } from "../../text/text.ts";
import { type Diff, shownLines } from "./diff.ts";
import { bulkOf, type FileChange } from "./files.ts";
import type { Show } from "../../paths/paths.ts";

export const MOST_LINES = 5000;
/** A character takes three bytes at most. */
const MOST_CHARACTERS = 256 * 1024;

const range = (start: number, count: number): string =>
  count === 1 ? String(start + 1) : `${start + Math.sign(count)},${count}`;

export function* unifiedLines({ path, from }: FileChange, diffs: ReadonlyArray<Diff>, show: Show): Generator<string> {
  if (from !== undefined) yield `${show(from)}: renamed to ${show(path)}`;
  for (const { before, after, remark, hunks } of diffs) {
    if (remark !== undefined) yield `${show(path)}: ${remark}`;
    if (hunks.length === 0) continue;
    yield `--- ${before?.kind === "file" ? `a/${show(from ?? path)}` : "/dev/null"}`;
    yield `+++ ${after?.kind === "file" ? `b/${show(path)}` : "/dev/null"}`;
    for (const hunk of hunks) {
      yield `@@ -${range(hunk.beforeStart, hunk.beforeLines)} +${range(hunk.afterStart, hunk.afterLines)} @@`;
      for (const { sign, text } of shownLines(hunk)) yield sign + text;
    }
  }
}

/** The one line of a lock file or a large one. */
export function bulkLine(file: FileChange, show: Show): string {
  const { path, from, before, after } = file;
  const [was, is] = [before, after].map((entry) => (entry?.kind === "file" ? formatSize(entry.size) : "nothing"));
  const name = from === undefined ? show(path) : `${show(from)}, renamed to ${show(path)}`;
  return `${name}: ${bulkOf(file)}, ${was} became ${is}. Name it after -- for its diff.`;
}

/** Takes lines until it is full. */
export class BoundedLines {
  readonly lines: Array<string> = [];
  #characters = 0;

  /** Says whether all of them fitted. */
  add(lines: Iterable<string>): boolean {
    for (const line of lines) {
      this.#characters += line.length;
      if (this.lines.length >= MOST_LINES || this.#characters > MOST_CHARACTERS) return false;
      this.lines.push(line);
    }
    return true;
  }

  cutBefore(paths: number): Array<string> {
    const rest = paths === 0 ? "" : `, with ${counted(paths, "more path")} not shown. Name paths after --`;
    return [...this.lines, `Cut at ${this.lines.length} lines${rest}.`];
  }
}
