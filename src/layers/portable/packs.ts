// Reads the packs that the Node layer wrote. None is written through the port, which cannot stream.
import { createHash } from "node:crypto";
import * as zlib from "node:zlib";
import * as Effect from "effect/Effect";
import type { FileError } from "../../services/ports/files.ts";
import { orNothing, SMALL_BYTES } from "../node/store/loose.ts";
import { ENTRY_HEADER_BYTES, ID_BYTES, PackIndex, streamAt } from "../node/store/pack-index.ts";
import { entriesOrNone, type FarFiles, unlessMissing } from "./far-side.ts";

export interface Pack {
  /** The path, less its extension. */
  readonly name: string;
  readonly index: PackIndex;
  /** Not yet checked against the id. */
  get(id: string): Effect.Effect<Uint8Array | undefined, FileError>;
  /** The room that each object takes; `undefined` if the pack is damaged or gone. */
  readonly sizes: Effect.Effect<ReadonlyMap<string, number> | undefined, FileError>;
}

function openPack(files: FarFiles, name: string, index: PackIndex): Pack {
  let verifiedAt: number | undefined;
  const read = (start: number, length: number): Effect.Effect<Buffer, FileError> =>
    Effect.map(unlessMissing(files.read(`${name}.pack`, { start, length })), (bytes) => Buffer.from(bytes ?? []));
  return {
    name,
    index,
    get: Effect.fnUntraced(function* (id) {
      const offset = orNothing(() => index.offsetOf(id));
      if (offset === undefined) return undefined;
      const header = yield* read(offset, ENTRY_HEADER_BYTES);
      const range = orNothing(() => streamAt(offset, header));
      const stream = range && (yield* read(range.start, range.length));
      return stream && orNothing(() => zlib.inflateSync(stream));
    }),
    sizes: Effect.gen(function* () {
      const info = yield* files.stat(`${name}.pack`);
      if (info === undefined || info.size < ID_BYTES || !index.isWhole) return undefined;
      const end = info.size - ID_BYTES;
      if ((yield* files.stat(`${name}.idx`))?.size !== index.length) return undefined;
      if (!(yield* read(end, ID_BYTES)).equals(index.checksum)) return undefined;
      // A time of whole seconds is no seal here, since the port may know no finer ones.
      if (info.modifiedAt !== verifiedAt) {
        const hash = createHash("sha1");
        for (let at = 0; at < end; at += SMALL_BYTES) hash.update(yield* read(at, Math.min(SMALL_BYTES, end - at)));
        if (!hash.digest().equals(index.checksum)) return undefined;
        verifiedAt = info.modifiedAt;
      }
      return index.sizes(end);
    }),
  };
}

/** Gives the packs that are there each time that it is run. A whole index is read only once. */
export function packsOf(files: FarFiles, store: string): Effect.Effect<ReadonlyArray<Pack>, FileError> {
  const directory = `${store}/objects/pack`;
  let known: ReadonlyArray<Pack> = [];
  const open = Effect.fnUntraced(function* (name: string) {
    const bytes = yield* unlessMissing(files.read(`${name}.idx`));
    return bytes && orNothing(() => openPack(files, name, new PackIndex(Buffer.from(bytes))));
  });
  return Effect.gen(function* () {
    const packs: Array<Pack> = [];
    for (const entry of yield* entriesOrNone(files, directory)) {
      if (!entry.name.endsWith(".idx")) continue;
      const name = `${directory}/${entry.name.slice(0, -".idx".length)}`;
      const pack = known.find((one) => one.name === name && one.index.isWhole) ?? (yield* open(name));
      if (pack !== undefined) packs.push(pack);
    }
    return (known = packs);
  });
}
