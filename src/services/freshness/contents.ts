import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { MB } from "../../domain/limits.ts";
import { Lru } from "../../domain/lru.ts";
import { type FileError, type FileInfo, Files } from "../ports/files.ts";
import { Hasher } from "../ports/hasher.ts";

/** Hashing more than this would hold up every read of a large log. */
const MOST_BYTES_HASHED = 32 * MB;

export interface Content {
  readonly id: string;
  /** `undefined` for a file too large to hash, whose id rests on its size, its time and its two ends. */
  readonly bytes: Uint8Array | undefined;
  readonly info: FileInfo;
}

/** Files by hash, with the recent ones kept so that a block can show what has changed. */
export class Contents extends Context.Service<
  Contents,
  {
    /** `undefined` where there is no regular file. */
    now(path: string): Effect.Effect<Content | undefined, FileError>;
    /** Gives the id, and keeps the bytes for a while. */
    remember(bytes: Uint8Array): string;
    recall(id: string): Uint8Array | undefined;
  }
>()("pi-belay/Contents") {
  static readonly layer: Layer.Layer<Contents, never, Files | Hasher> = Layer.effect(
    Contents,
    Effect.suspend(() => make),
  );
}

const make: Effect.Effect<Contents["Service"], never, Files | Hasher> = Effect.gen(function* () {
  const files = yield* Files;
  const hasher = yield* Hasher;
  const recent = new Lru<string, Uint8Array>(8 * MB, (bytes) => bytes.length + 1024);
  const remember = (bytes: Uint8Array): string => {
    const id = hasher.blobId(bytes);
    if (bytes.length <= 2 * MB && recent.get(id) === undefined) recent.set(id, bytes);
    return id;
  };
  return {
    remember,
    recall: (id) => recent.get(id),
    now: Effect.fnUntraced(function* (path) {
      const info = yield* files.stat(path);
      if (info?.kind !== "file") return undefined;
      if (info.size <= MOST_BYTES_HASHED) {
        const bytes = yield* files.read(path);
        return { id: remember(bytes), bytes, info };
      }
      const ends = yield* Effect.forEach([0, info.size - MB], (start) => files.read(path, { start, length: MB }));
      const id = hasher.blobId([info.size, info.modifiedAt, ...ends.map((end) => hasher.blobId(end))].join(" "));
      return { id, bytes: undefined, info };
    }),
  };
});
