// A parse cannot be interrupted, and some text takes the grammar quadratic time. So its cost is guessed beforehand.
import type { Budget } from "./budget.ts";

const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*(['"\\]?)([\w.-]+)/g;
const COST_OF_HERE_DOCUMENT = 100;
const COST_OF_PLAIN_CHARACTER = 1 / 32;

function occurrences(text: string, expression: RegExp): number {
  return text.length - text.replace(expression, "").length;
}

/** The first whole lines of a script that the budget pays for: all of them, for any ordinary command. */
export function affordablePart(script: string, budget: Budget): string {
  let open: { readonly delimiter: string; readonly expands: boolean } | undefined;
  let whole = 0;
  for (let start = 0; start < script.length;) {
    const end = script.indexOf("\n", start) + 1 || script.length;
    const line = script.slice(start, end);
    if (!budget.spend("parsing", 0.25 + line.length * COST_OF_PLAIN_CHARACTER)) break;
    let cost = 0;
    if (open === undefined) {
      const opened = [...line.matchAll(HERE_DOCUMENT)];
      const [, quote, delimiter] = opened.at(-1) ?? [];
      if (delimiter !== undefined) open = { delimiter, expands: quote === "" };
      cost = occurrences(line, /[^\w./-]/g) + opened.length * COST_OF_HERE_DOCUMENT;
    } else if (line.trim() === open.delimiter) open = undefined;
    else if (open.expands) cost = occurrences(line, /\$/g) * (2 + line.length / 200);
    if (!budget.spend("parsing", cost)) break;
    if (!line.endsWith("\\\n") || end === script.length) whole = end;
    start = end;
  }
  return script.slice(0, whole);
}
