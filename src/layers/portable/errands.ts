// What the scanning thread asks of the thread that holds the `Files` port. Each errand is as large as it can be, so
// that its requests to the port are under way together.
import * as Effect from "effect/Effect";
import { child } from "../../domain/paths/paths.ts";
import type { FileInfo } from "../../services/ports/files.ts";
import { LOOK_SHARE } from "../node/store/disk-room.ts";
import { idOf } from "../node/store/loose.ts";
import type { Removal, SavedContent, Unread } from "../tree/disk.ts";
import { AT_ONCE, contentOf, type FarFiles, probeFarSide } from "./far-side.ts";
import { type Objects, objectsOf, type ObjectWriter } from "./objects.ts";
import type { FarStat } from "./sighting.ts";
import { sight } from "./stats.ts";

export interface Errands {
  attach(store: string | undefined): void;
  /** The time by the clock that stamps files. It takes a new file in the store to learn it. */
  now(): number | undefined;
  sight(path: string): FarStat | undefined;
  list(directory: string): Map<string, FarStat | undefined>;
  read(path: string, mostBytes: number | undefined): Uint8Array;
  saveFiles(unread: ReadonlyArray<Unread>): Map<string, SavedContent>;
  /** Writes `blobs`, and ends the job that `saveFiles` began. */
  flush(blobs: ReadonlyMap<string, Uint8Array>): { readonly written: number; readonly fault: string | undefined };
  get(id: string): Uint8Array | undefined;
  whole(ids: ReadonlyArray<string>): Set<string> | undefined;
  sizes(): Map<string, number> | undefined;
  remove(which: Removal, horizon: number): void;
}

export type ErrandRunner = {
  readonly [Name in keyof Errands]: (
    ...args: Parameters<Errands[Name]>
  ) => Effect.Effect<ReturnType<Errands[Name]>, { readonly message: string }>;
};

interface WriteBatch {
  readonly write: ObjectWriter;
  written: number;
  fault: string | undefined;
}

export function errandsOn(files: FarFiles): ErrandRunner {
  let objects: Objects | undefined;
  let self: FileInfo["owner"] | undefined;
  let job: WriteBatch | undefined;

  const now = Effect.gen(function* () {
    const made = objects && (yield* Effect.orElseSucceed(probeFarSide(files, objects.store), () => undefined));
    self = made?.owner ?? self;
    return made?.modifiedAt;
  });
  const beginJob = Effect.gen(function* () {
    job ??= objects && { write: yield* objects.writer(LOOK_SHARE), written: 0, fault: undefined };
    return job;
  });
  const save = (into: WriteBatch | undefined, id: string, bytes: Uint8Array): Effect.Effect<void> =>
    into === undefined
      ? Effect.void
      : Effect.match(into.write(id, bytes), {
          onSuccess: (added) => void (into.written += added),
          onFailure: ({ message }) => void (into.fault ??= message),
        });

  return {
    attach: (store) =>
      Effect.suspend(() => {
        objects = store === undefined ? undefined : objectsOf(files, store);
        job = undefined;
        return Effect.asVoid(now);
      }),
    now: () => now,
    sight: (path) => Effect.map(sight(files, [path], self), ([seen]) => seen),
    list: Effect.fnUntraced(function* (directory) {
      const names = (yield* files.list(directory)).map(({ name }) => name);
      const paths = names.map((name) => child(directory, name));
      const seen = yield* sight(files, paths, self);
      return new Map(names.map((name, index) => [name, seen[index]]));
    }),
    read: (path, length) => (length === undefined ? files.read(path) : files.read(path, { start: 0, length })),
    saveFiles: Effect.fnUntraced(function* (unread) {
      const into = yield* beginJob;
      const saveFile = Effect.fnUntraced(function* (file: Unread): Effect.fn.Return<[string, SavedContent]> {
        const content = yield* contentOf(files, file);
        if (typeof content === "string") return [file.path, content];
        const { bytes, unsound } = content;
        const id = idOf(bytes);
        if (id !== file.known && file.isHashOnly !== true) yield* save(into, id, bytes);
        return [file.path, { id, size: bytes.length, unsound }];
      });
      return new Map(yield* Effect.forEach(unread, saveFile, AT_ONCE));
    }),
    flush: Effect.fnUntraced(function* (blobs) {
      const into = blobs.size > 0 ? yield* beginJob : job;
      yield* Effect.forEach(blobs, ([id, bytes]) => save(into, id, bytes), AT_ONCE);
      job = undefined;
      return { written: into?.written ?? 0, fault: into?.fault };
    }),
    get: (id) => objects?.get(id) ?? Effect.undefined,
    whole: (ids) => objects?.whole(ids) ?? Effect.undefined,
    sizes: () => objects?.sizes ?? Effect.undefined,
    remove: (which, horizon) => objects?.sweep(which, horizon) ?? Effect.void,
  };
}
