// What the journals of a store say, taken together.
import { below } from "../../paths/path-sets.ts";
import { child } from "../../paths/paths.ts";
import { type GitMove, type GitStep, movesOrDrops } from "../git/state.ts";
import type { PathChange, PathState } from "../entry.ts";
import { type Forgotten, forgottenIn, journalsLessForgotten } from "./forgotten.ts";
import { type Journal, type Take, type MadeWritable, type RecordOfKind, recordsOf } from "./journal.ts";
import { markRivalry, rivalsIn } from "../record/rivals.ts";
import { netChanges, type RecordedStep } from "./segments.ts";
import { withTrims } from "./trims.ts";
import { employersIn } from "../record/subagents.ts";
import { makesCheckpoint, withoutMadeAndRemoved } from "../record/worth.ts";

export type { Journal };

export interface RecordedRun {
  readonly _tag: "Run";
  readonly id: string;
  readonly at: number;
  readonly journal: string;
  readonly prompt: string;
  /** The project as the run found it. */
  readonly baseline: RecordOfKind<"snapshot"> | undefined;
  /** What its calls and its subagents changed, step by step and in all. */
  readonly steps: ReadonlyArray<RecordedStep>;
  readonly changes: ReadonlyArray<PathChange>;
  readonly git: ReadonlyArray<GitStep>;
  /** A command of it installed or removed packages. */
  readonly installs: boolean;
  /** The run that it worked for, as a subagent. */
  readonly employer: string | undefined;
  /** Every sighting of a change since the run began, the agent's or not, oldest first. */
  readonly sightings: ReadonlyArray<RecordOfKind<"step" | "drift">>;
  /** Calls that began and never ended. */
  readonly unended: ReadonlyArray<RecordOfKind<"call">>;
  /** The first snapshot that another process took after this run's had died. */
  readonly aftermath: RecordOfKind<"snapshot"> | undefined;
  /** Some of its lines have been taken back, and `changes` are without them. */
  readonly isTrimmed?: boolean | undefined;
  readonly finished: boolean;
}

export interface RecordedUndo {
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
  readonly changes: ReadonlyArray<PathChange>;
  readonly git?: ReadonlyArray<GitMove> | undefined;
  /** Of an undo of single lines: what that does to the change of the run that it takes from. */
  readonly trims: ReadonlyArray<PathChange>;
  readonly finished: boolean;
}

/** What an undo can take back: a run, or an earlier undo. */
export type HistoryEntry = RecordedRun | RecordedUndo;

export interface History {
  /** The runs that changed something, or may have. Both maps are by id, oldest first. */
  readonly runs: ReadonlyMap<string, RecordedRun>;
  readonly undos: ReadonlyMap<string, RecordedUndo>;
  /** The runs that made calls and are no checkpoints. They may have staged files, or changed live data. */
  readonly quietRuns: ReadonlyMap<string, RecordedRun>;
  /** The ids of pruned checkpoints, which keep their numbers. */
  readonly dropped: ReadonlySet<string>;
  readonly forgotten: Forgotten;
  /** The ids of runs with a shell call that was not captured, whether or not they are checkpoints. */
  readonly blind: ReadonlySet<string>;
  /** The ids of runs of which an undo has said that it found nothing to take back. */
  readonly passed: ReadonlySet<string>;
  readonly nextUndo: number;
  /** Some line of a journal cannot be read. */
  readonly isDamaged: boolean;
}

type LoneRun = Omit<RecordedRun, "changes" | "employer" | "aftermath">;

function runsOf({ name, records }: Journal): Array<LoneRun> {
  const groups = Map.groupBy(records, (record) => ("run" in record ? record.run : undefined));
  const damaged = records.flatMap(({ t }, index) => (t === "damaged" ? [index] : []));
  return [...groups.values()].flatMap((own): LoneRun | [] => {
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
    return {
      _tag: "Run",
      id: start.run,
      at: start.at,
      journal: name,
      prompt: start.t === "run" ? start.prompt : "",
      baseline: own.find((record) => record.t === "snapshot"),
      steps,
      git: own.filter((record) => record.t === "git"),
      installs: own.some((record) => record.t === "finish" && record.installs === true),
      sightings: own.filter((record) => record.t === "step" || record.t === "drift"),
      unended,
      finished,
    };
  });
}

/** For each journal whose writer was killed, the first snapshot that knew of that. */
function aftermathsIn(journals: ReadonlyArray<Journal>): Map<string, RecordOfKind<"snapshot">> {
  const snapshots = recordsOf(journals, "snapshot");
  const latestFirst = snapshots.filter(({ ended }) => ended !== undefined).sort((a, b) => b.at - a.at);
  return new Map(latestFirst.flatMap((snapshot) => (snapshot.ended ?? []).map((name) => [name, snapshot])));
}

/** All runs, with what other conversations did told apart and what subagents did added. It pauses after each. */
function* runsIn(journals: ReadonlyArray<Journal>): Generator<void, Array<RecordedRun>> {
  const employers = employersIn(journals);
  const teamOf = (journal: string, run: string = ""): string => employers.get(run)?.journal ?? journal;
  const rivals = rivalsIn(journals, teamOf);
  const aftermaths = aftermathsIn(journals);
  const runs: Array<LoneRun> = [];
  for (const journal of journals) {
    for (const run of runsOf(journal)) {
      runs.push({ ...run, steps: run.steps.map((step) => markRivalry(step, teamOf(run.journal, run.id), rivals)) });
      yield;
    }
  }
  const subagents = Map.groupBy(runs, ({ id }) => employers.get(id)?.run);
  const found: Array<RecordedRun> = [];
  for (const run of runs) {
    const delegated = (subagents.get(run.id) ?? []).flatMap(({ id, steps }) =>
      steps.filter(({ at }) => at < (employers.get(id)?.until ?? 0)),
    );
    const steps = withoutMadeAndRemoved([...run.steps, ...delegated]);
    // A subagent's git command looks like a script's to the call that started it, which has it on record as unsure.
    const ofSubagents = (subagents.get(run.id) ?? []).flatMap(({ git }) => git);
    const isExplained = ({ unsure, from, at }: GitStep): boolean =>
      unsure === true && ofSubagents.some((step) => step.from >= from && step.at <= at);
    const git = [...run.git.filter((step) => !isExplained(step)), ...ofSubagents].sort((a, b) => a.at - b.at);
    const fromStashes = git.flatMap(({ repository, applied }) =>
      applied.flatMap(({ names }) => names.map((name) => child(repository, name))),
    );
    const changes = netChanges(steps, new Set(fromStashes));
    const aftermath = run.finished ? undefined : aftermaths.get(run.journal);
    found.push({ ...run, steps, changes, git, aftermath, employer: employers.get(run.id)?.run });
    yield;
  }
  return found;
}

function isCheckpoint({ changes, unended, git }: RecordedRun): boolean {
  return makesCheckpoint(changes) || unended.length > 0 || git.some(movesOrDrops);
}

/** The undo without the paths that it `left`, such as a file that changed while the undo ran. */
function without(undo: RecordedUndo, left: ReadonlyArray<string>): RecordedUndo {
  const isLeft = new Set(left);
  const takes = undo.takes.map(({ paths, except = [], ...take }) =>
    paths === undefined
      ? { ...take, except: [...except, ...left] }
      : { ...take, paths: paths.filter((path) => !isLeft.has(path)) },
  );
  const isDone = ({ path }: PathChange): boolean => !isLeft.has(path);
  return { ...undo, takes, changes: undo.changes.filter(isDone), trims: undo.trims.filter(isDone) };
}

/**
 * The undos in the order in which they were made, which their numbers tell even where a clock was wrong. An undo that
 * was run again after an interruption has several records, which add up.
 */
function undosOf(journals: ReadonlyArray<Journal>): Array<RecordedUndo> {
  const undos = new Map<string, RecordedUndo>();
  const records = journals.flatMap(({ name, records }) =>
    records.flatMap((record) => (record.t === "undo" || record.t === "undone" ? [{ ...record, journal: name }] : [])),
  );
  const trims = new Map(recordsOf(journals, "trim").map(({ id, changes }) => [id, changes]));
  let latest = 0;
  const places = new Map<string, number>();
  for (const record of records.sort((a, b) => a.at - b.at)) {
    const earlier = undos.get(record.id);
    if (record.t === "undo") {
      const changes = [...(earlier?.changes ?? []), ...record.changes];
      undos.set(record.id, {
        ...record,
        _tag: "Undo",
        number: earlier?.number ?? record.number,
        changes,
        trims: trims.get(record.id) ?? [],
        finished: false,
      });
      latest = record.number ?? latest;
      places.set(record.id, places.get(record.id) ?? latest);
    } else if (earlier !== undefined)
      undos.set(record.id, { ...(record.left ? without(earlier, record.left) : earlier), finished: true });
  }
  const inOrder = [...undos.values()].sort((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
  // Two processes that undo at one moment pick the same number, so the later undo gets the next one.
  let highest = 0;
  return inOrder.map((undo) => ({ ...undo, number: undo.number && (highest = Math.max(undo.number, highest + 1)) }));
}

/** Builds the history. It yields often, so that a long history need not hold up the caller's thread. */
export function* readingHistory(written: ReadonlyArray<Journal>): Generator<void, History> {
  const forgotten = forgottenIn(written);
  const journals = journalsLessForgotten(written, forgotten);
  const drops = recordsOf(journals, "dropped");
  const dropped = new Set(drops.map(({ id }) => id));
  const oldestFirst = (yield* runsIn(journals)).sort((a, b) => a.at - b.at);
  const runs = Map.groupBy(oldestFirst, isCheckpoint);
  yield;
  const undos = undosOf(journals);
  const kept = <A extends HistoryEntry>(entries: ReadonlyArray<A> = []): Map<string, A> =>
    new Map(entries.filter(({ id }) => !dropped.has(id)).map((entry) => [entry.id, entry]));
  const highest = [...undos, ...drops].reduce((most, { number = 0 }) => Math.max(most, number), 0);
  return {
    runs: withTrims(kept(runs.get(true)), kept(undos)),
    quietRuns: kept(runs.get(false)),
    undos: kept(undos),
    dropped,
    forgotten,
    blind: new Set(recordsOf(journals, "blind").map(({ run }) => run)),
    passed: new Set(recordsOf(journals, "passed").map(({ id }) => id)),
    nextUndo: highest + 1,
    isDamaged: recordsOf(journals, "damaged").length > 0,
  };
}

/** Whether an entry removed a path, or plainly set about that in a call that never ended. */
export function removes(entry: HistoryEntry, path: string): boolean {
  const isCut = entry._tag === "Run" && entry.unended.some(({ writes }) => below(writes ?? [])(path));
  return isCut || entry.changes.some((change) => change.path === path && !change.after && change.hold === undefined);
}

/** Each path's state when the run last looked, given its state in the baseline. */
export function lastSeen(
  run: RecordedRun,
  baseline: ReadonlyMap<string, PathState | undefined> = new Map(),
): Map<string, PathState | undefined> {
  const states = new Map(baseline);
  for (const sighting of run.sightings) {
    const seesProject = sighting.t === "drift" || sighting.wide;
    for (const { path, after } of sighting.changes) if (seesProject || states.has(path)) states.set(path, after);
  }
  return states;
}
