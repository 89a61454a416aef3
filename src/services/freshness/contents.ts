import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { GONE } from "../../domain/freshness/knowledge.ts";
import { MB } from "../../domain/limits.ts";
import { Lru } from "../../domain/lru.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { type FileError, type FileInfo, Files } from "../ports/files.ts";
import { Hasher } from "../ports/hasher.ts";

/** Hashing more than this would hold up every read of a large log. */
const MOST_BYTES_HASHED = 32 * MB;
const MOST_STAMPS = 1000;

export interface FileContent {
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
    now(path: string): Effect.Effect<FileContent | undefined, FileError>;
    /** `GONE` where there is no file, and `undefined` where it cannot be read. It reads only what may have changed. */
    ids(paths: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string | undefined>>;
    /** Gives the id, and keeps the bytes for a while. */
    remember(bytes: Uint8Array): string;
    /** Content that was kept, or that the checkpoint store holds. */
    recall(id: string): Effect.Effect<Uint8Array | undefined>;
  }
>()("pi-belay/Contents") {}

const make = Effect.gen(function* () {
  const checkpoints = yield* Checkpoints;
  const files = yield* Files;
  const hasher = yield* Hasher;
  const recent = new Lru<string, Uint8Array>(8 * MB, (bytes) => bytes.length + 1024);
  const remember = (bytes: Uint8Array): string => {
    const id = hasher.blobId(bytes);
    if (bytes.length <= 2 * MB && recent.get(id) === undefined) recent.set(id, bytes);
    return id;
  };
  const stamped = new Lru<string, { readonly stamp: string; readonly id: string }>(MOST_STAMPS);

  const now: Contents["Service"]["now"] = Effect.fnUntraced(function* (path) {
    const info = yield* files.stat(path);
    if (info?.kind !== "file") return undefined;
    if (info.size <= MOST_BYTES_HASHED) {
      const bytes = yield* files.read(path);
      return { id: remember(bytes), bytes, info };
    }
    const ends = yield* Effect.forEach([0, info.size - MB], (start) => files.read(path, { start, length: MB }));
    const id = hasher.blobId([info.size, info.modifiedAt, ...ends.map((end) => hasher.blobId(end))].join(" "));
    return { id, bytes: undefined, info };
  });

  const idAt = (path: string, stamp: string): Effect.Effect<string | undefined> => {
    const last = stamped.get(path);
    if (last?.stamp === stamp) return Effect.succeed(last.id);
    return Effect.match(now(path), {
      onFailure: () => undefined,
      onSuccess: (content) => {
        const id = content?.id ?? GONE;
        stamped.set(path, { stamp, id });
        return id;
      },
    });
  };

  return Contents.of({
    now,
    remember,
    ids: (paths) =>
      Effect.flatMap(files.stamps(paths), (stamps) =>
        Effect.forEach(paths, (path, index) => idAt(path, stamps[index] ?? "")),
      ),
    recall: (id) =>
      Effect.suspend(() => {
        const kept = recent.get(id);
        return kept === undefined ? checkpoints.content(id) : Effect.succeed(kept);
      }),
  });
});

export const contentsLayer = Layer.effect(Contents, make);
