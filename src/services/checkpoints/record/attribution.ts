// Gives each change that a look finds to the calls that were under way, to a job that one left running, or to nobody.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import {
  type PathChange,
  type FoundChange,
  type PathState,
  mayBeAgents,
  same,
} from "../../../domain/checkpoints/entry.ts";
import { attribute } from "../../../domain/checkpoints/record/attribute.ts";
import { joinEvidence, NO_EVIDENCE } from "../../../domain/checkpoints/record/evidence.ts";
import { factsOf } from "../../../domain/checkpoints/record/facts.ts";
import { LiveData } from "../../../domain/checkpoints/record/live-data.ts";
import { isNewContent } from "../../../domain/checkpoints/record/losses.ts";
import { claimOf } from "../../../domain/checkpoints/record/sharing.ts";
import { below } from "../../../domain/paths/path-sets.ts";
import type { RunLog } from "../store/run-log.ts";
import { inquire, type InquiryNeeds } from "./inquiry.ts";
import { makeOutputs } from "./outputs.ts";
import type { Clues } from "./shell-evidence.ts";
import { providerOf } from "../../ports/provider.ts";

/** A file's time stamp lags behind the clock by up to this. */
const STAMP_LAG_MS = 10;

/** A run's first look, a later one at the whole project, or one at a few paths. */
export type LookKind = "survey" | "whole" | "part";

/** What changed between the starts of two looks. */
export interface ScanResult {
  readonly kind: LookKind;
  readonly from: number;
  readonly at: number;
  /** When the later look was over. */
  readonly until: number;
  readonly differences: ReadonlyArray<FoundChange>;
}

/** A command or a tool that may change files. */
export interface Activity {
  readonly run: RunLog;
  readonly clues: Clues;
  /** When the look before it began, and when it was let run. */
  readonly lookedAt: number;
  readonly startedAt: number;
  readonly endedAt?: number | undefined;
  /** What it did to git, once it has ended. */
  readonly git?: { readonly hasMovedUnasked: boolean; readonly changedFiles: ReadonlySet<string> } | undefined;
}

interface Closed {
  /** What has changed and was not reported yet, unless another open call is likelier to have done it. */
  readonly seen: ReadonlyArray<PathChange>;
  /** The same period's changes, as they were attributed. */
  readonly attributed: ReadonlyArray<PathChange>;
}

export class Attribution extends Context.Service<
  Attribution,
  {
    /** Grows with every change seen. */
    generation(): number;
    hasOpenCalls(): boolean;
    /** A job that a call left running may still change files. */
    hasJobs(): boolean;
    /** The run whose baseline is the latest. What changes between its calls is noted there as drift. */
    surveyed(run: RunLog | undefined): void;
    /** From now on the run's background jobs own only what they plainly write. */
    readonly endRun: Effect.Effect<void>;
    /** Runs `audit` if a program has run since the last one. */
    auditing(audit: Effect.Effect<unknown>): Effect.Effect<void>;
    open(call: string, activity: Activity): void;
    /** The call's tool has returned, and the look after it is yet to come. */
    ended(call: string, end: Pick<Activity, "endedAt" | "git">): void;
    /** An edit under way will report the `deferred` paths. */
    close(call: string, deferred: ReadonlySet<string>): Closed;
    /** Changes known without a look at the whole project. */
    report(changes: ReadonlyArray<PathChange>): void;
    /** A `!` command of the user's is about to write these. */
    usersCommandWrites(paths: ReadonlyArray<string>): void;
    /** The live data that a look need not copy. */
    uncopied(kind: LookKind): ReadonlyArray<string>;
    /** Attributes what a look found. Gives the live data that has come to rest, of which a fresh copy is due. */
    absorb(scan: ScanResult): Effect.Effect<ReadonlyArray<string>>;
  }
>()("pi-belay/Attribution") {}

const make = Effect.gen(function* () {
  const provided = yield* providerOf<InquiryNeeds>();
  const outputs = yield* makeOutputs;
  const liveData = new LiveData();
  const open = new Map<string, Activity>();
  /** What was seen while calls were open, until `close` hands it to one of them. */
  const pending = {
    seen: new Map<string, PathChange>(),
    attributed: new Array<PathChange>(),
    usersWrites: new Array<string>(),
  };
  /** What edits and undos have left at their paths: until a look sees it, and `unsent` until the open calls have ended. */
  const reported = {
    states: new Map<string, PathState | undefined>(),
    unsent: new Map<string, PathState | undefined>(),
  };
  /** Calls that have ended: those that left a job running, and the programs that no walk has checked the watcher on. */
  const past = { jobs: new Array<Activity>(), isRunOver: false, unaudited: new Array<Activity>() };
  let generation = 0;
  let surveyed: RunLog | undefined;

  /** Records the agent's changes as a step of the run, and those of others as drift. Gives both. */
  const judge = Effect.fnUntraced(function* (
    activities: ReadonlyArray<Activity>,
    { from, at, until, differences }: ScanResult,
    durationMs: number | undefined,
  ) {
    const run = activities.at(-1)?.run;
    if (run === undefined || differences.length === 0) return [];
    const clues = activities.map((activity) => activity.clues);
    const evidence = joinEvidence(clues.map((one) => one.evidence));
    const hasIgnored = differences.some(({ ignored }) => ignored === true);
    const wroteLast = hasIgnored ? yield* outputs.wroteLast(evidence.programs) : undefined;
    const known = factsOf(differences, evidence, {
      durationMs,
      usersWrites: pending.usersWrites,
      hasGitMovedUnasked: activities.some(({ git }) => git?.hasMovedUnasked === true),
      changedByGit: new Set(activities.flatMap(({ git }) => [...(git?.changedFiles ?? [])])),
      keepsChanging: (path) => liveData.keepsChanging(path),
      isLastOutput: (change) => change.ignored === true && wroteLast?.(change) === true,
    });
    const facts = yield* provided(inquire(known));
    const all = attribute(facts, evidence);
    const changes = all.filter(({ hold }) => hold !== "foreign");
    const appended = new Set(
      [...facts].flatMap(([{ path }, own]) => (own.isIgnored && own.isNewOrAppended ? path : [])),
    );
    liveData.sawInCall(changes, appended, at);
    // What a server writes meanwhile is not the command's output.
    const busy = new Set([...facts].flatMap(([{ path }, own]) => (own.isHeldOpen || own.keepsChanging ? path : [])));
    const written = changes.filter(({ path, ignored }) => ignored === true && !busy.has(path));
    if (hasIgnored) yield* outputs.note(evidence.programs, written);
    const sources = { opaque: clues.some(({ readsMore }) => readsMore), named: clues.flatMap(({ named }) => named) };
    const command = (clues.find((one) => !one.evidence.isConfined) ?? clues[0])?.caption;
    yield* run.step({ from, at, until, wide: true, command, changes, ...(changes.some(isNewContent) && sources) });
    yield* run.drift(all.filter(({ hold }) => hold === "foreign"));
    return all;
  });

  const duringCalls = Effect.fnUntraced(function* (scan: ScanResult) {
    const calls = [...open.values()];
    const from = Math.max(scan.from, Math.min(...calls.map(({ lookedAt }) => lookedAt)));
    const durationMs = Math.max(...calls.map(({ startedAt, endedAt = scan.at }) => endedAt - startedAt));
    const changes = yield* judge(calls, { ...scan, from }, durationMs);
    pending.attributed = pending.attributed.concat(changes);
    for (const change of changes) {
      const earlier = pending.seen.get(change.path);
      pending.seen.set(change.path, earlier === undefined ? change : { ...change, before: earlier.before });
    }
  });

  /** `unexplained` are the differences that no edit has made. */
  const betweenCalls = Effect.fnUntraced(function* (scan: ScanResult, unexplained: ReadonlyArray<FoundChange>) {
    // The clock drops the fraction of a millisecond, which a file's time has.
    const wasRunning =
      (time: number) =>
      ({ startedAt, endedAt = Infinity }: Activity): boolean =>
        time > startedAt - STAMP_LAG_MS && Math.floor(time) <= endedAt;
    const byProgram = Map.groupBy(scan.differences, ({ silentAt }) =>
      silentAt === undefined ? undefined : past.unaudited.findLast(wasRunning(silentAt)),
    );
    for (const [program, differences] of byProgram) {
      if (program !== undefined)
        yield* judge([program], { ...scan, differences }, (program.endedAt ?? scan.at) - program.startedAt);
    }

    const jobs = past.jobs.map((job) => ({ ...job, clues: job.clues.job ?? job.clues }));
    const isWritten = below(jobs.flatMap(({ clues }) => clues.evidence.writes));
    const isOver = past.isRunOver || scan.kind === "survey";
    const differences = jobs.length === 0 ? [] : unexplained.filter(({ path }) => !isOver || isWritten(path));
    // Its step must not overlap an edit of the same file, or the two would be taken for one change.
    yield* judge(jobs, { ...scan, from: scan.at, differences }, undefined);
    if (surveyed !== undefined) yield* surveyed.drift(scan.differences);
    if (scan.kind === "whole") return liveData.sawBetweenCalls(unexplained, scan.at);
    if (scan.kind === "survey") liveData.sawBetweenRuns(unexplained);
    if (scan.kind === "survey") Object.assign(past, { jobs: [], isRunOver: false });
    return [];
  });

  return Attribution.of({
    generation: () => generation,
    hasOpenCalls: () => open.size > 0,
    hasJobs: () => past.jobs.length > 0,
    surveyed: (run) => void (surveyed = run),
    endRun: Effect.andThen(
      Effect.sync(() => (past.isRunOver = true)),
      outputs.save,
    ),
    auditing: Effect.fnUntraced(function* (audit) {
      const due = new Set(past.unaudited);
      if (due.size === 0) return;
      yield* audit;
      past.unaudited = past.unaudited.filter((program) => !due.has(program));
    }),
    open: (call, activity) => void open.set(call, activity),
    ended: (call, end) => {
      const activity = open.get(call);
      if (activity !== undefined) open.set(call, { ...activity, ...end });
    },
    close: (call, deferred) => {
      const activity = open.get(call);
      open.delete(call);
      if (activity?.clues.evidence.isConfined === false) past.unaudited.push(activity);
      if (activity?.clues.job !== undefined) Object.assign(past, { jobs: [...past.jobs, activity], isRunOver: false });
      const own = claimOf(activity?.clues.evidence ?? NO_EVIDENCE);
      const others = Array.from(open.values(), (other) => claimOf(other.clues.evidence));
      const isOwn = ({ path }: PathChange): boolean => others.every((claim) => claim(path) <= own(path));
      const seen = [...pending.seen.values()].filter(isOwn).flatMap((change) => {
        pending.seen.delete(change.path);
        const before = reported.unsent.has(change.path) ? reported.unsent.get(change.path) : change.before;
        reported.unsent.delete(change.path);
        const isLeftOut = deferred.has(change.path) || change.hold === "foreign" || same(before, change.after);
        return isLeftOut ? [] : [{ ...change, before }];
      });
      const closed = { seen, attributed: pending.attributed.filter(mayBeAgents) };
      pending.attributed = [];
      if (open.size === 0) reported.unsent.clear();
      if (open.size === 0) pending.usersWrites = [];
      return closed;
    },
    report: (changes) => {
      if (changes.length > 0) generation++;
      for (const { path, after } of changes) {
        reported.states.set(path, after);
        if (open.size > 0) reported.unsent.set(path, after);
      }
    },
    usersCommandWrites: (paths) => {
      if (open.size > 0) pending.usersWrites = pending.usersWrites.concat(paths);
    },
    uncopied: (kind) =>
      kind === "part" ? [] : kind === "survey" ? liveData.uncopiedBetweenRuns() : liveData.uncopied(),
    absorb: (scan) => {
      if (scan.differences.length > 0) generation++;
      const unexplained = scan.differences.flatMap((difference) => {
        const { path, after } = difference;
        const before = reported.states.has(path) ? reported.states.get(path) : difference.before;
        reported.states.delete(path);
        return same(before, after) ? [] : [{ ...difference, before }];
      });
      if (scan.kind !== "part") reported.states.clear();
      return open.size > 0 ? Effect.as(duringCalls(scan), []) : betweenCalls(scan, unexplained);
    },
  });
});

export const attributionLayer = Layer.effect(Attribution, make);
