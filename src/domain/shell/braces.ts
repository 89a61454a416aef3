import { LIMITS } from "../limits.ts";
import type { Budget } from "./budget.ts";

const RANGE = /^(?:(-?\d{1,9})\.\.(-?\d{1,9})|([a-z])\.\.([a-z]))(?:\.\.-?(\d{1,9}))?$/i;

/** The items of `1..3`, `01..10..2` or `a..c`; one more than the limit at most. */
function rangeItems(text: string): Array<string> | undefined {
  const [whole, from = "", to = "", firstLetter, lastLetter, stride] = RANGE.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const first = firstLetter?.charCodeAt(0) ?? Number(from);
  const last = lastLetter?.charCodeAt(0) ?? Number(to);
  const step = (Number(stride) || 1) * (last < first ? -1 : 1);
  const width = /^0\d/.test(from) || /^0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  const length = Math.min(Math.floor((last - first) / step), LIMITS.globExpansions) + 1;
  return Array.from({ length }, (_, index) => first + index * step).map((value) =>
    firstLetter === undefined ? String(value).padStart(width, "0") : String.fromCharCode(value),
  );
}

/** The pattern with its leftmost pair of braces expanded, if it has one that expands. */
function expandFirst(pattern: string): Array<string> | undefined {
  const open: Array<Array<number>> = [];
  let first: { readonly marks: ReadonlyArray<number>; readonly end: number } | undefined;
  for (let index = 0; index < pattern.length; index++) {
    const character = pattern[index];
    if (character === "\\") index++;
    else if (character === "{") open.push([index]);
    else if (character === ",") open.at(-1)?.push(index);
    else if (character === "}") {
      const marks = open.pop() ?? [];
      const [start = Infinity] = marks;
      const expands = marks.length > 1 || RANGE.test(pattern.slice(start + 1, index));
      if (expands && start < (first?.marks[0] ?? Infinity)) first = { marks, end: index };
    }
  }
  if (first === undefined) return undefined;
  const { marks, end } = first;
  const listed = marks.map((mark, index) => pattern.slice(mark + 1, marks[index + 1] ?? end));
  const items = (listed.length === 1 && rangeItems(listed.join(""))) || listed;
  return items.map((item) => pattern.slice(0, marks[0]) + item + pattern.slice(end + 1));
}

/** `undefined` if that would be too many words. */
export function expandBraces(pattern: string, budget: Budget): Array<string> | undefined {
  const done: Array<string> = [];
  const pending = [pattern];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (!budget.spend("expandedCharacters", next.length)) return undefined;
    const items = next.includes("{") ? expandFirst(next) : undefined;
    if (items === undefined) done.push(next);
    else for (const item of items.toReversed()) pending.push(item);
    if (done.length + pending.length > LIMITS.globExpansions) {
      budget.complete = false;
      return undefined;
    }
  }
  return done;
}
