// Text as people save it, and text that is safe to show.

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function toBytes(text: string): Uint8Array {
  return encoder.encode(text);
}

/** UTF-8 as it stands: a BOM and CRs are kept. */
export function fromBytes(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function encodingOf(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  const [a, b, c, d] = bytes;
  if ((a === 0xff && b === 0xfe) || (a !== 0 && b === 0 && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b !== 0 && c === 0)) return "utf-16be";
  return "utf-8";
}

export function withoutBom(text: string): string {
  return text.replace(/^\uFEFF+/, "");
}

/** Turns CRLF into LF. A CR that stands alone stays, as it does for git and for the tools that edit. */
export function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** The text as a parser should get it: without a BOM, and with `\n` for every kind of line end. */
export function plainText(text: string): string {
  return withoutBom(text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text);
}

/** A file that a person saved: UTF-8 or UTF-16, without its BOM and with `\n` line ends. */
export function decodeSaved(bytes: Uint8Array): string {
  return plainText(new TextDecoder(encodingOf(bytes)).decode(bytes));
}

const UNSAFE = /[\p{Cc}\p{Cs}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;

function escaped(character: string): string {
  if (character === "\n") return "\\n";
  if (character === "\r") return "\\r";
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Spells out whatever could move a terminal's cursor or reorder its text. Line feeds and tabs stay. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) =>
    character === "\n" || character === "\t" ? character : escaped(character),
  );
}

/** Like `printable`, for a name that must not start a line of its own. */
export function oneLine(text: string): string {
  return text.replace(UNSAFE, escaped);
}

/** Keeps a project's text from opening or closing one of our prompt tags, whose names all start with `belay`. */
export function insideTag(text: string): string {
  return text.replace(/<(?=[\s/]{0,64}belay[-_])/gi, "&lt;");
}

export function withoutColours(text: string): string {
  return text.replace(/\p{Cc}\[[\d;]*m/gu, "");
}

/** The first `most` characters, and an ellipsis if there were more. */
export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

export function counted(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const [value, unit] = bytes < 1024 ** 2 ? [bytes / 1024, "KB"] : [bytes / 1024 ** 2, "MB"];
  return `${value < 10 ? Number(value.toFixed(1)) : Math.round(value)} ${unit}`;
}

/** `a, b, c and 4 more`. */
export function someOf(items: ReadonlyArray<string>, most: number): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** The candidate that a mistyped word most likely meant. */
export function nearest(word: string, candidates: ReadonlyArray<string>): string | undefined {
  const typed = word.slice(0, 64).toLowerCase();
  const distances = candidates.map((candidate) => editDistance(typed, candidate.toLowerCase()));
  return candidates[distances.indexOf(Math.min(...distances))];
}

/** Matches a sticky pattern at `offset`. The pattern's `lastIndex` is then the end of the match. */
export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Like `matchAt`, without the cost of building the match. */
export function matchesAt(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}
