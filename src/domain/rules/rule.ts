// Rules as they were found: which of them count, and which apply to a path.
import { isWithin } from "../paths/paths.ts";
import type { Problem } from "../text/problem.ts";
import { formatSize } from "../text/text.ts";
import type { RuleFolder } from "./folders.ts";
import type { Passage } from "./passage.ts";
import type { RuleFile } from "./rule-file.ts";
import { type Selector, selector } from "./selector.ts";

export interface LoadedRule extends Omit<RuleFile, "body" | "warnings" | "excludesCodingAgent"> {
  readonly name: string;
  readonly folder: RuleFolder;
  /** With links left as they were found. */
  readonly path: string;
  readonly realPath: string;
  /** The path as the user sees it. */
  readonly file: string;
  readonly passage: Passage;
  /** The keys in `passage`. */
  readonly keys: ReadonlyArray<string>;
  /** In bytes, with its imports. */
  readonly size: number;
  readonly problems: ReadonlyArray<Problem>;
}

export interface RuleSet {
  /** By priority, then name. */
  readonly rules: ReadonlyArray<LoadedRule>;
  /** Selects among the glob rules. */
  readonly matching: Selector<LoadedRule>;
  readonly problems: ReadonlyArray<Problem>;
}

const ALWAYS_BUDGET = 10 * 1024;

const compare = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** Copies of one rule for several tools differ in the names of their keys, and in nothing that matters. */
const essence = ({ keys, channel, globs }: LoadedRule): string =>
  JSON.stringify([keys, channel, channel === "globs" ? globs.toSorted(compare) : []]);

const isCopy = (a: LoadedRule, b: LoadedRule): boolean => a.realPath === b.realPath || essence(a) === essence(b);

/** Without the rules in the folders that the host loads, nor their copies for other tools. */
export function notOfHost(found: ReadonlyArray<LoadedRule>, folders: ReadonlyArray<string>): ReadonlyArray<LoadedRule> {
  const loaded = found.filter(({ folder }) => folders.some((name) => folder.path.endsWith(`/${name}`)));
  if (loaded.length === 0) return found;
  // A host always sends a rule that has no globs, so any other with its text is a copy.
  const copySign = (rule: LoadedRule): string => rule.folder.base + essence(rule);
  const signs = new Set(
    loaded.flatMap((one) => [one.realPath, one.channel === "globs" ? copySign(one) : one.keys.join()]),
  );
  return found.filter((rule) => ![rule.realPath, copySign(rule), rule.keys.join()].some((sign) => signs.has(sign)));
}

export function isInPrompt({ channel, folder }: LoadedRule): boolean {
  return channel !== "globs" && folder.origin !== "nested";
}

function budgetProblems(rules: ReadonlyArray<LoadedRule>): ReadonlyArray<Problem> {
  const always = rules.filter((rule) => rule.channel === "always" && isInPrompt(rule));
  const distinct = [...new Map(always.map((rule) => [rule.keys.join(), rule])).values()];
  const total = distinct.reduce((sum, { size }) => sum + size, 0);
  if (total <= ALWAYS_BUDGET) return [];
  const { file } = distinct.reduce((a, b) => (b.size > a.size ? b : a));
  const excess = `always rules take ${formatSize(total)} of every request, more than ${formatSize(ALWAYS_BUDGET)}`;
  return [{ file, message: `${excess}; all are sent, and this is the largest` }];
}

/** Settles which rules count. `found` has the highest precedence first. */
export function settle(found: ReadonlyArray<LoadedRule>): RuleSet {
  const rules: Array<LoadedRule> = [];
  const problems: Array<ReadonlyArray<Problem>> = [];
  const byName = new Map<string, LoadedRule>();
  const files = new Set<string>();
  // `.claude/rules` is often a link to another rule folder, and a file there may be always on by that route alone.
  const alwaysOn = new Set(found.filter(({ channel }) => channel === "always").map(({ realPath }) => realPath));
  for (const asFound of found) {
    const rule: LoadedRule = alwaysOn.has(asFound.realPath) ? { ...asFound, channel: "always" } : asFound;
    const { base, origin } = rule.folder;
    const own = `${base}\0${rule.name}`;
    const overUser = `\0${rule.name}`;
    const winner = byName.get(origin === "user" ? overUser : own);
    if (files.has(`${base}\0${rule.realPath}`)) continue;
    if (winner !== undefined) {
      if (!isCopy(winner, rule)) problems.push([{ file: rule.file, message: `shadowed by ${winner.file}` }]);
      continue;
    }
    files.add(`${base}\0${rule.realPath}`);
    byName.set(own, rule);
    if (origin !== "nested" && !byName.has(overUser)) byName.set(overUser, rule);
    rules.push(rule);
    problems.push(rule.problems);
  }
  rules.sort((a, b) => a.priority - b.priority || compare(a.name, b.name));
  const matching = selector(rules.filter(({ channel }) => channel === "globs"));
  return { rules, matching, problems: [...problems.flat(), ...budgetProblems(rules)] };
}

/** The always rules that hold for a path. */
export function alwaysRulesFor(rules: ReadonlyArray<LoadedRule>, path: string): ReadonlyArray<LoadedRule> {
  return rules.filter((rule) => rule.channel === "always" && (isInPrompt(rule) || isWithin(rule.folder.base, path)));
}
