// Drops, through `Files`, the objects that nothing needs.
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type { FileError } from "../../services/ports/files.ts";
import { THINNING_SHARE } from "../node/store/disk-room.ts";
import { loosePath } from "../node/store/loose.ts";
import { worthMoving } from "../node/store/pack-index.ts";
import { isRemoved, type Removal } from "../tree/disk.ts";
import { AT_ONCE, entriesOrNone, type FarFiles, probeFarSide, temporaryIn, unlessMissing } from "./far-side.ts";
import type { Objects } from "./objects.ts";
import type { Pack } from "./packs.ts";
import { DAY_MS } from "../../domain/limits.ts";

/** `ourHorizon` is by our clock, and files are dated by another. */
export const sweepObjects = Effect.fnUntraced(function* (
  files: FarFiles,
  objects: Objects,
  which: Removal,
  ourHorizon: number,
): Effect.fn.Return<void, FileError> {
  const { store } = objects;
  const now = (yield* unlessMissing(probeFarSide(files, store)))?.modifiedAt;
  if (now === undefined) return;
  // Our clock is read last, so that any delay keeps more.
  const horizon = now - ((yield* Clock.currentTimeMillis) - ourHorizon);
  const isOlder = (path: string, time: number): Effect.Effect<boolean> =>
    files.lstat(path).pipe(
      Effect.map((info) => info !== undefined && info.modifiedAt < time),
      Effect.orElseSucceed(() => false),
    );

  /** Whoever needs an object renews it, perhaps just before we move it away; so look once more. */
  const removeIfOlder = Effect.fnUntraced(
    function* (path: string) {
      if (!(yield* isOlder(path, horizon))) return false;
      const doomed = temporaryIn(store);
      yield* files.rename(path, doomed);
      const isStillOld = yield* isOlder(doomed, horizon);
      yield* isStillOld ? files.remove(doomed) : files.rename(doomed, path);
      return isStillOld;
    },
    Effect.orElseSucceed(() => false),
    Effect.uninterruptible,
  );

  const thin = Effect.fnUntraced(function* (pack: Pack) {
    const sizes = (yield* isOlder(`${pack.name}.idx`, horizon)) ? yield* pack.sizes : undefined;
    const needed = sizes && worthMoving(sizes, which);
    if (needed === undefined) return;
    const write = yield* objects.writer(THINNING_SHARE);
    const loosen = (id: string) =>
      Effect.flatMap(objects.get(id), (bytes) =>
        Effect.as(bytes === undefined ? Effect.void : write(id, bytes), bytes !== undefined),
      );
    if ((yield* Effect.forEach(needed, loosen, AT_ONCE)).includes(false)) return;
    if (yield* removeIfOlder(`${pack.name}.idx`)) yield* files.remove(`${pack.name}.pack`);
  });

  const unneeded = (yield* objects.looseIds).filter((id) => isRemoved(which, id));
  yield* Effect.forEach(unneeded, (id) => removeIfOlder(loosePath(store, id)), AT_ONCE);
  for (const pack of yield* objects.packs) yield* Effect.ignore(thin(pack));

  const packed = (yield* entriesOrNone(files, `${store}/objects/pack`)).map(
    ({ name }) => `${store}/objects/pack/${name}`,
  );
  const orphans = packed.filter((path) => !packed.includes(path.replace(/\.pack$/, ".idx")));
  const halfWritten = (yield* entriesOrNone(files, `${store}/tmp`)).map(({ name }) => `${store}/tmp/${name}`);
  for (const path of [...orphans, ...halfWritten]) {
    if (yield* isOlder(path, now - DAY_MS)) yield* Effect.ignore(files.remove(path));
  }
});
