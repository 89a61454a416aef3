// Whose change it is, when another conversation was at work while a shell call ran.
import { below } from "./attribute.ts";
import { type Change, type Hold, keyOf } from "../entry.ts";
import type { Journal, JournalRecord } from "../store/journal.ts";
import type { Step } from "../store/segments.ts";

interface Span {
  /** A conversation, with the subagents that work for it. */
  readonly team: string;
  readonly from: number;
  readonly to: number;
}

interface Sighting extends Span {
  /** An edit proves who brought a path to one state, and an undo owns its paths. A command was merely running. */
  readonly by: "edit" | "undo" | "command";
  readonly state: string;
}

interface Command extends Span {
  readonly names: (path: string) => boolean;
  /** It may change anything, and has not yet said what it saw. */
  readonly isUnheard: boolean;
}

export interface Rivals {
  readonly sightings: ReadonlyMap<string, ReadonlyArray<Sighting>>;
  readonly commands: ReadonlyArray<Command>;
}

/** `teamOf` names a run's team. */
export function rivalsIn(journals: ReadonlyArray<Journal>, teamOf: (journal: string, run?: string) => string): Rivals {
  const sightings = new Map<string, Array<Sighting>>();
  const commands: Array<Command> = [];
  const see = (changes: ReadonlyArray<Change>, span: Omit<Sighting, "state">): void => {
    for (const { path, after, hold } of changes) {
      if (hold === "foreign" || hold === "live") continue;
      const sighting = { ...span, state: keyOf(after) };
      if (sightings.get(path)?.push(sighting) === undefined) sightings.set(path, [sighting]);
    }
  };
  for (const { name, records, isAtWork } of journals) {
    const ends = new Map<string, number>();
    let next: JournalRecord | undefined;
    /** Work that was begun before this moment, and has no end on record, was over by then. */
    let overBy = isAtWork === true ? Infinity : undefined;
    for (const record of records.toReversed()) {
      const { t, at } = record;
      const team = teamOf(name, "run" in record ? record.run : undefined);
      if (t === "finish") overBy = at;
      if (t === "undone") ends.set(record.id, at);
      if (t === "undo")
        see(record.changes, { team, by: "undo", from: at, to: ends.get(record.id) ?? next?.at ?? overBy ?? at });
      if (t === "step") {
        see(record.changes, { team, by: record.wide ? "command" : "edit", from: record.from, to: record.until ?? at });
        if (record.ends !== undefined) ends.set(`${record.run} ${record.ends}`, at);
      }
      if (t === "call" && record.wide) {
        const end = ends.get(`${record.run} ${record.call}`);
        const isUnheard = end === undefined && record.confined !== true;
        // A call with no end in a process that is gone may have died long ago, so it claims only its start.
        commands.push({ team, from: at, to: end ?? overBy ?? at, names: below(record.writes ?? []), isUnheard });
      }
      next = record;
    }
  }
  return { sightings, commands };
}

/** An edit or an undo is proof. Next counts what the commands name. Where two may have done it, nobody has. */
export function markRivalry(step: Step, team: string, { sightings, commands }: Rivals): Step {
  if (!step.wide) return step;
  const overlaps = ({ from, to }: Span): boolean => from < (step.until ?? step.at) && to > step.from;
  const isRival = (span: Span): boolean => span.team !== team && overlaps(span);
  const ours = commands.filter((command) => command.team === team && overlaps(command));
  const theirs = commands.filter(isRival);
  const holdOf = ({ path, after, hold }: Change): Hold | undefined => {
    const seen = sightings.get(path)?.filter(isRival) ?? [];
    if (seen.some(({ by, state }) => by === "undo" || (by === "edit" && state === keyOf(after)))) return "shared";
    const isOurs = ours.some(({ names }) => names(path));
    const isTheirs = theirs.some(({ names }) => names(path));
    if (isTheirs && !isOurs) return "shared";
    if (hold !== undefined || (isOurs && !isTheirs)) return hold;
    return seen.length > 0 || theirs.some(({ isUnheard }) => isUnheard) ? "disputed" : undefined;
  };
  return { ...step, changes: step.changes.map((change) => ({ ...change, hold: holdOf(change) })) };
}
