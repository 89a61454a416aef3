// The store as the tree writes it: the first few objects of a look are loose, and the rest go into a pack.
import * as fs from "node:fs";
import type { Blobs, Content } from "../tree/disk.ts";
import { idOf, saveFile, SMALL_BYTES, writeLoose } from "./git-loose.ts";
import { clearLeftovers, GitObjects } from "./git-objects.ts";
import { PackWriter } from "./git-pack.ts";
import { messageOf } from "./tree-disk.ts";

const MB = 1024 * 1024;
const MOST_LOOSE = 32;
const MOST_PACK_BYTES = 256 * MB;
/** A large snapshot stops while this much of the disk is free. */
const RESERVE_BYTES = 256 * MB;
const CHECK_EVERY_BYTES = 64 * MB;

function toEnd<A>(steps: Generator<void, A>): A {
  for (;;) {
    const step = steps.next();
    if (step.done === true) return step.value;
  }
}

/** Without a store, and from a fault until the next `flush`, it only hashes. */
export function openGitBlobs(directory: string | undefined): Blobs {
  const objects = directory === undefined ? undefined : new GitObjects(directory);
  const buffer = Buffer.allocUnsafe(SMALL_BYTES + 1);
  let pack: PackWriter | undefined;
  let fault: string | undefined;
  let [count, written, checkedAt] = [0, 0, 0];
  if (directory !== undefined) clearLeftovers(directory);

  const writing = <A>(write: (store: string) => A): A | undefined => {
    if (directory === undefined || fault !== undefined) return undefined;
    try {
      if (written - checkedAt > CHECK_EVERY_BYTES) {
        const { bavail, bsize } = fs.statfsSync(directory);
        if (bavail * bsize < RESERVE_BYTES) throw new Error("the disk is nearly full");
        checkedAt = written;
      }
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
      if (++count <= MOST_LOOSE || bytes.length > SMALL_BYTES) written += writeLoose(store, id, bytes);
      else {
        pack ??= new PackWriter(store);
        pack.add(id, bytes);
        written += bytes.length;
        if (pack.size > MOST_PACK_BYTES) finishPack();
      }
    });

  return {
    saveFile: (path, known): Content => {
      const saveSmall = (id: string, bytes: Uint8Array): void => (id === known ? undefined : save(id, bytes));
      const read = (store: string | undefined): Content => toEnd(saveFile({ store, buffer, saveSmall }, path));
      const content = writing(read) ?? read(undefined);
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
      const result = { written, fault };
      [count, written, checkedAt, fault] = [0, 0, 0, undefined];
      return result;
    },
    get: (id) => objects?.get(id),
    inventory: () => objects?.inventory() ?? new Map(),
    retain: (ids, horizon) => objects?.retain(ids, horizon),
  };
}
