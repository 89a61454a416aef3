// The portable driver of the store's protocol. It asks `Files` many things at once. It reads the packs that the Node
// layer wrote, and writes only loose objects, since the port cannot stream.
import { promisify } from "node:util";
import * as zlib from "node:zlib";
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { DAY_MS } from "../../domain/limits.ts";
import { parent } from "../../domain/paths/paths.ts";
import type { FileError } from "../../services/ports/files.ts";
import { storeError, type StoreError } from "../../services/ports/object-store.ts";
import { Room, THINNING_SHARE } from "../node/store/disk-room.ts";
import { encodeLooseAside, loosePath } from "../node/store/loose.ts";
import { type StoreDisk, StoredObjects, type StoreSteps } from "../node/store/protocol.ts";
import type { Removal } from "../tree/disk.ts";
import { AT_ONCE, type FarFiles, probeFarSide, temporaryIn, unlessMissing } from "./far-side.ts";

/** Gives the bytes that it added. An object that is there is written again, which is the port's one way to renew it. */
export type ObjectWriter = (id: string, bytes: Uint8Array) => Effect.Effect<number, StoreError>;

/** A request that the port fails is a fault, and never a missing object: a sweep would drop all that a lost listing names. */
export interface Objects {
  readonly store: string;
  /** For one job, which may take `share` of a disk that is nearly full. */
  writer(share: number): Effect.Effect<ObjectWriter>;
  get(id: string): Effect.Effect<Uint8Array | undefined, FileError>;
  /** Those of `ids` that are whole. One that has not changed since it was found so is not read again. */
  whole(ids: ReadonlyArray<string>): Effect.Effect<Set<string>>;
  readonly sizes: Effect.Effect<Map<string, number>, FileError>;
  /** `horizon` is by our clock, which need not be the one that dates the port's files. */
  sweep(which: Removal, horizon: number): Effect.Effect<void, FileError>;
}

type Request = Effect.Effect<unknown, FileError>;

const inflate = promisify(zlib.inflate);

const run = <A>(work: () => Iterable<Request, A>): Effect.Effect<A, FileError> =>
  Effect.gen(function* (): StoreSteps<Request, A> {
    return yield* work();
  });

function storeDiskOn(files: FarFiles): StoreDisk<Request> {
  return {
    // The port may know no finer times than whole seconds.
    showsSeals: false,
    temporaryPath: temporaryIn,
    names: (directory) => Effect.map(unlessMissing(files.list(directory)), (all = []) => all.map(({ name }) => name)),
    stat: (path) => files.stat(path),
    read: (...request) => Effect.map(unlessMissing(files.read(...request)), (bytes) => bytes && Buffer.from(bytes)),
    inflate: (stream) => Effect.promise(() => inflate(stream).catch(() => undefined)),
    rename: (from, to) => files.rename(from, to),
    remove: (path) => Effect.ignore(files.remove(path)),
    each: (items, work) => Effect.forEach(items, (item) => run(() => work(item)), AT_ONCE),
    attempt: (work, uninterruptible) =>
      Effect.orElseSucceed(uninterruptible === true ? Effect.uninterruptible(run(work)) : run(work), () => undefined),
  };
}

export function objectsOf(files: FarFiles, store: string): Objects {
  const disk = storeDiskOn(files);
  const stored = new StoredObjects(disk, store);
  const wholeAt = new Map<string, string>();
  const get: Objects["get"] = (id) => run(() => stored.find(id));
  const packedSizes = run(() => stored.packedSizes()).pipe(
    Effect.map((all) => new Map(all.flatMap((one) => [...one]))),
  );

  /** Never makes the store itself: one that was deleted must be begun properly. */
  const moveInto = (temporary: string, path: string): Effect.Effect<void, FileError> =>
    Effect.catch(
      files.rename(temporary, path),
      Effect.fnUntraced(function* (error) {
        if (error.reason !== "NotFound" || (yield* files.stat(`${store}/objects`)) === undefined) return yield* error;
        yield* files.makeDirectory(parent(path), 0o700);
        return yield* files.rename(temporary, path);
      }),
    );

  const writer = Effect.fnUntraced(function* (share: number): Effect.fn.Return<ObjectWriter> {
    const space = yield* files.space?.(store) ?? Effect.undefined;
    let written = 0;
    const room = new Room(() => space && { total: space.total, free: space.free - written }, share);
    return Effect.fnUntraced(function* (id, bytes) {
      const packed = yield* Effect.promise(() => encodeLooseAside(bytes));
      yield* Effect.try({ try: () => room.take(store, packed.length), catch: storeError });
      written += packed.length;
      const temporary = temporaryIn(store);
      yield* files.write(temporary, packed, { mode: 0o600 }).pipe(
        Effect.andThen(moveInto(temporary, loosePath(store, id))),
        Effect.onError(() => Effect.ignore(files.remove(temporary))),
        Effect.mapError(storeError),
      );
      return packed.length;
    });
  });

  const moveOut = Effect.fnUntraced(function* (ids: ReadonlyArray<string>) {
    const write = yield* writer(THINNING_SHARE);
    const loosen = (id: string) =>
      get(id).pipe(
        Effect.flatMap(Effect.fromNullishOr),
        Effect.flatMap((bytes) => write(id, bytes)),
      );
    return yield* Effect.isSuccess(Effect.forEach(ids, loosen, AT_ONCE));
  });

  return {
    store,
    writer,
    get,
    whole: Effect.fnUntraced(function* (ids) {
      const packed = yield* Effect.orElseSucceed(packedSizes, () => new Map<string, number>());
      const whole = new Set(ids.filter((id) => packed.has(id)));
      const rest = ids.filter((id) => !whole.has(id));
      const stamps = yield* files.stamps(rest.map((id) => loosePath(store, id)));
      const check = Effect.fnUntraced(function* (id: string, stamp: string) {
        if (stamp === "" || (wholeAt.get(id) !== stamp && (yield* stored.loose(id)) === undefined)) return;
        wholeAt.set(id, stamp);
        whole.add(id);
      });
      yield* Effect.forEach(rest, (id, index) => Effect.ignore(check(id, stamps[index] ?? "")), AT_ONCE);
      return whole;
    }),
    sizes: Effect.gen(function* () {
      const sizes = yield* packedSizes;
      const weigh = (id: string): Request =>
        Effect.map(files.lstat(loosePath(store, id)), (info) => info && sizes.set(id, info.size));
      yield* Effect.forEach(yield* stored.looseIds(), weigh, AT_ONCE);
      return sizes;
    }),
    sweep: Effect.fnUntraced(function* (which, ourHorizon) {
      const now = (yield* unlessMissing(probeFarSide(files, store)))?.modifiedAt;
      if (now === undefined) return;
      // Our clock is read last, so that any delay keeps more.
      const horizon = now - ((yield* Clock.currentTimeMillis) - ourHorizon);
      yield* stored.sweep({ which, horizon, now, moveOut });
      for (const name of yield* disk.names(`${store}/tmp`)) {
        if (yield* stored.isOlder(`${store}/tmp/${name}`, now - DAY_MS)) yield* disk.remove(`${store}/tmp/${name}`);
      }
    }),
  };
}
