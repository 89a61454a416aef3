// What a script can take from a module that it imports whole, told without its tree.
import { matchAt, matchesAt } from "../../text/text.ts";

/** Stands for names that only the tree can tell. No contract lists it. */
export const ANY_NAME = "\0";

/** A longer name, a member of something else, or a word at the edge of a string. */
const OTHER_BEFORE = /(?<=[\w$"'`]|(?<!\.)\.)/y;
const OTHER_AFTER = /[\w$"'`]/y;
const MEMBER = /\s*\.\s*([\w$]+)(?![\w$\\\u0080-\uffff])/y;
/** An escape that could spell a name. */
const UNCLEAR = /\\u(?:00(?:24|3\d|[4-7][\da-fA-F])|\{)/;

/**
 * Finds all that `code`, which has no comments, selects from a variable, and perhaps more: a string, or another
 * variable of that name, counts too.
 */
export function membersAtMost(code: string): (local: string) => Array<string> {
  let isUnclear: boolean | undefined;
  return (local) => {
    if (!/^[\w$]+$/.test(local) || (isUnclear ??= UNCLEAR.test(code))) return [ANY_NAME];
    const members = new Set<string>();
    for (let at = code.indexOf(local); at >= 0; at = code.indexOf(local, at + 1)) {
      const end = at + local.length;
      if (matchesAt(OTHER_AFTER, code, end) || matchesAt(OTHER_BEFORE, code, at)) continue;
      members.add(matchAt(MEMBER, code, end)?.[1] ?? ANY_NAME);
    }
    return [...members];
  };
}
