import type { RuleChain } from "../../domain/paths/ignore-rules.ts";
import type { ManifestFolder, Node } from "./manifest.ts";

/** The root is the one child, by this name, of a folder above it. So it can change or vanish like any other. */
export const ROOT = ".";

/** A directory, as its children see it. */
export interface ScanPlace {
  readonly folder: ManifestFolder;
  readonly chain: RuleChain | undefined;
  readonly ignored: boolean;
  /** `loosen` lets new rules widen what is covered, and `afresh` lets them narrow it too. */
  readonly judging: "new" | "loosen" | "afresh";
  /** Whether a child that we did not know was provably absent. */
  readonly isKnown: boolean;
  /** This scan has found that all of an ignored directory above fits the budget. */
  readonly isMeasured?: boolean | undefined;
}

export function placeIn(outer: ScanPlace, directory: string, node: Node, folder: ManifestFolder): ScanPlace {
  const rules = folder.ignoreFile?.rules;
  const chain = rules === undefined ? outer.chain : { directory, rules, weaker: outer.chain };
  return { ...outer, folder, chain, ignored: node.ignored };
}
