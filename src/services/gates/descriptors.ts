import * as Effect from "effect/Effect";
import { type Descriptor, isDescriptorName } from "../../domain/gates/contract.ts";
import { readDescriptor } from "../../domain/gates/descriptor.ts";
import { LIMITS } from "../../domain/limits.ts";
import { Lru } from "../../domain/lru.ts";
import { child } from "../../domain/paths.ts";
import { Environment } from "../ports/environment.ts";
import { type FileError, Files } from "../ports/files.ts";
import { Hasher } from "../ports/hasher.ts";
import { ProjectFiles } from "../project-files.ts";
import { Settings } from "../settings.ts";

/** Listing a directory of more entries than this on every call would be noticed. */
const LARGE_DIRECTORY = 200;
const REMEMBERED_DIRECTORIES = 1000;
const REMEMBERED_BYTES = 16 * 1024 * 1024;
const BYTES_FOR_EACH = 2048;

/** Descriptor files on the disk. Nothing that it remembers outlives a change. */
export interface Descriptors {
  readonly ignoresCase: boolean;
  isName(name: string): boolean;
  /** The paths in a directory that have a descriptor's name. */
  namedIn(directory: string): Effect.Effect<ReadonlyArray<string>, FileError>;
  /** Enough of a file to tell whether it is too large; `undefined` if no regular file is there. */
  read(path: string): Effect.Effect<Uint8Array | undefined, FileError>;
  parse(bytes: Uint8Array): Descriptor;
  /** Whether nothing in this directory can be a descriptor. */
  isIgnored(directory: string): Effect.Effect<boolean, FileError>;
}

export type DescriptorsNeeds = Environment | Files | Hasher | ProjectFiles | Settings;

export const makeDescriptors: Effect.Effect<Descriptors, never, DescriptorsNeeds> = Effect.gen(function* () {
  const files = yield* Files;
  const hasher = yield* Hasher;
  const projectFiles = yield* ProjectFiles;
  const { descriptorFileName } = (yield* Settings).config.gates;
  const { platform } = yield* Environment;
  const ignoresCase = platform === "darwin" || platform === "win32";
  const isName = (name: string): boolean => isDescriptorName(name, descriptorFileName);
  const listings = new Lru<string, { modifiedAt: number; paths: ReadonlyArray<string> }>(REMEMBERED_DIRECTORIES);
  const parsed = new Lru<string, { descriptor: Descriptor; size: number }>(REMEMBERED_BYTES, ({ size }) => size);

  const namedIn = Effect.fnUntraced(function* (directory: string) {
    const info = yield* files.stat(directory);
    if (info?.kind !== "directory") return [];
    const known = listings.get(directory);
    if (known?.modifiedAt === info.modifiedAt) {
      // Time stamps are coarse, so the usual spelling is always tried.
      return known.paths.length > 0 ? known.paths : [child(directory, descriptorFileName)];
    }
    const entries = yield* files.list(directory);
    const paths = entries.filter(({ name }) => isName(name)).map(({ name }) => child(directory, name));
    if (entries.length > LARGE_DIRECTORY) listings.set(directory, { modifiedAt: info.modifiedAt, paths });
    return paths;
  });

  const read = Effect.fnUntraced(function* (path: string) {
    if ((yield* files.stat(path))?.kind !== "file") return undefined;
    return yield* files.read(path, { start: 0, length: LIMITS.documentBytes + 1 });
  });

  const parse = (bytes: Uint8Array): Descriptor => {
    const id = hasher.blobId(bytes);
    const known = parsed.get(id)?.descriptor;
    if (known !== undefined) return known;
    const descriptor = readDescriptor(bytes, ignoresCase);
    parsed.set(id, { descriptor, size: bytes.length + BYTES_FOR_EACH });
    return descriptor;
  };

  return {
    ignoresCase,
    isName,
    namedIn,
    read,
    parse,
    isIgnored: (directory) => projectFiles.isIgnoredDirectory(directory),
  };
});
