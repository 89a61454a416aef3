/** Lines `first` to `last`, counted from 1, both included. */
export type Range = readonly [first: number, last: number];

/** At line `at` of the old text, `removed` lines gave way to `added` ones. */
export type Splice = readonly [at: number, removed: number, added: number];

/** Sorted, with neighbours joined and empty ranges dropped. */
export function mergeRanges(ranges: ReadonlyArray<Range>): ReadonlyArray<Range> {
  const filled = ranges.filter((range) => range[0] <= range[1]);
  if (filled.length <= 1) return filled;
  const merged: Array<Range> = [];
  for (const range of filled.sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous === undefined || range[0] > previous[1] + 1) merged.push(range);
    else merged[merged.length - 1] = [previous[0], Math.max(previous[1], range[1])];
  }
  return merged;
}

/** The lines of `ranges` that are not in `others`. */
export function without(ranges: ReadonlyArray<Range>, others: ReadonlyArray<Range>): ReadonlyArray<Range> {
  const cuts = mergeRanges(others);
  const left: Array<Range> = [];
  let index = 0;
  for (const [first, last] of mergeRanges(ranges)) {
    let next = first;
    for (let cut = cuts[index]; cut !== undefined && cut[0] <= last; cut = cuts[++index]) {
      left.push([next, cut[0] - 1]);
      next = Math.max(next, cut[1] + 1);
      // It may reach into the next range too.
      if (cut[1] > last) break;
    }
    if (next < Infinity) left.push([next, last]);
  }
  return mergeRanges(left);
}

/** Where those of the lines are that the splices, which are in order, left alone. */
export function untouched(ranges: ReadonlyArray<Range>, splices: ReadonlyArray<Splice>): ReadonlyArray<Range> {
  const moved: Array<Range> = [];
  let next = 1;
  let shift = 0;
  const keepUpTo = (last: number): void => {
    for (const [a, b] of ranges)
      if (a <= last && b >= next) moved.push([Math.max(a, next) + shift, Math.min(b, last) + shift]);
  };
  for (const [at, removed, added] of splices) {
    keepUpTo(at - 1);
    next = at + removed;
    shift += added - removed;
  }
  keepUpTo(Infinity);
  return mergeRanges(moved);
}

/**
 * Where seen lines are after splices that the model made or was shown. New lines count as seen when the lines that
 * they replace were, or, where nothing is replaced, a line next to them.
 */
export function rangesAfter(seen: ReadonlyArray<Range>, splices: ReadonlyArray<Splice>): ReadonlyArray<Range> {
  const joined = mergeRanges(seen);
  const wasSeen = (first: number, last = first): boolean => joined.some(([a, b]) => a <= first && last <= b);
  const moved = [...untouched(joined, splices)];
  let shift = 0;
  for (const [at, removed, added] of splices) {
    const replacesSeen = removed > 0 ? wasSeen(at, at + removed - 1) : wasSeen(at - 1) || wasSeen(at);
    if (replacesSeen) moved.push([at + shift, at + shift + added - 1]);
    shift += added - removed;
  }
  return mergeRanges(moved);
}
