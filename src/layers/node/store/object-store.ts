import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { promisify } from "node:util";
import * as zlib from "node:zlib";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ObjectStore, storeError, type StoreError } from "../../../services/ports/object-store.ts";
import { fileEntry, inspect, statOrNothing } from "../../tree/disk.ts";
import { JOB_SHARE, type MeasureDisk, measureDisk, Room } from "./disk-room.ts";
import { idOf, loosePath, renew, SMALL_BYTES, withoutHeader, writeLoose } from "./loose.ts";
import { GitObjects } from "./objects.ts";
import { saveFile } from "./save.ts";
import { nodeDisk } from "../scan/disk.ts";
import { flushPath } from "../flush.ts";

/** Saves that follow one another this closely are one job. */
const JOB_GAP_MS = 1000;
const FLUSHES_AT_ONCE = 32;

const attempt = <A>(operation: () => A): Effect.Effect<A, StoreError> =>
  Effect.try({ try: operation, catch: storeError });

/** Lets the event loop turn at each pause. */
function drive<A>(steps: Generator<void, A | undefined>): Effect.Effect<A | undefined, StoreError> {
  const next: Effect.Effect<A | undefined, StoreError> = Effect.flatMap(
    attempt(() => steps.next()),
    (step) => (step.done === true ? Effect.succeed(step.value) : Effect.andThen(Effect.yieldNow, next)),
  );
  return Effect.ensuring(
    next,
    Effect.sync(() => steps.return(undefined)),
  );
}

/** Inflates and hashes a large object without holding up the event loop. */
async function readLarge(path: string, id: string): Promise<Uint8Array | undefined> {
  renew(path);
  const object = await promisify(zlib.inflate)(await fs.promises.readFile(path), { chunkSize: SMALL_BYTES });
  const hash = createHash("sha1");
  for (let start = 0; start < object.length; start += SMALL_BYTES) {
    hash.update(object.subarray(start, start + SMALL_BYTES));
    await new Promise(setImmediate);
  }
  return hash.digest("hex") === id ? withoutHeader(object) : undefined;
}

export function makeObjectStore(measure: MeasureDisk): ObjectStore["Service"] {
  let scratch: Buffer | undefined;
  let objects: GitObjects | undefined;
  let job: Room | undefined;
  let measuredAt = 0;
  const measureInJob: MeasureDisk = (store) => {
    measuredAt = performance.now();
    return measure(store);
  };
  const objectsIn = (store: string): GitObjects =>
    (objects = objects?.store === store ? objects : new GitObjects(store));
  const roomNow = (): Room => {
    if (job === undefined || performance.now() - measuredAt > JOB_GAP_MS) job = new Room(measureInJob, JOB_SHARE);
    return job;
  };
  return {
    capture: Effect.fnUntraced(function* (store, path, maxBytes) {
      const found = inspect(nodeDisk, path, maxBytes);
      if (found === undefined || "kind" in found) return found;
      const buffer = (scratch ??= Buffer.allocUnsafe(SMALL_BYTES + 1));
      const room = roomNow();
      const saveSmall = (id: string, bytes: Uint8Array): void => {
        // What an undo is about to replace is mostly in a pack, from the look after the command that wrote it.
        if (store !== undefined && objectsIn(store).get(id, true) === undefined) writeLoose(store, room, id, bytes);
      };
      return fileEntry(found.stat, (yield* drive(saveFile({ store, room, buffer, saveSmall }, path))) ?? "unreadable");
    }),
    put: (store, bytes) =>
      attempt(() => {
        const id = idOf(bytes);
        writeLoose(store, roomNow(), id, bytes);
        return id;
      }),
    flush: (store, ids) =>
      Effect.tryPromise({
        try: async () => {
          const holders = new GitObjects(store).filesHolding(ids);
          for (let start = 0; start < holders.length; start += FLUSHES_AT_ONCE)
            await Promise.all(holders.slice(start, start + FLUSHES_AT_ONCE).map(flushPath));
        },
        catch: storeError,
      }),
    get: (store, id) =>
      Effect.suspend(() => {
        const isLarge = (statOrNothing(nodeDisk, loosePath(store, id))?.size ?? 0) > 2 * SMALL_BYTES;
        if (!isLarge) return Effect.succeed(objectsIn(store).get(id, true));
        return Effect.promise(() => readLarge(loosePath(store, id), id).catch(() => undefined));
      }),
  };
}

export const nodeObjectStore: Layer.Layer<ObjectStore> = Layer.sync(ObjectStore, () => makeObjectStore(measureDisk));
