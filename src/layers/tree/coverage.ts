// Which paths a snapshot covers.
import { ancestors, isWithin } from "../../domain/paths/paths.ts";
import { isTemporaryName } from "../../domain/checkpoints/entry.ts";
import { excluding } from "../../domain/checkpoints/exclusions.ts";
import { compileIgnoreRules, ignores, type RuleChain } from "../../domain/paths/ignore-rules.ts";
import type { OuterRules, TreeOptions } from "../../services/ports/tree-scanner.ts";

export interface Coverage {
  readonly chain: RuleChain | undefined;
  skips(path: string, name: string): boolean;
  /** By `checkpoints.exclude`. */
  excludes(path: string, isDirectory: boolean): boolean;
  /** Whether it is or holds a file that git tracks, or a working tree that a call has named. */
  isTracked(path: string): boolean;
  /** A tracked file is never ignored. `isInIgnored` says that the directory around `path` is ignored. */
  isIgnored(path: string, isDirectory: boolean, chain: RuleChain | undefined, isInIgnored: boolean): boolean;
}

/** Python leaves these beside every source, and many projects leave it to the user's own ignore file to name them. */
const ALWAYS_IGNORED = "__pycache__/";

export function makeCoverage({ root, skipped, exclude }: TreeOptions, outer: OuterRules): Coverage {
  const tracked = new Set<string>();
  const { workingTrees = [] } = outer;
  for (const path of [...outer.tracked, ...workingTrees]) for (const above of ancestors(path, root)) tracked.add(above);
  let chain: RuleChain | undefined;
  for (const { directory, text } of [{ directory: root, text: ALWAYS_IGNORED }, ...outer.ignores])
    chain = { directory, rules: compileIgnoreRules(text), weaker: chain };

  return {
    chain,
    excludes: excluding(exclude),
    skips: (path, name) => isTemporaryName(name) || skipped.includes(path),
    isTracked: (path) => tracked.has(path),
    isIgnored: (path, isDirectory, rules, isInIgnored) => {
      if (path === root || workingTrees.includes(path) || (!isDirectory && tracked.has(path))) return false;
      const workingTree = workingTrees.find((top) => isWithin(top, path));
      return isInIgnored || ignores(rules, path, isDirectory, workingTree);
    },
  };
}
