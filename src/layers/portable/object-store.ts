import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type FileInfo, Files } from "../../services/ports/files.ts";
import { ObjectStore, storeError } from "../../services/ports/object-store.ts";
import { JOB_SHARE } from "../node/store/disk-room.ts";
import { fileEntry, inspect } from "../tree/disk.ts";
import { AT_ONCE, contentOf, unlessMissing, type FarFiles, probeFarSide } from "./far-side.ts";
import { type Objects, objectsOf } from "./objects.ts";
import { statIn, targetIn } from "./sighting.ts";
import { sight } from "./stats.ts";
import { parent } from "../../domain/paths/paths.ts";
import { idOf, loosePath } from "../node/store/loose.ts";

function makeObjectStore(files: FarFiles): ObjectStore["Service"] {
  let objects: Objects | undefined;
  let self: FileInfo["owner"] | undefined;
  const objectsIn = (store: string): Objects =>
    objects?.store === store ? objects : (objects = objectsOf(files, store));
  const put: ObjectStore["Service"]["put"] = Effect.fnUntraced(function* (store, bytes) {
    const id = idOf(bytes);
    const write = yield* objectsIn(store).writer(JOB_SHARE);
    yield* write(id, bytes);
    return id;
  });
  return {
    put,
    capture: Effect.fnUntraced(function* (store, path, maxBytes) {
      if (store !== undefined)
        self ??= (yield* Effect.orElseSucceed(probeFarSide(files, store), () => undefined))?.owner;
      const [seen] = yield* sight(files, [path], self);
      const found = inspect({ stat: () => statIn(seen), readLink: () => targetIn(seen) }, path, maxBytes);
      if (found === undefined || "kind" in found) return found;
      const content = yield* contentOf(files, found);
      if (typeof content === "string") return fileEntry(found.stat, content);
      const { bytes, unsound } = content;
      const id = store === undefined ? idOf(bytes) : yield* put(store, bytes);
      return fileEntry(found.stat, { id, size: bytes.length, unsound });
    }),
    flush: (store, ids) => {
      const paths = ids.map((id) => loosePath(store, id));
      const all = paths.length === 0 ? [] : new Set([...paths, ...paths.map(parent), `${store}/objects`]);
      return Effect.forEach(all, (path) => unlessMissing(files.flush?.(path) ?? Effect.void), AT_ONCE).pipe(
        Effect.mapError(storeError),
        Effect.asVoid,
      );
    },
    get: Effect.fnUntraced(function* (store, id) {
      const bytes = yield* Effect.orElseSucceed(objectsIn(store).get(id), () => undefined);
      // Renewed, so that no sweep takes it while this process is at work.
      if (bytes !== undefined) yield* Effect.ignore(put(store, bytes));
      return bytes;
    }),
  };
}

export const objectStoreOnFiles: Layer.Layer<ObjectStore, never, Files> = Layer.effect(
  ObjectStore,
  Files.useSync(makeObjectStore),
);
