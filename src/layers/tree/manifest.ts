// The project as last seen, and its snapshots: one JSON listing for each directory, which names those below by id.
import { child } from "../../domain/paths/paths.ts";
import { fromBytes, toBytes } from "../../domain/text/text.ts";
import { type FoundChange, type PathState, same } from "../../domain/checkpoints/entry.ts";
import type { IgnoreRules } from "../../domain/paths/ignore-rules.ts";
import { contentId, type Copy } from "../../domain/checkpoints/store/forgotten.ts";
import type { Retained } from "../../domain/checkpoints/store/retention.ts";
import type { Blobs, Stat } from "./disk.ts";

/** In place of a change time: it changed so lately that a second change might not show. */
export const RACY = -1;
/** In place of a change time: the store lacks its content. */
export const UNSAVED = -2;

export interface Node {
  entry: PathState;
  ignored: boolean;
  size: number;
  modified: number;
  changed: number;
  inode: Stat["inode"];
  mode: number;
  /** Set on a covered directory. */
  folder: ManifestFolder | undefined;
}

export interface ManifestFolder {
  readonly children: Map<string, Node>;
  /** The id of its listing, until something below it changes. */
  listing?: string | undefined;
  /** It is entered only for the files that git tracks in it. This is why the others are not saved. */
  leftOutAs?: "cache" | "ignored" | undefined;
  ignoreFile?: { readonly text: string; readonly rules: IgnoreRules } | undefined;
}

type Detail = [size: number, modified: number, changed: number, inode: Node["inode"], mode: number];
type ListingRow = readonly [
  name: string,
  entry: PathState,
  ignored: boolean,
  detail: string | Readonly<Partial<Detail>>,
];

export function isUnchanged(node: Node, stat: Stat): boolean {
  const { changed, modified, size, inode, mode } = node;
  return (
    changed === stat.changed &&
    modified === stat.modified &&
    size === stat.size &&
    inode === stat.inode &&
    mode === stat.mode
  );
}

/** Whether a directory's children are still the ones that it holds, which only a device that dates directories shows. */
export function isAsListed(node: Node, stat: Stat, datedDevice: number | undefined): boolean {
  return stat.device === datedDevice && isUnchanged(node, stat);
}

export function* descend(path: string, node: Node): Generator<readonly [string, Node]> {
  yield [path, node];
  for (const [name, below] of node.folder?.children ?? []) yield* descend(child(path, name), below);
}

export function saveFolder(blobs: Blobs, folder: ManifestFolder): string {
  if (folder.listing !== undefined) return folder.listing;
  const rows = Array.from(folder.children, ([name, node]): ListingRow => {
    const { entry, ignored, size, modified, changed, inode, mode } = node;
    return [
      name,
      entry,
      ignored,
      node.folder ? saveFolder(blobs, node.folder) : [size, modified, changed, inode, mode],
    ];
  }).sort(([a], [b]) => (a < b ? -1 : 1));
  folder.listing = blobs.put(toBytes(JSON.stringify(rows)));
  return folder.listing;
}

/** The store has checked the bytes against the id, so they are what `saveFolder` wrote. */
function readRows(blobs: Blobs, id: string): ReadonlyArray<ListingRow> | undefined {
  const bytes = blobs.get(id);
  return bytes && JSON.parse(fromBytes(bytes));
}

/** A folder whose listing is lost comes back empty, and without an id. */
export function loadFolder(blobs: Blobs, id: string): ManifestFolder {
  const rows = readRows(blobs, id);
  const folder: ManifestFolder = { children: new Map(), listing: rows && id };
  for (const [name, entry, ignored, detail] of rows ?? []) {
    const below = typeof detail === "string" ? loadFolder(blobs, detail) : undefined;
    const [size = 0, modified = 0, changed = RACY, inode = 0, mode = 0] = typeof detail === "string" ? [] : detail;
    folder.children.set(name, { entry, ignored, size, modified, changed, inode, mode, folder: below });
    if (below !== undefined && below.listing === undefined) folder.listing = undefined;
  }
  return folder;
}

/** Adds the objects that `retained` needs to `ids`. A listing that is there already is not read again. */
export function collectObjects(blobs: Blobs, retained: Retained, ids: Set<string>, onNew?: (id: string) => void): void {
  const add = (id: string): boolean => {
    if (ids.has(id)) return false;
    ids.add(id);
    onNew?.(id);
    return true;
  };
  const addListing = (id: string): void => {
    for (const [, entry, , detail] of (add(id) && readRows(blobs, id)) || []) {
      if (typeof detail === "string") addListing(detail);
      else if (entry.kind === "file") add(entry.id);
      else if (entry.kind === "uncaptured" && entry.copy !== undefined) add(entry.copy.id);
    }
  };
  retained.trees.forEach(addListing);
  retained.blobs.forEach(add);
}

/** Each file of some snapshots, once for each listing that it is in. */
export function copiesInSnapshots(blobs: Blobs, root: string, snapshots: ReadonlyArray<string>): Array<Copy> {
  const copies: Array<Copy> = [];
  const met = new Set<string>();
  const visit = (id: string, directory: string | undefined): void => {
    if (met.has(`${id} ${directory}`)) return;
    met.add(`${id} ${directory}`);
    for (const [name, entry, , detail] of readRows(blobs, id) ?? []) {
      const [path, content] = [directory === undefined ? root : child(directory, name), contentId(entry)];
      if (typeof detail === "string") visit(detail, path);
      else if (content !== undefined) copies.push({ path, id: content });
    }
  };
  for (const snapshot of snapshots) visit(snapshot, undefined);
  return copies;
}

/** The objects that a folder is thought to be saved in. */
export function* idsIn(folder: ManifestFolder): Generator<string> {
  if (folder.listing !== undefined) yield folder.listing;
  for (const { entry, folder: below } of folder.children.values()) {
    if (below !== undefined) yield* idsIn(below);
    else if (entry.kind === "file") yield entry.id;
  }
}

/** Marks what the store lacks, and says whether there was any. */
export function markUnsaved(folder: ManifestFolder, has: (id: string) => boolean): boolean {
  let found = false;
  for (const node of folder.children.values()) {
    if (node.folder !== undefined) found = markUnsaved(node.folder, has) || found;
    else if (node.entry.kind === "file" && !has(node.entry.id)) [node.changed, found] = [UNSAVED, true];
  }
  found ||= folder.listing !== undefined && !has(folder.listing);
  if (found) folder.listing = undefined;
  return found;
}

const BY_RULE: ReadonlyArray<string> = ["ignored", "cache", "excluded", "repository", "live"];

const isSession = (node: Node | undefined): boolean =>
  node?.entry.kind === "uncaptured" && node.entry.reason === "session";

/** An ignore rule came or went, or live data was copied at last, and the thing itself is as it was. */
function isMerelyRejudged(old: Node, now: Node): boolean {
  const isByRule = ({ entry }: Node): boolean => entry.kind === "uncaptured" && BY_RULE.includes(entry.reason);
  if (isByRule(old) === isByRule(now)) return false;
  if (old.folder !== undefined || now.folder !== undefined) return old.inode === 0 || old.inode === now.inode;
  return old.inode === now.inode && old.size === now.size && old.modified === now.modified;
}

export function differenceOf(path: string, old: Node | undefined, now: Node | undefined): FoundChange | undefined {
  if (same(old?.entry, now?.entry) || (old && now && isMerelyRejudged(old, now))) return undefined;
  if (isSession(old) || isSession(now)) return undefined;
  const hasGrown = old !== undefined && now !== undefined && old.size < now.size;
  return { path, before: old?.entry, after: now?.entry, ignored: (old ?? now)?.ignored, ...(hasGrown && { hasGrown }) };
}

/** Whether we know all that lies below a node. An uncaptured directory, such as `node_modules`, may hide anything. */
export function hidesNothing(node: Node | undefined): boolean {
  return node?.entry.kind !== "uncaptured" || node.entry.isFile || node.entry.reason === "special";
}

export function compareNodes(
  path: string,
  old: Node | undefined,
  now: Node | undefined,
  into: Array<FoundChange>,
): void {
  const difference = differenceOf(path, old, now);
  if (difference !== undefined) into.push(difference);
  if (!hidesNothing(old) || !hidesNothing(now)) return;
  const [before, after] = [old?.folder, now?.folder];
  if (before?.listing !== undefined && before.listing === after?.listing) return;
  for (const name of new Set([...(before?.children.keys() ?? []), ...(after?.children.keys() ?? [])])) {
    compareNodes(child(path, name), before?.children.get(name), after?.children.get(name), into);
  }
}

/** The node at a relative path; `absent` where there provably is none. */
export function find(root: Node | undefined, relativePath: string): Node | "absent" | "unknown" {
  let node = root;
  for (const name of relativePath === "" ? [] : relativePath.split("/")) {
    if (!hidesNothing(node)) return "unknown";
    node = node?.folder?.children.get(name);
  }
  return node ?? "absent";
}
