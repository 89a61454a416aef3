/** A small seeded generator (mulberry32), so that a failing case can be run again from its seed. */
export function seeded(seed: number) {
  let state = seed >>> 0;
  const next = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let t = Math.imul(state ^ (state >>> 15), state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit: number) => Math.floor(next() * limit);
  return {
    below,
    chance: (probability: number) => next() < probability,
    pick: <A>(items: ReadonlyArray<A>): A => items[below(items.length)]!,
    many: <A>(most: number, make: () => A): Array<A> => Array.from({ length: below(most + 1) }, make),
  };
}

export type Random = ReturnType<typeof seeded>;
