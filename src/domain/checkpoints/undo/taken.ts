// Which changes stand undone. Reversing an undo makes what it took back stand again.
import type { History, RecordedRun, Undo } from "../store/history.ts";

export interface Taken {
  has(id: string, path: string): boolean;
  statusOf(entry: RecordedRun | Undo): "standing" | "partly undone" | "undone";
}

interface Marks {
  readonly whole: boolean;
  readonly paths: Map<string, boolean>;
}

type Paths = ReadonlyArray<string> | undefined;

function intersect(a: Paths, b: Paths): Paths {
  if (a === undefined || b === undefined) return a ?? b;
  const inB = new Set(b);
  return a.filter((path) => inB.has(path));
}

export function takenIn({ undos }: History): Taken {
  const marks = new Map<string, Marks>();
  const mark = (id: string, paths: Paths, value: boolean): void => {
    const own = paths === undefined ? { whole: value, paths: new Map() } : marks.get(id);
    const next = own ?? { whole: false, paths: new Map() };
    for (const path of paths ?? []) next.paths.set(path, value);
    marks.set(id, next);
    for (const take of undos.get(id)?.takes ?? []) mark(take.id, intersect(take.paths, paths), !value);
  };
  for (const undo of [...undos.values()].sort((a, b) => a.at - b.at)) {
    if (undo.finished) for (const { id, paths } of undo.takes) mark(id, paths, true);
  }

  const has = (id: string, path: string): boolean => marks.get(id)?.paths.get(path) ?? marks.get(id)?.whole ?? false;
  return {
    has,
    statusOf: (entry) => {
      const states = entry.changes.map(({ path }) => has(entry.id, path));
      if (entry._tag === "Run" && entry.unended.length > 0) states.push(marks.get(entry.id)?.whole ?? false);
      if (!states.includes(true)) return "standing";
      return states.includes(false) ? "partly undone" : "undone";
    },
  };
}
