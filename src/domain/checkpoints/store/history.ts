// What the journals of a store say, taken together.
import { below } from "../record/attribute.ts";
import type { Change, Entry } from "../entry.ts";
import type { Journal, JournalRecord, Take, MadeWritable } from "./journal.ts";
import { markRivalry, rivalsIn } from "../record/rivals.ts";
import { netChanges, type Step } from "./segments.ts";
import { employersIn } from "../record/subagents.ts";
import { makesCheckpoint, withoutPassingThings } from "../record/worth.ts";

export type { Journal };

type Recorded<T extends JournalRecord["t"]> = Extract<JournalRecord, { readonly t: T }>;

export interface RecordedRun {
  readonly _tag: "Run";
  readonly id: string;
  readonly at: number;
  readonly journal: string;
  readonly prompt: string;
  /** The project as the run found it. */
  readonly baseline: Recorded<"snapshot"> | undefined;
  /** What its calls and its subagents changed, step by step and in all. */
  readonly steps: ReadonlyArray<Step>;
  readonly changes: ReadonlyArray<Change>;
  /** The run that it worked for, as a subagent. */
  readonly employer: string | undefined;
  /** Every sighting of a change since the run began, the agent's or not, oldest first. */
  readonly sightings: ReadonlyArray<Recorded<"step" | "drift">>;
  /** Calls that began and never ended. */
  readonly unended: ReadonlyArray<Recorded<"call">>;
  readonly finished: boolean;
}

export interface Undo {
  readonly _tag: "Undo";
  readonly id: string;
  readonly at: number;
  readonly journal: string;
  /** The k of `pre-undo-<k>`. An undo that changed no file has none. */
  readonly number: number | undefined;
  readonly what: string;
  readonly takes: ReadonlyArray<Take>;
  /** The conversation moved with it. */
  readonly moved?: boolean | undefined;
  readonly unlocked: ReadonlyArray<MadeWritable>;
  /** `before` is what it saved. */
  readonly changes: ReadonlyArray<Change>;
  readonly finished: boolean;
}

/** What a run did that no undo takes back. One that changed no file may have done it too. */
export interface Aftermath {
  readonly run: string;
  readonly at: number;
  /** The commit that was checked out when it began and when it ended, if those differ. */
  readonly head: { readonly from: string | undefined; readonly to: string } | undefined;
  readonly installs: boolean;
}

export interface History {
  /** The runs that changed something, or may have. Both maps are by id, oldest first. */
  readonly runs: ReadonlyMap<string, RecordedRun>;
  readonly undos: ReadonlyMap<string, Undo>;
  /** The ids of pruned checkpoints, which keep their numbers. */
  readonly dropped: ReadonlySet<string>;
  /** The ids of runs with a shell call that was not captured, whether or not they are checkpoints. */
  readonly blind: ReadonlySet<string>;
  /** The ids of runs of which an undo has said that it found nothing to take back. */
  readonly passed: ReadonlySet<string>;
  /** Oldest first. */
  readonly aftermaths: ReadonlyArray<Aftermath>;
  readonly nextUndo: number;
  /** Some line of a journal cannot be read. */
  readonly isDamaged: boolean;
}

type LoneRun = Omit<RecordedRun, "changes" | "employer">;

function runsOf({ name, records }: Journal): Array<LoneRun> {
  const groups = Map.groupBy(records, (record) => ("run" in record ? record.run : undefined));
  const damaged = records.flatMap(({ t }, index) => (t === "damaged" ? [index] : []));
  return [...groups.values()].flatMap((own): Array<LoneRun> => {
    const start = own.find((record) => record.t === "run" || record.t === "call" || record.t === "step");
    if (start === undefined) return [];
    const steps = own.filter((record) => record.t === "step");
    const ended = new Set(steps.map(({ ends }) => ends));
    const unended = own.filter((record) => record.t === "call").filter(({ call }) => !ended.has(call));
    const finished = own.findLast(({ t }) => t === "run" || t === "finish")?.t === "finish";
    // What a damaged line said is as unknown as what a shell call did that never ended.
    const isWithinRun = (index: number): boolean =>
      index > records.indexOf(start) && (!finished || index < records.lastIndexOf(own.at(-1) ?? start));
    if (damaged.some(isWithinRun)) {
      unended.push({ t: "call", at: start.at, run: start.run, call: 0, wide: true, changes: [] });
    }
    return [
      {
        _tag: "Run",
        id: start.run,
        at: start.at,
        journal: name,
        prompt: start.t === "run" ? start.prompt : "",
        baseline: own.find((record) => record.t === "snapshot"),
        steps,
        sightings: own.filter((record) => record.t === "step" || record.t === "drift"),
        unended,
        finished,
      },
    ];
  });
}

/** The runs that are checkpoints, with what other conversations did told apart and what subagents did added. */
function checkpointsOf(journals: ReadonlyArray<Journal>): Array<RecordedRun> {
  const employers = employersIn(journals);
  const teamOf = (journal: string, run: string = ""): string => employers.get(run)?.journal ?? journal;
  const rivals = rivalsIn(journals, teamOf);
  const runs = journals.flatMap(runsOf).map((run) => {
    return { ...run, steps: run.steps.map((step) => markRivalry(step, teamOf(run.journal, run.id), rivals)) };
  });
  const subagents = Map.groupBy(runs, ({ id }) => employers.get(id)?.run);
  return runs.flatMap((run) => {
    const delegated = (subagents.get(run.id) ?? []).flatMap(({ id, steps }) =>
      steps.filter(({ at }) => at < (employers.get(id)?.until ?? 0)),
    );
    const steps = withoutPassingThings([...run.steps, ...delegated]);
    const changes = netChanges(steps);
    const employer = employers.get(run.id)?.run;
    return makesCheckpoint(changes) || run.unended.length > 0 ? [{ ...run, steps, changes, employer }] : [];
  });
}

/** An undo that was run again after an interruption has several records, which add up. */
function undosOf(journals: ReadonlyArray<Journal>): Map<string, Undo> {
  const undos = new Map<string, Undo>();
  const records = journals.flatMap(({ name, records }) =>
    records.flatMap((record) => (record.t === "undo" || record.t === "undone" ? [{ ...record, journal: name }] : [])),
  );
  let highest = 0;
  for (const record of records.sort((a, b) => a.at - b.at)) {
    const earlier = undos.get(record.id);
    if (record.t === "undone") {
      if (earlier !== undefined) undos.set(record.id, { ...earlier, finished: true });
      continue;
    }
    // Two processes that undo at one moment pick the same number.
    const number = earlier?.number ?? (record.number && Math.max(record.number, highest + 1));
    highest = Math.max(highest, number ?? 0);
    const changes = [...(earlier?.changes ?? []), ...record.changes];
    undos.set(record.id, { ...record, _tag: "Undo", number, changes, finished: false });
  }
  return undos;
}

function aftermathsOf({ records }: Journal): Array<Aftermath> {
  const commitOf = (head: string | undefined): string | undefined => head?.split(" ")[0];
  const baselines = new Map(records.filter((record) => record.t === "snapshot").map((record) => [record.run, record]));
  return records.flatMap((record) => {
    if (record.t !== "finish") return [];
    const baseline = baselines.get(record.run);
    const from = commitOf(baseline?.head);
    const to = commitOf(record.head);
    const head = baseline === undefined || to === undefined || to === from ? undefined : { from, to };
    const installs = record.installs === true;
    return head !== undefined || installs ? [{ run: record.run, at: record.at, head, installs }] : [];
  });
}

export function readHistory(journals: ReadonlyArray<Journal>): History {
  const drops = journals.flatMap(({ records }) => records.filter((record) => record.t === "dropped"));
  const dropped = new Set(drops.map(({ id }) => id));
  const runs = checkpointsOf(journals).sort((a, b) => a.at - b.at);
  const undos = [...undosOf(journals).values()];
  const kept = <A extends RecordedRun | Undo>(entries: ReadonlyArray<A>): Map<string, A> =>
    new Map(entries.filter(({ id }) => !dropped.has(id)).map((entry) => [entry.id, entry]));
  const highest = [...undos, ...drops].reduce((most, { number = 0 }) => Math.max(most, number), 0);
  const isDamaged = journals.some(({ records }) => records.some(({ t }) => t === "damaged"));
  const blind = new Set(
    journals.flatMap(({ records }) => records.flatMap((line) => (line.t === "blind" ? line.run : []))),
  );
  const passed = new Set(
    journals.flatMap(({ records }) => records.flatMap((line) => (line.t === "passed" ? line.id : []))),
  );
  const aftermaths = journals.flatMap(aftermathsOf).sort((a, b) => a.at - b.at);
  return { runs: kept(runs), undos: kept(undos), dropped, blind, passed, aftermaths, nextUndo: highest + 1, isDamaged };
}

/** Whether it removed a path, or plainly set about that in a call that never ended. */
export function removes(entry: RecordedRun | Undo, path: string): boolean {
  const isCut = entry._tag === "Run" && entry.unended.some(({ writes }) => below(writes ?? [])(path));
  return isCut || entry.changes.some((change) => change.path === path && !change.after && change.hold === undefined);
}

/** Each path's state when the run last looked, given its state in the baseline. */
export function lastSeen(
  run: RecordedRun,
  baseline: ReadonlyMap<string, Entry | undefined> = new Map(),
): Map<string, Entry | undefined> {
  const states = new Map(baseline);
  for (const sighting of run.sightings) {
    const seesProject = sighting.t === "drift" || sighting.wide;
    for (const { path, after } of sighting.changes) if (seesProject || states.has(path)) states.set(path, after);
  }
  return states;
}
