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
] as const;

/** Something is there, but we hold no copy of it. */
export interface Uncaptured {
  readonly kind: "uncaptured";
  readonly reason: (typeof REASONS)[number];
  readonly isFile: boolean;
  /** It survives a move, and differs once the thing is replaced or a file is rewritten. */
  readonly stamp: string;
}

export type Entry =
  | FileEntry
  | ({ readonly kind: "link"; readonly target: string } & Owned)
  | ({ readonly kind: "directory"; readonly mode: number } & Owned)
  | Uncaptured;

/**
 * Why a change is not simply taken back: the file may be live data, it may be the only copy of something uncaptured,
 * another agent seems to have made it or may have, or its call never ended and so `after` says nothing.
 */
export const HOLDS = ["live", "only-copy", "shared", "disputed", "unended"] as const;

export interface Change {
  readonly path: string;
  readonly before?: Entry | undefined;
  readonly after?: Entry | undefined;
  readonly hold?: (typeof HOLDS)[number] | undefined;
}

/** A change that a look at the project found. */
export interface Difference extends Change {
  /** An untracked file that an ignore rule matched before it changed. */
  readonly ignored?: boolean | undefined;
  /** It raised no event, as a write through `mmap` does not, so its time is unknown. */
  readonly silent?: boolean | undefined;
}

/** Equal for two entries that an undo need not tell apart. */
export function keyOf(entry: Entry | undefined): string {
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

export function same(a: Entry | undefined, b: Entry | undefined): boolean {
  return a === b || keyOf(a) === keyOf(b);
}

export function blobsOf(entries: ReadonlyArray<Entry | undefined>): Array<string> {
  return entries.flatMap((entry) => (entry?.kind === "file" ? [entry.id] : []));
}

/** A restore writes here first, and then renames. Snapshots leave such names out. */
export function temporaryName(undoId: string): string {
  return `.belay-undo-${undoId}.tmp`;
}

export function isTemporaryName(name: string): boolean {
  return name.startsWith(".belay-undo-") && name.endsWith(".tmp");
}
