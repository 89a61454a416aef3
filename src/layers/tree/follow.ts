// A look at only the paths that a watcher has named.
import { baseName, child, parent, relative } from "../../domain/paths/paths.ts";
import type * as Manifest from "./manifest.ts";
import { type Place, placeIn, ROOT } from "./place.ts";
import { IGNORE_FILE, type Scan } from "./scan.ts";

/** Visits each hinted path, parents first, and none that lies below one already visited. */
export function follow(scan: Scan, top: Place, root: string, hints: ReadonlyArray<string>): void {
  const paths = new Set(hints.map((path) => (baseName(path) === IGNORE_FILE ? parent(path) : path)));
  for (const path of [...paths].sort()) {
    const inside = relative(root, path);
    if (inside === undefined) continue;
    let [place, at, name]: [Place | undefined, string, string] = [top, root, ROOT];
    const passed: Array<Manifest.Folder> = [];
    for (const next of inside === "" ? [] : inside.split("/")) {
      const node: Manifest.Node | undefined = paths.has(at) ? undefined : place?.folder.children.get(name);
      if (place !== undefined) passed.push(place.folder);
      place = place && node?.folder && placeIn(place, at, node, node.folder);
      [at, name] = [child(at, next), next];
    }
    if (place === undefined) continue;
    scan.visit(place, path, name);
    if (place.folder.listing === undefined) for (const folder of passed) folder.listing = undefined;
  }
}
