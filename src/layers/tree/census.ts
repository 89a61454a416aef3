import { parent } from "../../domain/paths/paths.ts";
import type { Node } from "./manifest.ts";

/** What scans keep beside the nodes. */
export interface Census {
  files: number;
  /** Files with several names: a write through one raises no event for the others. */
  readonly linked: Set<string>;
  readonly repositories: Set<string>;
  /** Live data of which we hold only an earlier copy. */
  readonly stale: Set<string>;
  /** The ignored directories that are over the budget. */
  readonly leftOut: Set<string>;
  /** What is left of the budget for ignored directories. A removal gives nothing back until all is judged afresh. */
  room: { bytes: number; files: number };
  /** When the last scan began, by the disk's clock. */
  scannedAt: number;
  /** Since everything was last judged afresh, ignore rules have changed or an ignored directory has outgrown the budget. */
  rulesDrifted: boolean;
}

export const emptyCensus = (): Census => ({
  files: 0,
  linked: new Set(),
  repositories: new Set(),
  stale: new Set(),
  leftOut: new Set(),
  room: { bytes: 0, files: 0 },
  scannedAt: 0,
  rulesDrifted: true,
});

/** Whether a node counts toward `maxFiles`: a file or link that is captured, or a file that is about to be read. */
function isCounted(node: Node | undefined): boolean {
  const entry = node?.entry;
  if (entry?.kind !== "uncaptured") return entry?.kind === "file" || entry?.kind === "link";
  return entry.isFile && entry.reason === "unreadable";
}

function toggle(paths: Set<string>, path: string, isMember: boolean): void {
  if (isMember) paths.add(path);
  else if (paths.size > 0) paths.delete(path);
}

/** `node` has taken the place of `old`. */
export function recount(census: Census, path: string, old: Node | undefined, node: Node | undefined): void {
  const uncaptured = node?.entry.kind === "uncaptured" ? node.entry : undefined;
  census.files += Number(isCounted(node)) - Number(isCounted(old));
  if (node === undefined) census.linked.delete(path);
  toggle(census.stale, path, uncaptured?.reason === "live");
  toggle(
    census.leftOut,
    path,
    (uncaptured?.reason === "ignored" && !uncaptured.isFile) || node?.folder?.leftOutAs === "ignored",
  );
  if (path.endsWith("/.git")) toggle(census.repositories, parent(path), node !== undefined);
}
