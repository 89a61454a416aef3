// What lies at a path that the manifest does not hold, found within an allowance and without reading any file.
import { child, isWithin } from "../../domain/paths/paths.ts";
import type { Uncaptured } from "../../domain/checkpoints/entry.ts";
import { isGitSetting, ownAncestors, repositoryDataAt } from "../../domain/checkpoints/not-ours.ts";
import type { Coverage } from "./coverage.ts";
import { type TreeDisk, isCache, isSessionOnDisk, listOrNothing, type Stat, statOrNothing } from "./disk.ts";
import { descend, type Node } from "./manifest.ts";

export interface ProjectOnDisk {
  readonly root: string;
  readonly disk: TreeDisk;
  readonly coverage: Coverage;
}

export interface RescueGround extends ProjectOnDisk {
  /** What the last look found at a path. */
  readonly find: (path: string) => Node | "absent" | "unknown";
}

/** Something that is saved whole or not at all. */
export interface RescueUnit {
  readonly path: string;
  /** Why the manifest does not hold it. */
  readonly reason: Uncaptured["reason"];
  /** A directory above the project, whose children are parts of their own. */
  readonly isShallow?: boolean;
}

export interface UncoveredPath {
  readonly path: string;
  readonly stat: Stat;
  /** Why it is not to be saved. */
  readonly reason: Uncaptured["reason"] | undefined;
}

export interface Allowance {
  bytes: number;
  files: number;
  directories: number;
}

function reasonToLeave({ disk, coverage, root }: ProjectOnDisk, path: string, stat: Stat): UncoveredPath["reason"] {
  const isDirectory = stat.kind === "directory";
  if (stat.kind === "other") return "special";
  // Inside a repository's own data, a name such as `refs/heads/build` says nothing.
  if (repositoryDataAt(path) !== undefined || isWithin(path, root)) return undefined;
  if (coverage.excludes(path, isDirectory)) return "excluded";
  if (!isDirectory) return isSessionOnDisk(disk, path, stat, root) ? "session" : undefined;
  return isCache(disk, path) ? "cache" : undefined;
}

/** Tells why nothing at a path is saved, going by the directories that it lies in. It asks about each only once. */
export function reasonsAbove(ground: RescueGround): (path: string) => UncoveredPath["reason"] {
  const known = new Map<string, UncoveredPath["reason"]>();
  const reasonFor = (directory: string): UncoveredPath["reason"] => {
    if (!known.has(directory)) {
      const node = ground.find(directory);
      const stat =
        typeof node !== "string" && node.folder !== undefined ? undefined : statOrNothing(ground.disk, directory);
      known.set(directory, stat && reasonToLeave(ground, directory, stat));
    }
    return known.get(directory);
  };
  return (path) => {
    if ((repositoryDataAt(path) ?? path) !== path && !isGitSetting(path)) return "repository";
    const leftOut = ownAncestors(path, ground.root).find((above) => reasonFor(above) !== undefined);
    return leftOut === undefined ? undefined : reasonFor(leftOut);
  };
}

export function* partsOf(ground: RescueGround, path: string): Generator<RescueUnit> {
  const { root, disk, find } = ground;
  const node = find(path);
  if (node === "absent") return;
  if (node !== "unknown") {
    for (const [below, { entry }] of descend(path, node))
      if (entry.kind === "uncaptured") yield { path: below, reason: entry.reason };
  } else if (isWithin(path, root) && find(root) !== "unknown") {
    yield { path, reason: "outside", isShallow: true };
    for (const name of listOrNothing(disk, path) ?? []) yield* partsOf(ground, child(path, name));
  } else yield { path, reason: isWithin(root, path) && find(root) !== "unknown" ? "ignored" : "outside" };
}

/**
 * All that is at and below a path, parents first; `undefined` as soon as it is past the allowance, which it spends.
 * `isClosed` keeps it out of a directory.
 */
export function measure(
  ground: ProjectOnDisk,
  top: string,
  allowance: Allowance,
  isClosed: (path: string) => boolean,
): Array<UncoveredPath> | undefined {
  const found: Array<UncoveredPath> = [];
  const pending = [top];
  let bytes = 0;
  for (const path of pending) {
    const stat = statOrNothing(ground.disk, path);
    if (stat === undefined) continue;
    const reason = reasonToLeave(ground, path, stat);
    const names =
      stat.kind === "directory" && reason === undefined && !isClosed(path) ? listOrNothing(ground.disk, path) : [];
    // A socket in `.git` must not keep the rest from going back whole.
    if (reason !== "special") found.push({ path, stat, reason: names === undefined ? "unreadable" : reason });
    if (reason !== undefined) continue;
    if (stat.kind === "file") bytes += stat.size;
    const left = stat.kind === "directory" ? --allowance.directories : --allowance.files;
    if (left < 0 || bytes > allowance.bytes || (names?.length ?? 0) > allowance.files + allowance.directories)
      return undefined;
    for (const name of names ?? []) pending.push(child(path, name));
  }
  allowance.bytes -= bytes;
  return found;
}

/** Whether all that lies at a path was made after `time`. A file that was moved there keeps its older birth. */
export function isAllMadeSince(reach: ProjectOnDisk, top: string, time: number): boolean {
  const pending = [top];
  for (let path; (path = pending.pop()) !== undefined;) {
    const stat = statOrNothing(reach.disk, path);
    if (stat === undefined || reasonToLeave(reach, path, stat) !== undefined) continue;
    const names = stat.kind === "directory" ? listOrNothing(reach.disk, path) : [];
    if (stat.born < time || names === undefined) return false;
    for (const name of names) pending.push(child(path, name));
  }
  return true;
}
