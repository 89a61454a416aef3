// Shares a walk with a second thread. That one stats the paths of the previous walk from the last to the first, and
// the walk takes its answers from where the two meet. Nothing waits for it, so its failure only costs time.
import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import type { TreeDisk, Stat } from "../../tree/disk.ts";
import { StatBoard } from "./stat-board.ts";
import type { Round } from "./stat-worker.ts";
import { statFrom } from "./disk.ts";
import { startThread, workerUrl } from "./thread.ts";

/** A walk of fewer paths is over before anyone notices. */
const LEAST_PATHS = 4000;
/** The list is made anew once this share of a walk's paths is not on it, or this share of it is gone. */
const MOST_DRIFT = 0.05;
/** A walk that has lost its place on the list looks this far ahead for it. */
const LOOKAHEAD = 16;

export class StatAhead {
  /** As the given disk, and faster within `walk`. */
  readonly disk: TreeDisk;
  readonly #leastPaths: number;
  #worker: Worker | undefined;
  #paths: ReadonlyArray<string> = [];
  #unshared: ReadonlyArray<string> | undefined;
  #board: StatBoard | undefined;
  #isStale = true;
  #walk: { place: number; found: number; count: number; readonly seen: Array<string> | undefined } | undefined;

  constructor(disk: TreeDisk, leastPaths: number = availableParallelism() < 2 ? Infinity : LEAST_PATHS) {
    this.#leastPaths = leastPaths;
    this.disk = { ...disk, stat: (path) => this.#answer(path) ?? disk.stat(path) };
  }

  /** Runs one walk. Every stat that `disk` gives during it was taken after the walk began. */
  walk<A>(work: () => A): A {
    if (this.#unshared !== undefined) this.#share(this.#unshared);
    const round = this.#board?.begin();
    if (round !== undefined) this.#worker?.postMessage({ round } satisfies Round);
    const walk = (this.#walk = { place: 0, found: 0, count: 0, seen: this.#isStale ? [] : undefined });
    try {
      return work();
    } finally {
      this.#walk = undefined;
      this.#board?.reach(Infinity);
      const isLarge = walk.count >= this.#leastPaths;
      const drift = 1 - walk.found / Math.max(walk.count, this.#paths.length);
      this.#isStale = isLarge && drift > MOST_DRIFT && walk.seen === undefined;
      this.#unshared = isLarge ? walk.seen : undefined;
    }
  }

  #answer(path: string): Stat | undefined {
    const walk = this.#walk;
    if (walk === undefined) return undefined;
    walk.count++;
    walk.seen?.push(path);
    const end = Math.min(walk.place + LOOKAHEAD, this.#paths.length);
    let index = walk.place;
    while (index < end && this.#paths[index] !== path) index++;
    if (index === end) return undefined;
    walk.found++;
    walk.place = index + 1;
    this.#board?.reach(index);
    const stats = this.#board?.read(index);
    return stats && statFrom(stats);
  }

  #share(paths: ReadonlyArray<string>): void {
    try {
      const resourceLimits = { maxYoungGenerationSizeMb: 1 };
      this.#worker ??= startThread(workerUrl("stat-worker"), { resourceLimits }).on("error", () => {});
      this.#worker.unref();
      const memory = StatBoard.memoryFor(paths.length);
      this.#worker.postMessage({ paths, memory } satisfies Round);
      [this.#paths, this.#board] = [paths, new StatBoard(memory)];
    } catch {
      [this.#paths, this.#board] = [[], undefined];
    }
  }
}
