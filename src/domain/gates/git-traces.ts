// What git leaves behind when it runs where a command's text does not show it: in a script, or through an alias.

/** One line of a reflog. */
export interface Move {
  readonly from: string;
  readonly to: string;
  readonly action: string;
}

export function readReflog(text: string): Array<Move> {
  return [...text.matchAll(/^([\da-f]{40,64}) ([\da-f]{40,64}) [^\t\n]*\t?(.*)/gm)].map(
    ([, from = "", to = "", action = ""]) => ({ from, to, action }),
  );
}

/** The commits that may hold the agent's own work: the first that these moves made, and all made after it. */
export function ownCommits(moves: ReadonlyArray<Move>): Set<string> {
  const first = moves.findIndex(({ action }) => /^(?:commit(?! \(merge\))|am)\b/.test(action));
  const later = first < 0 ? [] : moves.slice(first);
  const isVisit = (action: string): boolean => /^(?:checkout|reset):|\(start\):|: Fast-forward$/.test(action);
  return new Set(later.filter(({ action }) => !isVisit(action)).map(({ to }) => to));
}
