import type { Cut } from "../../syntax.ts";
import { matchesAt } from "../../text/text.ts";
import { afterBracket, type BodyRules } from "../abridge.ts";

const DEF = /^([ \t]*)(?:(?:async +)?def|class) +\w+/gm;
/** A bracket, a colon, or a line's end before the next line that holds code. */
const STOP = /[([{:]|(?<!\\)\n(?=[ \t]*\S)/g;
/** Since Python 3.12 an f-string may hold its own quote, as in `f"{row["id"]}"`. Only a parser finds its end. */
const QUOTE_IN_F_STRING = /\br?[ft]r?(?:"[^"\n]*\{[^"{}\n]*"|'[^'\n]*\{[^'{}\n]*')/i;

/** From `start`, the end of the first stop that `isWanted`, outside all brackets. -1 if there is none. */
function nextStop(code: string, start: number, isWanted: (stop: string, after: number) => boolean): number {
  for (let at = start; at >= 0 && matchesAt(STOP, code, at);) {
    const [after, stop] = [STOP.lastIndex, code.charAt(STOP.lastIndex - 1)];
    if (stop !== ":" && stop !== "\n") at = afterBracket(code, after - 1);
    else if (isWanted(stop, after)) return after;
    else at = after;
  }
  return -1;
}

/** A body runs from the colon of its `def` or `class` to the next line that is indented no deeper than that. */
function* indentedBodies(whole: string, isCut: (offset: number) => boolean): Generator<Cut> {
  // So that the last body ends too.
  const code = `${whole}.`;
  const defs = new RegExp(DEF);
  for (let def = defs.exec(code); def !== null; def = defs.exec(code)) {
    const deeper = new RegExp(`${def[1]}[ \\t]`, "y");
    const start = nextStop(code, defs.lastIndex, (stop) => stop === ":");
    const after = nextStop(code, start, (stop, line) => stop === "\n" && !matchesAt(deeper, code, line));
    if (after < 0) return;
    yield { start, end: after - 1, filler: "0" };
    if (isCut(start)) defs.lastIndex = after;
  }
}

export function pythonBodies(text: string): BodyRules | undefined {
  // A wildcard may bring any name. A loader under another name, or a module in a variable, is followed through the tree.
  if (/\bimport +\*|\bimport_module\b|\b__import__\b/.test(text)) return undefined;
  if (QUOTE_IN_F_STRING.test(text)) return undefined;
  const clauses = text.match(/\bimport +(?:\([^)]*\)|(?:.*\\\n)*.*)/g)?.join() ?? "";
  return {
    find: indentedBodies,
    needsTree: /\b(?:import|global|nonlocal)\b/,
    imported: [...new Set(clauses.match(/\b[A-Za-z_]\w*/g))].filter((word) => word !== "import" && word !== "as"),
    // An f-string, or an annotation such as "pay.Card".
    mayHoldCode: /^\w?[ft]\w?["']|^(["'])[\w\s[\],|]+\.[\w\s.[\],|]+\1$/i,
  };
}
