// Finds what a watcher has missed, a directory at a time, so that looks can go on meanwhile.
import { child } from "../../domain/paths/paths.ts";
import * as Manifest from "./manifest.ts";
import type { ScanSurroundings } from "./scan.ts";

type SuspectGround = Pick<ScanSurroundings, "disk" | "coverage" | "datedDevice">;

function suspectsIn(
  { disk, coverage, datedDevice }: SuspectGround,
  directory: string,
  self: Manifest.Node,
  { children }: Manifest.ManifestFolder,
): Array<string> {
  const prefix = child(directory, "");
  const own = disk.stat(directory);
  const isAsListed = own !== undefined && Manifest.isAsListed(self, own, datedDevice);
  const suspects = (isAsListed ? [] : disk.list(directory))
    .filter((name) => !children.has(name) && !coverage.skips(prefix + name, name))
    .map((name) => prefix + name);
  children.forEach((node, name) => {
    const stat = disk.stat(prefix + name);
    const isAsKnown =
      stat?.kind === "directory"
        ? stat.inode === node.inode && stat.mode === node.mode
        : stat !== undefined && Manifest.isUnchanged(node, stat);
    if (!isAsKnown) suspects.push(prefix + name);
  });
  return suspects;
}

export function* suspectsBelow(
  ground: SuspectGround,
  path: string,
  top: Manifest.Node | undefined,
): Generator<Array<string>> {
  const pending = top === undefined ? [] : [[path, top] as const];
  for (let next; (next = pending.pop());) {
    const [directory, node] = next;
    if (node.folder === undefined) continue;
    try {
      yield suspectsIn(ground, directory, node, node.folder);
    } catch {
      yield [directory];
    }
    node.folder.children.forEach((below, name) => below.folder && pending.push([child(directory, name), below]));
  }
}
