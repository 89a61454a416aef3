import * as Context from "effect/Context";
import * as Data from "effect/Data";
import type * as Effect from "effect/Effect";

export class GitError extends Data.TaggedError("GitError")<{ readonly message: string }> {}

export interface CommittedFile {
  readonly kind: "file" | "link";
  readonly id: string;
}

export interface CommittedChange {
  readonly commit: string;
  readonly path: string;
  /** Of the content that it left; `undefined` for a removal. */
  readonly id: string | undefined;
}

export interface ReflogEntry {
  readonly commit: string;
  /** As git words it: `commit: …`, `checkout: moving from …`. */
  readonly action: string;
}

export interface ListedCommit {
  readonly id: string;
  /** A remote's branch holds it. */
  readonly isPushed: boolean;
}

/** A path at which the index differs from HEAD, and how the index there stands to the working tree. */
export interface StagedPath {
  readonly path: string;
  readonly index: "same" | "differs" | "absent";
}

/** What a project's own git knows. It only reads. `repository` is the top of a working tree; paths are absolute. */
export class Git extends Context.Service<
  Git,
  {
    /** The commit that is checked out, then a space and its branch, if it is on one. Without git, there is none. */
    head(repository: string): Effect.Effect<string | undefined>;
    /** The tracked files, or those among them that the repository's own rules ignore. Without git, there are none. */
    tracked(repository: string, which: "all" | "ignored"): Effect.Effect<ReadonlyArray<string>>;
    /** The ids of the commits that these revisions name, each once. A revision that names none is left out. */
    commits(repository: string, revisions: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, GitError>;
    /** Where HEAD stood before its latest few checkouts, merges, resets and rebases, as far back as the last commit. */
    previousHeads(repository: string): Effect.Effect<ReadonlyArray<string>, GitError>;
    /** The latest entries, newest first. A ref without a reflog has none. */
    reflog(
      repository: string,
      ref: "HEAD" | "refs/stash",
      most: number,
    ): Effect.Effect<ReadonlyArray<ReflogEntry>, GitError>;
    /** The commits of HEAD that `base` does not contain, newest first. */
    commitsSince(repository: string, base: string | undefined): Effect.Effect<ReadonlyArray<ListedCommit>, GitError>;
    staged(repository: string): Effect.Effect<ReadonlyArray<StagedPath>, GitError>;
    /** The latest few commits of HEAD or any branch or tag that changed a path, but for those that `base` contains. */
    changesOf(
      repository: string,
      paths: ReadonlyArray<string>,
      base?: string,
    ): Effect.Effect<ReadonlyArray<CommittedChange>, GitError>;
    /** The files of a commit that lie at or below these paths. */
    files(
      repository: string,
      commit: string,
      paths: ReadonlyArray<string>,
    ): Effect.Effect<ReadonlyMap<string, CommittedFile>, GitError>;
    /** By the ids that `files` gave. */
    contents(repository: string, ids: ReadonlyArray<string>): Effect.Effect<ReadonlyMap<string, Uint8Array>, GitError>;
    /**
     * By path, the id under which git would store this content, or without any the file on the disk. It leaves out the
     * paths to which no filter, `ident` or encoding applies.
     */
    filteredIds(
      repository: string,
      files: ReadonlyArray<{ readonly path: string; readonly content?: Uint8Array }>,
    ): Effect.Effect<ReadonlyMap<string, string>, GitError>;
    /** What a checkout to this path would make of stored content, but for what it would have to download. */
    filteredContent(repository: string, path: string, id: string): Effect.Effect<Uint8Array, GitError>;
    /** Each path that differs between a commit and the working tree, new files too, and perhaps some changed back. */
    changedSince(repository: string, commit: string): Effect.Effect<ReadonlyArray<string>, GitError>;
  }
>()("pi-belay/Git") {}
