// The reader does no I/O. It yields a question, and whoever drives it replies before resuming it.

export type EntryKind = "file" | "directory" | "link" | "other";

export interface ListedEntry {
  readonly name: string;
  readonly kind: EntryKind;
}

export type DiskQuestion =
  | { readonly _tag: "Kind"; readonly path: string; readonly follow: boolean; reply(kind: EntryKind | undefined): void }
  | { readonly _tag: "List"; readonly path: string; reply(entries: ReadonlyArray<ListedEntry>): void };

export type AskingDisk<A> = Generator<DiskQuestion, A, void>;

/** `undefined` if the question gets no reply. */
export function* ask<A>(question: (reply: (answer: A) => void) => DiskQuestion): AskingDisk<A | undefined> {
  let answer: A | undefined;
  yield question((given) => {
    answer = given;
  });
  return answer;
}
