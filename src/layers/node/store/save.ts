// Reads a file into an object. A large one is streamed, in blocks that hold its bytes as they are.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import type { SavedContent } from "../../tree/disk.ts";
import { isMissing } from "../errors.ts";
import { DiskFull, type Room } from "./disk-room.ts";
import {
  adler32,
  BLOCK_BYTES,
  BLOCK_HEADER_BYTES,
  headerBytes,
  idOf,
  loosePath,
  moveInto,
  readLoose,
  readRange,
  renewIf,
  SMALL_BYTES,
  temporaryPath,
  writeBlockHeader,
  ZLIB_HEADER,
} from "./loose.ts";
import { toNative } from "../native-path.ts";

const READ_FLAGS = fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0) | (fs.constants.O_NOFOLLOW ?? 0);
const ATTEMPTS = 3;
const BLOCKS_PER_PAUSE = 16;
const CHECKSUM_BYTES = 4;

/** Whether an object starts and ends as a streamed one of its length does. It reads a few bytes, however large it is. */
export function isWholeStream(path: string, length: number): boolean {
  const start = ZLIB_HEADER.length + BLOCK_HEADER_BYTES;
  const [header, digits] = /^blob (\d+)\0/.exec(readRange(path, start, 32).toString("latin1")) ?? [];
  if (header === undefined) return false;
  const size = Number(digits);
  const fullBlocks = Math.ceil(size / BLOCK_BYTES) - 1;
  const lastBytes = size - fullBlocks * BLOCK_BYTES;
  const lastAt = start + header.length + fullBlocks * (BLOCK_HEADER_BYTES + BLOCK_BYTES);
  if (lastAt + BLOCK_HEADER_BYTES + lastBytes + CHECKSUM_BYTES !== length) return false;
  const expected = Buffer.alloc(BLOCK_HEADER_BYTES);
  writeBlockHeader(expected, 0, lastBytes, true);
  const hasChecksum = readRange(path, length - CHECKSUM_BYTES, CHECKSUM_BYTES).some((byte) => byte !== 0);
  return hasChecksum && readRange(path, lastAt, BLOCK_HEADER_BYTES).equals(expected);
}

interface LargeFile {
  /** Its descriptor. */
  readonly source: number;
  readonly size: number;
  /** Asked once the file is read. The copy of a file that has changed meanwhile is not wanted. */
  readonly isWanted: () => boolean;
}

/** Gives the id; `undefined` if the file shrank, or its copy is not wanted. */
type Streaming = Generator<void, string | undefined>;

/** Streams a large file into an object. Without a store it only hashes. */
function* stream(store: string | undefined, room: Room, { source, size, isWanted }: LargeFile): Streaming {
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
      // Others may be filling the disk too, so each part asks again for all the rest.
      const part = Math.min(BLOCKS_PER_PAUSE * BLOCK_BYTES, size - position);
      if (store !== undefined && blocks % BLOCKS_PER_PAUSE === 1) room.take(store, part, size - position - part);
      const length = fs.readSync(source, block, 5, Math.min(BLOCK_BYTES, size - position), position);
      if (length === 0) return undefined;
      position += length;
      emit(length, position === size);
      if (blocks % BLOCKS_PER_PAUSE === 0) yield;
    }
    if (!isWanted()) return undefined;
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

/** A full disk is no fault if the store holds this content already. */
function* saveLarge(store: string | undefined, room: Room, file: LargeFile): Streaming {
  try {
    return yield* stream(store, room, file);
  } catch (error) {
    if (store === undefined || !(error instanceof DiskFull)) throw error;
    const id = yield* stream(undefined, room, file);
    if (id === undefined || renewIf(loosePath(store, id), () => idOf(readLoose(loosePath(store, id))) === id))
      return id;
    throw error;
  }
}

export interface Saver {
  readonly store: string | undefined;
  readonly room: Room;
  /** Scratch space of `SMALL_BYTES + 1` bytes. Saves may share it, since none uses it across a pause. */
  readonly buffer: Buffer;
  readonly saveSmall: (id: string, bytes: Uint8Array) => void;
}

/** Pauses after each megabyte. It never follows a link or waits on a pipe, and throws if the store cannot be written. */
export function* saveFile({ store, room, buffer, saveSmall }: Saver, path: string): Generator<void, SavedContent> {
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
      const isLast = attempt === ATTEMPTS - 1;
      const isStill = (): boolean => fs.fstatSync(source).mtimeMs === stats.mtimeMs;
      if (stats.size > SMALL_BYTES) {
        const id = yield* saveLarge(store, room, { source, size: stats.size, isWanted: () => isLast || isStill() });
        if (id !== undefined) return { id, size: stats.size, unsound: isLast && !isStill() ? true : undefined };
        continue;
      }
      const size = fs.readSync(source, buffer, 0, buffer.length, 0);
      const isSound = size === stats.size && isStill();
      if (!isSound && !isLast) continue;
      if (size > SMALL_BYTES) break;
      const id = idOf(buffer.subarray(0, size));
      saveSmall(id, buffer.subarray(0, size));
      return { id, size, unsound: isSound ? undefined : true };
    }
    return "unreadable";
  } catch (error) {
    if (error instanceof Error && "syscall" in error && error.syscall === "read") return "unreadable";
    throw error;
  } finally {
    fs.closeSync(source);
  }
}
