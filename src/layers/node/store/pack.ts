// Git's packs, version 2, of blobs that are neither compressed nor deltas: many objects at the price of a copy.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as zlib from "node:zlib";
import type { Room } from "./disk-room.ts";
import { moveInto, SMALL_BYTES, temporaryPath, writeUncompressed } from "./loose.ts";

const HEADER_BYTES = 12;
const BLOB = 3;
export const ID_BYTES = 20;
const FANOUT_START = 8;
const IDS_START: number = FANOUT_START + 256 * 4;
/** More than the headers of one small object take. */
const OVERHEAD = 256;

export class PackWriter {
  readonly #store: string;
  readonly #room: Room;
  readonly #temporary: string;
  readonly #file: number;
  readonly #buffer = Buffer.allocUnsafe(SMALL_BYTES + OVERHEAD);
  readonly #entries = new Map<string, { readonly offset: number; readonly crc: number }>();
  #buffered = HEADER_BYTES;
  #flushed = 0;
  #isOpen = true;

  constructor(store: string, room: Room) {
    this.#room = room;
    this.#store = store;
    this.#temporary = temporaryPath(store);
    this.#file = fs.openSync(this.#temporary, "wx+", 0o600);
  }

  get size(): number {
    return this.#flushed + this.#buffered;
  }

  /** `bytes` must be no longer than `SMALL_BYTES`. */
  add(id: string, bytes: Uint8Array): void {
    if (this.#entries.has(id)) return;
    if (this.#buffered + bytes.length + OVERHEAD > this.#buffer.length) this.#drain();
    const [buffer, start] = [this.#buffer, this.#buffered];
    let at = start;
    let byte = (BLOB << 4) | (bytes.length & 0xf);
    for (let rest = bytes.length >>> 4; rest > 0; rest >>>= 7) {
      buffer[at++] = byte | 0x80;
      byte = rest & 0x7f;
    }
    buffer[at++] = byte;
    this.#buffered = writeUncompressed(buffer, at, bytes);
    this.#entries.set(id, { offset: this.#flushed + start, crc: zlib.crc32(buffer.subarray(start, this.#buffered)) });
  }

  /** The index appears last, and only then do readers see the pack. */
  finish(): void {
    this.#drain();
    const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0", "latin1");
    header.writeUInt32BE(this.#entries.size, 8);
    fs.writeSync(this.#file, header, 0, HEADER_BYTES, 0);
    const hash = createHash("sha1");
    for (let position = 0; position < this.#flushed; position += this.#buffer.length) {
      hash.update(this.#buffer.subarray(0, fs.readSync(this.#file, this.#buffer, 0, this.#buffer.length, position)));
    }
    const checksum = hash.digest();
    const index = this.#index(checksum);
    this.#room.take(this.#store, index.length);
    fs.writeSync(this.#file, checksum, 0, ID_BYTES, this.#flushed);
    this.#close();
    // A time of whole seconds is a seal: readers check every byte of a pack that has been written to or copied since.
    const second = Math.floor(Date.now() / 1000);
    fs.utimesSync(this.#temporary, second, second);
    const name = `${this.#store}/objects/pack/pack-${checksum.toString("hex")}`;
    moveInto(this.#temporary, `${name}.pack`);
    fs.writeFileSync(this.#temporary, index, { mode: 0o600 });
    moveInto(this.#temporary, `${name}.idx`);
  }

  abandon(): void {
    this.#close();
    fs.rmSync(this.#temporary, { force: true });
  }

  #close(): void {
    if (this.#isOpen) fs.closeSync(this.#file);
    this.#isOpen = false;
  }

  #drain(): void {
    this.#room.take(this.#store, this.#buffered);
    fs.writeFileSync(this.#file, this.#buffer.subarray(0, this.#buffered));
    this.#flushed += this.#buffered;
    this.#buffered = 0;
  }

  #index(checksum: Buffer): Buffer {
    const count = this.#entries.size;
    const index = Buffer.alloc(IDS_START + count * (ID_BYTES + 8) + 2 * ID_BYTES);
    index.write("\xfftOc\0\0\0\x02", "latin1");
    const sorted = [...this.#entries].sort(([a], [b]) => (a < b ? -1 : 1));
    sorted.forEach(([id, { offset, crc }], position) => {
      index.write(id, IDS_START + position * ID_BYTES, "hex");
      index.writeUInt32BE(crc, IDS_START + count * ID_BYTES + position * 4);
      index.writeUInt32BE(offset, IDS_START + count * (ID_BYTES + 4) + position * 4);
    });
    for (let byte = 0, below = 0; byte < 256; byte++) {
      while (below < count && index.readUInt8(IDS_START + below * ID_BYTES) <= byte) below++;
      index.writeUInt32BE(below, FANOUT_START + byte * 4);
    }
    checksum.copy(index, index.length - 2 * ID_BYTES);
    createHash("sha1")
      .update(index.subarray(0, -ID_BYTES))
      .digest()
      .copy(index, index.length - ID_BYTES);
    return index;
  }
}

/** Where the objects of a pack lie. Its methods throw where the index is cut short. */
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
    // The first six bytes, as a number, tell almost any two ids apart, and cost far less than `compare`.
    const lead = Number.parseInt(id.slice(0, 12), 16);
    for (let [low, high] = [0, this.#count]; low < high;) {
      const middle = (low + high) >>> 1;
      const at = IDS_START + middle * ID_BYTES;
      const order =
        lead - this.#bytes.readUIntBE(at, 6) || Buffer.from(id, "hex").compare(this.#bytes, at, at + ID_BYTES);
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

/** An object's size, where its zlib stream starts, and where that ends at the latest. `header` is its first bytes. */
export function streamIn(header: Buffer): { readonly size: number; readonly start: number; readonly end: number } {
  let size = header.readUInt8(0) & 0xf;
  let length = 1;
  for (; header.readUInt8(length - 1) & 0x80; length++) size |= (header.readUInt8(length) & 0x7f) << (7 * length - 3);
  return { size, start: length, end: length + size + OVERHEAD };
}
