// The arguments of `find`.
import type { ExpandedWord } from "./state.ts";

const PLAIN =
  /^(?:[!(),]|-(?:not|a|and|o|or|print0?|ls|prune|quit|empty|depth|xdev|mount|true|false|readable|writable|executable|nouser|nogroup|daystart|follow|noleaf))$/;
const VALUED =
  /^-(?:i?(?:name|path|regex|lname|wholename)|x?type|(?:max|min)depth|[acm](?:time|min)|[ac]?newer|newer[aBcm][aBcmt]|size|perm|user|group|[ug]id|links|inum|samefile|regextype|fstype|printf)$/;
const RUNS = /^-(?:exec|ok)(?:dir)?$/;
/** These leave out no file. */
const NO_FILTER = /^-(?:type \S+|mindepth \d+|depth|print0?|xdev)$/;

export interface FindCommand {
  readonly roots: ReadonlyArray<ExpandedWord>;
  readonly onlyLists: boolean;
  readonly isWhole: boolean;
  readonly deletes: boolean;
  /** What `-exec` runs. */
  readonly commands: ReadonlyArray<ReadonlyArray<ExpandedWord>>;
}

export function readSearch(args: ReadonlyArray<ExpandedWord>): FindCommand {
  const roots: Array<ExpandedWord> = [];
  const commands: Array<ReadonlyArray<ExpandedWord>> = [];
  const search = { onlyLists: !args.includes(undefined), isWhole: true, deletes: false };
  let index = 0;
  while (/^-[HLPE]$/.test(args[index] ?? "")) index++;
  while (index < args.length && !/^(?:-|[!(]$)/.test(args[index] ?? "")) roots.push(args[index++]);
  while (index < args.length) {
    const word = args[index++] ?? "";
    search.onlyLists &&= PLAIN.test(word) || VALUED.test(word);
    if (word === "-delete") search.deletes = true;
    else if (RUNS.test(word)) {
      const start = index;
      while (index < args.length && args[index] !== ";" && args[index] !== "+") index++;
      commands.push(args.slice(start, index++));
    } else {
      const test = VALUED.test(word) ? `${word} ${args[index++]}` : word;
      search.isWhole &&= NO_FILTER.test(test);
    }
  }
  return { ...search, roots: roots.length > 0 ? roots : ["."], commands };
}
