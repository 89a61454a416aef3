// oxc recurses in native code, where running out of stack ends the process. Its deepest frames take about 3 KB for a
// level, and the main thread has 8 MB. This estimate errs on the high side: a false alarm only costs a child process.
import { matchesAt } from "../../text/text.ts";

/** A bracket counts `BRACKET`, and any other token of an unfinished statement or list item counts 1. */
const SAFE_DEPTH = 1500;
const BRACKET = 8;

/** Words that never start a statement, or never end one. */
const JOINS = /(?:else|in|instanceof|as|satisfies|extends|new|typeof|await|yield|void|delete|keyof|do)\b/y;
/** The type parameters that start one more call signature of an interface. */
const SIGNATURE = /(?<=(?<!=>)\n[ \t]{0,16})<(?:\n|\w+(?:,| extends |>\())/y;

const [OTHER, SPACE, WORD, OPEN, CLOSE, QUOTE, SLASH, END, COMMA, LESS, MORE] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
/** The class of each ASCII character, by the place of its pattern here. This loop sees every byte of a project. */
const PATTERNS = [/$^/, /[ \t]/, /[\w$]/, /[([{]/, /[)\]}]/, /["']/, /\//, /[\n;]/, /,/, /</, />/];
const CLASSES = Uint8Array.from({ length: 128 }, (_, code) =>
  Math.max(
    OTHER,
    PATTERNS.findIndex((pattern) => pattern.test(String.fromCharCode(code))),
  ),
);

function classAt(text: string, offset: number): number {
  const code = offset < text.length ? text.charCodeAt(offset) : 0;
  return code < 128 ? (CLASSES[code] ?? OTHER) : WORD;
}

/** The last offset of the comment that starts at `start`; `start` itself if none does. */
function commentEnd(text: string, start: number): number {
  const next = text[start + 1];
  if (next !== "/" && next !== "*") return start;
  const end = text.indexOf(next === "/" ? "\n" : "*/", start + 2);
  return end < 0 ? text.length : end + (next === "/" ? -1 : 1);
}

/** Up to where a string ends or breaks off, in steps that keep the matcher's stack small. */
const insideOf = (quote: string): RegExp =>
  new RegExp(String.raw`[^${quote}\\\n]*(?:\\[^][^${quote}\\\n]*){0,1000}`, "y");
const [IN_SINGLE, IN_DOUBLE] = [insideOf("'"), insideOf('"')];

/** The offset of the quote that closes the one at `start`; `start` itself if its line does not, as in JSX text. */
export function stringEnd(text: string, start: number): number {
  const quote = text[start];
  const inside = quote === "'" ? IN_SINGLE : IN_DOUBLE;
  let at = start + 1;
  while (matchesAt(inside, text, at) && inside.lastIndex > at) at = inside.lastIndex;
  return text[at] === quote ? at : start;
}

export function mayOverflowParser(text: string): boolean {
  /** For each open bracket: the floor, depth and angles outside it. */
  const outer: Array<number> = [];
  let floor = 0;
  let depth = 0;
  let angles = 0;
  /** Where the last token starts, if a statement can end with it; and whether one has ended since. */
  let lastOperand = -1;
  let hasEnded = false;
  for (let at = 0; at < text.length && depth <= SAFE_DEPTH; at++) {
    const start = at;
    const kind = classAt(text, at);
    if (kind === SPACE || (kind === SLASH && (at = commentEnd(text, at)) > start)) continue;
    if (kind === END) {
      hasEnded ||= text[at] === ";" || (lastOperand >= 0 && !matchesAt(JOINS, text, lastOperand));
      continue;
    }
    if (kind === WORD) while (classAt(text, at + 1) === WORD) at++;
    else if (kind === QUOTE) at = stringEnd(text, at);
    const startsAnew =
      kind === WORD ? hasEnded && !matchesAt(JOINS, text, start) : kind === LESS && matchesAt(SIGNATURE, text, start);
    if (startsAnew) angles = 0;
    depth = startsAnew || (kind === COMMA && angles === 0) ? floor : depth + 1;
    hasEnded = false;
    lastOperand = kind === WORD || kind === QUOTE || kind === CLOSE ? start : -1;
    if (kind === OPEN) {
      outer.push(floor, depth, angles);
      floor = depth += BRACKET;
      angles = 0;
    } else if (kind === CLOSE) {
      angles = outer.pop() ?? angles;
      depth = outer.pop() ?? depth;
      floor = outer.pop() ?? floor;
    } else if (kind === LESS) angles++;
    else if (kind === MORE && angles > 0) angles--;
  }
  return depth > SAFE_DEPTH;
}
