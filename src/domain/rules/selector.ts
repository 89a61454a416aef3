// Finds the glob rules for a path without trying each of them.
import { relative } from "../paths/paths.ts";
import { matchesPatterns, type RulePattern } from "./patterns.ts";

interface Scoped {
  readonly folder: { readonly base: string };
  readonly patterns: ReadonlyArray<RulePattern>;
}

/** Gives the wanted rules that match a file, in their order. */
export type Selector<Rule> = (path: string, isWanted?: (rule: Rule) => boolean) => ReadonlyArray<Rule>;

const CLUE_LENGTH = 6;

/** The positions of the rules, by the ends of the texts that a path must hold to match them. */
function indexByClue(rules: ReadonlyArray<Scoped>): ReadonlyMap<string, ReadonlySet<number>> {
  const index = new Map<string, Set<number>>();
  for (const [position, { patterns }] of rules.entries()) {
    const including = patterns.filter(({ excludes }) => !excludes);
    for (const clue of including.length === 0 ? [""] : including.flatMap(({ clues }) => clues)) {
      const end = clue.slice(-CLUE_LENGTH);
      index.set(end, (index.get(end) ?? new Set<number>()).add(position));
    }
  }
  return index;
}

export function selector<Rule extends Scoped>(rules: ReadonlyArray<Rule>): Selector<Rule> {
  if (rules.length === 0) return () => [];
  const index = indexByClue(rules);
  const lengths = new Set([...index.keys()].map(({ length }) => length).filter((length) => length > 0));
  return (path, isWanted = () => true) => {
    const text = path.normalize("NFC");
    const candidates = new Set(index.get(""));
    for (const length of lengths) {
      for (let start = 0; start + length <= text.length; start++) {
        for (const position of index.get(text.slice(start, start + length)) ?? []) candidates.add(position);
      }
    }
    return [...candidates]
      .sort((a, b) => a - b)
      .flatMap((position) => rules[position] ?? [])
      .filter((rule) => {
        const inside = isWanted(rule) ? relative(rule.folder.base, path) : undefined;
        return inside !== undefined && matchesPatterns(rule.patterns, inside.normalize("NFC"));
      });
  };
}
