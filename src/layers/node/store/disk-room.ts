// The store never takes a disk's last free space.
import * as fs from "node:fs";

const RESERVE_BYTES = 256 * 1024 * 1024;
/** Of a small disk, a fixed reserve would be all. */
const MOST_RESERVED = 1 / 4;
/** What even the smallest file takes. */
const BLOCK_BYTES = 4096;

/** Of a disk that is nearly full, for an edit, a rescue or an undo. */
export const JOB_SHARE: number = 1 / 4;
/** It is less than an undo may take, so an undo still works once looks have stopped. */
export const LOOK_SHARE: number = 1 / 16;
/** Thinning frees more than it takes, so it may take much. */
export const THINNING_SHARE: number = 1 / 2;

/** In bytes; `undefined` where the file system does not say. */
export type MeasureDisk = (store: string) => { readonly free: number; readonly total: number } | undefined;

export const measureDisk: MeasureDisk = (store) => {
  try {
    const { bavail, blocks, bsize } = fs.statfsSync(store);
    return blocks === 0 ? undefined : { free: bavail * bsize, total: blocks * bsize };
  } catch {
    return undefined;
  }
};

export class DiskFull extends Error {}

/** What one job may write: all that leaves the reserve free, or else `share` of the free space, so small jobs go on. */
export class Room {
  readonly #measure: MeasureDisk;
  readonly #share: number;
  #taken = 0;

  constructor(measure: MeasureDisk, share: number) {
    this.#measure = measure;
    this.#share = share;
  }

  /** Throws unless `bytes` fit, with those that are sure to follow. */
  take(store: string, bytes: number, following: number = 0): void {
    const { free, total } = this.#measure(store) ?? { free: Infinity, total: 0 };
    const needed = Math.max(bytes, BLOCK_BYTES);
    const leavesReserve = free - needed - following >= Math.min(RESERVE_BYTES, total * MOST_RESERVED);
    const isSmall = this.#taken + needed + following <= (free + this.#taken) * this.#share;
    if (!leavesReserve && !isSmall) throw new DiskFull(`${store}: the disk is nearly full`);
    this.#taken += needed;
  }
}
