// Records runs and their calls.
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import { type Call, mayChangeAnything, namedPaths, writtenTarget } from "../../../domain/call/tool-call.ts";
import type { Change } from "../../../domain/checkpoints/entry.ts";
import { parentRunIn, PARENT_RUN_VARIABLE } from "../../../domain/checkpoints/record/subagents.ts";
import { Environment } from "../../ports/environment.ts";
import type { Files } from "../../ports/files.ts";
import { Processes } from "../../ports/processes.ts";
import { User } from "../../ports/user.ts";
import type { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { Warnings } from "../../session/warnings.ts";
import { type Formatters, makeFormatters } from "./formatters.ts";
import type { Journals } from "../store/journals.ts";
import { Attribution } from "./attribution.ts";
import { makeObserver, type Observer } from "./observer.ts";
import { makePruner } from "../store/pruner.ts";
import { makeRescue } from "./rescue.ts";
import { makeRunLog, type RunLog } from "../store/run-log.ts";
import { cluesOf, NO_CLUES } from "./shell-evidence.ts";
import { newId, type Store, withoutMending } from "../store/store.ts";
import { makeUncoveredEdits, type UncoveredEdits } from "./uncovered-edits.ts";
import { makeTargets } from "./targets.ts";
import { makeWorkingTrees } from "./working-trees.ts";

const STATUS_KEY = "belay-snapshot";
const BASELINE_GRACE_MS = 500;

export interface Recorder {
  readonly observer: Observer;
  beginRun(prompt: string): Effect.Effect<string>;
  readonly endRun: Effect.Effect<void>;
  /** Gives a refusal if the user does not want the call to run without undo. */
  beginCall(call: Call): Effect.Effect<string | undefined>;
  expectFormatters(of: "call" | "run"): Effect.Effect<void>;
  readonly endFormatters: Effect.Effect<void>;
  endCall(call: Call): Effect.Effect<ReadonlyArray<Change>>;
  generation(): number;
  /** Looks now, once the first snapshot is there. False if it could not. */
  readonly look: Effect.Effect<boolean>;
  isBusy(): boolean;
  /** Waits until the last run's shell calls are fully on record. */
  readonly settled: Effect.Effect<void>;
  /** Waits for all work in the background. */
  readonly idle: Effect.Effect<void>;
  /** We changed files ourselves. `inRun` counts that against what the run has done. */
  restored(changes: ReadonlyArray<Change>, inRun: boolean): Effect.Effect<void>;
  /** Keeps other processes from taking this one for idle, and so from sweeping what `work` saves. */
  atWork<A, E>(work: Effect.Effect<A, E>): Effect.Effect<A, E>;
}

interface RunUnderWay {
  readonly log: RunLog;
  readonly uncoveredEdits: UncoveredEdits;
  readonly formatters: Formatters;
  /** What looks have found to be the work of the calls under way. */
  found: Array<Change>;
  survey?: Fiber.Fiber<void>;
}

interface OpenCall {
  readonly run: RunLog;
  readonly number: number;
  readonly from: number;
  readonly targets: ReadonlyArray<Change>;
  readonly isWide: boolean;
  /** A look will tell what it did, if only to the paths that were rescued. */
  readonly isLookedAt: boolean;
}

export const makeRecorder = Effect.fnUntraced(function* (store: Store, journals: Journals) {
  const [settings, user, warnings, scope] = [yield* Settings, yield* User, yield* Warnings, yield* Effect.scope];
  const context = yield* Effect.context<Files | Project>();
  const self = yield* (yield* Processes).self;
  const parent = parentRunIn((yield* Environment).variables[PARENT_RUN_VARIABLE], Number.parseInt(self));
  const targets = yield* makeTargets(store);
  const attribution = new Attribution();
  const observer: Observer = yield* makeObserver(store, journals, (scan) => {
    pruner.grew(scan.written);
    return Effect.map(attribution.absorb(scan), (changes) => {
      if (current !== undefined && changes.length > 0) current.found = current.found.concat(changes);
    });
  });
  const rescue = yield* makeRescue(store, observer);
  const workingTrees = yield* makeWorkingTrees(observer);
  const pruner = yield* makePruner(store, journals, observer);
  const open = new Map<string, OpenCall>();
  const chores = new Set<Fiber.Fiber<void>>();
  let current: RunUnderWay | undefined;
  let [isRunning, isAtWork] = [false, false];
  /** Calls that may have rescued something, and are not yet open. */
  let starting = 0;
  let settling: Fiber.Fiber<void> | undefined;

  const inBackground = (work: Effect.Effect<void>): Effect.Effect<Fiber.Fiber<void>> =>
    Effect.tap(Effect.forkIn(work, scope), (fiber) =>
      Effect.sync(() => {
        chores.add(fiber);
        fiber.addObserver(() => chores.delete(fiber));
      }),
    );

  const atRest = (work: Effect.Effect<void>): Effect.Effect<Fiber.Fiber<void>> => inBackground(withoutMending(work));

  const survey = Effect.fnUntraced(function* (run: RunUnderWay) {
    if (run.survey !== undefined) return run.survey;
    const isFirst = !observer.isReady();
    const work = Effect.gen(function* () {
      attribution.surveyed = undefined;
      yield* observer.survey(run.log.id);
      attribution.surveyed = run.log;
      yield* atRest(Effect.andThen(isFirst ? Effect.void : observer.audit, pruner.tidyIfDue("at rest")));
    });
    return (run.survey = yield* inBackground(work));
  }, Effect.uninterruptible);

  const startRun = Effect.fnUntraced(function* (prompt: string) {
    yield* current?.log.finish ?? Effect.void;
    const log = makeRunLog({ id: yield* newId, prompt, parent }, journals, settings);
    current = {
      log,
      uncoveredEdits: makeUncoveredEdits(observer),
      formatters: makeFormatters(targets, journals),
      found: [],
    };
    isRunning = true;
    return current;
  });

  const goBlind = Effect.fnUntraced(function* (run: RunLog) {
    yield* run.blind;
    const gap = observer.gap();
    if (gap === undefined) return;
    const text = `What shell commands change is not covered by /undo or by the contract audit here: ${gap}. Edits and writes are.`;
    yield* warnings.once(text, "checkpoint coverage");
  });

  /** Whether the project's state just before a call is known. */
  const lookFirst = Effect.fnUntraced(function* (run: RunUnderWay) {
    const surveyed = Fiber.join(yield* survey(run));
    if (observer.gap() !== undefined) return false;
    if (observer.isReady()) yield* surveyed;
    else {
      const shown = user.setStatus(STATUS_KEY, "Taking the first snapshot of the project…");
      yield* Effect.ensuring(Effect.andThen(shown, surveyed), user.setStatus(STATUS_KEY, undefined));
    }
    yield* workingTrees.cover;
    return yield* observer.look;
  });

  const endFormatters = Effect.gen(function* () {
    const step = yield* current?.formatters.collect ?? Effect.undefined;
    if (current === undefined || step === undefined) return;
    attribution.report(step.changes);
    yield* current.log.step(step);
  }).pipe(Effect.uninterruptible);

  const release = Effect.suspend(() => (attribution.isIdle && starting === 0 ? observer.release : Effect.void));

  const beginCall = Effect.fnUntraced(function* (call: Call, run: RunUnderWay) {
    const { id, action } = call;
    const target = writtenTarget(action)?.path;
    const isBroad = mayChangeAnything(call);
    const isWide = isBroad && (yield* lookFirst(run));
    const prepared =
      isBroad && action._tag === "Shell"
        ? yield* rescue(action.command, yield* Effect.provideContext(cluesOf(action.script), context))
        : { clues: NO_CLUES, saved: [] };
    if ("refusal" in prepared) return prepared.refusal;
    const { clues, saved } = prepared;
    const [storeId, from] = [yield* journals.wake, journals.now()];
    if (isBroad && !isWide) yield* goBlind(run.log);
    const paths = new Set([
      ...(target === undefined ? [] : [target]),
      ...(isBroad ? yield* run.uncoveredEdits.paths(isWide) : []),
    ]);
    const isLookedAt = isWide || clues.endangered.length > 0;
    if (paths.size === 0 && !isLookedAt) return undefined;
    const captured = (yield* Effect.forEach(paths, (path) => targets.before(path, storeId !== undefined))).flat();
    const register = Effect.map(
      run.log.call(storeId, [...captured, ...saved], isWide ? clues.evidence : undefined),
      (number) => {
        open.set(id, { run: run.log, number, from, targets: captured, isWide, isLookedAt });
        if (isLookedAt) attribution.open(id, run.log, clues);
      },
    );
    return yield* Effect.as(Effect.uninterruptible(register), undefined);
  });

  const rest = Effect.gen(function* () {
    if (!isRunning && !isAtWork) yield* observer.snapshot;
    if (!isRunning && !isAtWork) yield* journals.rest;
  });

  const settle = Effect.gen(function* () {
    const { unaudited } = attribution;
    if (unaudited === undefined) return;
    yield* observer.audit;
    yield* observer.look;
    if (attribution.unaudited === unaudited) attribution.unaudited = undefined;
  });

  const recorder: Recorder = {
    observer,
    look: Effect.suspend(() => (current === undefined ? observer.look : lookFirst(current))),
    beginRun: Effect.fnUntraced(function* (prompt) {
      const run = yield* startRun(prompt);
      if (settings.isOn("snapshots")) yield* survey(run);
      return run.log.id;
    }),
    endRun: Effect.gen(function* () {
      const run = current;
      if (run === undefined || !isRunning) return;
      yield* endFormatters;
      isRunning = false;
      yield* run.log.finish;
      // An edit does not wait for the baseline, which should not hold what the user does next, nor die with the process.
      if (run.survey !== undefined && run.survey.pollUnsafe() === undefined && run.log.hasCalls())
        yield* Effect.timeoutOption(Fiber.await(run.survey), BASELINE_GRACE_MS);
      const settled = (settling = yield* atRest(settle));
      const pending = Fiber.awaitAll(run.survey === undefined ? [settled] : [settled, run.survey]);
      if (run.survey !== undefined)
        yield* atRest(pending.pipe(Effect.andThen(rest), Effect.andThen(pruner.tidyIfDue("at rest"))));
    }),
    beginCall: Effect.fnUntraced(function* (call) {
      workingTrees.named(namedPaths(call.action));
      yield* endFormatters;
      if (writtenTarget(call.action) === undefined && !mayChangeAnything(call)) return undefined;
      const run = current ?? (yield* startRun(""));
      isRunning = true;
      starting++;
      return yield* Effect.ensuring(
        beginCall(call, run),
        Effect.andThen(
          Effect.sync(() => starting--),
          release,
        ),
      );
    }),
    expectFormatters: (of) =>
      Effect.suspend(() => (isRunning && settings.isOn("snapshots") && current?.formatters.expect(of)) || Effect.void),
    endFormatters,
    endCall: Effect.fnUntraced(function* ({ id }) {
      const call = open.get(id);
      if (call === undefined) return [];
      open.delete(id);
      const { run, number, from, isWide, isLookedAt } = call;
      const at = journals.now();
      const own =
        call.targets.length === 0 ? [] : yield* targets.after(call.targets, (yield* journals.wake) !== undefined);
      attribution.report(own);
      current?.uncoveredEdits.note(own);
      for (const { after } of own) pruner.grew(after?.kind === "file" ? after.size : 0);
      if (isLookedAt && !(yield* observer.look) && isWide) yield* goBlind(run);
      current?.formatters.note([...current.found.splice(0), ...own]);
      yield* run.end(number, { from, at, wide: false, changes: own });
      if (pruner.isDue("in a run"))
        yield* inBackground(Effect.andThen(observer.snapshot, pruner.tidyIfDue("in a run")));
      if (!isLookedAt) return own;
      const deferred = [...open.values()].flatMap((other) => other.targets.map(({ path }) => path));
      const seen = attribution.close(id, { from, to: at }, new Set(deferred));
      yield* release;
      return [...own, ...seen];
    }, Effect.uninterruptible),
    generation: () => attribution.generation,
    isBusy: () => open.size > 0,
    settled: Effect.suspend(() => (settling === undefined ? Effect.void : Fiber.join(settling))),
    idle: Effect.gen(function* () {
      while (chores.size > 0) yield* Fiber.awaitAll(chores);
    }),
    restored: (changes, inRun) =>
      Effect.suspend(() => {
        attribution.report(changes);
        const step = { from: journals.now(), at: journals.now(), wide: false, changes };
        return inRun && current !== undefined ? current.log.step(step) : Effect.void;
      }),
    atWork: (work) =>
      Effect.acquireUseRelease(
        Effect.sync(() => (isAtWork = true)),
        () => work,
        () =>
          Effect.andThen(
            Effect.sync(() => (isAtWork = false)),
            atRest(rest),
          ),
      ),
  };
  return recorder;
});
