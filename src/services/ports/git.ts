import * as Context from "effect/Context";
import * as Data from "effect/Data";
import type * as Effect from "effect/Effect";
import type { Uncommitted } from "../../domain/checkpoints/git/commands.ts";
import type { ListedCommit, StagedPath } from "../../domain/checkpoints/git/report.ts";
import type { GitRefs, SlotChange, StashEntry } from "../../domain/checkpoints/git/state.ts";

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

export type { ListedCommit, StagedPath };

/** What undo needs to record a repository's state and to put it back. Names of files are from the repository's top. */
export interface GitStates {
  /** Its `head` names no operation, and `operationRefs` are the refs that one keeps, such as `CHERRY_PICK_HEAD`. */
  refs(repository: string): Effect.Effect<GitRefs & { readonly operationRefs: ReadonlyMap<string, string> }, GitError>;
  /** Where the index differs from a commit, or from no files at all. */
  staged(repository: string, commit: string | undefined): Effect.Effect<ReadonlyArray<SlotChange>, GitError>;
  treeChanges(
    repository: string,
    from: string | undefined,
    to: string | undefined,
  ): Effect.Effect<ReadonlyArray<SlotChange>, GitError>;
  /** An untracked directory is one name. */
  uncommitted(repository: string, which: Uncommitted): Effect.Effect<ReadonlyArray<string>, GitError>;
  /** Those of these commits that a remote's branch holds. */
  pushed(repository: string, commits: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, GitError>;
  /** The branches that the repository's other working trees have checked out. */
  checkedOutElsewhere(repository: string): Effect.Effect<ReadonlyArray<string>, GitError>;
  /**
   * A pack of these objects and all that they lead to, less what remote branches and `kept` lead to: some commits, or
   * all branches and tags. There is none if that leaves nothing, or more than `maxBytes`.
   */
  pack(
    repository: string,
    ids: ReadonlyArray<string>,
    limits: { readonly kept: ReadonlyArray<string> | "refs"; readonly maxBytes: number },
  ): Effect.Effect<Uint8Array | undefined, GitError>;
  /** The rest write, and run no hook. */
  unpack(repository: string, pack: Uint8Array): Effect.Effect<void, GitError>;
  /** It fails if a ref is not at its `before`. `HEAD` among them is detached. */
  moveRefs(repository: string, refs: ReadonlyArray<SlotChange>): Effect.Effect<void, GitError>;
  /** It changes no file, and not the index. */
  attachHead(repository: string, branch: string): Effect.Effect<void, GitError>;
  /** Gives each entry its `after`. */
  setIndex(repository: string, entries: ReadonlyArray<SlotChange>): Effect.Effect<void, GitError>;
  storeStash(repository: string, entry: StashEntry): Effect.Effect<void, GitError>;
  /** The latest is at place 0. */
  dropStash(repository: string, place: number): Effect.Effect<void, GitError>;
}

/** What a project's own git knows. Only `states` writes. `repository` is the top of a working tree; paths are absolute. */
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
    /** Whether git ignores a file, by the user's own excludes too. */
    isIgnored?(repository: string, path: string): Effect.Effect<boolean>;
    /** Without it, undo follows only HEAD and its branch, and has no `--git`. */
    readonly states?: GitStates | undefined;
  }
>()("pi-belay/Git") {}
