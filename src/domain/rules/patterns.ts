// What the author of a rule meant by a pattern.
import * as Result from "effect/Result";
import { compileGlob, type GlobBudget, globBudget, hasWildcard, type Matcher } from "../paths/globs.ts";
import { requiredTexts } from "../paths/required-texts.ts";
import { splitItems } from "./pattern-list.ts";

export interface RulePattern {
  readonly written: string;
  readonly excludes: boolean;
  /** It matches at any depth, as `*.ts` does in an `.mdc` file. */
  readonly isFloating: boolean;
  /** Takes a path from the rule's base directory, in NFC. */
  readonly matches: Matcher;
  /** Every matching path holds one of these texts, which may be empty. */
  readonly clues: ReadonlyArray<string>;
}

/** The patterns in an item such as `*.ts; *.js` or `*.ts *.js`. `@(a|b)` and `{a | b}` become `{a,b}`. */
function alternatives(pattern: string): ReadonlyArray<string> {
  const tidy = pattern
    .replace(/([@+?]?)\(([^()|]*\|[^()]*)\)/g, (_, mark: string, inner: string) => {
      return `{${mark === "?" ? "," : ""}${inner.replaceAll("|", ",")}}`;
    })
    .replace(/\{[^{}]*\}/g, (group) => {
      const members = group.slice(1, -1).split(/[,|]/);
      const inner = members.map((member) => member.trim()).join(",");
      return members.length === 1 ? inner : `{${inner}}`;
    });
  return splitItems(tidy.replace(/[;|，]/g, ","), { comments: false }).patterns.flatMap((item) => {
    const words = item.split(/\s+/);
    return words.every((word) => /[*/]/.test(word)) && words.filter(hasWildcard).length > 1 ? words : [item];
  });
}

/** `docs/` gives all files below `docs`, and `docs` gives those and a file of that name. */
function globsOf(pattern: string, anyDepth: boolean): ReadonlyArray<string> {
  const floats = anyDepth && !pattern.includes("/") && pattern !== ".";
  const glob = pattern
    .replace(/^(?:\.?\/)+|^\.$/, "")
    .replace(/(?<=^|\/)\*{2,}(?=[^*/])/g, "**/*")
    .replace(/(?<=[^*/{,])\*{2,}$/, "*/**");
  if (glob === "" || glob.endsWith("/")) return [`${glob}**/*`];
  const start = floats ? "**/" : "";
  if (hasWildcard(glob.slice(glob.lastIndexOf("/") + 1).replace(/^\[.*\]$/, ""))) return [start + glob];
  // A plain name may be a directory's, and Cursor's users write `.tsx` for `*.tsx`.
  return [`${start}${floats && /^\.\w+$/.test(glob) ? "*" : ""}${glob}`, `${start}${glob}/**/*`];
}

/** Of the lists of texts that a glob requires, the one whose shortest text is longest. */
function cluesOf(glob: string): ReadonlyArray<string> {
  const shortest = (choices: ReadonlyArray<string>): number => Math.min(...choices.map(({ length }) => length));
  return requiredTexts(glob).reduce((best, choices) => (shortest(choices) >= shortest(best) ? choices : best), [""]);
}

/** With `anyDepth`, a pattern without a slash matches in every directory. The failure says why it is refused. */
export function compileRulePattern(
  written: string,
  anyDepth: boolean,
  budget: GlobBudget = globBudget(),
): Result.Result<RulePattern, string> {
  const excludes = written.startsWith("!");
  const pattern = (excludes ? written.slice(1).trim() : written).normalize("NFC");
  if (/^\.\.[/\\]/.test(pattern)) return Result.fail("it leads out of the directory that its rule covers");
  const readings = new Set([pattern, ...alternatives(pattern.replaceAll("\\", "/"))]);
  const globs = [...new Set([...readings].flatMap((reading) => globsOf(reading, anyDepth)))];
  return Result.map(Result.all(globs.map((glob) => compileGlob(glob, budget))), (matchers) => ({
    written,
    excludes,
    isFloating: globs.every((glob) => glob.startsWith("**/")),
    matches: (path) => matchers.some((matcher) => matcher(path)),
    clues: globs.flatMap(cluesOf),
  }));
}

/** An exclusion wins wherever it stands. Exclusions alone mean every other file. */
export function matchesPatterns(patterns: ReadonlyArray<RulePattern>, path: string): boolean {
  const isIncluded =
    patterns.some(({ excludes, matches }) => !excludes && matches(path)) ||
    (patterns.length > 0 && patterns.every(({ excludes }) => excludes));
  return isIncluded && !patterns.some(({ excludes, matches }) => excludes && matches(path));
}

/** The pattern with `**` and a slash before it, where its author may have meant that, as with `*.spec.ts`. */
export function atAnyDepth({ written, isFloating }: RulePattern): RulePattern | undefined {
  if (isFloating || /^\.?\//.test(written)) return undefined;
  return Result.getOrUndefined(compileRulePattern(`**/${written}`, false));
}

/** Whether a pattern may match below a directory that holds these names. It cannot if its first part matches none. */
export function mayMatchAmong({ written, matches }: RulePattern, names: ReadonlyArray<string>): boolean {
  const [first = written] = written.split("/");
  const start = first === written ? matches : Result.getOrUndefined(compileRulePattern(first, false))?.matches;
  return names.some((name) => start?.(name) !== false);
}
