// The store as the tree writes it: the first few objects of a look are loose, and the rest go into a pack.
import { MB } from "../../../domain/limits.ts";
import { messageOf } from "../../../domain/text/thrown.ts";
import type { Blobs, SavedContent } from "../../tree/disk.ts";
import { DiskFull, LOOK_SHARE, type MeasureDisk, measureDisk, Room } from "./disk-room.ts";
import { idOf, SMALL_BYTES, writeLoose } from "./loose.ts";
import { clearLeftovers, GitObjects, toEnd } from "./objects.ts";
import { PackWriter } from "./pack.ts";
import { saveFile } from "./save.ts";

const MOST_LOOSE = 32;
const MOST_PACK_BYTES = 256 * MB;

/** Without a store, and from a fault until the next `flush`, it only hashes. */
export function openGitBlobs(directory: string | undefined, measure: MeasureDisk = measureDisk): Blobs {
  const objects = directory === undefined ? undefined : new GitObjects(directory);
  const buffer = Buffer.allocUnsafe(SMALL_BYTES + 1);
  let pack: PackWriter | undefined;
  let fault: string | undefined;
  /** A large file found no room, which need not stop the small ones. */
  let refusal: string | undefined;
  let room = new Room(measure, LOOK_SHARE);
  let count = 0;
  let written = 0;
  if (directory !== undefined) clearLeftovers(directory);

  const writing = <A>(write: (store: string) => A): A | undefined => {
    if (directory === undefined || fault !== undefined) return undefined;
    try {
      return write(directory);
    } catch (error) {
      fault = messageOf(error);
      pack?.abandon();
      pack = undefined;
      return undefined;
    }
  };
  const finishPack = (): void => {
    pack?.finish();
    pack = undefined;
  };
  const save = (id: string, bytes: Uint8Array): void =>
    writing((store) => {
      if (++count <= MOST_LOOSE || bytes.length > SMALL_BYTES) written += writeLoose(store, room, id, bytes);
      else {
        pack ??= new PackWriter(store, room);
        pack.add(id, bytes);
        written += bytes.length;
        if (pack.size > MOST_PACK_BYTES) finishPack();
      }
    });

  return {
    saveFile: ({ path, known, isHashOnly = false }): SavedContent => {
      const saveSmall = (id: string, bytes: Uint8Array): void =>
        id === known || isHashOnly ? undefined : save(id, bytes);
      const read = (store: string | undefined): SavedContent =>
        toEnd(saveFile({ store, room, buffer, saveSmall }, path));
      const readIfRoom = (store: string): SavedContent | undefined => {
        try {
          return read(store);
        } catch (error) {
          if (!(error instanceof DiskFull)) throw error;
          refusal = error.message;
          return undefined;
        }
      };
      const content = isHashOnly ? undefined : writing(readIfRoom);
      if (content === undefined) return read(undefined);
      if (typeof content !== "string" && content.size > SMALL_BYTES && content.id !== known) written += content.size;
      return content;
    },
    put: (bytes) => {
      const id = idOf(bytes);
      save(id, bytes);
      return id;
    },
    flush: () => {
      writing(finishPack);
      const result = { written, fault: fault ?? refusal };
      count = written = 0;
      fault = refusal = undefined;
      room = new Room(measure, LOOK_SHARE);
      return result;
    },
    get: (id) => objects?.get(id),
    inventory: () => objects?.inventory() ?? new Map(),
    remove: (which, horizon) => objects?.remove(which, horizon, measure),
  };
}
