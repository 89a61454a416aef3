// A three-way merge of lines, on raw bytes. As in git, two changes that touch are a conflict.
import * as TextDiff from "effect/TextDiff";

const MOST_BYTES = 32 * 1024 * 1024;
const CHUNK = 8192;
/** Bounds the search, which costs the count of lines times the count of edits allowed. */
const SEARCH_BUDGET = 4_000_000;

interface Hunk {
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

function splitLines(text: string): Array<string> {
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
function hunksOf(base: string, changed: string): Array<Hunk> {
  const hunks: Array<Hunk> = [];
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

/** Both sides' changes to `base`, or `undefined` where they collide or the content is not text. */
export function merge(base: Uint8Array, ours: Uint8Array, theirs: Uint8Array): Uint8Array | undefined {
  if (![base, ours, theirs].every(isMergeable)) return undefined;
  const text = widen(base);
  const hunks = [...hunksOf(text, widen(ours)), ...hunksOf(text, widen(theirs))].sort((a, b) => a.start - b.start);
  let merged = "";
  let last: Hunk | undefined;
  for (const hunk of hunks) {
    if (last !== undefined && hunk.start <= last.end) {
      if (hunk.start === last.start && hunk.end === last.end && hunk.text === last.text) continue;
      return undefined;
    }
    merged += text.slice(last?.end ?? 0, hunk.start) + hunk.text;
    last = hunk;
  }
  merged += text.slice(last?.end ?? 0);
  return narrow(merged);
}
