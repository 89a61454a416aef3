import * as Context from "effect/Context";
import * as Data from "effect/Data";
import type * as Effect from "effect/Effect";

export type FileKind = "file" | "directory" | "link" | "other";

export interface FileInfo {
  readonly kind: FileKind;
  readonly size: number;
  /** The twelve permission bits. */
  readonly mode: number;
  /** The count of hard links. */
  readonly links: number;
  readonly owner: { readonly uid: number; readonly gid: number };
  /** Milliseconds since 1970. */
  readonly modifiedAt: number;
  /** The same for all names of a file, and after a move. Without it, undo cannot follow what it has no copy of. */
  readonly inode?: number | string | undefined;
  /** When it was made, by the clock of `modifiedAt`. */
  readonly bornAt?: number | undefined;
}

export interface DirectoryEntry {
  readonly name: string;
  readonly kind: FileKind;
}

export class FileError extends Data.TaggedError("FileError")<{
  readonly reason: "NotFound" | "Exists" | "NotEmpty" | "NoPermission" | "NoSpace" | "Other";
  readonly path: string;
  /** Names the path and the cause. */
  readonly message: string;
  /** Another program may hold the file open, so that a later try can succeed. */
  readonly isHeld?: boolean;
}> {}

/**
 * The file system. Paths are absolute and use `/`. A byte of a name that is not UTF-8 is the lone surrogate
 * U+DC00 plus that byte, in both directions. A path that leads through a regular file is missing.
 */
export class Files extends Context.Service<
  Files,
  {
    /** Follows links. */
    stat(path: string): Effect.Effect<FileInfo | undefined, FileError>;
    lstat(path: string): Effect.Effect<FileInfo | undefined, FileError>;
    /**
     * For each path, followed through links, a text that changes whenever its content, its mode or a directory's list
     * of names does. It is empty where nothing can be seen. Where time stamps are too coarse to tell, it never repeats.
     */
    stamps(paths: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>>;
    /** Where a write to `path` would land: through every link, dangling ones too, in the disk's own letter case. */
    realPath(path: string): Effect.Effect<string, FileError>;
    /** A regular file, whole or the given range. It never waits on a pipe or a device. */
    read(
      path: string,
      range?: { readonly start: number; readonly length: number },
    ): Effect.Effect<Uint8Array, FileError>;
    /** Sorted by name. */
    list(directory: string): Effect.Effect<ReadonlyArray<DirectoryEntry>, FileError>;
    readLink(path: string): Effect.Effect<string, FileError>;
    /** In place, and not atomic. `mode` applies to a new file, less the umask; `exclusive` refuses an existing one. */
    write(
      path: string,
      bytes: Uint8Array,
      options?: { readonly mode?: number; readonly exclusive?: boolean },
    ): Effect.Effect<void, FileError>;
    /** Creates a missing file with mode 0600. */
    append(path: string, bytes: Uint8Array): Effect.Effect<void, FileError>;
    rename(from: string, to: string): Effect.Effect<void, FileError>;
    /** One file or link. */
    remove(path: string): Effect.Effect<void, FileError>;
    /** An empty directory. */
    removeDirectory(path: string): Effect.Effect<void, FileError>;
    /** With its missing parents. An existing directory is no fault. */
    makeDirectory(path: string, mode?: number): Effect.Effect<void, FileError>;
    makeLink(path: string, target: string): Effect.Effect<void, FileError>;
    setMode(path: string, mode: number): Effect.Effect<void, FileError>;
    /** Does not follow a link. */
    setOwner(path: string, owner: FileInfo["owner"]): Effect.Effect<void, FileError>;
    /** Waits until a file, or a directory's list of names, is on the disk. With it, a rescue outlasts a power cut. */
    flush?(path: string): Effect.Effect<void, FileError>;
    /** Of the disk that holds `path`, in bytes. With it, the store never takes the last free space. */
    space?(path: string): Effect.Effect<{ readonly free: number; readonly total: number } | undefined>;
  }
>()("pi-belay/Files") {}
