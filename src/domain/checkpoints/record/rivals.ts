// Whose change it is, when another conversation was at work while a shell call ran.
import { below } from "../../paths/path-sets.ts";
import { type PathChange, type Hold, entryKey, mayBeAgents } from "../entry.ts";
import type { Journal, JournalRecord } from "../store/journal.ts";
import type { RecordedStep } from "../store/segments.ts";

/** A stretch of time in which a conversation did something. */
interface TeamActivity {
  /** A conversation, with the subagents that work for it. */
  readonly team: string;
  readonly from: number;
  readonly to: number;
  /** An edit proves who brought a path to one state, and an undo owns its paths. A look saw changes, and a command ran. */
  readonly kind: "edit" | "undo" | "look" | "command";
  readonly changes: ReadonlyArray<PathChange>;
  /** Of a command: what it plainly writes. */
  readonly writes?: ReadonlyArray<string> | undefined;
  /** Of a command: it may change anything, and has not ended, so its changes are not on record. */
  readonly isUnheard?: boolean | undefined;
}

/** Gives the deeds that overlap a stretch of time. */
export type Rivals = (from: number, to: number) => ReadonlyArray<TeamActivity>;

function deedsIn(
  { name, records, isAtWork }: Journal,
  teamOf: (journal: string, run?: string) => string,
): Array<TeamActivity> {
  const deeds: Array<TeamActivity> = [];
  const ends = new Map<string, number>();
  let next: JournalRecord | undefined;
  /** Work that was begun before this moment, and has no end on record, was over by then. */
  let overBy = isAtWork === true ? Infinity : undefined;
  for (const record of records.toReversed()) {
    const { t, at } = record;
    const team = teamOf(name, "run" in record ? record.run : undefined);
    if (t === "finish") overBy = at;
    if (t === "undone") ends.set(record.id, at);
    if (t === "undo") {
      const to = ends.get(record.id) ?? next?.at ?? overBy ?? at;
      deeds.push({ team, kind: "undo", from: at, to, changes: record.changes });
    }
    if (t === "step") {
      const { wide, from, until = at, changes } = record;
      if (changes.length > 0) deeds.push({ team, kind: wide ? "look" : "edit", from, to: until, changes });
      if (record.ends !== undefined) ends.set(`${record.run} ${record.ends}`, at);
    }
    if (t === "call" && record.wide) {
      const end = ends.get(`${record.run} ${record.call}`);
      const isUnheard = end === undefined && record.confined !== true;
      // A call with no end in a process that is gone may have died long ago, so it claims only its start.
      const to = end ?? overBy ?? at;
      deeds.push({ team, kind: "command", from: at, to, changes: [], writes: record.writes, isUnheard });
    }
    next = record;
  }
  return deeds;
}

/** `teamOf` names a run's team. A question costs a binary search and the deeds nearby, however long the history is. */
export function rivalsIn(journals: ReadonlyArray<Journal>, teamOf: (journal: string, run?: string) => string): Rivals {
  const deeds = journals.flatMap((journal) => deedsIn(journal, teamOf)).sort((a, b) => a.from - b.from);
  let latest = -Infinity;
  /** The latest end among the deeds up to each index. It only rises, so it can be searched. */
  const latestEnds = deeds.map(({ to }) => (latest = Math.max(latest, to)));
  return (from, to) => {
    let [low, high] = [0, deeds.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((latestEnds[middle] ?? Infinity) > from) high = middle;
      else low = middle + 1;
    }
    const found: Array<TeamActivity> = [];
    for (let deed; (deed = deeds[low++]) !== undefined && deed.from < to;) if (deed.to > from) found.push(deed);
    return found;
  };
}

/**
 * Holds the changes of a step that another conversation may have made. Its edit or undo of the path is proof. Next
 * counts which of the commands names the path. Where both may have done it, the change is unsure.
 */
export function markRivalry(step: RecordedStep, team: string, rivals: Rivals): RecordedStep {
  const deeds = step.wide && step.changes.length > 0 ? rivals(step.from, step.until ?? step.at) : [];
  const theirs = deeds.filter((deed) => deed.team !== team);
  if (theirs.length === 0) return step;
  const isOurs = below(deeds.flatMap(({ team: own, writes = [] }) => (own === team ? writes : [])));
  const isTheirs = below(theirs.flatMap(({ writes = [] }) => writes));
  const isAnyUnheard = theirs.some(({ isUnheard }) => isUnheard === true);
  const sightings = Map.groupBy(
    theirs.flatMap(({ kind, changes }) =>
      changes.filter(mayBeAgents).map(({ path, after }) => ({ kind, path, after })),
    ),
    ({ path }) => path,
  );
  const holdOf = ({ path, after, hold }: PathChange): Hold | undefined => {
    const seen = sightings.get(path) ?? [];
    const isProved = seen.some(
      (one) => one.kind === "undo" || (one.kind === "edit" && entryKey(one.after) === entryKey(after)),
    );
    if (isProved || (isTheirs(path) && !isOurs(path))) return "foreign";
    if (hold !== undefined || (isOurs(path) && !isTheirs(path))) return hold;
    return seen.length > 0 || isAnyUnheard ? "unsure" : undefined;
  };
  return { ...step, changes: step.changes.map((change) => ({ ...change, hold: holdOf(change) })) };
}
