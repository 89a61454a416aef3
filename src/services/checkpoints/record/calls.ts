// Records what each call changes: its target alone, or all that a look at the project finds.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Latch from "effect/Latch";
import * as Layer from "effect/Layer";
import type { ShellScript } from "../../../domain/shell/script.ts";
import { type Call, mayChangeAnything, namedPaths, writtenTargets } from "../../../domain/call/tool-call.ts";
import type { PathChange } from "../../../domain/checkpoints/entry.ts";
import { leeway, type LookTimes } from "../../../domain/checkpoints/record/sharing.ts";
import { Warnings } from "../../session/warnings.ts";
import { Journals } from "../store/journals.ts";
import { Store } from "../store/store.ts";
import { Attribution } from "./attribution.ts";
import { Observer } from "./observer.ts";
import { rescue, type RescueNeeds } from "./rescue.ts";
import { Runs, type RunUnderWay } from "./runs.ts";
import { type Clues, cluesOf, landings } from "./shell-evidence.ts";
import { captureTarget, changedTargets } from "./targets.ts";
import { pathsToFollow } from "./uncovered-edits.ts";
import { GitIgnores } from "./git-ignores.ts";
import type { GitFindings } from "../git/git-recorder.ts";
import { Settings } from "../../project/settings.ts";
import { providerOf } from "../../ports/provider.ts";
import type { Git } from "../../ports/git.ts";

interface CallUnderWay {
  readonly run: RunUnderWay;
  readonly number: number;
  readonly from: number;
  readonly targets: ReadonlyArray<PathChange>;
  /** The project was looked at before it: all of it, or with `confined` all that the command can change. */
  readonly isWide: boolean;
  readonly confined: { readonly script: ShellScript; readonly clues: Clues } | undefined;
  /** A look will tell what it did, if only to the paths that were rescued. */
  readonly isLookedAt: boolean;
  /** The look at the whole project that it began on. Calls that began on one look try to end on one. */
  readonly look: LookTimes | undefined;
  readonly ended: Latch.Latch;
  readonly findGit: Effect.Effect<GitFindings> | undefined;
}

export class Calls extends Context.Service<
  Calls,
  {
    /** Gives a refusal if the user does not want the call to run without undo. */
    begin(call: Call): Effect.Effect<string | undefined>;
    end(call: Call): Effect.Effect<ReadonlyArray<PathChange>>;
    isAnyOpen(): boolean;
    /** The user runs this with `!`. What it plainly writes is theirs, also while a call of the agent's runs. */
    noteUsersCommand(script: ShellScript): Effect.Effect<void>;
  }
>()("pi-belay/Calls") {}

/** All that a confined command can change. */
const reachOf = ({ evidence }: Clues): Array<string> => [...evidence.writes, ...evidence.made];

const make = Effect.gen(function* () {
  const attribution = yield* Attribution;
  const journals = yield* Journals;
  const observer = yield* Observer;
  const runs = yield* Runs;
  const settings = yield* Settings;
  const store = yield* Store;
  const warnings = yield* Warnings;
  const gitIgnores = yield* GitIgnores;
  const provided = yield* providerOf<Git | RescueNeeds>();
  const open = new Map<string, CallUnderWay>();
  /** Calls that may have rescued something, and are not yet open. */
  let starting = 0;

  const release = Effect.sync(() => {
    if (!attribution.hasOpenCalls() && starting === 0) observer.release();
  });

  const goBlind = Effect.fnUntraced(function* ({ log }: RunUnderWay) {
    yield* log.blind;
    const gap = observer.gap();
    if (gap === undefined) return;
    const text = `What shell commands change is not covered by undo or by the contract audit here: ${gap}. Edits and writes are.`;
    yield* warnings.once(text, "checkpoint coverage");
  });

  const begunOn = (look: LookTimes | undefined): Array<CallUnderWay> =>
    [...open.values()].filter((call) => call.look === look);

  /** The calls of one message begin one right after the other, and so can share the first one's look. */
  const lookBefore = Effect.gen(function* () {
    const look = observer.lastLook();
    const isShared = look !== undefined && begunOn(look).length > 0 && journals.now() - look.until < leeway(look);
    if (!isShared) return yield* runs.look();
    yield* observer.coverNamed;
    return observer.isReady();
  });

  /** Waits a moment for the calls that began on the same look, since one look after the last serves them all. */
  const lookAfter = Effect.fnUntraced(function* ({ look, confined }: CallUnderWay, endedAt: number) {
    if (confined !== undefined) {
      const { writes } = confined.clues.evidence;
      // A write lands elsewhere after `mv a A` on a disk that ignores case, and only a listing shows that.
      const landed = yield* provided(landings(confined.script));
      if (landed.every((path, index) => path === writes[index])) return yield* observer.lookAt(reachOf(confined.clues));
    }
    const patience = look === undefined ? 0 : leeway(look);
    const others = patience === 0 ? [] : begunOn(look).map(({ ended }) => ended.await);
    if (others.length > 0) yield* Effect.timeoutOption(Effect.all(others), patience);
    return yield* observer.lookSince(endedAt);
  });

  const record = Effect.fnUntraced(function* (call: Call, run: RunUnderWay) {
    const { id, action } = call;
    const isBroad = mayChangeAnything(call);
    let clues = isBroad ? yield* cluesOf(call, (path) => run.formatted.ofRun.has(path)) : undefined;
    const confined = action._tag === "Shell" && clues?.evidence.isConfined === true ? { ...action, clues } : undefined;
    const lookedAt = journals.now();
    const isWide = isBroad && (yield* confined === undefined ? lookBefore : runs.look(reachOf(confined.clues)));
    const prepared = clues !== undefined && action._tag === "Shell" ? yield* rescue(action, clues, run) : undefined;
    if (prepared !== undefined && "refusal" in prepared) return prepared.refusal;
    clues = prepared?.clues ?? clues;
    if (clues?.evidence.installs === true) run.log.noteInstall();
    const storeId = yield* journals.wake;
    const from = journals.now();
    if (isBroad && !isWide) yield* goBlind(run);
    const followed = isBroad ? yield* pathsToFollow(run.uncoveredEdits, isWide) : [];
    const paths = new Set([...writtenTargets(action).map(({ path }) => path), ...followed]);
    const isLookedAt = isWide || (clues?.endangered.length ?? 0) > 0;
    if (paths.size === 0 && !isLookedAt) return undefined;
    const captured = yield* Effect.forEach(paths, (path) => captureTarget(path, storeId !== undefined));
    // Several new files may share a missing directory.
    const targets = [...new Map(captured.flat().map((change) => [change.path, change])).values()];
    const commands = action._tag === "Shell" ? action.script.git : [];
    const mayMoveGit =
      clues !== undefined && confined === undefined && settings.isOn("checkpoints") && storeId !== undefined;
    const findGit = mayMoveGit ? yield* runs.git.watch({ caption: clues?.caption ?? "", commands }) : undefined;
    const underWay = { run, from, targets, isWide, confined, isLookedAt, findGit, ended: Latch.makeUnsafe() };
    return yield* Effect.gen(function* () {
      const number = yield* run.log.call(storeId, targets, prepared?.saved ?? [], isWide ? clues : undefined);
      const look = isWide && confined === undefined ? observer.lastLook() : undefined;
      open.set(id, { ...underWay, number, look });
      if (isLookedAt && clues !== undefined)
        attribution.open(id, { run: run.log, clues, lookedAt: look?.at ?? lookedAt, startedAt: journals.now() });
      return undefined;
    }).pipe(Effect.uninterruptible);
  });

  return Calls.of({
    begin: Effect.fnUntraced(function* (call) {
      const gitRunsIn =
        call.action._tag === "Shell" ? call.action.script.git.flatMap(({ directory }) => directory ?? []) : [];
      gitIgnores.noteNamed([...namedPaths(call.action), ...gitRunsIn]);
      yield* runs.endFormatters;
      if (writtenTargets(call.action).length === 0 && !mayChangeAnything(call)) return undefined;
      const run = yield* runs.forCall;
      const started = Effect.sync(() => starting--);
      starting++;
      return yield* Effect.ensuring(provided(record(call, run)), Effect.andThen(started, release));
    }),
    end: Effect.fnUntraced(function* ({ id }) {
      const call = open.get(id);
      if (call === undefined) return [];
      open.delete(id);
      const { run, number, from, targets, isWide, isLookedAt } = call;
      const at = journals.now();
      attribution.ended(id, { endedAt: at });
      const git = yield* call.findGit ?? Effect.undefined;
      attribution.ended(id, { git });
      yield* call.ended.open;
      const own =
        targets.length === 0 ? [] : yield* provided(changedTargets(targets, (yield* journals.wake) !== undefined));
      attribution.report(own);
      run.uncoveredEdits.note(own);
      for (const { after } of own) store.growth.bytes += after?.kind === "file" ? after.size : 0;
      if (isLookedAt && !(yield* lookAfter(call, at)) && isWide) yield* goBlind(run);
      for (const step of git?.steps ?? []) yield* run.log.git({ ...step, from, at: journals.now() });
      yield* run.log.end(number, { from, at, wide: false, changes: own });
      yield* runs.pruneIfDue;
      const deferred = new Set([...open.values()].flatMap((other) => other.targets.map(({ path }) => path)));
      const { seen = [], attributed = [] } = isLookedAt ? attribution.close(id, deferred) : {};
      for (const { path, before, after, hold, ignored } of attributed) {
        const isWiped = after === undefined || git?.setBack.has(path) === true;
        if (isWiped && before?.kind === "file" && hold === undefined && ignored !== true) run.wiped.set(path, before);
      }
      run.formatted.note([...attributed, ...own]);
      yield* release;
      return [...own, ...seen];
    }, Effect.uninterruptible),
    isAnyOpen: () => open.size > 0,
    noteUsersCommand: (script) =>
      Effect.map(provided(landings(script)), (paths) => attribution.usersCommandWrites(paths)),
  });
});

export const callsLayer = Layer.effect(Calls, make);
