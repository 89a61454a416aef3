// The store never takes a disk's last free space.
import * as fs from "node:fs";
import { orNothing } from "../../tree/disk.ts";

const RESERVE_BYTES = 256 * 1024 * 1024;
/** The reserve is at most this share of a disk, or it would be all of a small one. */
const MOST_RESERVED = 1 / 4;
/** What even the smallest file takes. */
const BLOCK_BYTES = 4096;

/** The share of a nearly full disk's free space that an edit, a rescue or an undo may take. */
export const JOB_SHARE: number = 1 / 4;
/** A look may take less than an undo, so an undo still works once looks have stopped. */
export const LOOK_SHARE: number = 1 / 16;
/** Thinning frees more than it takes, so it may take much. */
export const THINNING_SHARE: number = 1 / 2;

/** In bytes; `undefined` where the file system does not say. */
export type MeasureDisk = (store: string) => { readonly free: number; readonly total: number } | undefined;

export const measureDisk: MeasureDisk = (store) => {
  const disk = orNothing(() => fs.statfsSync(store));
  return disk?.blocks ? { free: disk.bavail * disk.bsize, total: disk.blocks * disk.bsize } : undefined;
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

  /** Throws unless `bytes` fit, and also the `following` bytes that the caller has yet to write. */
  take(store: string, bytes: number, following: number = 0): void {
    const { free, total } = this.#measure(store) ?? { free: Infinity, total: 0 };
    const needed = Math.max(bytes, BLOCK_BYTES);
    const leavesReserve = free - needed - following >= Math.min(RESERVE_BYTES, total * MOST_RESERVED);
    const isSmall = this.#taken + needed + following <= (free + this.#taken) * this.#share;
    if (!leavesReserve && !isSmall) throw new DiskFull(`${store}: the disk is nearly full`);
    this.#taken += needed;
  }
}
