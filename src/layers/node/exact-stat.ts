// Stat data with a file's exact id. NTFS and some others use 64 bits, and as numbers two neighbours would be one file.
import type { BigIntStats, Stats } from "node:fs";

export interface ExactStat extends Pick<
  Stats,
  "mode" | "size" | "mtimeMs" | "ctimeMs" | "birthtimeMs" | "dev" | "nlink" | "uid" | "gid"
> {
  /** In decimal digits where a number cannot hold it. */
  readonly ino: number | string;
}

/** `fs.statSync` or `fs.lstatSync`. */
export interface StatCall {
  (path: string | Buffer, options: { throwIfNoEntry: false }): Stats | undefined;
  (path: string | Buffer, options: { throwIfNoEntry: false; bigint: true }): BigIntStats | undefined;
}

const SECOND = 1_000_000_000n;

/** Rounds as Node does, so that a stat with big integers gives the same times as a plain one. */
function milliseconds(nanoseconds: bigint): number {
  const rest = ((nanoseconds % SECOND) + SECOND) % SECOND;
  return Number((nanoseconds - rest) / SECOND) * 1e3 + Number(rest) / 1e6;
}

function fromBigInts(stats: BigIntStats): ExactStat {
  return {
    mode: Number(stats.mode),
    size: Number(stats.size),
    mtimeMs: milliseconds(stats.mtimeNs),
    ctimeMs: milliseconds(stats.ctimeNs),
    birthtimeMs: milliseconds(stats.birthtimeNs),
    dev: Number(stats.dev),
    ino: Number.isSafeInteger(Number(stats.ino)) ? Number(stats.ino) : String(stats.ino),
    nlink: Number(stats.nlink),
    uid: Number(stats.uid),
    gid: Number(stats.gid),
  };
}

/** Big integers cost more than numbers, but less than asking twice, so they are used from the first long id on. */
export function withExactIds(stat: StatCall): (path: string | Buffer) => ExactStat | undefined {
  let hasLongIds = false;
  return (path) => {
    if (!hasLongIds) {
      const stats = stat(path, { throwIfNoEntry: false });
      if (stats === undefined || Number.isSafeInteger(stats.ino)) return stats;
      hasLongIds = true;
    }
    const stats = stat(path, { throwIfNoEntry: false, bigint: true });
    return stats && fromBigInts(stats);
  };
}
