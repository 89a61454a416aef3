// Gives each change that a look finds to the calls that were under way, or to nobody.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Change, type Difference, type Entry, same } from "../../../domain/checkpoints/entry.ts";
import { attribute, joinEvidence, NO_EVIDENCE } from "../../../domain/checkpoints/record/attribute.ts";
import { isNewContent } from "../../../domain/checkpoints/record/losses.ts";
import { claimOf } from "../../../domain/checkpoints/record/sharing.ts";
import type { RunLog } from "../store/run-log.ts";
import type { Clues } from "./shell-evidence.ts";

/** A file's time stamp lags behind the clock by up to this. */
const STAMP_LAG_MS = 10;

/** What changed between the starts of two looks. */
export interface ScanResult {
  readonly from: number;
  readonly at: number;
  /** When the second was over. */
  readonly until: number;
  readonly differences: ReadonlyArray<Difference>;
}

interface Span {
  readonly from: number;
  readonly to: number;
}

interface Closed {
  /** What has changed and was not reported yet, whoever did it, unless another open call is likelier to have. */
  readonly seen: ReadonlyArray<Change>;
  /** The same period's changes, as they were attributed. */
  readonly attributed: ReadonlyArray<Change>;
}

export class Attribution extends Context.Service<
  Attribution,
  {
    /** Grows with every change seen. */
    generation(): number;
    hasOpenCalls(): boolean;
    /** The run whose baseline is the latest. What changes between its calls is noted there as drift. */
    surveyed(run: RunLog | undefined): void;
    /** Runs `audit` if a program has run since the last one. */
    auditing(audit: Effect.Effect<unknown>): Effect.Effect<void>;
    open(call: string, run: RunLog, clues: Clues): void;
    /** An edit under way will report the `deferred` paths. */
    close(call: string, span: Span, deferred: ReadonlySet<string>): Closed;
    /** Changes known without a look at the whole project. */
    report(changes: ReadonlyArray<Change>): void;
    absorb(scan: ScanResult): Effect.Effect<void>;
  }
>()("pi-belay/Attribution") {
  static readonly layer: Layer.Layer<Attribution> = Layer.sync(Attribution, make);
}

function make(): Attribution["Service"] {
  const open = new Map<string, { readonly run: RunLog; readonly clues: Clues }>();
  const unreported = new Map<string, Change>();
  /** What edits have reported while a shell call was open, and which that call need not report again. */
  const reported = new Map<string, Entry | undefined>();
  let attributed: ReadonlyArray<Change> = [];
  let generation = 0;
  let surveyed: RunLog | undefined;
  /** The last run that ran a program, and when, until a walk has shown that the watcher missed nothing of it. */
  let unaudited: { readonly run: RunLog; readonly spans: ReadonlyArray<Span> } | undefined;

  const betweenCalls = Effect.fnUntraced(function* ({ differences, ...times }: ScanResult) {
    // The clock drops the fraction of a millisecond, which a file's time has.
    const isOfProgram = (time: number): boolean =>
      unaudited?.spans.some(({ from, to }) => time > from - STAMP_LAG_MS && Math.floor(time) <= to) === true;
    const silent = differences.filter(({ silentAt }) => silentAt !== undefined && isOfProgram(silentAt));
    if (unaudited !== undefined)
      yield* unaudited.run.step({ ...times, wide: true, changes: attribute(silent, NO_EVIDENCE) });
    if (surveyed !== undefined) yield* surveyed.drift(differences);
  });

  return {
    generation: () => generation,
    hasOpenCalls: () => open.size > 0,
    surveyed: (run) => void (surveyed = run),
    auditing: Effect.fnUntraced(function* (audit) {
      const due = unaudited;
      if (due === undefined) return;
      yield* audit;
      if (unaudited === due) unaudited = undefined;
    }),
    open: (call, run, clues) => void open.set(call, { run, clues }),
    close: (call, span, deferred) => {
      const { run, clues } = open.get(call) ?? {};
      if (run !== undefined && clues?.evidence.isConfined === false)
        unaudited = { run, spans: [...(unaudited?.run === run ? unaudited.spans : []), span] };
      open.delete(call);
      const own = claimOf(clues?.evidence ?? NO_EVIDENCE);
      const others = Array.from(open.values(), (other) => claimOf(other.clues.evidence));
      const isOwn = ({ path }: Change): boolean => others.every((claim) => claim(path) <= own(path));
      const seen = [...unreported.values()].filter(isOwn).flatMap((change) => {
        unreported.delete(change.path);
        const before = reported.has(change.path) ? reported.get(change.path) : change.before;
        reported.delete(change.path);
        return deferred.has(change.path) || same(before, change.after) ? [] : [{ ...change, before }];
      });
      const closed = { seen, attributed };
      attributed = [];
      if (open.size === 0) reported.clear();
      return closed;
    },
    report: (changes) => {
      if (changes.length > 0) generation++;
      if (open.size > 0) for (const { path, after } of changes) reported.set(path, after);
    },
    absorb: (scan) => {
      const { differences, ...times } = scan;
      if (differences.length > 0) generation++;
      const calls = [...open.values()];
      const run = calls.at(-1)?.run;
      if (run === undefined) return betweenCalls(scan);
      for (const { path, before, after } of differences)
        unreported.set(path, { before, ...unreported.get(path), path, after });
      const clues = calls.map((call) => call.clues);
      const changes = attribute(differences, joinEvidence(clues.map(({ evidence }) => evidence)));
      attributed = attributed.concat(changes);
      const sources = { opaque: clues.some(({ readsMore }) => readsMore), named: clues.flatMap(({ named }) => named) };
      return run.step({ ...times, wide: true, changes, ...(changes.some(isNewContent) && sources) });
    },
  };
}
