// What a change did to a file's lines. They are compared as bytes, so that no damage hides behind a decoder.
import * as TextDiff from "effect/TextDiff";
import { encodingOf, formatSize, fromBytes, oneLine, printable, toBytes, withLineFeeds } from "../../text/text.ts";
import { type PathChange, type PathState, UNCAPTURED } from "../entry.ts";
import { diffLines, isMergeable, mergeBytes, narrow, widen } from "../undo/merge.ts";

/** A side's bytes are empty where it is no file, and `undefined` where they are lost. */
export interface Sides extends PathChange {
  readonly oldBytes: Uint8Array | undefined;
  readonly newBytes: Uint8Array | undefined;
}

export interface Diff extends PathChange {
  /** What the lines do not show. */
  readonly remark: string | undefined;
  /** Their text has one character for each byte. */
  readonly hunks: ReadonlyArray<TextDiff.Hunk>;
  /** Both sides, where their lines are those of the hunks. With UTF-16 they are not. */
  readonly bytes?: { readonly old: Uint8Array; readonly now: Uint8Array } | undefined;
}

export interface LineCounts {
  readonly added: number;
  readonly removed: number;
}

export interface ShownLine {
  readonly sign: "+" | "-" | " " | "\\";
  /** In the old file for a removed line, and otherwise in the new one. */
  readonly number: number | undefined;
  readonly text: string;
}

/** A run with more files has no total of lines. */
export const MOST_TOTALLED = 300;
const MOST_CHARACTERS = 1000;
const LEAD_CHARACTERS = 60;
export const SIGNS = { Equal: " ", Insert: "+", Delete: "-" } as const;

function describe(entry: PathState | undefined): string {
  switch (entry?.kind) {
    case undefined:
      return "nothing";
    case "link":
      return `a link to ${oneLine(entry.target)}`;
    case "uncaptured":
      return `not captured (${UNCAPTURED[entry.reason]})`;
    case "file":
    case "directory":
      return `a ${entry.kind} of mode ${entry.mode.toString(8)}`;
  }
}

/** Joins a file's segments, oldest first, where the lines that others changed in between allow it. */
export function joined(segments: ReadonlyArray<Sides>): Array<Sides> {
  const found: Array<Sides> = [];
  for (const earlier of segments.toReversed()) {
    const [later] = found;
    const [base, ours, theirs] = [earlier.newBytes, later?.oldBytes, earlier.oldBytes];
    const isFile = earlier.after?.kind === "file" && later?.before?.kind === "file";
    const oldBytes = isFile && base && ours && theirs ? mergeBytes(base, ours, theirs) : undefined;
    if (later === undefined || oldBytes === undefined) found.unshift(earlier);
    else found[0] = { ...later, before: earlier.before, oldBytes };
  }
  return found;
}

function comparable(bytes: Uint8Array): Uint8Array {
  const encoding = (bytes[0] ?? 0) >= 0xfe ? encodingOf(bytes) : "utf-8";
  return encoding === "utf-8" ? bytes : toBytes(new TextDecoder(encoding).decode(bytes));
}

/** `contrast` words the remark for two sides that differ in more than their lines, as a file and a link do. */
export function diffOf(
  { path, before, after, oldBytes, newBytes }: Sides,
  contrast: (old: string, now: string) => string = (old, now) => `was ${old}, became ${now}`,
): Diff {
  const summary = contrast(describe(before), describe(after));
  const only = (remark: string | undefined): Diff => ({ path, before, after, remark, hunks: [] });
  const isAlike = describe(before) === describe(after);
  const idOf = (entry: PathState | undefined): string | undefined => (entry?.kind === "file" ? entry.id : undefined);
  if (before?.kind === "uncaptured" || after?.kind === "uncaptured") return only(summary);
  if (idOf(before) === idOf(after)) return only(isAlike ? undefined : summary);
  if (oldBytes === undefined || newBytes === undefined) return only("its content is missing from the store");
  const sides = [comparable(oldBytes), comparable(newBytes)];
  if (!sides.every(isMergeable))
    return only(`binary, ${formatSize(oldBytes.length)} became ${formatSize(newBytes.length)}`);

  const texts = sides.map(widen);
  // Line ends matter only where they differ.
  const isCrlf = texts.every((text) => !/(?<!\r)\n/.test(text));
  const [a = "", b = ""] = texts.map((text) => (isCrlf ? withLineFeeds(text) : text));
  const hunks = TextDiff.hunks(diffLines(a, b));
  if (hunks.length === 0) return only(isAlike ? "only its encoding changed" : summary);
  const bytes = sides[0] === oldBytes && sides[1] === newBytes ? { old: oldBytes, now: newBytes } : undefined;
  return { ...only(before && after && !isAlike ? summary : undefined), hunks, bytes };
}

export function countsOf(diffs: ReadonlyArray<Diff>): LineCounts {
  const lines = diffs.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const count = (tag: string): number => lines.filter(({ _tag }) => _tag === tag).length;
  return { added: count("Insert"), removed: count("Delete") };
}

export function sumOf(all: ReadonlyArray<LineCounts>): LineCounts {
  const sum = (key: keyof LineCounts): number => all.reduce((total, counts) => total + counts[key], 0);
  return { added: sum("added"), removed: sum("removed") };
}

/** `+48 -7`, without a zero. */
export function countWords({ added, removed }: LineCounts): Array<string> {
  return [...(added > 0 ? [`+${added}`] : []), ...(removed > 0 ? [`-${removed}`] : [])];
}

/** A line that is not UTF-8 shows its bytes. */
export function readable(line: string): string {
  const text = fromBytes(narrow(line));
  const isWhole = !text.includes("\uFFFD") || widen(toBytes(text)) === line;
  return isWhole ? text : line.replace(/[\x80-\xFF]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

/** Of a very long line, the stretch in which it begins to differ from the `other`. */
function excerpt(text: string, other: string): string {
  if (text.length <= MOST_CHARACTERS) return text;
  let alike = 0;
  while (alike < text.length && text[alike] === other[alike]) alike++;
  const start = alike < MOST_CHARACTERS - LEAD_CHARACTERS ? 0 : alike - LEAD_CHARACTERS;
  const rest = text.length - start - MOST_CHARACTERS;
  return `${start > 0 ? "…" : ""}${text.slice(start, start + MOST_CHARACTERS)}${rest > 0 ? `… (${rest} more characters)` : ""}`;
}

/** Safe to draw, and of bounded length. */
export function* shownLines({ lines, beforeStart, afterStart }: TextDiff.Hunk): Generator<ShownLine> {
  const sides = Map.groupBy(lines, ({ _tag }) => _tag);
  const seen = { Equal: 0, Insert: 0, Delete: 0 };
  for (const { _tag, text } of lines) {
    const number = 1 + seen.Equal + (_tag === "Delete" ? beforeStart + seen.Delete : afterStart + seen.Insert);
    const isPaired = _tag !== "Equal" && text.length > MOST_CHARACTERS;
    const other = isPaired ? sides.get(_tag === "Insert" ? "Delete" : "Insert")?.[seen[_tag]]?.text : undefined;
    seen[_tag]++;
    const shown = excerpt(readable(text.replace(/\n$/, "")), readable(other ?? ""));
    yield { sign: SIGNS[_tag], number, text: printable(shown) };
    if (!text.endsWith("\n")) yield { sign: "\\", number: undefined, text: " No newline at end of file" };
  }
}
