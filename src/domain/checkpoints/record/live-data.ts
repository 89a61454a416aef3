// Which files change all the time, such as a log or a dev server's database. Looks do not copy those anew each time.
import type { PathChange, FoundChange } from "../entry.ts";

/** A file that has not changed for this long is at rest, as after its server was stopped. */
const REST_MS = 2000;

interface LastChange {
  readonly at: number;
  /** In how many of this run's pauses between calls it has changed. */
  readonly pauses: number;
  readonly isLive: boolean;
  /** An earlier copy of a file that only grows lacks just its end. */
  readonly onlyGrows: boolean;
}

export class LiveData {
  #seen = new Map<string, LastChange>();
  #changedBetweenRuns: ReadonlyArray<string> = [];

  keepsChanging(path: string): boolean {
    return (this.#seen.get(path)?.pauses ?? 0) >= 2;
  }

  /** For a look within a run. */
  uncopied(): Array<string> {
    return [...this.#seen].flatMap(([path, { isLive }]) => (isLive || this.keepsChanging(path) ? path : []));
  }

  /** For the look that begins a run. The run's first program is still preceded by a fresh copy of each. */
  uncopiedBetweenRuns(): Array<string> {
    return [...this.uncopied(), ...this.#changedBetweenRuns];
  }

  sawBetweenRuns(differences: ReadonlyArray<FoundChange>): void {
    this.#changedBetweenRuns = differences.flatMap(({ path, before, after }) => (before && after ? path : []));
    this.#seen.clear();
  }

  /** Gives the live data that has come to rest, of which a fresh copy is due. */
  sawBetweenCalls(differences: ReadonlyArray<FoundChange>, at: number): Array<string> {
    for (const { path, hasGrown = false } of differences) {
      const { pauses = 0, isLive = false, onlyGrows = false } = this.#seen.get(path) ?? {};
      this.#seen.set(path, { at, pauses: pauses + 1, isLive, onlyGrows: onlyGrows && hasGrown });
    }
    const wasUncopied = new Set(this.uncopied());
    const rested = [...this.#seen].filter(([, seen]) => !seen.onlyGrows && at - seen.at >= REST_MS);
    for (const [path] of rested) this.#seen.delete(path);
    return rested.flatMap(([path]) => (wasUncopied.has(path) ? path : []));
  }

  /** `appended` are the paths that only gained an end. */
  sawInCall(changes: ReadonlyArray<PathChange>, appended: ReadonlySet<string>, at: number): void {
    for (const { path, before, hold } of changes) {
      const pauses = this.#seen.get(path)?.pauses ?? 0;
      if (hold !== "live" || before === undefined) this.#seen.delete(path);
      else this.#seen.set(path, { at, pauses, isLive: true, onlyGrows: appended.has(path) });
    }
  }
}
