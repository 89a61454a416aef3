import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as Semaphore from "effect/Semaphore";
import { EMPTY_TALLY, resumed, tallied, type Tally, withoutRtk } from "../../domain/rtk/breaker.ts";
import { adapterOf, isForModelAlone, mayBeReshaped, runsPlainly } from "../../domain/rtk/eligibility.ts";
import {
  type RtkAnswer,
  dropsPackageScript,
  failureNote,
  flawOf,
  lacksRtk,
  type RewriteOutcome,
  outcomeOf,
  NO_RTK_NOTE,
  notStarted,
  notStartedNote,
  programsUnderRtk,
} from "../../domain/rtk/outcome.ts";
import {
  isWorthTelling,
  reportOf,
  type RtkState,
  statusOf,
  rtkSummary,
  suspensionWarning,
  unavailableWarning,
} from "../../domain/rtk/report.ts";
import { type Availability, availabilityOf } from "../../domain/rtk/version.ts";
import type { ShellAdapter } from "../../domain/settings/schema.ts";
import { fromBytes } from "../../domain/text/text.ts";
import type { Call, ToolResult } from "../../domain/call/tool-call.ts";
import { Environment } from "../ports/environment.ts";
import type { Fault } from "../ports/fault.ts";
import { Files } from "../ports/files.ts";
import { Subprocess } from "../ports/subprocess.ts";
import { User } from "../ports/user.ts";
import { peekKind } from "../project/peek.ts";
import { Settings } from "../project/settings.ts";
import { Warnings } from "../session/warnings.ts";
import { Shell } from "../shell/shell.ts";
import { Project } from "../project/project.ts";

const TIMEOUT_MS = 2000;
/** A prompt waits no longer than this for `rtk --version`. */
const PATIENCE_MS = 100;
const UNAVAILABLE_FOR_MS = 30_000;
const UNCHANGED: RtkDecision = { _tag: "Unchanged" };

export type RtkDecision =
  | { readonly _tag: "Unchanged" }
  | { readonly _tag: "Rewrite"; readonly field: string; readonly command: string }
  | { readonly _tag: "Block"; readonly reason: string };

/** Shell commands through rtk. It keeps the `rtk` status line, and follows `Settings.isOn("rtk")`. */
export class Rtk extends Context.Service<
  Rtk,
  {
    /** Checks rtk's version and sets the status line, also when rtk is off. The caller runs it in the background. */
    readonly start: Effect.Effect<void>;
    /** `false` if rtk is off, or is not installed and was not asked for. It waits only briefly for the answer. */
    readonly mayBeUsed: Effect.Effect<boolean>;
    /** Whether a call is rewritten or blocked. Any call may be passed, also one that runs no command. */
    decide(call: Call): Effect.Effect<RtkDecision, Fault>;
    /** What the model must know of the result of a call that ran as `rewritten`. */
    noteOn(call: Call, rewritten: string, result: ToolResult): Effect.Effect<string | undefined>;
    /** Sets the switch in `Settings`. Switching on also ends a suspension and checks the version again. */
    setOn(on: boolean): Effect.Effect<void>;
    /** The lines of `/rtk`. */
    report(registeredTools: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>>;
    /** A few words for `/guard`. */
    readonly summary: Effect.Effect<string>;
  }
>()("pi-belay/Rtk") {}

const noExit = (cause: string, missing: boolean): Effect.Effect<RtkAnswer> =>
  Effect.succeed({ _tag: "NoExit", missing, cause });

const make = Effect.gen(function* () {
  const { commands } = yield* Project;
  const { launchDirectory, platform, variables } = yield* Environment;
  const files = yield* Files;
  const settings = yield* Settings;
  const shell = yield* Shell;
  const subprocess = yield* Subprocess;
  const user = yield* User;
  const warnings = yield* Warnings;
  const scope = yield* Effect.scope;
  const checking = yield* Semaphore.make(1);
  const config = settings.config.rtk;
  const disabled = variables["RTK_DISABLED"] === "1";

  let availability: Availability | undefined;
  let believedUntil = -Infinity;
  let tally = EMPTY_TALLY;
  let shownStatus: string | undefined;
  /** The programs that rtk has failed to start. */
  const unstartable = new Set<string>();

  const isOn = (): boolean => !disabled && settings.isOn("rtk");
  const state = (): RtkState => ({ config, disabled, switchedOn: settings.isOn("rtk"), availability, tally, commands });

  const showStatus = Effect.suspend(() => {
    const status = statusOf(state());
    if (status === shownStatus) return Effect.void;
    shownStatus = status;
    return user.setStatus("rtk", status);
  });

  const askRtk = (args: ReadonlyArray<string>, directory: string): Effect.Effect<RtkAnswer> =>
    subprocess.run({ program: "rtk", args, directory, timeoutMs: TIMEOUT_MS }).pipe(
      Effect.map(({ code, stdout, stderr }): RtkAnswer => {
        return { _tag: "Exited", code, stdout: fromBytes(stdout), stderr: fromBytes(stderr) };
      }),
      Effect.catch(({ reason, message }) => noExit(message, reason === "NotFound")),
      Effect.catchDefect((defect) => noExit(String(defect), false)),
    );

  // Whoever comes during a check waits for its answer. A cancelled check leaves none, so the next in line asks.
  const checkVersion = checking.withPermit(
    Effect.gen(function* () {
      if (!isOn() || (yield* Clock.currentTimeMillis) < believedUntil) return;
      const found = availabilityOf(yield* askRtk(["--version"], launchDirectory));
      availability = found;
      believedUntil = found._tag === "Ready" ? Infinity : (yield* Clock.currentTimeMillis) + UNAVAILABLE_FOR_MS;
      if (found._tag !== "Ready" && isWorthTelling(found, config)) {
        yield* warnings.once(unavailableWarning(found, commands), `rtk ${found._tag}`);
      }
    }),
  );
  const refresh = showStatus.pipe(Effect.andThen(checkVersion), Effect.andThen(showStatus));

  /** `undefined` if rtk is not in use. */
  const consult = Effect.fnUntraced(function* (
    call: Call,
    adapter: ShellAdapter,
  ): Effect.fn.Return<RewriteOutcome | undefined, Fault> {
    const { action, input } = call;
    if (action._tag !== "Shell" || !runsPlainly(adapter, input, platform)) return { _tag: "skipped" };
    const { command, script, directory } = action;
    if (!isForModelAlone(call, config) || !mayBeReshaped(command, script, config)) return { _tag: "skipped" };
    yield* checkVersion;
    if (!isOn() || availability?._tag !== "Ready") return undefined;
    if ((yield* peekKind(files, directory)) !== "directory") return { _tag: "skipped" };
    const outcome = outcomeOf(command, yield* askRtk(["rewrite", "--", command], directory));
    if (outcome._tag !== "rewritten") return outcome;
    const rewritten = yield* shell.read(outcome.command, directory);
    const cause = flawOf(outcome.command, rewritten);
    if (cause !== undefined) return { _tag: "failed", cause };
    const wouldFail = programsUnderRtk(rewritten).some((program) => unstartable.has(program));
    return wouldFail || dropsPackageScript(script, rewritten) ? { _tag: "unchanged" } : outcome;
  });

  const count = Effect.fnUntraced(function* (next: Tally) {
    const reason = tally.suspended === undefined ? next.suspended : undefined;
    tally = next;
    if (reason !== undefined) {
      yield* warnings.once(suspensionWarning(reason, commands), `rtk suspended at failure ${tally.counts.failed}`);
    }
  });

  return Rtk.of({
    start: refresh,
    mayBeUsed: Effect.gen(function* () {
      yield* Effect.timeoutOption(Fiber.await(yield* Effect.forkIn(refresh, scope)), PATIENCE_MS);
      return isOn() && (availability?._tag !== "Missing" || config.enabled === true);
    }),
    decide: Effect.fnUntraced(function* (call): Effect.fn.Return<RtkDecision, Fault> {
      const adapter = adapterOf(config, call);
      if (adapter === undefined) return UNCHANGED;
      const outcome = isOn() && tally.suspended === undefined ? yield* consult(call, adapter) : undefined;
      if (outcome !== undefined) yield* count(tallied(tally, outcome));
      yield* showStatus;
      if (outcome?._tag === "blocked") return { _tag: "Block", reason: outcome.reason };
      if (outcome?._tag !== "rewritten") return UNCHANGED;
      return { _tag: "Rewrite", field: adapter.commandField, command: outcome.command };
    }),
    noteOn: Effect.fnUntraced(function* ({ tool, action }, rewritten, result) {
      if (action._tag !== "Shell") return undefined;
      const script = yield* Effect.orElseSucceed(shell.read(rewritten, action.directory), () => action.script);
      const programs = notStarted(programsUnderRtk(script), result);
      for (const program of programs) unstartable.add(program);
      if (programs.length > 0) return notStartedNote(programs);
      if (!lacksRtk(action.command, action.script, result)) return result.isError ? failureNote(rewritten) : undefined;
      yield* count(withoutRtk(tally, tool));
      yield* showStatus;
      return NO_RTK_NOTE;
    }),
    setOn: (on) =>
      Effect.suspend(() => {
        settings.setOn("rtk", on);
        if (!on) return showStatus;
        tally = resumed(tally);
        unstartable.clear();
        believedUntil = -Infinity;
        return refresh;
      }),
    report: (registeredTools) => Effect.map(refresh, () => reportOf(state(), registeredTools)),
    summary: Effect.map(refresh, () => rtkSummary(state())),
  });
});

export const rtkLayer = Layer.effect(Rtk, make);
