// What git leaves behind when it runs where a command's text does not show it: in a script, or through an alias.

/** One entry of a reflog. */
export interface ReflogMove {
  readonly commit: string;
  readonly action: string;
}

/** What a reflog has gained, oldest first. Both lists are newest first, and either may have lost its oldest entries. */
export function movesSince(before: ReadonlyArray<ReflogMove>, now: ReadonlyArray<ReflogMove>): Array<ReflogMove> {
  const isSame = (one: ReflogMove, other: ReflogMove | undefined): boolean =>
    other === undefined || (one.commit === other.commit && one.action === other.action);
  const gained = now.findIndex(
    (_, skipped) => before.length > 0 && before.every((old, at) => isSame(old, now[skipped + at])),
  );
  return now.slice(0, gained < 0 ? now.length : gained).reverse();
}

/** Whether a move put the working tree's own content into a commit. */
export function isOwnWork(action: string): boolean {
  return /^(?:commit(?! \(merge\))|am)\b/.test(action);
}

/** The commits that may hold the agent's own work: the first that these moves made, and all made after it. */
export function ownCommits(moves: ReadonlyArray<ReflogMove>): Set<string> {
  const first = moves.findIndex(({ action }) => isOwnWork(action));
  const later = first < 0 ? [] : moves.slice(first);
  const isVisit = (action: string): boolean => /^(?:checkout|reset):|\(start\):|: Fast-forward$/.test(action);
  return new Set(later.filter(({ action }) => !isVisit(action)).map(({ commit }) => commit));
}
