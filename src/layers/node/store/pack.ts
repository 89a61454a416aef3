// Git's packs, version 2, of blobs that are neither compressed nor deltas: many objects at the price of a copy.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as zlib from "node:zlib";
import type { Room } from "./disk-room.ts";
import { moveInto, SMALL_BYTES, temporaryPath, writeUncompressed } from "./loose.ts";
import { FANOUT_START, ID_BYTES, IDS_START, OVERHEAD } from "./pack-index.ts";

const HEADER_BYTES = 12;
const BLOB = 3;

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
