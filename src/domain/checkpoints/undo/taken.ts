// Which changes stand undone, path by path. Reversing an undo makes what it took back stand again.
import { type PathChange, mayBeAgents } from "../entry.ts";
import { GIT_PATH } from "../git/state.ts";
import type { History, RecordedUndo, HistoryEntry } from "../store/history.ts";

export interface Taken {
  has(id: string, path: string): boolean;
  /** The undo that took it back. */
  takerOf(id: string, path: string): RecordedUndo | undefined;
  /** An undo of all of it is in force, and has named whatever it left. */
  wasTakenWhole(id: string): boolean;
  statusOf(entry: HistoryEntry): "standing" | "partly undone" | "undone";
}

/** The undo that took an entry back whole, and the exceptions by path. `undefined` means that the change stands. */
interface Takers {
  readonly whole: RecordedUndo | undefined;
  readonly paths: Map<string, RecordedUndo | undefined>;
}

/** The listed `paths`, or all, less the exceptions. */
interface Extent {
  readonly paths?: ReadonlyArray<string> | undefined;
  readonly except?: ReadonlyArray<string> | undefined;
}

function intersect(a: Extent, b: Extent): Extent {
  const except = new Set([...(a.except ?? []), ...(b.except ?? [])]);
  const inB = b.paths && new Set(b.paths);
  const paths = (a.paths ?? b.paths)?.filter((path) => !except.has(path) && inB?.has(path) !== false);
  return paths === undefined ? { except: [...except] } : { paths };
}

/** The paths that decide whether an entry is undone: its plain files, or else its directories, or else what is held. */
function tellingPaths(entry: HistoryEntry): Array<string> {
  const canGoBack = ({ hold, before, after }: PathChange): boolean =>
    hold === undefined && before?.kind !== "uncaptured" && after?.kind !== "uncaptured";
  const plain = entry.changes.filter(canGoBack);
  const files = plain.filter(({ before, after }) => (after ?? before)?.kind !== "directory");
  const changes = [files, plain, entry.changes.filter(mayBeAgents)].find(({ length }) => length > 0) ?? [];
  return changes.length > 0 || (entry.git?.length ?? 0) === 0 ? changes.map(({ path }) => path) : [GIT_PATH];
}

export function takenIn({ undos }: Pick<History, "undos">): Taken {
  const marks = new Map<string, Takers>();
  const takerOf = (id: string, path: string): RecordedUndo | undefined => {
    const own = marks.get(id);
    return own?.paths.has(path) === true ? own.paths.get(path) : own?.whole;
  };
  /** An undo comes into force, or goes out of it, within an extent. */
  const apply = (undo: RecordedUndo, within: Extent, isInForce: boolean): void => {
    for (const take of undo.takes) {
      const extent = intersect(take, within);
      const taker = isInForce === (take.back === true) ? undefined : undo;
      const own = extent.except
        ? { whole: taker, paths: new Map(extent.except.map((path) => [path, takerOf(take.id, path)])) }
        : (marks.get(take.id) ?? { whole: undefined, paths: new Map() });
      for (const path of extent.paths ?? []) own.paths.set(path, taker);
      marks.set(take.id, own);
      const reversed = undos.get(take.id);
      if (reversed !== undefined) apply(reversed, extent, !isInForce);
    }
  };
  for (const undo of undos.values()) if (undo.finished) apply(undo, {}, true);

  const has = (id: string, path: string): boolean => takerOf(id, path) !== undefined;
  const wasTakenWhole = (id: string): boolean => marks.get(id)?.whole !== undefined;
  return {
    has,
    takerOf,
    wasTakenWhole,
    statusOf: (entry) => {
      if (!marks.has(entry.id)) return "standing";
      const states = tellingPaths(entry).map((path) => has(entry.id, path));
      if (entry._tag === "Run" && entry.unended.length > 0) states.push(wasTakenWhole(entry.id));
      if (entry._tag === "Run" && entry.isTrimmed === true) states.push(true);
      if (!states.includes(true)) return wasTakenWhole(entry.id) ? "partly undone" : "standing";
      return states.includes(false) ? "partly undone" : "undone";
    },
  };
}
