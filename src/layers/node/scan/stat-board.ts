// Memory that two threads share, with one row of stat data for each path of a list.
import type { ExactStat } from "../exact-stat.ts";

type RawStat = ExactStat & { readonly ino: number };

const FIELDS = 10;
const ROW_BYTES = FIELDS * 8 + 4;
const [ROUND, REACHED, HEADER] = [0, 1, 2];

export class StatBoard {
  readonly #rows: Float64Array;
  /** The header, then for each row the round in which it was written. */
  readonly #marks: Int32Array;

  static memoryFor(rows: number): SharedArrayBuffer {
    return new SharedArrayBuffer(rows * ROW_BYTES + HEADER * 4);
  }

  constructor(memory: SharedArrayBuffer) {
    const rows = (memory.byteLength - HEADER * 4) / ROW_BYTES;
    this.#rows = new Float64Array(memory, 0, rows * FIELDS);
    this.#marks = new Int32Array(memory, rows * FIELDS * 8);
  }

  /** Makes every row outdated, and gives the number of the new round. */
  begin(): number {
    const round = Atomics.add(this.#marks, ROUND, 1) + 1;
    this.reach(-1);
    return round;
  }

  /** The reader needs no row up to this one. */
  reach(index: number): void {
    Atomics.store(this.#marks, REACHED, Math.min(index, this.#marks.length));
  }

  isWanted(index: number, round: number): boolean {
    return Atomics.load(this.#marks, ROUND) === round && index > Atomics.load(this.#marks, REACHED);
  }

  write(index: number, round: number, stats: RawStat): void {
    const { mode, size, mtimeMs, ctimeMs, birthtimeMs, dev, ino, nlink, uid, gid } = stats;
    this.#rows.set([mode, size, mtimeMs, ctimeMs, birthtimeMs, dev, ino, nlink, uid, gid], index * FIELDS);
    Atomics.store(this.#marks, HEADER + index, round);
  }

  /** Gives a row only if it was written in the present round. */
  read(index: number): RawStat | undefined {
    const round = Atomics.load(this.#marks, ROUND);
    if (round === 0 || Atomics.load(this.#marks, HEADER + index) !== round) return undefined;
    const field = (offset: number): number => this.#rows[index * FIELDS + offset] ?? 0;
    return {
      mode: field(0),
      size: field(1),
      mtimeMs: field(2),
      ctimeMs: field(3),
      birthtimeMs: field(4),
      dev: field(5),
      ino: field(6),
      nlink: field(7),
      uid: field(8),
      gid: field(9),
    };
  }
}
