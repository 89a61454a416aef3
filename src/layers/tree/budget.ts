// Which ignored directories a snapshot covers: each whole or not at all, the smallest first, while the budget lasts.
import { isRepositoryData } from "../../domain/checkpoints/not-ours.ts";
import type { Census } from "./census.ts";
import type { ScanPlace } from "./place.ts";
import { measure, type ProjectOnDisk } from "./uncovered.ts";

/** The budget during one scan. Whatever does not fit has the next run measure all ignored directories again. */
export class BudgetRound {
  readonly #reach: ProjectOnDisk;
  readonly #census: Census;
  /** Each directory that the scan has met, with the place that it lies in. `fits` is unset until `decide`. */
  readonly #met = new Map<string, { readonly place: ScanPlace; fits?: boolean }>();

  constructor(reach: ProjectOnDisk, census: Census) {
    this.#reach = reach;
    this.#census = census;
  }

  /** `undefined` until `decide`, which must have met all directories to take the smallest first. */
  fits(directory: string, place: ScanPlace): boolean | undefined {
    if (!this.#met.has(directory)) this.#met.set(directory, { place });
    return this.#met.get(directory)?.fits;
  }

  isAdmitted(directory: string): boolean {
    return this.#met.get(directory)?.fits === true;
  }

  placeOf(directory: string): ScanPlace | undefined {
    return this.#met.size === 0 ? undefined : this.#met.get(directory)?.place;
  }

  /** Gives the directories that it has decided on. Measuring one stops as soon as it is too large. */
  decide(): Array<string> {
    const { room } = this.#census;
    const waiting = [...this.#met].filter(([, { fits }]) => fits === undefined);
    const sized = waiting.map(([path, met]) => {
      const left = { ...room, directories: room.files };
      const isTooLarge = measure(this.#reach, path, left, isRepositoryData) === undefined;
      const [bytes, files] = [isTooLarge ? Infinity : room.bytes - left.bytes, room.files - left.files];
      return { met, bytes, files, share: Math.max(bytes / (room.bytes || 1), files / (room.files || 1)) };
    });
    for (const { met, bytes, files } of sized.sort((a, b) => a.share - b.share)) met.fits = this.take(bytes, files);
    return waiting.map(([path]) => path);
  }

  /** Spends from the budget, and says whether that much was left. */
  take(bytes: number, files: number): boolean {
    const { room } = this.#census;
    const fits = bytes <= room.bytes && files <= room.files;
    if (fits) this.#census.room = { bytes: room.bytes - bytes, files: room.files - files };
    else this.#census.rulesDrifted = true;
    return fits;
  }
}
