// A repository's state as ids, and a move from one state to another. Names of files are from the repository's top.
import * as Schema from "effect/Schema";
import { Boolean as Flag, Number, optional, String as Text, Struct } from "effect/Schema";

/** What is checked out. With no `branch` HEAD is detached, and with no `commit` it is unborn. */
const Checkout = Struct({
  branch: optional(Text),
  commit: optional(Text),
  /** `merge`, `rebase` or the like, while one waits to be finished. */
  operation: optional(Text),
});
export type Checkout = typeof Checkout.Type;

const StashEntry = Struct({ id: Text, message: Text });
export type StashEntry = typeof StashEntry.Type;

/** A side is left out where there was no such ref, index entry or file. */
const Slot = Struct({ name: Text, before: optional(Text), after: optional(Text) });
export type SlotChange = typeof Slot.Type;

const moveFields = {
  repository: Text,
  head: Struct({ before: Checkout, after: Checkout }),
  /** Branches and tags, by their full names. */
  refs: Schema.Array(Slot),
  /** Oldest first. It is left out if the stash is the same. */
  stash: optional(Struct({ before: Schema.Array(StashEntry), after: Schema.Array(StashEntry) })),
  /** An entry is `mode id`, or `mode id stage` for each side of a conflict, joined by commas, or `INTENT_TO_ADD`. */
  index: Schema.Array(Slot),
  /** What git keeps of an operation under way: its files by their ids in our store, and `OPERATION_REFS` by commit. */
  operation: Schema.Array(Slot),
  /** The id in our store of a git pack with what only `before` held, which `git gc` would remove. */
  pack: optional(Text),
};
export const GitMove = Struct(moveFields);
export type GitMove = typeof GitMove.Type;

/** What one command did to a repository, between the times `from` and `at`. */
export const GitStep = Struct({
  ...moveFields,
  from: Number,
  at: Number,
  command: Text,
  /** The command's text runs no git that could have done it. */
  unsure: optional(Flag),
  /** The commits that it made, each with the commit that was checked out before. */
  made: Schema.Array(Struct({ id: Text, on: optional(Text), isOwnEdits: Flag })),
  /** The moves of HEAD that brought others' work into the files, as a pull or a switch does. */
  brought: Schema.Array(Struct({ from: optional(Text), to: Text })),
  /** The stashes whose work it put into the files. */
  applied: Schema.Array(Struct({ id: Text, names: Schema.Array(Text) })),
  /** The index entries that were staged before and are not any more. */
  unstaged: Schema.Array(Text),
});
export type GitStep = typeof GitStep.Type;

export interface GitRefs {
  readonly head: Checkout;
  readonly refs: ReadonlyMap<string, string>;
  readonly stash: ReadonlyArray<StashEntry>;
}

export interface GitState extends GitRefs {
  /** Where the index differs from HEAD: `before` is HEAD's entry, and `after` the index's. */
  readonly staged: ReadonlyArray<SlotChange>;
  readonly operation: ReadonlyMap<string, string>;
}

export const INTENT_TO_ADD = "intent";
/** With reftable these are no files, so they are read and written as refs. */
export const OPERATION_REFS: ReadonlyArray<string> = [
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "REBASE_HEAD",
  "MERGE_AUTOSTASH",
];
export const OPERATION_FILES: ReadonlyArray<string> =
  "rebase-merge rebase-apply sequencer MERGE_HEAD MERGE_MSG MERGE_MODE SQUASH_MSG".split(" ");
const OPERATION_MARKS = {
  rebase: /^rebase-/,
  merge: /^(?:MERGE_HEAD|SQUASH_MSG)$/,
  "cherry-pick": /^CHERRY_PICK_HEAD$/,
  revert: /^REVERT_HEAD$/,
};

/** Stands among the paths of an undo for all that a run did to git. No real path is spelled so. */
export const GIT_PATH = "git:";

export function operationIn(names: ReadonlyArray<string>): string | undefined {
  return Object.entries(OPERATION_MARKS).find(([, mark]) => names.some((name) => mark.test(name)))?.[0];
}

export function sameCheckout(a: Checkout, b: Checkout): boolean {
  return a.branch === b.branch && a.commit === b.commit && a.operation === b.operation;
}

export function sameStash(a: ReadonlyArray<StashEntry>, b: ReadonlyArray<StashEntry>): boolean {
  return a.length === b.length && a.every(({ id }, index) => id === b[index]?.id);
}

/** The entries of `a` that `b` lacks. */
export function stashesNotIn(a: ReadonlyArray<StashEntry>, b: ReadonlyArray<StashEntry>): Array<StashEntry> {
  return a.filter(({ id }) => !b.some((other) => other.id === id));
}

export function droppedStashes({ stash }: GitMove): Array<StashEntry> {
  return stash === undefined ? [] : stashesNotIn(stash.before, stash.after);
}

export function addedStashes({ stash }: GitMove): Array<StashEntry> {
  return stash === undefined ? [] : stashesNotIn(stash.after, stash.before);
}

export function slotNames(slots: ReadonlyArray<SlotChange>): Array<string> {
  return slots.map(({ name }) => name);
}

export function slotChanges(
  before: ReadonlyMap<string, string | undefined>,
  after: ReadonlyMap<string, string | undefined>,
): Array<SlotChange> {
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ name, before: before.get(name), after: after.get(name) }))
    .filter((slot) => slot.before !== slot.after);
}

/** Whether a move changed what is checked out or staged, as opposed to other branches and the stash. */
export function touchesCheckout({ head, index, operation }: GitMove): boolean {
  return !sameCheckout(head.before, head.after) || index.length + operation.length > 0;
}

export function isEmptyMove(move: GitMove): boolean {
  return !touchesCheckout(move) && move.refs.length === 0 && move.stash === undefined;
}

/** Whether a step alone makes its run a checkpoint: a new branch or a `git add` does not. */
export function movesOrDrops(step: GitStep): boolean {
  const { head, refs, unstaged } = step;
  const isMoved = !sameCheckout(head.before, head.after) || refs.some(({ before }) => before !== undefined);
  return isMoved || droppedStashes(step).length + unstaged.length > 0;
}

/** The git objects that a move leaves behind. `staged` names the index entries that no commit holds. */
export function objectsLeftBy(move: GitMove, staged: ReadonlyArray<string>): Array<string> {
  const names = new Set(staged);
  const blobs = move.index.flatMap(({ name, before = "" }) =>
    names.has(name) ? (before.match(/(?<!160000 )\b\w{40,}/g) ?? []) : [],
  );
  const detached = move.head.before.branch === undefined ? move.head.before.commit : undefined;
  const commits = [detached, ...move.refs.map(({ before }) => before), ...droppedStashes(move).map(({ id }) => id)];
  return [...new Set([...commits.filter((id) => id !== undefined), ...blobs])];
}

/** What a move needs of our store. */
export function blobsOfMove({ pack, operation }: GitMove): Array<string> {
  const files = operation.filter(({ name }) => !OPERATION_REFS.includes(name));
  return [pack, ...files.flatMap(({ before, after }) => [before, after])].filter((id) => id !== undefined);
}

export function shortRef(name: string): string {
  return name.replace(/^refs\/(?:heads|tags)\//, "");
}
