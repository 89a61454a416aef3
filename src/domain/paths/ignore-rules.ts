import * as IgnoreFile from "effect/IgnoreFile";
import { isWithin, relative } from "./paths.ts";
import { holdsRequired, requiredTexts } from "./required-texts.ts";

/** The verdict of one ignore file on a path relative to it; `undefined` where no line matches. */
export type IgnoreRules = (path: string, isDirectory: boolean) => boolean | undefined;

/** Only the path itself is judged: a walk knows already whether a directory above it is ignored. */
export function compileIgnoreRules(text: string): IgnoreRules {
  const rules = text
    .split(/\r?\n/)
    .flatMap((line) =>
      IgnoreFile.gitignore(line).rules.map((rule) => ({ rule, required: requiredTexts(line.replace(/^!/, "")) })),
    )
    .reverse();
  return (path, isDirectory) => {
    for (const { rule, required } of rules) {
      if (!holdsRequired(path, required) || (rule.directoryOnly && !isDirectory)) continue;
      if (rule.matcher.match(path, isDirectory)) return rule._tag === "Exclude";
    }
    return undefined;
  };
}

/** The ignore rules in force in a directory, strongest first. */
export interface RuleChain {
  readonly directory: string;
  readonly rules: IgnoreRules;
  readonly weaker: RuleChain | undefined;
}

/** With `top`, the rules of the directories above that do not count. */
export function ignores(chain: RuleChain | undefined, path: string, isDirectory: boolean, top?: string): boolean {
  for (let link = chain; link !== undefined; link = link.weaker) {
    if (top !== undefined && !isWithin(top, link.directory)) continue;
    const inside = relative(link.directory, path);
    const verdict = inside ? link.rules(inside, isDirectory) : undefined;
    if (verdict !== undefined) return verdict;
  }
  return false;
}
