/** Lines `first` to `last`, counted from 1, both included. */
export type Range = readonly [first: number, last: number];

/** At line `at` of the old text, `removed` lines gave way to `added` ones. */
export type Splice = readonly [at: number, removed: number, added: number];

/** Sorted, with neighbours joined and empty ranges dropped. */
export function merge(ranges: ReadonlyArray<Range>): ReadonlyArray<Range> {
  const merged: Array<Range> = [];
  for (const [first, last] of ranges.filter(([a, b]) => a <= b).sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous === undefined || first > previous[1] + 1) merged.push([first, last]);
    else merged[merged.length - 1] = [previous[0], Math.max(previous[1], last)];
  }
  return merged;
}

/** What `ranges` leave out of `within`. */
export function missing(ranges: ReadonlyArray<Range>, [from, to]: Range): ReadonlyArray<Range> {
  const gaps: Array<Range> = [];
  let next = from;
  for (const [first, last] of merge(ranges)) {
    gaps.push([next, Math.min(first - 1, to)]);
    next = Math.max(next, last + 1);
  }
  return merge([...gaps, [next, to]]);
}

/**
 * Where seen lines are after the splices, which are in order. New lines count as seen when the lines that they
 * replace were, or, where nothing is replaced, a line next to them.
 */
export function follow(seen: ReadonlyArray<Range>, splices: ReadonlyArray<Splice>): ReadonlyArray<Range> {
  const moved: Array<Range> = [];
  let next = 1;
  let shift = 0;
  const keepUpTo = (last: number): void => {
    for (const [a, b] of seen) moved.push([Math.max(a, next) + shift, Math.min(b, last) + shift]);
  };
  const wasSeen = (range: Range): boolean => missing(seen, range).length === 0;
  for (const [at, removed, added] of splices) {
    keepUpTo(at - 1);
    const replacesSeen = removed > 0 ? wasSeen([at, at + removed - 1]) : wasSeen([at - 1, at - 1]) || wasSeen([at, at]);
    if (replacesSeen) moved.push([at + shift, at + shift + added - 1]);
    next = at + removed;
    shift += added - removed;
  }
  keepUpTo(Infinity);
  return merge(moved);
}
