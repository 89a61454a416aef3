// Which paths a snapshot covers.
import { ancestors, baseName, child, isWithin } from "../../domain/paths/paths.ts";
import { isRepositoryData } from "../../domain/checkpoints/not-ours.ts";
import { isTemporaryName, type Uncaptured } from "../../domain/checkpoints/entry.ts";
import { compileIgnoreRules, ignores, type RuleChain } from "../../domain/paths/ignore-rules.ts";
import type { OuterRules, TreeOptions } from "../../services/ports/tree-scanner.ts";

export interface Verdict {
  /** Why it is left uncaptured, if it is. */
  readonly reason: Uncaptured["reason"] | undefined;
  readonly ignored: boolean;
}

export interface Coverage {
  readonly chain: RuleChain | undefined;
  skips(path: string, name: string): boolean;
  /** By `snapshots.exclude`. Outside the project a pattern meets the name alone. */
  excludes(path: string, isDirectory: boolean): boolean;
  /** `isInIgnored`: its directory is ignored, and is entered only for the sake of tracked files. */
  judge(path: string, isDirectory: boolean, chain: RuleChain | undefined, isInIgnored: boolean): Verdict;
}

export function makeCoverage({ root, skipped, exclude }: TreeOptions, outer: OuterRules): Coverage {
  const excluded: RuleChain = { directory: root, rules: compileIgnoreRules(exclude.join("\n")), weaker: undefined };
  const tracked = new Set<string>();
  const { workingTrees = [] } = outer;
  for (const path of [...outer.tracked, ...workingTrees]) for (const above of ancestors(path, root)) tracked.add(above);
  let chain: RuleChain | undefined;
  for (const { directory, text } of outer.ignores)
    chain = { directory, rules: compileIgnoreRules(text), weaker: chain };

  const excludes = (path: string, isDirectory: boolean): boolean =>
    exclude.length > 0 && ignores(excluded, isWithin(root, path) ? path : child(root, baseName(path)), isDirectory);

  return {
    chain,
    excludes,
    skips: (path, name) => isTemporaryName(name) || skipped.includes(path),
    judge: (path, isDirectory, rules, isInIgnored) => {
      if (path === root) return { reason: undefined, ignored: false };
      if (isRepositoryData(path)) return { reason: "repository", ignored: false };
      if (excludes(path, isDirectory)) return { reason: "excluded", ignored: false };
      const workingTree = workingTrees.find((top) => isWithin(top, path));
      if (workingTrees.includes(path)) return { reason: undefined, ignored: false };
      const ignored = isInIgnored || ignores(rules, path, isDirectory, workingTree);
      if (!ignored || tracked.has(path)) return { reason: undefined, ignored: ignored && isDirectory };
      return isDirectory || isInIgnored ? { reason: "ignored", ignored: false } : { reason: undefined, ignored };
    },
  };
}
