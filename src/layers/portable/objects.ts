// The objects of a store, in the Node layer's format, read and written through `Files`.
import { promisify } from "node:util";
import * as zlib from "node:zlib";
import * as Effect from "effect/Effect";
import { parent } from "../../domain/paths/paths.ts";
import { messageOf } from "../../domain/text/thrown.ts";
import type { FileError } from "../../services/ports/files.ts";
import type { Hasher } from "../../services/ports/hasher.ts";
import { StoreError } from "../../services/ports/object-store.ts";
import { Room } from "../node/store/disk-room.ts";
import { encodeLooseAside, loosePath, withoutHeader } from "../node/store/loose.ts";
import { AT_ONCE, entriesOrNone, type FarFiles, temporaryIn, unlessMissing } from "./far-side.ts";
import { type Pack, packsOf } from "./packs.ts";

/** Gives the bytes that it added. An object that is there is written again, which is the port's one way to renew it. */
export type ObjectWriter = (id: string, bytes: Uint8Array) => Effect.Effect<number, StoreError>;

/** What is damaged is missing. What the port could not tell is a fault, since a sweep must not take it for missing. */
export interface Objects {
  readonly store: string;
  readonly packs: Effect.Effect<ReadonlyArray<Pack>, FileError>;
  readonly looseIds: Effect.Effect<Array<string>, FileError>;
  /** For one job, which may take `share` of a disk that is nearly full. */
  writer(share: number): Effect.Effect<ObjectWriter>;
  get(id: string): Effect.Effect<Uint8Array | undefined, FileError>;
  /** Those of `ids` that are whole. One that has not changed since it was found so is not read again. */
  whole(ids: ReadonlyArray<string>): Effect.Effect<Set<string>>;
  readonly sizes: Effect.Effect<Map<string, number>, FileError>;
}

const inflate = promisify(zlib.inflate);

export function objectsOf(files: FarFiles, hasher: Hasher["Service"], store: string): Objects {
  const packs = packsOf(files, store);
  const wholeAt = new Map<string, string>();
  const intact = (id: string, bytes: Uint8Array | undefined): Uint8Array | undefined =>
    bytes !== undefined && hasher.blobId(bytes) === id ? bytes : undefined;

  const getLoose = Effect.fnUntraced(function* (id: string) {
    const packed = yield* unlessMissing(files.read(loosePath(store, id)));
    return intact(id, packed && (yield* Effect.promise(() => inflate(packed).then(withoutHeader, () => undefined))));
  });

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
    return Effect.fnUntraced(
      function* (id, bytes) {
        const packed = yield* Effect.promise(() => encodeLooseAside(bytes));
        yield* Effect.try({
          try: () => room.take(store, packed.length),
          catch: (error) => new StoreError({ message: messageOf(error) }),
        });
        written += packed.length;
        const temporary = temporaryIn(store);
        yield* files.write(temporary, packed, { mode: 0o600 }).pipe(
          Effect.andThen(moveInto(temporary, loosePath(store, id))),
          Effect.onError(() => Effect.ignore(files.remove(temporary))),
        );
        return packed.length;
      },
      Effect.mapError(({ message }) => new StoreError({ message })),
    );
  });

  const looseIds = Effect.gen(function* () {
    const prefixes = (yield* entriesOrNone(files, `${store}/objects`)).filter(({ name }) => name.length === 2);
    const idsUnder = (prefix: string): Effect.Effect<Array<string>, FileError> =>
      Effect.map(entriesOrNone(files, `${store}/objects/${prefix}`), (all) => all.map(({ name }) => prefix + name));
    return (yield* Effect.forEach(prefixes, ({ name }) => idsUnder(name), AT_ONCE)).flat();
  });

  const packedSizes = Effect.gen(function* () {
    const all = yield* Effect.forEach(yield* packs, (pack) => pack.sizes, AT_ONCE);
    return new Map(all.flatMap((sizes) => [...(sizes ?? [])]));
  });

  return {
    store,
    packs,
    looseIds,
    writer,
    get: Effect.fnUntraced(function* (id) {
      // A sweep may move the object out of its pack while we search, so we search until the packs stay the same.
      for (let searched: string | undefined; ;) {
        const loose = yield* getLoose(id);
        if (loose !== undefined) return loose;
        const all = yield* packs;
        const names = all.map(({ name }) => name).join();
        if (names === searched) return undefined;
        searched = names;
        for (const pack of all) {
          const found = intact(id, yield* pack.get(id));
          if (found !== undefined) return found;
        }
      }
    }),
    whole: Effect.fnUntraced(function* (ids) {
      const packed = yield* Effect.orElseSucceed(packedSizes, () => new Map<string, number>());
      const whole = new Set(ids.filter((id) => packed.has(id)));
      const rest = ids.filter((id) => !whole.has(id));
      const stamps = yield* files.stamps(rest.map((id) => loosePath(store, id)));
      const check = Effect.fnUntraced(function* (id: string, stamp: string) {
        if (stamp === "" || (wholeAt.get(id) !== stamp && (yield* getLoose(id)) === undefined)) return;
        wholeAt.set(id, stamp);
        whole.add(id);
      });
      yield* Effect.forEach(rest, (id, index) => Effect.ignore(check(id, stamps[index] ?? "")), AT_ONCE);
      return whole;
    }),
    sizes: Effect.gen(function* () {
      const sizes = yield* packedSizes;
      const weigh = (id: string): Effect.Effect<unknown, FileError> =>
        Effect.map(files.lstat(loosePath(store, id)), (info) => info && sizes.set(id, info.size));
      yield* Effect.forEach(yield* looseIds, weigh, AT_ONCE);
      return sizes;
    }),
  };
}
