// What is known of a path, and how a call changed it. A path that is provably absent is `undefined`.

interface Owned {
  /** `uid:gid`, where that is not the user who runs us. */
  readonly owner?: string | undefined;
}

export interface FileEntry extends Owned {
  readonly kind: "file";
  /** Git's blob id. */
  readonly id: string;
  readonly size: number;
  readonly mode: number;
  /** Set where the file has other names, which only a write in place reaches. */
  readonly inode?: string | undefined;
  /** The file kept changing while it was copied, so the copy may mix two states. */
  readonly unsound?: boolean | undefined;
}

export const REASONS = [
  "large",
  "unreadable",
  "special",
  "ignored",
  "excluded",
  "repository",
  "outside",
  "live",
  "cache",
  "session",
  "budget",
  "forgotten",
] as const;

/** Something is there, but we hold no copy of it. */
export interface Uncaptured {
  readonly kind: "uncaptured";
  readonly reason: (typeof REASONS)[number];
  readonly isFile: boolean;
  /** Identifies the thing. It survives a move, and differs once the thing is replaced or a file is rewritten. */
  readonly stamp: string;
  /** Of live data: the last copy that we took. */
  readonly copy?: FileEntry | undefined;
}

export const UNCAPTURED: Readonly<Record<Uncaptured["reason"], string>> = {
  large: "over the size cap",
  unreadable: "unreadable",
  special: "not a regular file",
  ignored: "in an ignored directory that was left out",
  excluded: "in checkpoints.exclude",
  repository: "a repository's own data",
  outside: "not covered where it was",
  live: "live data",
  cache: "can be built or installed again",
  session: "a conversation of pi's",
  budget: "over checkpoints.rescueMB",
  forgotten: "removed from the store at your wish",
};

export type PathState =
  | FileEntry
  | ({ readonly kind: "link"; readonly target: string } & Owned)
  | ({ readonly kind: "directory"; readonly mode: number } & Owned)
  | Uncaptured;

/** Live data above this size is not copied at each change: a log would crowd out everything else. */
export const LIVE_BYTES: number = 1024 * 1024;

/**
 * Why a change is not simply taken back; `decide.ts` has the words for each. The first four are answers of `whose.ts`.
 * After `unended`, `after` says nothing.
 */
export const HOLDS = ["foreign", "unsure", "live", "output", "only-copy", "moved", "unended"] as const;
export type Hold = (typeof HOLDS)[number];

export interface PathChange {
  readonly path: string;
  readonly before?: PathState | undefined;
  readonly after?: PathState | undefined;
  readonly hold?: Hold | undefined;
  /** When the look that found it began. Like `during`, it is filled in as the journals are read. */
  readonly at?: number | undefined;
  /** Of an unsure change: the command that was running. */
  readonly during?: string | undefined;
  /** Git ignores it and the command did not overwrite it by name, so a later change is no conflict. */
  readonly ignored?: boolean | undefined;
  /** `before` is a copy from earlier than the call. */
  readonly stale?: boolean | undefined;
  /** Of a database or a companion of one: the state of all its files before the change. */
  readonly database?: string | undefined;
}

/** Whether a change is the agent's or may be, as opposed to someone else's, live data or a command's own output. */
export function mayBeAgents({ hold }: PathChange): boolean {
  return hold !== "foreign" && hold !== "live" && hold !== "output";
}

/** A change that a look at the disk found. */
export interface FoundChange extends PathChange {
  /** Its content is older than the look before, and no other path that we hold has it. */
  readonly isOld?: boolean | undefined;
  /** By the clock that stamps files. Nothing tells when a path went. */
  readonly changedAt?: number | undefined;
  /** It is larger than it was. */
  readonly hasGrown?: boolean | undefined;
  /** When it happened, if it raised no event, as a write through `mmap` does not. */
  readonly silentAt?: number | undefined;
}

/** Equal for two entries that an undo need not tell apart. */
export function entryKey(entry: PathState | undefined): string {
  switch (entry?.kind) {
    case undefined:
      return "";
    case "file":
      return `file ${entry.mode} ${entry.id}`;
    case "link":
      return `link ${entry.target}`;
    case "directory":
      return `directory ${entry.mode}`;
    case "uncaptured":
      return `uncaptured ${entry.stamp}`;
  }
}

export function same(a: PathState | undefined, b: PathState | undefined): boolean {
  return a === b || entryKey(a) === entryKey(b);
}

export function blobsOf(entries: ReadonlyArray<PathState | undefined>): Array<string> {
  return entries.flatMap((entry) => (entry?.kind === "file" ? [entry.id] : []));
}

/** A restore writes here first, and then renames. Snapshots leave such names out. */
export function temporaryName(undoId: string): string {
  return `.belay-undo-${undoId}.tmp`;
}

export function isTemporaryName(name: string): boolean {
  return name.startsWith(".belay-undo-") && name.endsWith(".tmp");
}
