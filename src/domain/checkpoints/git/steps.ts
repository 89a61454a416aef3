// From a repository's state before and after a command to the record of what the command did, and what it may not have.
import type { GitCommand } from "../../shell/script.ts";
import { explainsHead, type HeadMove, mayChangeRef, mayChangeStash } from "./commands.ts";
import {
  type GitState,
  type GitStep,
  isEmptyMove,
  sameCheckout,
  sameStash,
  type SlotChange,
  slotChanges,
  slotNames,
} from "./state.ts";

/** The times are added when the call's record ends. */
export type UntimedStep = Omit<GitStep, "from" | "at">;

/** The optional fields are learnt only for a command whose text runs git. */
export interface Observed extends Pick<GitStep, "repository" | "command"> {
  readonly applied?: GitStep["applied"];
  readonly commands: ReadonlyArray<GitCommand>;
  readonly before: GitState;
  readonly after: GitState;
  /** What HEAD's reflog gained, oldest first. */
  readonly moves?: ReadonlyArray<HeadMove>;
  /** How the two commits that were checked out differ, as index entries. */
  readonly treeChanges?: ReadonlyArray<SlotChange>;
  /** HEAD now holds commits that it lacked, and that the command did not make. */
  readonly hasGainedCommits?: boolean;
  /** Where HEAD stood when the operation began that was under way. */
  readonly operationStart?: string | undefined;
  /** The files that differed from the index before. */
  readonly dirty?: ReadonlySet<string>;
}

const isOwnEdits = (action: string): boolean => /^(?:commit(?! \((?:merge|cherry-pick)\))|revert|am)\b/.test(action);
/** Whether a reflog entry only went to a commit that was there, as a checkout or a fast-forward does. */
const isVisit = (action: string): boolean =>
  /^(?:checkout|reset|Branch):|^[^:]*\((?:start|finish|abort)\):|: [Ff]ast-forward/.test(action) || action === "";

export function commitsMadeBy(moves: ReadonlyArray<HeadMove>, start: string | undefined): GitStep["made"] {
  return moves.flatMap(({ commit, action }, index) =>
    isVisit(action) ? [] : { id: commit, on: moves[index - 1]?.commit ?? start, isOwnEdits: isOwnEdits(action) },
  );
}

/** A reset that only goes back brings nothing: it discards, and an undo restores the files. */
function broughtBy({ before, after, moves = [], hasGainedCommits, operationStart }: Observed): GitStep["brought"] {
  const to = after.head.commit;
  if (before.head.operation !== undefined && after.head.operation === undefined)
    return to === undefined ? [] : [{ from: operationStart ?? before.head.commit, to }];
  // Until an operation is finished no commit holds what it has brought, and `brought.ts` goes by the files.
  if (after.head.operation !== undefined) return [];
  const found: Array<{ from: string | undefined; to: string }> = [];
  for (const [index, { commit, action }] of moves.entries()) {
    const from = moves[index - 1]?.commit ?? before.head.commit;
    if (isOwnEdits(action) || (action.startsWith("reset:") && !hasGainedCommits)) continue;
    const last = found.at(-1);
    if (last !== undefined && last.to === from) last.to = commit;
    else found.push({ from, to: commit });
  }
  return found.filter((move) => move.from !== move.to);
}

function indexChanges({ before, after, treeChanges = [] }: Observed): Array<SlotChange> {
  const entriesOf = (own: GitState, other: GitState, side: "before" | "after"): Map<string, string | undefined> =>
    new Map([
      ...other.staged.map((slot) => [slot.name, slot.before] as const),
      ...treeChanges.map((slot) => [slot.name, slot[side]] as const),
      ...own.staged.map((slot) => [slot.name, slot.after] as const),
    ]);
  return slotChanges(entriesOf(before, after, "before"), entriesOf(after, before, "after"));
}

/** At most two steps: the command's own, and one with what it could not have done. */
export function stepsOf(seen: Observed): Array<UntimedStep> {
  const { repository, command, commands, before, after, moves = [], treeChanges = [], applied = [], dirty } = seen;
  const isHeadOwn = commands.length > 0 && (sameCheckout(before.head, after.head) || explainsHead(commands, moves));
  const isNamed = mayChangeRef(commands, moves);
  const isRefOwn = ({ name }: SlotChange): boolean =>
    name === before.head.branch || name === after.head.branch ? isHeadOwn : isNamed(name);
  const refs = slotChanges(before.refs, after.refs);
  const stash = sameStash(before.stash, after.stash) ? undefined : { before: before.stash, after: after.stash };
  const index = isHeadOwn ? indexChanges(seen) : [];
  const kept = new Set([...treeChanges, ...after.staged].map((slot) => `${slot.name} ${slot.after}`));
  const replaced = new Set(slotNames(index));
  // A staged version is lost if the index no longer has it, and neither the file nor a commit holds it.
  const isLost = ({ name, after: entry }: SlotChange): boolean =>
    entry !== undefined && dirty?.has(name) === true && replaced.has(name) && !kept.has(`${name} ${entry}`);

  const stepOf = (isOwn: boolean): UntimedStep => {
    const hasHead = isOwn === isHeadOwn;
    const hasCheckout = isOwn && isHeadOwn;
    return {
      repository,
      command,
      unsure: isOwn ? undefined : true,
      head: { before: hasHead ? before.head : after.head, after: after.head },
      refs: refs.filter((slot) => isRefOwn(slot) === isOwn),
      stash: mayChangeStash(commands) === isOwn ? stash : undefined,
      index: hasCheckout ? index : [],
      operation: hasCheckout ? slotChanges(before.operation, after.operation) : [],
      made: hasCheckout ? commitsMadeBy(moves, before.head.commit) : [],
      brought: hasCheckout ? broughtBy(seen) : [],
      applied: isOwn ? applied : [],
      unstaged: hasCheckout ? slotNames(before.staged.filter(isLost)) : [],
    };
  };
  return [stepOf(true), stepOf(false)].filter(
    (step) => !isEmptyMove(step) || step.applied.length + step.made.length > 0,
  );
}
