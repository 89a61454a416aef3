import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Descriptor, isDescriptorName } from "../../../domain/gates/contract.ts";
import { readDescriptor } from "../../../domain/gates/descriptor.ts";
import { LIMITS } from "../../../domain/limits.ts";
import { Lru } from "../../../domain/lru.ts";
import { child } from "../../../domain/paths/paths.ts";
import { Environment } from "../../ports/environment.ts";
import { type FileError, Files } from "../../ports/files.ts";
import { Hasher } from "../../ports/hasher.ts";
import { fileMemo } from "../../project/file-memo.ts";
import { Settings } from "../../project/settings.ts";

const LISTING_BYTES = 1024 * 1024;
const REMEMBERED_BYTES = 16 * 1024 * 1024;
const BYTES_FOR_EACH = 2048;

interface Sized {
  readonly descriptor: Descriptor;
  readonly size: number;
}

/** Descriptor files on the disk. Nothing that it remembers outlives a change. */
export class Descriptors extends Context.Service<
  Descriptors,
  {
    readonly ignoresCase: boolean;
    isName(name: string): boolean;
    /** The paths in a directory that may be a descriptor. */
    namedIn(directory: string): Effect.Effect<ReadonlyArray<string>, FileError>;
    /** Enough of a file to tell whether it is too large; `undefined` if no regular file is there. */
    read(path: string): Effect.Effect<Uint8Array | undefined, FileError>;
    parse(bytes: Uint8Array): Descriptor;
    /** `read` and `parse` in one. */
    at(path: string): Effect.Effect<Descriptor | undefined, FileError>;
  }
>()("pi-belay/Descriptors") {
  static readonly layer: Layer.Layer<Descriptors, never, Environment | Files | Hasher | Settings> = Layer.effect(
    Descriptors,
    Effect.suspend(() => make),
  );
}

const make = Effect.gen(function* () {
  const files = yield* Files;
  const hasher = yield* Hasher;
  const { descriptorFileName } = (yield* Settings).config.gates;
  const { platform } = yield* Environment;
  const ignoresCase = platform === "darwin" || platform === "win32";
  const isName = (name: string): boolean => isDescriptorName(name, descriptorFileName);
  const parsed = new Lru<string, Sized>(REMEMBERED_BYTES, ({ size }) => size);

  const list = Effect.fnUntraced(function* (directory: string) {
    if ((yield* files.stat(directory))?.kind !== "directory") return [];
    const entries = yield* files.list(directory);
    const paths = entries.filter(({ name }) => isName(name)).map(({ name }) => child(directory, name));
    // Some network drives do not date their directories, so the usual spelling is always tried.
    return paths.length > 0 ? paths : [child(directory, descriptorFileName)];
  });

  const read = Effect.fnUntraced(function* (path: string) {
    if ((yield* files.stat(path))?.kind !== "file") return undefined;
    return yield* files.read(path, { start: 0, length: LIMITS.documentBytes + 1 });
  });

  const parseSized = (bytes: Uint8Array): Sized => {
    const id = hasher.blobId(bytes);
    const known = parsed.get(id) ?? {
      descriptor: readDescriptor(bytes, ignoresCase),
      size: bytes.length + BYTES_FOR_EACH,
    };
    parsed.set(id, known);
    return known;
  };
  const load = fileMemo(
    files,
    (path) => Effect.map(read(path), (bytes) => bytes && parseSized(bytes)),
    REMEMBERED_BYTES,
    (found) => found?.size ?? 0,
  );

  return Descriptors.of({
    ignoresCase,
    isName,
    namedIn: fileMemo(files, list, LISTING_BYTES),
    read,
    parse: (bytes) => parseSized(bytes).descriptor,
    at: (path) => Effect.map(load(path), (found) => found?.descriptor),
  });
});
