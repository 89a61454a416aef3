import * as TextDiff from "effect/TextDiff";
import { printable, withLineFeeds } from "../text/text.ts";
import type { Range, Splice } from "./ranges.ts";

/** A change of at most this many lines is shown in the block. */
const SMALL_CHANGE = 40;
const MOST_DIFF_CHARACTERS = 16_000;
/** Past this, a diff treats the differing middle as replaced whole, which keeps its time linear. */
const MOST_EDITS = 400;

export interface TextDifference {
  readonly splices: ReadonlyArray<Splice>;
  /** The lines of the new text that the old one lacked. */
  readonly added: ReadonlyArray<Range>;
  /** A unified diff, if the change is small. */
  small(): string | undefined;
}

export function difference(before: string, after: string): TextDifference {
  const edits = TextDiff.lines(before, after, { maxEdits: MOST_EDITS });
  const splices: Array<Splice> = [];
  const added: Array<Range> = [];
  let oldLine = 1;
  let newLine = 1;
  let changed = 0;
  for (const [index, { _tag, items }] of edits.entries()) {
    const removes = _tag === "Insert" ? 0 : items.length;
    const adds = _tag === "Delete" ? 0 : items.length;
    if (_tag !== "Equal") {
      const continues = index > 0 && edits[index - 1]?._tag !== "Equal";
      const [at, removed, inserted] = (continues ? splices.pop() : undefined) ?? [oldLine, 0, 0];
      splices.push([at, removed + removes, inserted + adds]);
      if (adds > 0) added.push([newLine, newLine + adds - 1]);
      changed += items.length;
    }
    oldLine += removes;
    newLine += adds;
  }
  const small = (): string | undefined => {
    if (changed === 0 || changed > SMALL_CHANGE || before.includes("\0") || after.includes("\0")) return undefined;
    const diff = TextDiff.unified(edits, { context: splices.length > 3 ? 1 : 2 }).replace(/^--- .*\n\+\+\+ .*\n/, "");
    if (diff.length > MOST_DIFF_CHARACTERS) return undefined;
    // Carriage returns are noise unless they are what changed.
    return printable(before.includes("\r\n") && after.includes("\r\n") ? withLineFeeds(diff) : diff).trimEnd();
  };
  return { splices, added, small };
}

/** The splices of a change of any size, such as a formatter's. Only what lies between the equal ends is compared. */
export function splicesBetween(before: string, after: string): ReadonlyArray<Splice> {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const most = Math.min(oldLines.length, newLines.length);
  let [head, tail] = [0, 0];
  while (head < most && oldLines[head] === newLines[head]) head++;
  while (head + tail < most && oldLines.at(-1 - tail) === newLines.at(-1 - tail)) tail++;
  const middleOf = (lines: ReadonlyArray<string>): ReadonlyArray<string> => lines.slice(head, lines.length - tail);
  return splicesOfLines(middleOf(oldLines), middleOf(newLines)).map(([at, ...counts]) => [at + head, ...counts]);
}

/**
 * Lines that only one side has are set aside first: they cannot match, and without them the rest is nearly equal, and
 * quick to compare.
 */
function splicesOfLines(oldLines: ReadonlyArray<string>, newLines: ReadonlyArray<string>): ReadonlyArray<Splice> {
  const [oldShared, newShared] = [sharedWith(oldLines, newLines), sharedWith(newLines, oldLines)];
  const textOf = (shared: ReadonlyArray<NumberedLine>): string => shared.map(({ text }) => `${text}\n`).join("");
  const splices: Array<Splice> = [];
  let [oldNext, newNext] = [1, 1];
  const keep = (oldLine: number, newLine: number): void => {
    if (oldLine > oldNext || newLine > newNext) splices.push([oldNext, oldLine - oldNext, newLine - newNext]);
    [oldNext, newNext] = [oldLine + 1, newLine + 1];
  };
  let [oldAt, newAt] = [0, 0];
  for (const { _tag, items } of TextDiff.lines(textOf(oldShared), textOf(newShared), { maxEdits: 2 * MOST_EDITS })) {
    for (let index = 0; _tag === "Equal" && index < items.length; index++)
      keep(oldShared[oldAt + index]?.number ?? oldNext, newShared[newAt + index]?.number ?? newNext);
    if (_tag !== "Insert") oldAt += items.length;
    if (_tag !== "Delete") newAt += items.length;
  }
  keep(oldLines.length + 1, newLines.length + 1);
  return splices;
}

interface NumberedLine {
  readonly text: string;
  readonly number: number;
}

const linesOf = (text: string): ReadonlyArray<string> => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

function sharedWith(lines: ReadonlyArray<string>, others: ReadonlyArray<string>): ReadonlyArray<NumberedLine> {
  const wanted = new Set(others);
  return lines.flatMap((text, index) => (wanted.has(text) ? [{ text, number: index + 1 }] : []));
}
