// The reader does no I/O. It yields a question, and whoever drives it resumes it with the answer.

export type EntryKind = "file" | "directory" | "link" | "other";

export interface ListedEntry {
  readonly name: string;
  readonly kind: EntryKind;
}

export type DiskQuestion =
  | { readonly _tag: "Kind"; readonly path: string; readonly follow: boolean }
  | { readonly _tag: "List"; readonly path: string };

/** `kind` answers `Kind`, and `entries` answers `List`. A path that is missing has neither. */
export interface DiskAnswer {
  readonly kind?: EntryKind | undefined;
  readonly entries?: ReadonlyArray<ListedEntry>;
}

export type AskingDisk<A> = Generator<DiskQuestion, A, DiskAnswer>;
