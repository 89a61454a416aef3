import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { NO_ATTEMPTS } from "../../domain/loop/attempts.ts";
import { judgeAttempt } from "../../domain/loop/judge-attempt.ts";
import * as Loop from "../../domain/loop/streaks.ts";
import { callIdentity } from "../../domain/loop/identity.ts";
import { IdleCalls } from "../../domain/loop/idle.ts";
import { actsUnseen, failureOf, isWait } from "../../domain/loop/intent.ts";
import { essenceOfFailure, withoutHostNoise } from "../../domain/loop/output.ts";
import { isWithin } from "../../domain/paths/paths.ts";
import { counted, oneLine } from "../../domain/text/text.ts";
import {
  type ContentChange,
  mayChangeAnything,
  type NumberedCall,
  type ToolCall,
  type ToolResult,
  writtenTargets,
} from "../../domain/call/tool-call.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { Fault } from "../ports/fault.ts";
import { Freshness } from "../freshness/freshness.ts";
import { ModelContext } from "../session/model-context.ts";
import { Hasher } from "../ports/hasher.ts";
import { User } from "../ports/user.ts";
import { Project } from "../project/project.ts";
import { Settings } from "../project/settings.ts";

/** What a call brought about, beside its result. */
export interface CallEffects {
  /** Each file that it changed, with the ids of its contents where they are known. */
  readonly changed: ReadonlyArray<ContentChange>;
  /** It taught the model something: a read that adds knowledge, or a rule. */
  readonly isNews: boolean;
}

export class LoopBreaker extends Context.Service<
  LoopBreaker,
  {
    /** The user has spoken, so nothing is a repeat. */
    reset(): void;
    /** The refusal of a call that could only give a result which the model already has. */
    check(call: NumberedCall): Effect.Effect<string | undefined, Fault>;
    /** Gives the notices for the call's result. */
    ran(call: NumberedCall, result: ToolResult, progress: CallEffects): Effect.Effect<ReadonlyArray<string>, Fault>;
    refused(call: ToolCall | NumberedCall, isNews: boolean): Effect.Effect<void>;
    /** The run must end. The user has been told. */
    hasStopped(): boolean;
    summary(): string;
  }
>()("pi-belay/LoopBreaker") {}

const make = Effect.gen(function* () {
  const checkpoints = yield* Checkpoints;
  const context = yield* ModelContext;
  const freshness = yield* Freshness;
  const hasher = yield* Hasher;
  const project = yield* Project;
  const settings = yield* Settings;
  const user = yield* User;
  const limits = settings.config.loop;
  const counts = { blocked: 0, notices: 0, stops: 0 };
  const idle = new IdleCalls();
  let history = Loop.NO_REPEATS;
  let attempts = NO_ATTEMPTS;
  let generation = 0;
  /** The agent has edited a file since the last look at the disk, which will find that change once more. */
  let hasUnseenEdits = false;
  let stopped = false;

  // A host that says which command a call runs may have the model describe it too, in other words each time.
  const keyOf = ({ tool, input, does }: ToolCall): string =>
    hasher.blobId(callIdentity(tool, does?._tag === "Shell" ? does : [callIdentity(tool, input), does]));
  const inContext = (call: number): boolean => context.holds(call);

  const contentsWrittenBy = Effect.fnUntraced(function* ({ action }: NumberedCall) {
    const states = yield* Effect.forEach(writtenTargets(action), ({ path }) =>
      Effect.catchCause(freshness.state(path), () => Effect.succeed({ id: "unknown" })),
    );
    return states.map((state) => state?.id ?? "absent").join();
  });

  /** All that the result of a call depends on, or `undefined` if we cannot tell, or if repeating it would teach something. */
  const filesOf = Effect.fnUntraced(function* (call: NumberedCall, failed: boolean) {
    const { action } = call;
    if (action._tag === "Patch") return yield* contentsWrittenBy(call);
    if (action._tag === "Search")
      return settings.isOn("checkpoints") ? (yield* checkpoints.look(action.path))?.toString() : undefined;
    if (action._tag !== "Read" && action._tag !== "Edit" && action._tag !== "Write") return undefined;
    const state = yield* Effect.orElseSucceed(freshness.state(action.path), () => ({ id: undefined, isKnown: false }));
    if (state === undefined) return "absent";
    if (action._tag !== "Read") return state.id;
    // The model may lose its knowledge of a file that is as it was, and then needs the read.
    return state.id !== undefined && (failed || state.isKnown) ? `${state.id} ${state.isKnown}` : undefined;
  });

  const hasGenerationGrown = Effect.map(checkpoints.generation, (now) => {
    const hasGrown = now !== generation;
    generation = now;
    return hasGrown;
  });

  /** Whether a look at the disk has found a change. A call that only reads has not looked, so we do once it repeats. */
  const hasDiskChanged = Effect.fnUntraced(function* (call: NumberedCall, isRepeat: boolean) {
    if (call.action._tag !== "Shell" && call.action._tag !== "Other") return false;
    if (yield* hasGenerationGrown) return true;
    if (mayChangeAnything(call) || !isRepeat || !settings.isOn("checkpoints")) return false;
    const findsOwnEdits = hasUnseenEdits;
    hasUnseenEdits = false;
    yield* checkpoints.look(project.root);
    return (yield* hasGenerationGrown) && !findsOwnEdits;
  });

  /** Whether a command writes where no look reaches, as in the temporary directory. Its repeats write nothing new. */
  const writesUnseen = Effect.fnUntraced(function* ({ action }: NumberedCall, key: string) {
    const [first, ...others] = action._tag === "Shell" ? action.script.writes : [];
    if (first === undefined || history.streaks.size === 0 || history.results.has(key)) return false;
    if ([first, ...others].some(({ path }) => !isWithin(project.root, path))) return true;
    return (yield* checkpoints.look(first.path)) === undefined;
  });

  const take = Effect.fnUntraced(function* ({ tool }: ToolCall, step: Loop.LoopStep) {
    history = step.history;
    if (step.stop === undefined || stopped) return;
    stopped = true;
    counts.stops++;
    yield* user.warn(
      `The run was ended because the agent was in a loop: one ${oneLine(tool)} call ${step.stop} with nothing changed. ` +
        "Send a new prompt to go on.",
    );
  });

  return LoopBreaker.of({
    reset: () => {
      history = Loop.NO_REPEATS;
      attempts = NO_ATTEMPTS;
      stopped = false;
      idle.reset();
    },
    check: Effect.fnUntraced(function* (call) {
      if (call.parentId !== undefined) return undefined;
      const streak = Loop.streakAtLimit(history, keyOf(call), limits, inContext);
      if (streak?.files === undefined) return undefined;
      if (streak.files !== (yield* filesOf(call, true))) {
        history = Loop.afterChange(history);
        return undefined;
      }
      counts.blocked++;
      return Loop.repeatRefusal(call.tool, streak);
    }),
    ran: Effect.fnUntraced(function* (call, toolResult, { changed, isNews }) {
      const { action, number } = call;
      const { text, isError, images = [] } = toolResult;
      const key = keyOf(call);
      const failure = failureOf(call, toolResult);
      const essence = failure === undefined ? withoutHostNoise(text) : essenceOfFailure(text);
      const result = hasher.blobId([isError, essence, ...images].join("\0"));

      hasUnseenEdits = !mayChangeAnything(call) && (hasUnseenEdits || changed.length > 0);
      const isKnownChange = changed.length > 0 || isNews || isWait(call);
      if (changed.length > 0) generation = yield* checkpoints.generation;
      const isFoundChange = yield* hasDiskChanged(call, !isKnownChange && Loop.isRepeat(history, key, result));
      const hasChanged = isKnownChange || isFoundChange || (yield* writesUnseen(call, key));
      const ran = { call, key, result: toolResult, output: result, failure, changed };
      const judged = judgeAttempt(attempts, ran, project, inContext);
      attempts = judged.attempts;
      if (judged.toRead !== undefined) history = Loop.allowingRead(history, judged.toRead);
      if (call.parentId !== undefined) {
        if (hasChanged) history = Loop.afterChange(history);
        if (hasChanged) idle.reset();
        return [];
      }

      const lastResult = history.results.get(key);
      const isProgress =
        hasChanged || (lastResult === undefined ? !isError && actsUnseen(call) : lastResult !== result);
      const shown = [essence, ...images.map((image) => hasher.blobId(image))].join("\n");
      const ofIdleness = idle.note({ call: number, input: call.input, text: shown, hasChanged: isProgress }, inContext);
      const reads = action._tag === "Read" ? action.path : undefined;
      const step = Loop.afterRun(history, { key, call: number, result, reads, hasChanged }, limits, inContext);
      yield* take(call, step);
      if (Loop.streakAtLimit(history, key, limits, (other) => other === number || inContext(other))) {
        const files = yield* filesOf(call, isError);
        history = Loop.withFiles(history, key, files);
      }
      const notice = step.notice ?? ofIdleness;
      const notices = notice === undefined ? judged.notices : [...judged.notices, notice];
      counts.notices += notices.length;
      return notices;
    }),
    refused: Effect.fnUntraced(function* (call, isNews) {
      // A file that someone has changed since makes it another refusal.
      const state = "action" in call ? yield* contentsWrittenBy(call) : "";
      if (isNews) history = Loop.afterChange(history);
      yield* take(call, Loop.afterRefusal(history, `${keyOf(call)} ${state}`, limits));
    }),
    hasStopped: () => stopped,
    summary: () =>
      `${counts.blocked} blocked, ${counted(counts.notices, "notice")}, ${counted(counts.stops, "run")} ended`,
  });
});

export const loopBreakerLayer = Layer.effect(LoopBreaker, make);
