import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Descriptor, isDescriptorName } from "../../../domain/gates/contract.ts";
import { readDescriptor, withEarlierContract } from "../../../domain/gates/descriptor.ts";
import { LIMITS } from "../../../domain/limits.ts";
import { Lru } from "../../../domain/lru.ts";
import { baseName, child, parent } from "../../../domain/paths/paths.ts";
import { Environment } from "../../ports/environment.ts";
import { type FileError, Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { Hasher } from "../../ports/hasher.ts";
import { fileMemo } from "../../project/file-memo.ts";
import { gitDirectories } from "../../project/git-directories.ts";
import { Settings } from "../../project/settings.ts";
import { bytesAtHead, repositoryOf } from "../judge/committed.ts";

const LISTING_BYTES = 1024 * 1024;
const REMEMBERED_BYTES = 16 * 1024 * 1024;
const BYTES_FOR_EACH = 2048;

interface Sized {
  readonly descriptor: Descriptor;
  readonly size: number;
}

/** Descriptor files, on the disk and in git. */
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
    /** `read` and `parse` in one, with the path at the end of the file's links. */
    at(path: string): Effect.Effect<(Sized & { readonly realFile: string }) | undefined, FileError>;
    /** A descriptor that cannot be read gets the contract of its last readable version, or else of the committed one. */
    inForce(path: string, descriptor: Descriptor): Effect.Effect<Descriptor>;
    isTracked(path: string): Effect.Effect<boolean>;
  }
>()("pi-belay/Descriptors") {}

const make = Effect.gen(function* () {
  const files = yield* Files;
  const git = yield* Git;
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
    Effect.fnUntraced(function* (path: string) {
      const bytes = yield* read(path);
      return bytes && { ...parseSized(bytes), realFile: yield* files.realPath(path) };
    }),
    REMEMBERED_BYTES,
    (found) => found?.size ?? 0,
  );

  const lastReadable = new Map<string, Descriptor>();
  /** By the broken version, so that git is asked once for each. */
  const committed = new WeakMap<Descriptor, Map<string, Descriptor | undefined>>();

  const inForce = Effect.fnUntraced(function* (path: string, descriptor: Descriptor) {
    if (descriptor.unreadable === undefined) {
      lastReadable.set(path, descriptor);
      return descriptor;
    }
    const last = lastReadable.get(path);
    if (last?.frontmatter !== undefined) return withEarlierContract(descriptor, last, "its last readable version");
    const asked = committed.get(descriptor) ?? new Map<string, Descriptor | undefined>();
    committed.set(descriptor, asked);
    if (!asked.has(path)) {
      const bytes = yield* bytesAtHead(files, git, path);
      asked.set(path, bytes && parseSized(bytes).descriptor);
    }
    const head = asked.get(path);
    const isUsable = head?.frontmatter !== undefined && head.unreadable === undefined;
    return isUsable ? withEarlierContract(descriptor, head, "its committed version") : descriptor;
  });

  /** By working tree: the descriptors that git tracked while its index had this stamp. */
  const tracked = new Map<string, { readonly stamp: string; readonly paths: ReadonlySet<string> }>();

  const isTracked = Effect.fnUntraced(function* (path: string) {
    const repository = yield* repositoryOf(files, parent(path));
    if (repository === undefined) return false;
    const { own } = yield* Effect.provideService(gitDirectories(repository), Files, files);
    const [stamp = ""] = yield* files.stamps([child(own, "index")]);
    if (stamp === "" || tracked.get(repository)?.stamp !== stamp) {
      const paths = (yield* git.tracked(repository, "all")).filter((one) => isName(baseName(one)));
      tracked.set(repository, { stamp, paths: new Set(paths) });
    }
    return tracked.get(repository)?.paths.has(path) === true;
  });

  return Descriptors.of({
    ignoresCase,
    isName,
    namedIn: fileMemo(files, list, LISTING_BYTES),
    read,
    parse: (bytes) => parseSized(bytes).descriptor,
    at: load,
    inForce,
    isTracked,
  });
});

export const descriptorsLayer = Layer.effect(Descriptors, make);
