// Tells code from comments and strings without a grammar.
import type { Grammar, TextSpan } from "../syntax.ts";
import { blank } from "./lines.ts";

const C_COMMENT = String.raw`\/\/.*|\/\*[^]*?(?:\*\/|$)`;
const CHARACTER = String.raw`'(?:[^'\\\n]|\\.)'`;
/** Between two of these quotes, with backslash escapes, on one line. */
const quoted = (quote: string): string => String.raw`${quote}[^${quote}\\\n]*(?:\\[^][^${quote}\\\n]*)*${quote}`;
/** The same between three quotes, on any number of lines. */
const tripled = (quote: string): string =>
  String.raw`${quote}{3}[^${quote}\\]*(?:(?:\\[^]|${quote}(?!${quote}{2}))[^${quote}\\]*)*(?:${quote}{3}|$)`;
/** Kotlin's and Scala's strings may hold `${"another"}`. */
const TEMPLATE = String.raw`"""[^]*?(?:"{3,}|$)|"(?:\$\{(?:"[^"\n]*"|[^{}"\n])*\}|[^"\\\n]|\\.)*"|\x60[^\x60]*\x60`;

/** For each grammar, the pattern of a comment or a string. */
export const LITERALS: Readonly<Record<Grammar, string>> = {
  go: [C_COMMENT, CHARACTER, quoted('"'), String.raw`\x60[^\x60]*\x60`].join("|"),
  java: [C_COMMENT, CHARACTER, tripled('"'), quoted('"')].join("|"),
  kotlin: [C_COMMENT, CHARACTER, TEMPLATE].join("|"),
  scala: [C_COMMENT, CHARACTER, TEMPLATE].join("|"),
  rust: [C_COMMENT, CHARACTER, String.raw`\b[bc]?r(#*)"[^]*?(?:"\1|$)|"[^"\\]*(?:\\[^][^"\\]*)*"`].join("|"),
  python: String.raw`#.*|(?:\b[bfrtuBFRTU]{1,2})?(?:${[tripled('"'), tripled("'"), quoted('"'), quoted("'")].join("|")})`,
};

/** Whether a match of `LITERALS` is a comment, and not a string. */
export const isComment = (literal: string): boolean => literal.startsWith("/") || literal.startsWith("#");

/** In Rust, Kotlin and Scala one comment may hold another, and then ends later than `LITERALS` says. */
export function isNestedComment(literal: string, grammar: Grammar): boolean {
  return grammar !== "go" && grammar !== "java" && literal.startsWith("/*") && literal.includes("/*", 2);
}

/** The text with spaces for its comments and a `0` for each string, and all else in place. */
export function bareCode(text: string, grammar: Grammar = "kotlin"): string {
  return text.replace(new RegExp(LITERALS[grammar], "g"), (found) =>
    isComment(found) ? blank(found) : `0${blank(found.slice(1))}`,
  );
}

/** `$crate` and `r#type` are one word each. */
export const WORD: string = String.raw`(?:r#)?[A-Za-z_$\x80-\uffff][\w$\x80-\uffff]*`;
const WORDS = new RegExp(String.raw`(?<![\w$])${WORD}`, "g");

/** Adds the words of some code that has no comments or strings, and that starts at `offset`, to a list. */
export function wordsIn(code: string, offset: number = 0, words: Array<TextSpan> = []): Array<TextSpan> {
  for (let found = WORDS.exec(code); found !== null; found = WORDS.exec(code))
    words.push({ start: offset + found.index, end: offset + WORDS.lastIndex });
  return words;
}
