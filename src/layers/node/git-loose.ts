// Git's loose objects, written in process. Each appears by a rename, so that nobody ever sees half of one.
import { createHash, hash as hashAtOnce, randomBytes } from "node:crypto";
import * as fs from "node:fs";
import * as zlib from "node:zlib";
import type { Content } from "../tree/disk.ts";
import { toNative } from "./native-path.ts";
import { codeOf, isMissing } from "./tree-disk.ts";

/** Up to this size a file is read whole. */
export const SMALL_BYTES = 1024 * 1024;
const BLOCK_BYTES = 0xffff;
const ZLIB_HEADER: Uint8Array = Uint8Array.of(0x78, 0x01);
const READ_FLAGS = fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0) | (fs.constants.O_NOFOLLOW ?? 0);
const ATTEMPTS = 3;
/** The header and checksum of a zlib stream, and the header of one block. */
const STREAM_OVERHEAD = 11;
/** Up to this size, a copy costs less than a hash or zlib object does. */
const COPIED_BYTES = 16 * 1024;

const headerOf = (size: number): string => `blob ${size}\0`;
const headerBytes = (size: number): Buffer => Buffer.from(headerOf(size));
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

/** It starts with the pid, so that what a dead process left can be told. */
export function temporaryPath(store: string): string {
  return `${store}/tmp/${process.pid}-${randomBytes(6).toString("hex")}`;
}

function adler32(bytes: Uint8Array, seed: number = 1): number {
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
function writeBlockHeader(into: Buffer, offset: number, length: number, isLast: boolean): number {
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

/** Deflating a small object saves little of the disk, and its buffers stay in memory until a full collection. */
function encodeLoose(bytes: Uint8Array): Buffer {
  const object = Buffer.concat([headerBytes(bytes.length), bytes]);
  if (bytes.length > COPIED_BYTES) return zlib.deflateSync(object, { level: 1 });
  const stream = Buffer.allocUnsafe(object.length + STREAM_OVERHEAD);
  return stream.subarray(0, writeUncompressed(stream, 0, object));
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

/** Its new time keeps a sweep from taking it. */
function renewIfIntact(path: string, expected: Buffer): boolean {
  try {
    if (!fs.existsSync(path) || !fs.readFileSync(path).equals(expected)) return false;
    fs.utimesSync(path, new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}

/** Gives the bytes that it added. */
export function writeLoose(store: string, id: string, bytes: Uint8Array): number {
  const packed = encodeLoose(bytes);
  if (renewIfIntact(loosePath(store, id), packed)) return 0;
  const temporary = temporaryPath(store);
  try {
    fs.writeFileSync(temporary, packed, { mode: 0o600 });
    moveInto(temporary, loosePath(store, id));
    return packed.length;
  } catch (error) {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
    throw error;
  }
}

/** Streams a large file into an object, or only hashes it. `undefined` if the file shrank meanwhile. */
function* stream(store: string | undefined, source: number, size: number): Generator<void, string | undefined> {
  const temporary = store === undefined ? undefined : temporaryPath(store);
  let sink = temporary === undefined ? undefined : fs.openSync(temporary, "wx", 0o600);
  try {
    const hash = createHash("sha1");
    const block = Buffer.allocUnsafe(5 + BLOCK_BYTES);
    let sum = 1;
    const emit = (length: number, isLast: boolean): void => {
      hash.update(block.subarray(5, 5 + length));
      if (sink === undefined) return;
      sum = adler32(block.subarray(5, 5 + length), sum);
      writeBlockHeader(block, 0, length, isLast);
      fs.writeFileSync(sink, block.subarray(0, 5 + length));
    };
    if (sink !== undefined) fs.writeFileSync(sink, ZLIB_HEADER);
    emit(headerBytes(size).copy(block, 5), false);
    for (let position = 0, blocks = 1; position < size; blocks++) {
      const length = fs.readSync(source, block, 5, Math.min(BLOCK_BYTES, size - position), position);
      if (length === 0) return undefined;
      position += length;
      emit(length, position === size);
      if (blocks % 16 === 0) yield;
    }
    const id = hash.digest("hex");
    if (store === undefined || temporary === undefined || sink === undefined) return id;
    fs.writeFileSync(sink, block.subarray(0, block.writeUInt32BE(sum)));
    fs.closeSync(sink);
    sink = undefined;
    moveInto(temporary, loosePath(store, id));
    return id;
  } finally {
    if (sink !== undefined) fs.closeSync(sink);
    if (temporary !== undefined) fs.rmSync(temporary, { force: true });
  }
}

export interface Saver {
  readonly store: string | undefined;
  /** Of `SMALL_BYTES + 1`. It is not held over a pause. */
  readonly buffer: Buffer;
  readonly saveSmall: (id: string, bytes: Uint8Array) => void;
}

/** Pauses after each megabyte. It never follows a link or waits on a pipe, and throws if the store cannot be written. */
export function* saveFile({ store, buffer, saveSmall }: Saver, path: string): Generator<void, Content> {
  let source: number;
  try {
    source = fs.openSync(toNative(path), READ_FLAGS);
  } catch (error) {
    return isMissing(error) ? "missing" : "unreadable";
  }
  try {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const stats = fs.fstatSync(source);
      if (!stats.isFile()) break;
      if (stats.size > SMALL_BYTES) {
        const id = yield* stream(store, source, stats.size);
        if (id !== undefined) return { id, size: stats.size };
        continue;
      }
      const size = fs.readSync(source, buffer, 0, buffer.length, 0);
      if (size !== stats.size && attempt < ATTEMPTS - 1) continue;
      if (size < stats.size || size > SMALL_BYTES) break;
      const id = idOf(buffer.subarray(0, size));
      saveSmall(id, buffer.subarray(0, size));
      return { id, size };
    }
    return "unreadable";
  } catch (error) {
    if (error instanceof Error && "syscall" in error && error.syscall === "read") return "unreadable";
    throw error;
  } finally {
    fs.closeSync(source);
  }
}

/** The content of an inflated loose object. */
export function withoutHeader(object: Buffer): Buffer {
  return object.subarray(object.indexOf(0) + 1);
}
