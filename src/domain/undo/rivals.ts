// Whose change it is, when another pi was at work while a shell call ran.
import { type Change, keyOf } from "./entry.ts";
import type { JournalRecord } from "./journal.ts";
import type { Step } from "./segments.ts";

interface Span {
  readonly journal: string;
  readonly from: number;
  readonly at: number;
}

export interface Rivals {
  /** Who saw a change, by its path and result. */
  readonly sightings: ReadonlyMap<string, ReadonlyArray<Span & { readonly wide: boolean }>>;
  /** Whose command says that it writes a path. */
  readonly claims: ReadonlyMap<string, ReadonlyArray<Span>>;
}

const sightingKey = ({ path, after }: Change): string => `${path}\0${keyOf(after)}`;
const holds = (outer: Omit<Span, "journal">, inner: Omit<Span, "journal">): boolean =>
  outer.from < inner.from && outer.at > inner.at;

function add<A>(index: Map<string, Array<A>>, keys: ReadonlyArray<string>, value: A): void {
  for (const key of keys) {
    const others = index.get(key);
    if (others === undefined) index.set(key, [value]);
    else others.push(value);
  }
}

export function rivalsIn(journals: ReadonlyArray<{ name: string; records: ReadonlyArray<JournalRecord> }>): Rivals {
  const [sightings, claims] = [new Map<string, Array<Span & { wide: boolean }>>(), new Map<string, Array<Span>>()];
  for (const { name: journal, records } of journals) {
    const ends = new Map<string, number>();
    for (const record of records.toReversed()) {
      const { t, at } = record;
      if (t === "undo") add(sightings, record.changes.map(sightingKey), { journal, from: at, at, wide: false });
      if (t === "step") {
        add(sightings, record.changes.map(sightingKey), { journal, from: record.from, at, wide: record.wide });
        if (record.ends !== undefined) ends.set(`${record.run} ${record.ends}`, at);
      }
      // A call with no end may have died long ago, so it claims only the moment of its start.
      if (t === "call")
        add(claims, record.writes ?? [], { journal, from: at, at: ends.get(`${record.run} ${record.call}`) ?? at });
    }
  }
  return { sightings, claims };
}

/** An edit or an undo is proof. Next counts what the commands say that they write, and then which was the shorter. */
export function markRivalry(step: Step, journal: string, { sightings, claims }: Rivals): Step {
  const overlaps = ({ from, at }: Span): boolean => from < step.at && at > step.from;
  const mark = (change: Change): Change => {
    const others = sightings.get(sightingKey(change))?.filter((seen) => seen.journal !== journal && overlaps(seen));
    const claimants = claims.get(change.path)?.filter(overlaps) ?? [];
    const isOurs = claimants.some((claim) => claim.journal === journal);
    const isTheirs = claimants.some((claim) => claim.journal !== journal);
    if (others?.some(({ wide }) => !wide) === true) return { ...change, hold: "shared" };
    if (isOurs !== isTheirs) return isOurs ? change : { ...change, hold: "shared" };
    if (others === undefined || others.every((other) => holds(other, step))) return change;
    return { ...change, hold: others.some((other) => holds(step, other)) ? "shared" : "disputed" };
  };
  return step.wide ? { ...step, changes: step.changes.map(mark) } : step;
}
