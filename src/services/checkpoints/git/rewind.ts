// `--git`: plans how the repositories go back, and carries that out. Only this file writes into a `.git` that exists.
import * as Effect from "effect/Effect";
import { type GitPlan, nextStashAction, planGit, type Reversible } from "../../../domain/checkpoints/git/plan.ts";
import {
  type GitMove,
  type GitState,
  OPERATION_REFS,
  sameCheckout,
  sameStash,
  shortRef,
  type SlotChange,
  stashesNotIn,
  slotNames,
} from "../../../domain/checkpoints/git/state.ts";
import { ancestors, child, parent } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git, GitError, type GitStates } from "../../ports/git.ts";
import { gitDirectories } from "../../project/git-directories.ts";
import { peekLink } from "../../project/peek.ts";
import { stored } from "../store/store.ts";
import { type GitStateNeeds, readState } from "./read-state.ts";

const isRef = ({ name }: SlotChange): boolean => OPERATION_REFS.includes(name);
const refuse = (message: string): Effect.Effect<never, GitError> => Effect.fail(new GitError({ message }));

const statesOrRefusal: Effect.Effect<GitStates, GitError, Git> = Git.use(({ states }) =>
  states === undefined
    ? refuse("this host's Git layer cannot write, so --git is not available")
    : Effect.succeed(states),
);

/** What the index holds now at the names of these slots. */
const entriesAt = Effect.fnUntraced(function* (repository: string, slots: ReadonlyArray<SlotChange>) {
  const wanted = new Set(slotNames(slots));
  const all = wanted.size === 0 ? [] : yield* (yield* statesOrRefusal).staged(repository, undefined);
  return new Map(all.flatMap(({ name, after }) => (wanted.has(name) && after !== undefined ? [[name, after]] : [])));
});

/** Fails while another git is at work in the repository, so that an undo stops before it changes any file. */
export const requireUnlocked = Effect.fnUntraced(function* ({
  repository,
  refs,
}: GitMove): Effect.fn.Return<void, GitError, Files> {
  const { own, common } = yield* gitDirectories(repository);
  const shared = ["packed-refs", "reftable/tables.list", "refs/stash", ...slotNames(refs)];
  for (const path of [child(own, "index"), child(own, "HEAD"), ...shared.map((name) => child(common, name))]) {
    if (yield* peekLink(yield* Files, `${path}.lock`))
      return yield* refuse(`${path}.lock is there. Wait for the git that holds it, or remove it if none is running`);
  }
});

/** `steps` are of one repository, oldest first. */
export const planRewind = Effect.fnUntraced(function* (
  repository: string,
  steps: ReadonlyArray<Reversible>,
): Effect.fn.Return<GitPlan & { readonly now: GitState }, Fault, GitStateNeeds> {
  const states = yield* statesOrRefusal;
  const now = yield* readState(repository);
  const slots = steps.flatMap((step) => step.index);
  const index = yield* entriesAt(repository, slots);
  const commits = steps.flatMap(({ made = [] }) => made.map(({ id }) => id));
  const pushed = new Set(yield* states.pushed(repository, commits));
  const checkedOut = new Set(yield* states.checkedOutElsewhere(repository));
  return { ...planGit(steps, { ...now, repository, index, pushed, checkedOut }), now };
});

/** The slots that are not yet at their `after`. One that is at neither side has been changed by someone else. */
function stillToDo(
  slots: ReadonlyArray<SlotChange>,
  now: ReadonlyMap<string, string>,
): Effect.Effect<Array<SlotChange>, GitError> {
  const left = slots.filter(({ name, after }) => now.get(name) !== after);
  const changed = left.find(({ name, before }) => now.get(name) !== before);
  return changed === undefined ? Effect.succeed(left) : refuse(`${shortRef(changed.name)} changed during the undo`);
}

/** No command of git's begins a merge or a rebase in its middle, so its own files are put back as they were. */
const setOperation = Effect.fnUntraced(function* (repository: string, slots: ReadonlyArray<SlotChange>) {
  const [files, { own }] = [yield* Files, yield* gitDirectories(repository)];
  for (const { name, after } of slots) {
    const path = child(own, name);
    const bytes = after === undefined ? undefined : yield* stored(after);
    if (after !== undefined && bytes === undefined) return yield* refuse(`${name} is missing from the store`);
    if (bytes !== undefined) yield* Effect.andThen(files.makeDirectory(parent(path)), files.write(path, bytes));
    else {
      yield* files.remove(path);
      for (const above of ancestors(parent(path), own).slice(0, -1)) yield* Effect.ignore(files.removeDirectory(above));
    }
  }
});

const setStash = Effect.fnUntraced(function* (repository: string, { before, after }: NonNullable<GitMove["stash"]>) {
  const states = yield* statesOrRefusal;
  // Each round stores or drops one entry, and reads the stash again, since a place means nothing once it has changed.
  for (let round = 0; round <= 2 * (before.length + after.length); round++) {
    const { stash } = yield* states.refs(repository);
    const action = nextStashAction(stash, [...after, ...stashesNotIn(stash, [...before, ...after])]);
    if (action === undefined) return;
    yield* "store" in action ? states.storeStash(repository, action.store) : states.dropStash(repository, action.drop);
  }
  return yield* refuse("the stash changed during the undo");
});

/** Each part is done only if it is not done yet, so a rewind that was killed can be run again. `packs` are our copies. */
export const rewind = Effect.fnUntraced(function* (
  move: GitMove,
  packs: ReadonlyArray<string>,
): Effect.fn.Return<void, Fault, GitStateNeeds> {
  const states = yield* statesOrRefusal;
  const { repository, head, stash } = move;
  for (const id of packs) {
    const pack = yield* stored(id);
    if (pack !== undefined) yield* states.unpack(repository, pack);
  }
  const now = yield* readState(repository);
  const refs = yield* stillToDo(move.refs, now.refs);
  const index = yield* stillToDo(move.index, yield* entriesAt(repository, move.index));
  const operation = move.operation.flatMap((slot) => {
    const before = now.operation.get(slot.name);
    return before === slot.after ? [] : { ...slot, before };
  });
  const isOnKnownBranch = [head.before.branch, head.after.branch].includes(now.head.branch);
  if (!isOnKnownBranch) return yield* refuse("HEAD changed during the undo");

  const [operationFiles, operationRefs] = [operation.filter((slot) => !isRef(slot)), operation.filter(isRef)];
  // Detaching comes first, while the branch that HEAD is on still gives it a value.
  if (head.after.branch === undefined && (now.head.branch !== undefined || now.head.commit !== head.after.commit))
    yield* states.moveRefs(repository, [{ name: "HEAD", before: head.before.commit, after: head.after.commit }]);
  yield* states.moveRefs(repository, [...refs, ...operationRefs]);
  if (head.after.branch !== undefined && head.after.branch !== now.head.branch)
    yield* states.attachHead(repository, head.after.branch);
  yield* states.setIndex(repository, index);
  yield* setOperation(repository, operationFiles);
  if (stash !== undefined && !sameStash(now.stash, stash.after)) yield* setStash(repository, stash);
  if (!sameCheckout((yield* readState(repository)).head, head.after))
    yield* refuse("HEAD is not where it should be afterwards");
});
