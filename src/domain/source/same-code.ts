// The short cut for a formatter or a comment: two texts with the same tokens have the same exports and imports.
import { languageOf } from "./registry.ts";
import { isComment, isNestedComment, LITERALS } from "./tokens.ts";
import type { Grammar } from "../syntax.ts";

const WORD_OR_SIGN = String.raw`[\w$\x80-\uffff]+|\S`;
const CLOSERS = ")]}";

/** Without layout, comments, trailing commas and a script's semicolons, and with one kind of quote. `undefined` if that cannot be told. */
function tokensOf(text: string, grammar: Grammar | undefined): Array<string> | undefined {
  const countsIndents = grammar === "python" || grammar === "scala";
  // A script's comments may hold imports, and only a parser tells them from a regular expression. So they stay.
  const literal = grammar === undefined ? String.raw`\/\/(?:.*\S)?` : LITERALS[grammar];
  const pattern = new RegExp(`${literal}|${countsIndents ? String.raw`\n[ \t]*|` : ""}${WORD_OR_SIGN}`, "g");
  const tokens: Array<string> = [];
  let depth = 0;
  for (const token of text.match(pattern) ?? []) {
    const first = token.charAt(0);
    if (grammar !== undefined && token !== "/" && (token !== "#" || grammar === "python") && isComment(token)) {
      if (isNestedComment(token, grammar)) return undefined;
    } else if (first === "\n") {
      // Inside parentheses a line end means nothing, and neither does an empty line anywhere.
      if (depth === 0 && tokens.at(-1)?.startsWith("\n") === true) tokens.pop();
      if (depth === 0) tokens.push(token);
    } else if (token !== ";" || grammar !== undefined) {
      if (CLOSERS.includes(first) && tokens.at(-1) === ",") tokens.pop();
      if (countsIndents && (grammar === "python" || !"{}".includes(first)))
        depth += Number("([{".includes(first)) - Number(CLOSERS.includes(first));
      tokens.push(first === "'" ? token.replaceAll("'", '"') : token);
    }
  }
  if (tokens.at(-1)?.startsWith("\n") === true) tokens.pop();
  return tokens;
}

/** Whether two versions of a source file differ only in layout or comments. If that cannot be told, they are not the same. */
export function isSameCode(path: string, before: string, after: string): boolean {
  const syntax = languageOf(path)?.syntax;
  const grammar = typeof syntax === "object" ? syntax.grammar : undefined;
  const [old, now] = [tokensOf(`\n${before}`, grammar), tokensOf(`\n${after}`, grammar)];
  return old !== undefined && old.length === now?.length && old.every((token, at) => token === now[at]);
}
