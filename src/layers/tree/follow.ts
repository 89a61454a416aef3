// A look at only some paths: those that a watcher has named, or that a command writes.
import { baseName, child, parent, relative } from "../../domain/paths/paths.ts";
import type * as Manifest from "./manifest.ts";
import { type ScanPlace, placeIn, ROOT } from "./place.ts";
import { IGNORE_FILE, type TreeScan } from "./scan.ts";

/**
 * Visits each hinted path, parents first, and none that lies below one already visited. Where the manifest lacks a
 * directory on the way, it visits that directory.
 */
export function followHints(scan: TreeScan, top: ScanPlace, root: string, hints: Iterable<string>): void {
  const paths = new Set(Array.from(hints, (path) => (baseName(path) === IGNORE_FILE ? parent(path) : path)));
  const visited = new Set<string>();
  for (const path of [...paths].sort()) {
    const inside = relative(root, path);
    if (inside === undefined) continue;
    let [place, at, name] = [top, root, ROOT];
    const passed: Array<Manifest.ManifestFolder> = [];
    for (const next of inside === "" ? [] : inside.split("/")) {
      const node = place.folder.children.get(name);
      if (node?.folder === undefined || visited.has(at)) break;
      passed.push(place.folder);
      [place, at, name] = [placeIn(place, at, node, node.folder), child(at, next), next];
    }
    if (visited.has(at)) continue;
    visited.add(at);
    scan.visit(place, at, name);
    if (place.folder.listing === undefined) for (const folder of passed) folder.listing = undefined;
  }
}
