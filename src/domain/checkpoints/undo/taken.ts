// Which changes stand undone. Reversing an undo makes what it took back stand again.
import type { History, RecordedRun, Undo } from "../store/history.ts";

export interface Taken {
  has(id: string, path: string): boolean;
  /** The undo that took it back. */
  takerOf(id: string, path: string): Undo | undefined;
  statusOf(entry: RecordedRun | Undo): "standing" | "partly undone" | "undone";
}

/** `undefined` is for what stands. */
interface Marks {
  readonly whole: Undo | undefined;
  readonly paths: Map<string, Undo | undefined>;
}

type Paths = ReadonlyArray<string> | undefined;

function intersect(a: Paths, b: Paths): Paths {
  if (a === undefined || b === undefined) return a ?? b;
  const inB = new Set(b);
  return a.filter((path) => inB.has(path));
}

export function takenIn({ undos }: History): Taken {
  const marks = new Map<string, Marks>();
  /** An undo comes into force, or goes out of it, at these paths. */
  const apply = (undo: Undo, at: Paths, isInForce: boolean): void => {
    for (const take of undo.takes) {
      const paths = intersect(take.paths, at);
      const taker = isInForce === (take.back === true) ? undefined : undo;
      const own = paths === undefined ? { whole: taker, paths: new Map() } : marks.get(take.id);
      const next = own ?? { whole: undefined, paths: new Map() };
      for (const path of paths ?? []) next.paths.set(path, taker);
      marks.set(take.id, next);
      const reversed = undos.get(take.id);
      if (reversed !== undefined) apply(reversed, paths, !isInForce);
    }
  };
  for (const undo of [...undos.values()].sort((a, b) => a.at - b.at)) if (undo.finished) apply(undo, undefined, true);

  const takerOf = (id: string, path: string): Undo | undefined => {
    const own = marks.get(id);
    return own?.paths.has(path) === true ? own.paths.get(path) : own?.whole;
  };
  const has = (id: string, path: string): boolean => takerOf(id, path) !== undefined;
  return {
    has,
    takerOf,
    statusOf: (entry) => {
      if (!marks.has(entry.id)) return "standing";
      const states = entry.changes.map(({ path }) => has(entry.id, path));
      if (entry._tag === "Run" && entry.unended.length > 0) states.push(marks.get(entry.id)?.whole !== undefined);
      if (!states.includes(true)) return "standing";
      return states.includes(false) ? "partly undone" : "undone";
    },
  };
}
