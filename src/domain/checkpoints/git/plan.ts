// What taking back the agent's git commands means for a repository as it is now.
import { oneLine } from "../../text/text.ts";
import {
  type Checkout,
  type GitMove,
  type GitState,
  type GitStep,
  sameCheckout,
  sameStash,
  shortRef,
  type SlotChange,
  slotChanges,
  type StashEntry,
  stashesNotIn,
  touchesCheckout,
} from "./state.ts";

/** A command's step, or the move of an earlier undo, which makes no commits. */
export type Reversible = GitMove & Partial<Pick<GitStep, "made">>;

export interface RepositoryNow extends GitState {
  readonly repository: string;
  /** The entries at the names that the steps changed. */
  readonly index: ReadonlyMap<string, string>;
  /** The branches that other working trees have checked out. */
  readonly checkedOut: ReadonlySet<string>;
  /** Those of the steps' own commits that a remote's branch holds. */
  readonly pushed: ReadonlySet<string>;
}

export interface GitRemark {
  /** A branch, a tag, `HEAD`, or a staged file. */
  readonly what: string;
  readonly why: string;
}

export interface GitPlan {
  /** `before` is what is there now. */
  readonly move: GitMove;
  /** The steps whose change of HEAD and the index goes back. */
  readonly checkoutsBack: ReadonlySet<Reversible>;
  readonly kept: ReadonlyArray<GitRemark>;
}

/** The stash without a step's change of it, around what others have stashed and dropped since. */
function stashBefore(
  { before, after }: NonNullable<GitMove["stash"]>,
  now: ReadonlyArray<StashEntry>,
): ReadonlyArray<StashEntry> {
  if (sameStash(now, after)) return before;
  return [...stashesNotIn(before, stashesNotIn(after, now)), ...stashesNotIn(now, [...before, ...after])];
}

/** Takes the steps back one by one, the latest first, on a copy of the state. */
export function planGit(steps: ReadonlyArray<Reversible>, now: RepositoryNow): GitPlan {
  const refs = new Map<string, string | undefined>(now.refs);
  const index = new Map<string, string | undefined>(now.index);
  const operation = new Map<string, string | undefined>(now.operation);
  let { head, stash } = now;
  const kept = new Map<string, string>();
  const checkoutsBack = new Set<Reversible>();
  const keep = (what: string, why: string): void => {
    if (!kept.has(what)) kept.set(what, why);
  };

  const whyRefStays = ({ name, before, after }: SlotChange, { made = [] }: Reversible): string | undefined => {
    if (refs.get(name) === before) return undefined;
    if (refs.get(name) !== after) return "it has moved since";
    if (now.checkedOut.has(name)) return "another working tree has it checked out";
    const isPushed = name.startsWith("refs/heads/") && made.some(({ id }) => now.pushed.has(id));
    return isPushed ? "the agent's commit on it was pushed" : undefined;
  };

  const whyCheckoutStays = (step: Reversible, own: ReadonlyArray<SlotChange>): GitRemark | undefined => {
    const { before, after } = step.head;
    const name = (checkout: Checkout): string => shortRef(checkout.branch ?? "HEAD");
    if (head.branch !== after.branch && head.branch !== before.branch)
      return { what: "HEAD", why: `it is on ${oneLine(name(head))} now` };
    if (head.operation !== after.operation && head.operation !== before.operation)
      return {
        what: "HEAD",
        why: head.operation ? `a ${head.operation} is under way` : `its ${after.operation} has ended since`,
      };
    if (!sameCheckout(head, after) && !sameCheckout(head, before))
      return { what: name(head), why: "it has moved since" };
    for (const slot of own) {
      const why = whyRefStays(slot, step);
      if (why !== undefined) return { what: shortRef(slot.name), why };
    }
    if (before.branch === undefined || before.branch === head.branch) return undefined;
    if (now.checkedOut.has(before.branch))
      return { what: name(before), why: "another working tree has it checked out" };
    const isAsLeft = own.some((slot) => slot.name === before.branch) || refs.get(before.branch) === before.commit;
    return isAsLeft ? undefined : { what: name(before), why: "it has moved since, so HEAD does not go back to it" };
  };

  let isCheckoutStuck = false;
  for (const step of steps.toReversed()) {
    const own = step.refs.filter(({ name }) => name === step.head.before.branch || name === step.head.after.branch);
    const obstacle: GitRemark | undefined =
      touchesCheckout(step) && !isCheckoutStuck ? whyCheckoutStays(step, own) : undefined;
    if (obstacle !== undefined) keep(obstacle.what, obstacle.why);
    // The index and the files of an earlier step belong to the commit that it left checked out.
    isCheckoutStuck ||= obstacle !== undefined;
    const goesBack = !isCheckoutStuck && touchesCheckout(step);
    if (goesBack) head = step.head.before;
    if (!isCheckoutStuck) checkoutsBack.add(step);
    for (const { name, before, after } of goesBack ? step.index : []) {
      if (index.get(name) === after) index.set(name, before);
      else if (index.get(name) !== before) keep(name, "it was staged anew since");
    }
    for (const { name, before } of goesBack ? step.operation : []) operation.set(name, before);
    for (const slot of step.refs) {
      const isUnderHead =
        slot.name === head.branch && !(goesBack && own.includes(slot)) && refs.get(slot.name) !== slot.before;
      const why = whyRefStays(slot, step) ?? (isUnderHead ? "it is checked out" : undefined);
      if (why === undefined) refs.set(slot.name, slot.before);
      else keep(shortRef(slot.name), why);
    }
    if (step.stash !== undefined) stash = stashBefore(step.stash, stash);
  }

  const move = {
    repository: now.repository,
    head: { before: now.head, after: head },
    refs: slotChanges(now.refs, refs),
    stash: sameStash(now.stash, stash) ? undefined : { before: now.stash, after: stash },
    index: slotChanges(now.index, index),
    operation: slotChanges(now.operation, operation),
  };
  return { move, checkoutsBack, kept: Array.from(kept, ([what, why]) => ({ what, why })) };
}

/**
 * The next thing to do to make the stash `wanted`. git adds only on top, so an entry is stored again above before its
 * older place is dropped: at no moment does the stash lack one that is wanted. Places count from the latest.
 */
export function nextStashAction(
  now: ReadonlyArray<StashEntry>,
  wanted: ReadonlyArray<StashEntry>,
): { readonly store: StashEntry } | { readonly drop: number } | undefined {
  const matched = new Set<number>();
  for (const [place, { id }] of now.entries()) if (id === wanted[matched.size]?.id) matched.add(place);
  const store = wanted[matched.size];
  if (store !== undefined) return { store };
  const surplus = now.findLastIndex((_, place) => !matched.has(place));
  return surplus < 0 ? undefined : { drop: now.length - 1 - surplus };
}
