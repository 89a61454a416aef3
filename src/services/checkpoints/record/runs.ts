// The run under way: its baseline, and the work in the background that follows it.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as FiberSet from "effect/FiberSet";
import * as Layer from "effect/Layer";
import type { PathChange } from "../../../domain/checkpoints/entry.ts";
import { PARENT_RUN_VARIABLE, parentRunIn } from "../../../domain/checkpoints/record/subagents.ts";
import { Environment } from "../../ports/environment.ts";
import { Processes } from "../../ports/processes.ts";
import { User } from "../../ports/user.ts";
import { Settings } from "../../project/settings.ts";
import { Exclusions } from "../store/exclusions.ts";
import { Journals } from "../store/journals.ts";
import { Pruner } from "../store/pruner.ts";
import { beginRunLog, type RunLog } from "../store/run-log.ts";
import { withoutMending } from "../store/store.ts";
import { Attribution } from "./attribution.ts";
import { type DiscardNeeds, warnOfDiscards, type Wiped } from "./discards.ts";
import { collectFormatted, expectFormatters, Formatted } from "./formatters.ts";
import { Observer } from "./observer.ts";
import type { TargetNeeds } from "./targets.ts";
import { UncoveredEdits } from "./uncovered-edits.ts";
import type { RescuedRun } from "./rescue.ts";
import { type GitRecorder, makeGitRecorder } from "../git/git-recorder.ts";
import { providerOf } from "../../ports/provider.ts";

const STATUS_KEY = "belay-snapshot";
const BASELINE_GRACE_MS = 500;

export interface RunUnderWay extends RescuedRun {
  readonly log: RunLog;
  readonly uncoveredEdits: UncoveredEdits;
  readonly formatted: Formatted;
  readonly wiped: Wiped;
  survey?: Fiber.Fiber<void>;
}

export class Runs extends Context.Service<
  Runs,
  {
    begin(prompt: string): Effect.Effect<string>;
    readonly end: Effect.Effect<void>;
    readonly git: GitRecorder;
    /** A call that comes outside a run resumes the last, or begins one. */
    readonly forCall: Effect.Effect<RunUnderWay>;
    /** Looks now, at these paths or at the whole project, once the first snapshot is there. False if it could not. */
    look(only?: ReadonlyArray<string>): Effect.Effect<boolean>;
    expectFormatters(of: "call" | "run"): Effect.Effect<void>;
    readonly endFormatters: Effect.Effect<void>;
    readonly pruneIfDue: Effect.Effect<void>;
    /** Waits until the last run's shell calls, and what its jobs have done so far, are fully on record. */
    readonly settled: Effect.Effect<void>;
    /** Waits for all work in the background. */
    readonly idle: Effect.Effect<void>;
    /** We changed files ourselves. `inRun` counts that against what the run has done. */
    restored(changes: ReadonlyArray<PathChange>, inRun: boolean): Effect.Effect<void>;
    /** Keeps other processes from taking this one for idle, and so from sweeping what `work` saves. */
    atWork<A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R>;
  }
>()("pi-belay/Runs") {}

const make = Effect.gen(function* () {
  const attribution = yield* Attribution;
  const exclusions = yield* Exclusions;
  const git = yield* makeGitRecorder;
  const journals = yield* Journals;
  const observer = yield* Observer;
  const pruner = yield* Pruner;
  const settings = yield* Settings;
  const user = yield* User;
  const provided = yield* providerOf<DiscardNeeds | Journals | Settings | TargetNeeds>();
  const startedAt = journals.now();
  const self = yield* (yield* Processes).self;
  const parent = parentRunIn((yield* Environment).variables[PARENT_RUN_VARIABLE], Number.parseInt(self));
  const background = yield* FiberSet.make<void, never>();
  let current: RunUnderWay | undefined;
  let isRunning = false;
  let isAtWork = false;
  let settling: Fiber.Fiber<void> | undefined;

  const inBackground = (work: Effect.Effect<void>): Effect.Effect<Fiber.Fiber<void>> =>
    Effect.tap(Effect.forkDetach(work), (fiber) => FiberSet.add(background, fiber));
  const atRest = (work: Effect.Effect<void>): Effect.Effect<Fiber.Fiber<void>> => inBackground(withoutMending(work));

  const survey = Effect.fnUntraced(function* (run: RunUnderWay) {
    if (run.survey !== undefined) return run.survey;
    const isFirst = !observer.isReady();
    const work = Effect.gen(function* () {
      attribution.surveyed(undefined);
      yield* git.refresh;
      yield* observer.survey(run.log.id);
      attribution.surveyed(run.log);
      yield* exclusions.warnOfTracked;
      yield* atRest(Effect.andThen(isFirst ? Effect.void : observer.audit, pruner.tidyIfDue("at rest")));
    });
    return (run.survey = yield* inBackground(work));
  }, Effect.uninterruptible);

  const start = Effect.fnUntraced(function* (prompt: string) {
    yield* current?.log.finish() ?? Effect.void;
    const log = yield* provided(beginRunLog(prompt, parent));
    const followed = { uncoveredEdits: new UncoveredEdits(), formatted: new Formatted(), wiped: new Map() };
    current = { log, startedAt: journals.now(), refusedOnce: new Set(), ...followed };
    isRunning = true;
    return current;
  });

  const lookAfterSurvey = Effect.fnUntraced(function* (run: RunUnderWay, only: ReadonlyArray<string> | undefined) {
    const surveyed = Fiber.join(yield* survey(run));
    if (observer.gap() !== undefined) return false;
    if (observer.isReady()) yield* surveyed;
    else {
      const shown = user.setStatus(STATUS_KEY, "Taking the first snapshot of the project…");
      yield* Effect.ensuring(Effect.andThen(shown, surveyed), user.setStatus(STATUS_KEY, undefined));
    }
    yield* observer.coverNamed;
    return yield* only === undefined ? observer.look : observer.lookAt(only);
  });

  const endFormatters = Effect.gen(function* () {
    const run = current;
    const step = run?.formatted.expected && (yield* provided(collectFormatted(run.formatted)));
    if (run === undefined || step === undefined) return;
    attribution.report(step.changes);
    yield* run.log.step(step);
  }).pipe(Effect.uninterruptible);

  const rest = Effect.gen(function* () {
    if (!isRunning && !isAtWork) yield* observer.snapshot;
    if (!isRunning && !isAtWork) yield* journals.rest;
  });

  return Runs.of({
    git,
    begin: Effect.fnUntraced(function* (prompt) {
      const run = yield* start(prompt);
      if (settings.isOn("checkpoints")) yield* survey(run);
      return run.log.id;
    }),
    end: Effect.gen(function* () {
      const run = current;
      if (run === undefined || !isRunning) return;
      yield* endFormatters;
      isRunning = false;
      if (attribution.hasJobs()) yield* observer.look;
      yield* attribution.endRun;
      yield* run.log.finish();
      yield* Effect.ignore(provided(warnOfDiscards(run.log.id, run.wiped, startedAt)));
      run.wiped.clear();
      // An edit does not wait for the baseline, which should not hold what the user does next, nor die with the process.
      if (run.survey !== undefined && run.survey.pollUnsafe() === undefined && run.log.hasCalls())
        yield* Effect.timeoutOption(Fiber.await(run.survey), BASELINE_GRACE_MS);
      settling = yield* atRest(attribution.auditing(Effect.andThen(observer.audit, observer.look)));
      if (run.survey === undefined) return;
      const pending = Fiber.awaitAll([settling, run.survey]);
      yield* atRest(pending.pipe(Effect.andThen(rest), Effect.andThen(pruner.tidyIfDue("at rest"))));
    }),
    forCall: Effect.suspend(() => {
      isRunning = true;
      return current === undefined ? start("") : Effect.succeed(current);
    }),
    look: (only) => Effect.suspend(() => (current === undefined ? observer.look : lookAfterSurvey(current, only))),
    expectFormatters: Effect.fnUntraced(function* (of) {
      if (current !== undefined && isRunning && settings.isOn("checkpoints"))
        yield* provided(expectFormatters(current.formatted, of));
    }),
    endFormatters,
    pruneIfDue: Effect.gen(function* () {
      if (pruner.isDue("in a run"))
        yield* inBackground(Effect.andThen(observer.snapshot, pruner.tidyIfDue("in a run")));
    }),
    settled: Effect.gen(function* () {
      if (settling !== undefined) yield* Fiber.join(settling);
      if (attribution.hasJobs()) yield* observer.look;
    }),
    idle: FiberSet.awaitEmpty(background),
    restored: Effect.fnUntraced(function* (changes, inRun) {
      attribution.report(changes);
      if (inRun && current !== undefined)
        yield* current.log.step({ from: journals.now(), at: journals.now(), wide: false, changes });
    }),
    atWork: (work) =>
      Effect.acquireUseRelease(
        Effect.sync(() => (isAtWork = true)),
        () => work,
        () =>
          Effect.suspend(() => {
            isAtWork = false;
            return atRest(rest);
          }),
      ),
  });
});

export const runsLayer = Layer.effect(Runs, make);
