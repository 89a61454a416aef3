// A frontmatter value as a list of patterns, each unquoted but otherwise as written.
import * as Predicate from "effect/Predicate";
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
  const lines = text.split("\n").map((line) => (comments ? line.replace(/(?:^|(?<=\]))\s*#.*/, "") : line));
  const list = lines.join("\n").trimEnd();
  const closing = /\][,;]?$/.exec(list)?.index;
  const items = splitItems(list.slice(1, closing).replace(/(?<=["'])\],? ?\[(?=["'])/g, ","), { comments });
  return closing === undefined ? { patterns: items.patterns, fault: "the [ is not closed" } : items;
}

function readWritten(written: string): PatternList {
  const value = written
    .replace(/^[|>][+-]?(?=\s)/, "")
    .replace(/^(?:\s*#.*\n)*\s*/, "")
    .replace(/^"(\[".*"\])"$/, "$1");
  const text = value.includes("\n") ? value.replace(/^[^\S\n]*(?:-|[*+•] (?=\S))/gm, "") : value;
  const list = readList(text, true);
  // In `"a, b"` the quotes are YAML's own, and what they hold is the list.
  const [only = ""] = list.patterns;
  if (list.patterns.length !== 1 || CLOSING_QUOTE[value.charAt(0)] === undefined) return list;
  return { patterns: readList(only, false).patterns, fault: list.fault };
}

/** The value with its quoted parts blanked out. */
const unquoted = (written: string): string => written.replace(/"(?:[^"\\]|\\.)*"?|'[^']*'?/gs, "");

/** YAML takes `!dist/**` for a tag, `"src\test"` for a tab, and patterns on lines of their own for one. */
function isMisread({ value, written }: WrittenField): boolean {
  const plain = unquoted(written.replace(/(?<!\S)#[^\n"]*$/gm, ""));
  if (/(?:^|[\s,[])!(?!!)/.test(plain) || /^&\S*$/.test(written)) return true;
  if (/"[^"\\]*\\[^\\"u/\n]/.test(written.replaceAll("\\\\", ""))) return true;
  const lines = plain.replace(/^[|>]\S*/, "").trim();
  return typeof value === "string" && lines.includes("\n");
}

const NOT_A_LIST: PatternList = { patterns: [], fault: "the value is neither a pattern nor a list of them" };

function readValue(field: WrittenField): PatternList {
  const { value, written } = field;
  if (value === true) return NOT_A_LIST;
  if (!isMisread(field)) {
    if (value === null || value === false) return { patterns: [] };
    if (Predicate.isString(value)) return readList(value.trim(), false);
    const items: Array<unknown> = Array.isArray(value) ? value.flat().filter((item) => item !== null) : [undefined];
    if (items.every(Predicate.isString))
      return { patterns: items.map((item) => item.trim()).filter((item) => item !== "") };
    if (written === "") return NOT_A_LIST;
  }
  const list = readWritten(written);
  return list.patterns.some((pattern) => /^\{?\s*[\w"-]+:(?:\s|$)/.test(pattern)) ? NOT_A_LIST : list;
}

/** What shows that a value which could be read is still not what its author meant. */
function doubtAbout(patterns: ReadonlyArray<string>, written: string): string | undefined {
  if (patterns.some((pattern) => /"|: /.test(pattern))) return "a pattern holds a stray quote or another key";
  if (/[\w)] #\w[^\s#/]*\//.test(unquoted(written)))
    return "a # after a space starts a comment; put the pattern in quotes";
  return undefined;
}

export function readPatternList(field: WrittenField): PatternList {
  const { patterns, fault } = readValue(field);
  return { patterns, fault: fault ?? doubtAbout(patterns, field.written) };
}
