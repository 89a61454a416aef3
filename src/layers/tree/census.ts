import { parent } from "../../domain/paths/paths.ts";
import type { Node } from "./manifest.ts";

/** What scans keep beside the nodes. */
export interface Census {
  files: number;
  /** Files with several names: a write through one raises no event for the others. */
  readonly linked: Set<string>;
  readonly repositories: Set<string>;
  /** Large ignored files that we have seen change. */
  readonly busy: Set<string>;
  /** Ignored directories that somebody would miss. */
  readonly ignored: Set<string>;
  /** When the last scan began, by the disk's clock. */
  scannedAt: number;
  /** Ignore rules have changed since everything was last judged afresh. */
  rulesDrifted: boolean;
}

export const emptyCensus = (): Census => ({
  files: 0,
  linked: new Set(),
  repositories: new Set(),
  busy: new Set(),
  ignored: new Set(),
  scannedAt: 0,
  rulesDrifted: true,
});

/** Toward `maxFiles`: what is captured, or is about to be read. */
function isCounted(node: Node | undefined): boolean {
  const entry = node?.entry;
  if (entry?.kind !== "uncaptured") return entry?.kind === "file" || entry?.kind === "link";
  return entry.isFile && entry.reason === "unreadable";
}

function isIgnoredDirectory(node: Node | undefined): boolean {
  return node?.entry.kind === "uncaptured" && node.entry.reason === "ignored" && !node.entry.isFile;
}

/** `node` has taken the place of `old`. */
export function recount(census: Census, path: string, old: Node | undefined, node: Node | undefined): void {
  census.files += Number(isCounted(node)) - Number(isCounted(old));
  if (node === undefined) for (const paths of [census.linked, census.busy]) paths.delete(path);
  if (isIgnoredDirectory(node)) census.ignored.add(path);
  else if (isIgnoredDirectory(old)) census.ignored.delete(path);
  if (path.endsWith("/.git")) census.repositories[node === undefined ? "delete" : "add"](parent(path));
}
