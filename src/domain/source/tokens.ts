// Tells code from comments and strings without a grammar, for the files on which a grammar stumbles.
import type { Grammar } from "../syntax.ts";
import { blank, type Span } from "./mentions.ts";

const COMMENT = String.raw`\/\/.*|\/\*[^]*?(?:\*\/|$)`;
const CHARACTER = String.raw`'(?:[^'\\\n]|\\.)'`;
const RUST_STRING = String.raw`\b[bc]?r(#*)"[^]*?(?:"\1|$)|"(?:[^"\\]|\\[^])*"`;
const STRING = String.raw`"""[^]*?(?:"{3,}|$)|"(?:\$\{(?:"[^"\n]*"|[^{}"\n])*\}|[^"\\\n]|\\.)*"|\x60[^\x60]*\x60`;

/** The text with spaces for its comments and a `0` for each string, and all else in place. */
export function codeOf(text: string, grammar?: Grammar): string {
  const token = new RegExp(`${COMMENT}|${CHARACTER}|${grammar === "rust" ? RUST_STRING : STRING}`, "g");
  return text.replace(token, (found) => (found.startsWith("/") ? blank(found) : `0${blank(found.slice(1))}`));
}

export function wordsIn(code: string): Array<Span> {
  return [...code.matchAll(/(?<![\p{L}\w])[\p{L}_][\p{L}\w]*/gu)].map(({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
  }));
}
