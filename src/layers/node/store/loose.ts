// Git's loose objects, written in process. Each appears by a rename, so that nobody ever sees half of one.
import { createHash, hash as hashAtOnce, randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { promisify } from "node:util";
import * as zlib from "node:zlib";
import { orNothing } from "../../tree/disk.ts";
import { codeOf, isMissing } from "../errors.ts";
import { unbroken } from "../scan/halt.ts";
import type { Room } from "./disk-room.ts";

/** Up to this size a file is read whole. */
export const SMALL_BYTES = 1024 * 1024;
export const BLOCK_BYTES = 0xffff;
export const BLOCK_HEADER_BYTES = 5;
export const ZLIB_HEADER: Uint8Array = Uint8Array.of(0x78, 0x01);
/** The header and checksum of a zlib stream, and the header of one block. */
const STREAM_OVERHEAD = 11;
/** Up to this size, a copy costs less than a hash or zlib object does. */
const COPIED_BYTES = 16 * 1024;

const headerOf = (size: number): string => `blob ${size}\0`;
export const headerBytes = (size: number): Buffer => Buffer.from(headerOf(size));
const copy = Buffer.allocUnsafeSlow(headerOf(COPIED_BYTES).length + COPIED_BYTES);

export function idOf(bytes: Uint8Array): string {
  const header = headerOf(bytes.length);
  if (bytes.length > COPIED_BYTES) return createHash("sha1").update(header).update(bytes).digest("hex");
  copy.set(bytes, copy.write(header, "latin1"));
  return hashAtOnce("sha1", copy.subarray(0, header.length + bytes.length));
}

export function loosePath(store: string, id: string): string {
  return `${store}/objects/${id.slice(0, 2)}/${id.slice(2)}`;
}

/** The name starts with our pid, by which `clearLeftovers` tells what a dead process left. */
export function temporaryPath(store: string): string {
  return `${store}/tmp/${process.pid}-${randomBytes(6).toString("hex")}`;
}

export function adler32(bytes: Uint8Array, seed: number = 1): number {
  let [low, high] = [seed & 0xffff, seed >>> 16];
  for (let index = 0; index < bytes.length;) {
    // The longest run whose sums stay small integers.
    for (const end = Math.min(index + 2000, bytes.length); index < end; index++) {
      low += bytes[index] ?? 0;
      high += low;
    }
    low %= 65521;
    high %= 65521;
  }
  return ((high << 16) | low) >>> 0;
}

/** Starts a deflate block that holds its bytes as they are. Gives the offset after it. */
export function writeBlockHeader(into: Buffer, offset: number, length: number, isLast: boolean): number {
  into.writeUInt8(Number(isLast), offset);
  into.writeUInt16LE(length, offset + 1);
  return into.writeUInt16LE(~length & 0xffff, offset + 3);
}

/** Writes a zlib stream that holds its bytes as they are. Gives the offset after it. */
export function writeUncompressed(into: Buffer, offset: number, bytes: Uint8Array): number {
  into.set(ZLIB_HEADER, offset);
  let at = offset + ZLIB_HEADER.length;
  for (let done = 0; done === 0 || done < bytes.length; done += BLOCK_BYTES) {
    const block = bytes.subarray(done, done + BLOCK_BYTES);
    at = writeBlockHeader(into, at, block.length, done + BLOCK_BYTES >= bytes.length);
    into.set(block, at);
    at += block.length;
  }
  return into.writeUInt32BE(adler32(bytes), at);
}

/** The `size` bytes that `writeUncompressed` wrote at `offset`, unchecked. Setting up zlib costs more than this copy. */
export function readUncompressed(from: Buffer, offset: number, size: number): Buffer {
  const blocks: Array<Buffer> = [];
  for (let done = 0, at = offset + ZLIB_HEADER.length; done < size; done += BLOCK_BYTES, at += BLOCK_BYTES) {
    at += BLOCK_HEADER_BYTES;
    blocks.push(from.subarray(at, at + BLOCK_BYTES));
  }
  return Buffer.concat(blocks, size);
}

/** Deflating a small object saves little of the disk, and its buffers stay in memory until a full collection. */
function encodeLoose(bytes: Uint8Array): Buffer {
  const object = Buffer.concat([headerBytes(bytes.length), bytes]);
  if (bytes.length > COPIED_BYTES) return unbroken(() => zlib.deflateSync(object, { level: 1 }));
  const stream = Buffer.allocUnsafe(object.length + STREAM_OVERHEAD);
  return stream.subarray(0, writeUncompressed(stream, 0, object));
}

/** `encodeLoose`, without holding up the event loop. */
export async function encodeLooseAside(bytes: Uint8Array): Promise<Buffer> {
  if (bytes.length <= COPIED_BYTES) return encodeLoose(bytes);
  return promisify(zlib.deflate)(Buffer.concat([headerBytes(bytes.length), bytes]), { level: 1 });
}

/** Never makes the store itself: one that was deleted must be begun properly. */
export function moveInto(temporary: string, path: string): void {
  try {
    fs.renameSync(temporary, path);
  } catch (error) {
    if (!isMissing(error)) throw error;
    try {
      fs.mkdirSync(path.slice(0, path.lastIndexOf("/")), 0o700);
    } catch (second) {
      if (codeOf(second) !== "EEXIST") throw second;
    }
    fs.renameSync(temporary, path);
  }
}

/** Gives a file a new time, which keeps a sweep from taking it. Says whether the file is still there. */
export function renew(path: string): boolean {
  try {
    fs.utimesSync(path, new Date(), new Date());
    return true;
  } catch (error) {
    return !isMissing(error);
  }
}

export const inflate = (stream: Uint8Array): Buffer => unbroken(() => zlib.inflateSync(stream));

/** The content, not yet checked against the id. */
export function readLoose(path: string): Buffer {
  return withoutHeader(inflate(fs.readFileSync(path)));
}

/** It never waits on a pipe. */
export function readRange(path: string | Buffer, start: number, length: number): Buffer {
  const file = fs.openSync(path, fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0));
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, fs.readSync(file, buffer, 0, length, start));
  } finally {
    fs.closeSync(file);
  }
}

/** Whether an object is there, could be renewed, and then passes `isIntact`. If not, it must be written again. */
export function renewIf(path: string, isIntact: () => boolean): boolean {
  const renewAndCheck = (): boolean => {
    fs.utimesSync(path, new Date(), new Date());
    return isIntact();
  };
  return fs.existsSync(path) && orNothing(renewAndCheck) === true;
}

/** Gives the bytes that it added. */
export function writeLoose(store: string, room: Room, id: string, bytes: Uint8Array): number {
  const packed = encodeLoose(bytes);
  const path = loosePath(store, id);
  if (renewIf(path, () => fs.readFileSync(path).equals(packed))) return 0;
  room.take(store, packed.length);
  const temporary = temporaryPath(store);
  try {
    fs.writeFileSync(temporary, packed, { mode: 0o600 });
    moveInto(temporary, path);
    return packed.length;
  } catch (error) {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
    throw error;
  }
}

/** The content of an inflated loose object. */
export function withoutHeader(object: Buffer): Buffer {
  return object.subarray(object.indexOf(0) + 1);
}
