import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ancestors, parent } from "../../domain/paths/paths.ts";
import { FileError, type FileInfo, Files } from "../../services/ports/files.ts";
import {
  entriesOfNode,
  existingNode,
  fileError,
  type MemoryDisk,
  type MemoryNode,
  targetOfNode,
} from "./memory-disk.ts";

const UMASK = 0o022;

function infoOf(node: MemoryNode | undefined): FileInfo | undefined {
  if (node === undefined) return undefined;
  const { kind, mode, links, owner, modifiedAt } = node;
  return { kind, mode, links, owner, modifiedAt, size: node.kind === "file" ? node.bytes.length : 0 };
}

function stampOf(node: MemoryNode | undefined): string {
  return node === undefined ? "" : `${node.modifiedAt} ${node.mode}`;
}

/** `Files` on a disk in memory. Anything but a `FileError` from `disk.intercept` is a defect, as a crash would be. */
export function memoryFiles(disk: MemoryDisk): Layer.Layer<Files> {
  const attempt = <A>(operation: string, path: string, run: () => A): Effect.Effect<A, FileError> =>
    Effect.suspend(() => {
      try {
        disk.intercept?.(operation, path);
        return Effect.succeed(run());
      } catch (error) {
        return error instanceof FileError ? Effect.fail(error) : Effect.die(error);
      }
    });
  const followed = (path: string): MemoryNode | undefined => disk.node(disk.realPath(path));
  const bytesOf = (path: string): Uint8Array => {
    const node = existingNode(path, followed(path));
    if (node.kind !== "file") throw fileError("Other", path, "not a regular file");
    return node.bytes;
  };
  const stamp = (path: string): Effect.Effect<string, FileError> =>
    attempt("stat", path, () => stampOf(followed(path)));
  const requireParent = (path: string): void => void entriesOfNode(path, followed(parent(path)));
  const requireEmpty = (path: string): void => {
    if (entriesOfNode(path, disk.node(path)).size > 0) throw fileError("NotEmpty", path, "directory not empty");
  };

  return Layer.succeed(Files, {
    stat: (path) => attempt("stat", path, () => infoOf(followed(path))),
    lstat: (path) => attempt("lstat", path, () => infoOf(disk.node(path))),
    stamps: (paths) => Effect.forEach(paths, (path) => Effect.orElseSucceed(stamp(path), () => "")),
    realPath: (path) => attempt("realPath", path, () => disk.realPath(path)),
    read: (path, { start, length } = { start: 0, length: Infinity }) =>
      attempt("read", path, () => bytesOf(path).slice(start, start + length)),
    list: (directory) =>
      attempt("list", directory, () =>
        Array.from(entriesOfNode(directory, followed(directory)), ([name, { kind }]) => ({ name, kind })).sort((a, b) =>
          a.name < b.name ? -1 : 1,
        ),
      ),
    readLink: (path) => attempt("readLink", path, () => targetOfNode(path, existingNode(path, disk.node(path)))),
    write: (path, bytes, { mode = 0o666, exclusive = false } = {}) =>
      attempt("write", path, () => {
        if (exclusive && disk.node(path) !== undefined) throw fileError("Exists", path, "file already exists");
        requireParent(disk.realPath(path));
        disk.write(path, bytes, mode & ~UMASK);
      }),
    append: (path, bytes) =>
      attempt("append", path, () => {
        requireParent(path);
        const before = followed(path) === undefined ? new Uint8Array() : bytesOf(path);
        disk.write(path, Buffer.concat([before, bytes]), 0o600);
      }),
    rename: (from, to) =>
      attempt("rename", to, () => {
        const [source, replaced] = [existingNode(from, disk.node(from)), disk.node(to)];
        requireParent(to);
        if (replaced !== undefined && replaced !== source) {
          if (source.kind === "directory") requireEmpty(to);
          else if (replaced.kind === "directory") throw fileError("Other", to, "it is a directory");
        }
        disk.move(from, to);
      }),
    remove: (path) =>
      attempt("remove", path, () => {
        if (existingNode(path, disk.node(path)).kind === "directory")
          throw fileError("Other", path, "it is a directory");
        disk.remove(path);
      }),
    removeDirectory: (path) =>
      attempt("removeDirectory", path, () => {
        requireEmpty(path);
        disk.remove(path);
      }),
    makeDirectory: (path, mode = 0o777) =>
      attempt("makeDirectory", path, () => {
        for (const directory of ancestors(path).reverse()) {
          if (directory !== path && followed(directory)?.kind === "file")
            throw fileError("NotFound", path, "not a directory");
          disk.makeDirectory(directory, mode & ~UMASK);
        }
      }),
    makeLink: (path, target) =>
      attempt("makeLink", path, () => {
        requireParent(path);
        disk.makeLink(path, target);
      }),
    setMode: (path, mode) => attempt("setMode", path, () => disk.setMode(path, mode)),
    setOwner: (path, owner) =>
      attempt("setOwner", path, () => void (existingNode(path, disk.node(path)).owner = owner)),
  });
}
