// Single lines of a diff: a file without some of them, and where one stands in a later state of the file.
import type { FileEntry } from "../entry.ts";
import { diffLines, narrow, splitLines, widen } from "../undo/merge.ts";
import type { Diff } from "./diff.ts";

/** Lines by their numbers: the removed ones in the old file, and the added ones in the new. */
export interface PickedLines {
  readonly removed: ReadonlySet<number>;
  readonly added: ReadonlySet<number>;
}

/** Some lines of one file to take back. */
export interface LinesRequest {
  readonly path: string;
  /** The file as the diff shows it, and its bytes without those lines. */
  readonly shown: FileEntry;
  readonly wanted: Uint8Array;
  readonly count: number;
  /** The first of the lines as a preview shows them, each after its sign. */
  readonly quoted: ReadonlyArray<string>;
}

/** The new side of a diff with the picked changes reversed. Every other byte stays. */
export function withoutLines({ hunks, bytes }: Diff, picked: PickedLines): Uint8Array | undefined {
  if (bytes === undefined) return undefined;
  const [old, now] = [splitLines(widen(bytes.old)), splitLines(widen(bytes.now))];
  const pieces: Array<ReadonlyArray<string>> = [];
  let next = 0;
  for (const { beforeStart, afterStart, lines } of hunks) {
    pieces.push(now.slice(next, afterStart));
    let nextOld = beforeStart;
    next = afterStart;
    for (const { _tag } of lines) {
      if (_tag !== "Insert") nextOld++;
      if (_tag !== "Delete") next++;
      if (_tag === "Delete" && picked.removed.has(nextOld)) pieces.push(old.slice(nextOld - 1, nextOld));
      if (_tag === "Equal" || (_tag === "Insert" && !picked.added.has(next))) pieces.push(now.slice(next - 1, next));
    }
  }
  const all = [...pieces, now.slice(next)].flat();
  // A last line without its end may come back above others.
  const end = now[0]?.endsWith("\r\n") === true ? "\r\n" : "\n";
  return narrow(all.map((line, at) => (line.endsWith("\n") || at === all.length - 1 ? line : line + end)).join(""));
}

/** How many lines differ. */
export function distance(a: Uint8Array, b: Uint8Array): number {
  return diffLines(widen(a), widen(b)).reduce((sum, { _tag, items }) => sum + (_tag === "Equal" ? 0 : items.length), 0);
}

/** The number in `now` of the line that was at `line` in `then`, or of the place where it was. */
export function lineNow(then: Uint8Array, now: Uint8Array, line: number): number {
  let [passed, reached] = [0, 0];
  for (const { _tag, items } of diffLines(widen(then), widen(now))) {
    if (_tag !== "Insert" && passed + items.length >= line) return reached + (_tag === "Equal" ? line - passed : 1);
    if (_tag !== "Insert") passed += items.length;
    if (_tag !== "Delete") reached += items.length;
  }
  return Math.max(1, reached);
}
