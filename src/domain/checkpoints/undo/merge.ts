// A three-way merge of lines, on raw bytes. As in git, two changes that touch are a conflict.
import * as TextDiff from "effect/TextDiff";

const MOST_BYTES = 32 * 1024 * 1024;
const CHUNK = 8192;
/** Bounds the search, which costs the count of lines times the count of edits allowed. */
const SEARCH_BUDGET = 4_000_000;

/** `ours` is the file as it is now, and `theirs` the state that an undo goes back to. */
export type MergeSide = "ours" | "theirs";

interface MergeHunk {
  readonly start: number;
  end: number;
  text: string;
}

export function isMergeable(bytes: Uint8Array): boolean {
  return bytes.length <= MOST_BYTES && !bytes.includes(0);
}

/** Lines with their ends. The edits are minimal unless the texts are large and far apart. */
export function diffLines(before: string, after: string): Array<TextDiff.Edit<string>> {
  const a = splitLines(before);
  const b = splitLines(after);
  const maxEdits = Math.max(16, Math.floor(SEARCH_BUDGET / (a.length + b.length + 1)));
  return TextDiff.diffWith<string>((x, y) => x === y)(a, b, { maxEdits });
}

export function splitLines(text: string): Array<string> {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** One character for each byte. */
export function widen(bytes: Uint8Array): string {
  let text = "";
  for (let start = 0; start < bytes.length; start += CHUNK) {
    text += String.fromCharCode(...bytes.subarray(start, start + CHUNK));
  }
  return text;
}

export function narrow(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** The stretches of `base`, by offset, that `changed` replaces. */
function hunksOf(base: string, changed: string): Array<MergeHunk> {
  const hunks: Array<MergeHunk> = [];
  let offset = 0;
  for (const { _tag, items } of diffLines(base, changed)) {
    const text = items.join("");
    if (_tag !== "Equal") {
      const last = hunks.at(-1);
      const hunk = last?.end === offset ? last : { start: offset, end: offset, text: "" };
      if (hunk !== last) hunks.push(hunk);
      if (_tag === "Insert") hunk.text += text;
      else hunk.end += text.length;
    }
    if (_tag !== "Insert") offset += text.length;
  }
  return hunks;
}

/** The stretch of `text` from `start` to `end`, with these hunks of it replaced. */
function applied(text: string, { start, end }: Omit<MergeHunk, "text">, hunks: ReadonlyArray<MergeHunk>): string {
  let [result, at] = ["", start];
  for (const hunk of hunks) [result, at] = [result + text.slice(at, hunk.start) + hunk.text, hunk.end];
  return result + text.slice(at, end);
}

export interface MergeOptions {
  /** The side that wins the lines where both collide. */
  readonly prefer?: MergeSide | undefined;
  /** Changes of neighbouring lines are no collision. It is for lines that the user has picked one by one. */
  readonly mayTouch?: boolean | undefined;
}

/** Both sides' changes to `base`. It gives `undefined` for a collision that no side wins, and for what is not text. */
export function mergeBytes(
  base: Uint8Array,
  ours: Uint8Array,
  theirs: Uint8Array,
  { prefer, mayTouch = false }: MergeOptions = {},
): Uint8Array | undefined {
  if (![base, ours, theirs].every(isMergeable)) return undefined;
  const text = widen(base);
  const hunksBy = (side: MergeSide, bytes: Uint8Array): Array<MergeHunk & { side: MergeSide }> =>
    hunksOf(text, widen(bytes)).map((hunk) => ({ ...hunk, side }));
  const stretches: Array<{ start: number; end: number; ours: Array<MergeHunk>; theirs: Array<MergeHunk> }> = [];
  for (const hunk of [...hunksBy("ours", ours), ...hunksBy("theirs", theirs)].sort(
    (a, b) => a.start - b.start || a.end - b.end,
  )) {
    const last = stretches.at(-1);
    // Two insertions at one place have no order, so they always collide.
    const collides =
      last !== undefined && (mayTouch ? hunk.start < last.end || hunk.end === last.start : hunk.start <= last.end);
    const stretch = collides ? last : { start: hunk.start, end: hunk.end, ours: [], theirs: [] };
    if (stretch !== last) stretches.push(stretch);
    stretch.end = Math.max(stretch.end, hunk.end);
    stretch[hunk.side].push(hunk);
  }
  const merged: Array<MergeHunk> = [];
  for (const stretch of stretches) {
    const texts = { ours: applied(text, stretch, stretch.ours), theirs: applied(text, stretch, stretch.theirs) };
    const isOneSided = stretch.ours.length === 0 || stretch.theirs.length === 0 || texts.ours === texts.theirs;
    const winner = isOneSided ? (stretch.ours.length === 0 ? "theirs" : "ours") : prefer;
    if (winner === undefined) return undefined;
    merged.push({ start: stretch.start, end: stretch.end, text: texts[winner] });
  }
  return narrow(applied(text, { start: 0, end: text.length }, merged));
}
