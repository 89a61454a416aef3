// The tree's stats, from what `Files` tells.
import { hash, randomUUID } from "node:crypto";
import * as Effect from "effect/Effect";
import type { FileInfo } from "../../services/ports/files.ts";
import type { Stat } from "../tree/disk.ts";
import { AT_ONCE, type FarFiles } from "./far-side.ts";
import type { FarStat } from "./sighting.ts";

/** A hash of 52 bits, which a number holds exactly. */
const numberFor = (text: string): number => Number.parseInt(hash("sha1", text).slice(0, 13), 16);

/**
 * A stamp stands in for the change time. It is negative, so it is never too recent to trust: where the port cannot tell,
 * its stamps do not repeat. It stays clear of the manifest's own marks, which are just below zero.
 */
const changeTimeFor = (stamp: string): number => -1000 - numberFor(stamp === "" ? randomUUID() : stamp);

/**
 * Where the port has no inodes, no two paths are one thing, and a file that changed is another file. So undo takes
 * nothing for a move, and writes through no hard link.
 */
function inodeFor(path: string, { kind, size, modifiedAt }: FileInfo): number {
  return numberFor(JSON.stringify(kind === "file" ? [path, size, modifiedAt] : [path, kind]));
}

function statOf(path: string, info: FileInfo, stamp: string, self: FileInfo["owner"] | undefined): Stat {
  const { kind, mode, size, links, owner } = info;
  return {
    kind,
    mode,
    size,
    links,
    modified: info.modifiedAt,
    changed: changeTimeFor(stamp),
    born: info.bornAt ?? 0,
    device: 0,
    inode: info.inode ?? inodeFor(path, info),
    owner: owner.uid === self?.uid && owner.gid === self.gid ? undefined : `${owner.uid}:${owner.gid}`,
  };
}

/** What is at each path, all asked at once. `self` is who we are on that side. */
export const sight = Effect.fnUntraced(function* (
  files: FarFiles,
  paths: ReadonlyArray<string>,
  self: FileInfo["owner"] | undefined,
): Effect.fn.Return<Array<FarStat>> {
  const examine = Effect.fnUntraced(function* (path: string) {
    const info = yield* files.lstat(path);
    if (info?.kind !== "link") return { path, info, target: undefined };
    return { path, info, target: yield* Effect.orElseSucceed(files.readLink(path), () => undefined) };
  });
  const orFault = (path: string) => Effect.catch(examine(path), ({ message }) => Effect.succeed({ fault: message }));
  const [stamps, found] = yield* Effect.all([files.stamps(paths), Effect.forEach(paths, orFault, AT_ONCE)], AT_ONCE);
  return found.map((one, index) => {
    if ("fault" in one) return one;
    const { path, info, target } = one;
    // A stamp follows a link, and says nothing of the link itself.
    const stamp = info?.kind === "link" ? target : stamps[index];
    return { stat: info && statOf(path, info, stamp ?? "", self), target };
  });
});
