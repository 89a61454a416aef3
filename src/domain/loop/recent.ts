/** The histories of this many calls or files are kept. */
const MOST_REMEMBERED = 500;

/** A copy with these entries as its newest. `undefined` removes one. */
export function withEntries<V>(
  map: ReadonlyMap<string, V>,
  entries: ReadonlyArray<readonly [string, V | undefined]>,
): ReadonlyMap<string, V> {
  if (entries.every(([key, value]) => map.get(key) === value)) return map;
  const next = new Map(map);
  for (const [key, value] of entries) {
    next.delete(key);
    if (value !== undefined) next.set(key, value);
  }
  return next.size > MOST_REMEMBERED ? new Map([...next].slice(-MOST_REMEMBERED)) : next;
}
