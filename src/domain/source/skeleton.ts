// Grammars lag behind their languages, mostly inside bodies. Valid code that one rejects must not hide an export.
import { blank } from "./mentions.ts";
import type { Export } from "./outline.ts";

const TOKEN = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"""[^]*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'|`[^`]*`|[{}]/g;
/** Braces after this hold names, or more of the top level. */
const KEEPS_CONTENT = /(?:::|\.|\bpackage [\w. ]+|\bextern\b[^\n;{}]*|\bextension\b[^\n{}=]*)\s*$/;

/** The text with nothing between its outermost braces, and every line in place. */
export function skeletonOf(text: string): string {
  let skeleton = "";
  let done = 0;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "{" && depth > 0) depth++;
    else if (token === "{" && !KEEPS_CONTENT.test(text.slice(Math.max(0, index - 200), index))) {
      skeleton += text.slice(done, index + 1);
      done = index + 1;
      depth = 1;
    } else if (token === "}" && depth > 0 && --depth === 0) {
      skeleton += blank(text.slice(done, index));
      done = index;
    }
  }
  return skeleton + text.slice(done);
}

/** The exports of a text that did not parse, and those that only its skeleton shows. */
export function withSkeleton(whole: ReadonlyArray<Export>, skeleton: ReadonlyArray<Export>): Array<Export> {
  const known = new Set(whole.map(({ name }) => name));
  return [...whole, ...skeleton.filter(({ name }) => !known.has(name))].sort((a, b) => a.line - b.line);
}
