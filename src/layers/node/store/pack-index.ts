// Where the objects of a pack lie. It reads no file, so that it serves any disk.
import { createHash } from "node:crypto";

export const ID_BYTES = 20;
export const FANOUT_START = 8;
export const IDS_START: number = FANOUT_START + 256 * 4;
export const ENTRY_HEADER_BYTES = 4;
/** More than the headers of one small object take. */
export const OVERHEAD = 256;

/** Its methods throw where the index is cut short. */
export class PackIndex {
  /** A damaged index may still lead to some objects. */
  readonly isWhole: boolean;
  readonly length: number;
  /** What the pack ends in. */
  readonly checksum: Buffer;
  readonly #bytes: Buffer;
  readonly #count: number;
  #sizes: ReadonlyMap<string, number> | undefined;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.#count = bytes.readUInt32BE(IDS_START - 4);
    this.length = bytes.length;
    this.checksum = bytes.subarray(-2 * ID_BYTES, -ID_BYTES);
    this.isWhole = createHash("sha1").update(bytes.subarray(0, -ID_BYTES)).digest().equals(bytes.subarray(-ID_BYTES));
  }

  offsetOf(id: string): number | undefined {
    const wanted = Buffer.from(id, "hex");
    for (let [low, high] = [0, this.#count]; low < high;) {
      const middle = (low + high) >>> 1;
      const order = wanted.compare(this.#bytes, IDS_START + middle * ID_BYTES, IDS_START + (middle + 1) * ID_BYTES);
      if (order === 0) return this.#offset(middle);
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return undefined;
  }

  /** The room that each object takes, in the order of the pack. `end` is where the last one ends. */
  sizes(end: number): ReadonlyMap<string, number> {
    if (this.#sizes !== undefined) return this.#sizes;
    const offsets = Uint32Array.from({ length: this.#count }, (_, position) => this.#offset(position));
    const order = offsets.map((_, position) => position).sort((a, b) => (offsets[a] ?? 0) - (offsets[b] ?? 0));
    const sizes = new Map<string, number>();
    order.forEach((position, rank) => {
      const id = this.#bytes.toString("hex", IDS_START + position * ID_BYTES, IDS_START + (position + 1) * ID_BYTES);
      sizes.set(id, (offsets[order[rank + 1] ?? -1] ?? end) - (offsets[position] ?? 0));
    });
    return (this.#sizes = sizes);
  }

  #offset(position: number): number {
    return this.#bytes.readUInt32BE(IDS_START + this.#count * (ID_BYTES + 4) + position * 4);
  }
}

/** The range that holds the zlib stream of the object at `offset`, from its first bytes. */
export function streamAt(offset: number, header: Buffer): { readonly start: number; readonly length: number } {
  let size = header.readUInt8(0) & 0xf;
  let length = 1;
  for (; header.readUInt8(length - 1) & 0x80; length++) size |= (header.readUInt8(length) & 0x7f) << (7 * length - 3);
  return { start: offset + length, length: size + OVERHEAD };
}
