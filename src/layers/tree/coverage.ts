// Which paths a snapshot covers.
import { ancestors } from "../../domain/paths.ts";
import { isTemporaryName, type Uncaptured } from "../../domain/undo/entry.ts";
import { compileIgnoreRules, ignores, type RuleChain } from "../../domain/ignore-rules.ts";
import type { OuterRules, TreeOptions } from "../../services/ports/tree-scanner.ts";

export interface Verdict {
  /** Why it is left uncaptured, if it is. */
  readonly reason: Uncaptured["reason"] | undefined;
  readonly ignored: boolean;
}

export interface Coverage {
  readonly chain: RuleChain | undefined;
  skips(path: string, name: string): boolean;
  /** `isInIgnored`: its directory is ignored, and is entered only for the sake of tracked files. */
  judge(path: string, isDirectory: boolean, chain: RuleChain | undefined, isInIgnored: boolean): Verdict;
}

export function makeCoverage({ root, skipped, exclude }: TreeOptions, outer: OuterRules): Coverage {
  const excluded: RuleChain = { directory: root, rules: compileIgnoreRules(exclude.join("\n")), weaker: undefined };
  const tracked = new Set<string>();
  for (const path of outer.tracked) for (const above of ancestors(path, root)) tracked.add(above);
  let chain: RuleChain | undefined;
  for (const { directory, text } of outer.ignores)
    chain = { directory, rules: compileIgnoreRules(text), weaker: chain };

  return {
    chain,
    skips: (path, name) => isTemporaryName(name) || skipped.includes(path),
    judge: (path, isDirectory, rules, isInIgnored) => {
      if (path === root) return { reason: undefined, ignored: false };
      if (path.endsWith("/.git")) return { reason: "repository", ignored: false };
      if (ignores(excluded, path, isDirectory)) return { reason: "excluded", ignored: false };
      const ignored = isInIgnored || ignores(rules, path, isDirectory);
      if (!ignored || tracked.has(path)) return { reason: undefined, ignored: ignored && isDirectory };
      return isDirectory || isInIgnored ? { reason: "ignored", ignored: false } : { reason: undefined, ignored };
    },
  };
}
