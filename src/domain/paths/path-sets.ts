// Questions about many paths and their directories. Each directory is handled once, however deep the paths lie.
import { parent } from "./paths.ts";

/** The paths, and every directory above any of them. */
export function withAncestors(paths: Iterable<string>): Set<string> {
  const found = new Set<string>();
  for (const path of paths) for (let at = path; !found.has(at); at = parent(at)) found.add(at);
  return found;
}

/** Tells whether a path is at or below one of `tops`. */
export function below(tops: Iterable<string>): (path: string) => boolean {
  const known = new Map(Array.from(tops, (top) => [top, true]));
  if (known.size === 0) return () => false;
  return (path) => {
    const passed: Array<string> = [];
    let at = path;
    for (; !known.has(at) && parent(at) !== at; at = parent(at)) passed.push(at);
    const isBelow = known.get(at) ?? false;
    for (const directory of passed.slice(1)) known.set(directory, isBelow);
    return isBelow;
  };
}
