// Quotes and variables. The result is a pattern: quoted characters carry a backslash, so braces and wildcards can follow.
import { matchAt } from "../text/text.ts";

/** The value of a variable, or `undefined` if the text does not show it. */
export type Lookup = (name: string) => string | undefined;

/** Stands where the value of an unquoted variable splits into fields. No argument can hold it. */
export const FIELD_BREAK = "\0";

const MAX_LENGTH = 256 * 1024;
const VARIABLE = /\$(?:([A-Za-z_]\w*|\d)|\{(\w+)\}|\((pwd)\))|`(pwd)`/y;
const EXPANSION = /`|\$[({[@*#?$!-]/y;
const ANSI_STRING = /\$'((?:[^'\\]|\\[^])*)'/y;
const ANSI_ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

function quoted(text: string): string {
  return text.replace(/[\\*?[\]{},]/g, "\\$&");
}

export function unquoted(pattern: string): string {
  return pattern.includes("\\") ? pattern.replace(/\\([^])/g, "$1") : pattern;
}

function decodeAnsi(text: string): string {
  return text.replace(/\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|[0-7]{1,3}|[^])/g, (whole, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCharCode(Number.parseInt(code, 8));
    if (code.length > 1) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return ANSI_ESCAPES[code] ?? (/['"\\?]/.test(code) ? code : whole);
  });
}

/** `undefined` if the word depends on something that the text does not show. */
export function patternOfWord(text: string, lookup: Lookup, splits: boolean): string | undefined {
  if (!/[\\'"$`~(]/.test(text)) return text;
  const tilde = /^~([\w.+-]*)(?=\/|$)/.exec(text);
  const start = tilde ? lookup({ "": "HOME", "+": "PWD", "-": "OLDPWD" }[tilde[1] ?? ""] ?? "") : "";
  if (typeof start !== "string") return undefined;
  let pattern = quoted(start);
  let inQuotes = false;
  for (let index = tilde?.[0].length ?? 0; index < text.length; index++) {
    const character = text.charAt(index);
    const next = text.charAt(index + 1);
    const variable = character === "$" || character === "`" ? matchAt(VARIABLE, text, index) : null;
    if (variable) {
      const value = lookup(variable[1] ?? variable[2] ?? "PWD");
      if (value === undefined || pattern.length > MAX_LENGTH) return undefined;
      const isWhole = inQuotes || !splits;
      pattern += isWhole ? quoted(value) : value.replace(/[\\{},]/g, "\\$&").replace(/[ \t\n]+/g, FIELD_BREAK);
      index += variable[0].length - 1;
    } else if (matchAt(EXPANSION, text, index)) return undefined;
    else if (character === '"') inQuotes = !inQuotes;
    else if (character === "\\") {
      if (next !== "\n") pattern += quoted(inQuotes && !'$`"\\'.includes(next) ? character + next : next);
      index++;
    } else if (inQuotes) pattern += quoted(character);
    else if (character === "(") return undefined;
    else if (character === "'") {
      const end = text.indexOf("'", index + 1);
      if (end < 0) return undefined;
      pattern += quoted(text.slice(index + 1, end));
      index = end;
    } else if (character === "$" && next === "'") {
      const ansi = matchAt(ANSI_STRING, text, index);
      if (!ansi) return undefined;
      pattern += quoted(decodeAnsi(ansi[1] ?? "").split("\0")[0] ?? "");
      index += ansi[0].length - 1;
    } else if (character !== "$" || next !== '"') pattern += character;
  }
  return inQuotes ? undefined : pattern;
}
