// A frontmatter value as a list of patterns, each unquoted but otherwise as written.
import type { WrittenField } from "./fields.ts";

export interface PatternList {
  readonly patterns: ReadonlyArray<string>;
  /** What is wrong with the value. The patterns are then a best guess. */
  readonly fault?: string | undefined;
}

const CLOSING_QUOTE: Readonly<Record<string, string>> = { '"': '"', "'": "'", "`": "`", "“": "”", "‘": "’" };

/** The index of the quote that ends an item: one that only a separator or a comment follows. */
function quoteEnd(text: string, start: number, quote: string): number | undefined {
  const endsItem = /[^\S\n]*(?:$|[\n,\]])|[^\S\n]+["'#]/y;
  for (let index = start + 1; index < text.length && text[index] !== "\n"; index++) {
    endsItem.lastIndex = index + 1;
    if (text[index] === quote && endsItem.test(text)) return index;
  }
  return undefined;
}

/** For each `{` that is closed on its line, the index of its `}`. */
function closedBraces(text: string): ReadonlyMap<number, number> {
  const pairs = new Map<number, number>();
  let open: Array<number> = [];
  for (const { 0: mark, index } of text.matchAll(/[{}\n]/g)) {
    if (mark === "{") open.push(index);
    else if (mark === "\n") open = [];
    else pairs.set(open.pop() ?? -1, index);
  }
  return pairs;
}

function unescaped(text: string, quote: string): string {
  if (quote === '"') return text.replace(/\\(["\\])/g, "$1");
  return quote === "'" ? text.replaceAll("''", "'") : text;
}

/** Splits at commas and line ends outside braces and quotes. Text that YAML has not read still has its comments. */
export function splitItems(text: string, { comments }: { readonly comments: boolean }): PatternList {
  const braces = closedBraces(text);
  const patterns: Array<string> = [];
  const lineEnd = (from: number): number => (text.includes("\n", from) ? text.indexOf("\n", from) : text.length);
  const isComment = (at: number): boolean => comments && text[at] === "#" && /^\s?$/.test(text[at - 1] ?? "");
  let fault: string | undefined;
  for (let index = 0; index < text.length; index++) {
    const quote = CLOSING_QUOTE[text.charAt(index)];
    if (/^(?:[\s,]|-(?:\s|$))/.test(text.slice(index, index + 2))) continue;
    if (isComment(index)) index = lineEnd(index);
    else if (quote !== undefined) {
      const closing = quoteEnd(text, index, quote);
      if (closing === undefined) fault = "a quote is not closed";
      const end = closing ?? lineEnd(index);
      patterns.push(unescaped(text.slice(index + 1, end), quote).trim());
      index = end;
    } else {
      const start = index;
      while (index < text.length && text[index] !== "," && text[index] !== "\n" && !isComment(index)) {
        index = (braces.get(index) ?? index) + 1;
      }
      patterns.push(text.slice(start, index--).trim());
    }
  }
  return { patterns: patterns.filter((pattern) => pattern !== ""), fault };
}

/** Reads `[a, b]` as a list, but not `[id]/**` or `[ab].c, *.[ch]`. */
function readList(text: string, comments: boolean): PatternList {
  if (!text.startsWith("[") || /^\[{1,2}[\w.!^-]+\]/.test(text)) return splitItems(text, { comments });
  const [, inner] = /^\[(.*)\](?:[\s,;]|(?<=\s)#[^\n]*(?![^\n]))*$/s.exec(text) ?? [];
  if (inner !== undefined) return splitItems(inner, { comments });
  return { patterns: splitItems(text.slice(1), { comments }).patterns, fault: "the [ is not closed" };
}

function readWritten(written: string): PatternList {
  const text = written.replace(/^[|>][+-]?(?=\s)/, "").replace(/^(?:\s*#.*\n)*\s*/, "");
  const list = readList(text, true);
  // In `"a, b"` the quotes are YAML's own, and what they hold is the list.
  const [only = ""] = list.patterns;
  if (list.patterns.length !== 1 || CLOSING_QUOTE[text.charAt(0)] === undefined) return list;
  return { patterns: readList(only, false).patterns, fault: list.fault };
}

/** YAML takes `!dist/**` for a tag, `"src\test"` for a tab, and patterns on lines of their own for one. */
function isMisread({ value, written }: WrittenField): boolean {
  const unquoted = written.replace(/"(?:[^"\\]|\\.)*"?|'[^']*'?|(?<!\S)#[^\n]*/gs, (text) =>
    text.replace(/[^\n]/g, ""),
  );
  if (/(?:^|[\s,[])!(?!!)/.test(unquoted) || /^&\S*$/.test(written)) return true;
  if (/"[^"\\]*\\[^\\"u/]/.test(written.replaceAll("\\\\", ""))) return true;
  return typeof value === "string" && /\S[^\S\n]*\n\s*\S/.test(unquoted.replace(/^[|>]\S*/, ""));
}

const isText = (value: unknown): value is string => typeof value === "string";

export function readPatternList(field: WrittenField): PatternList {
  const { value, written } = field;
  if (!isMisread(field)) {
    if (value === null || value === false) return { patterns: [] };
    if (isText(value)) return readList(value.trim(), false);
    const items = Array.isArray(value) ? value.filter((item) => item !== null) : [undefined];
    if (items.every(isText)) return { patterns: items.map((item) => item.trim()).filter((item) => item !== "") };
  }
  const list = readWritten(written);
  const isMapping = list.patterns.some((pattern) => /^\{?\s*[\w"-]+:(?:\s|$)/.test(pattern));
  return isMapping || value === true ? { patterns: [], fault: "it is not a pattern or a list of patterns" } : list;
}
