import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Loop from "../../domain/loop/streaks.ts";
import { callIdentity, withoutHostNoise, withoutTimings } from "../../domain/loop/identity.ts";
import { isEditOf, isWait } from "../../domain/loop/intent.ts";
import { counted, oneLine } from "../../domain/text/text.ts";
import {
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
export interface Progress {
  /** Each file that it changed, with the ids of its contents where they are known. */
  readonly changed: ReadonlyArray<{
    readonly path: string;
    readonly before: string | undefined;
    readonly after: string | undefined;
  }>;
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
    ran(call: NumberedCall, result: ToolResult, progress: Progress): Effect.Effect<ReadonlyArray<string>, Fault>;
    refused(call: ToolCall | NumberedCall, isNews: boolean): Effect.Effect<void>;
    /** The run must end. The user has been told. */
    hasStopped(): boolean;
    summary(): string;
  }
>()("pi-belay/LoopBreaker") {
  static readonly layer: Layer.Layer<
    LoopBreaker,
    never,
    Checkpoints | Freshness | Hasher | ModelContext | Project | Settings | User
  > = Layer.effect(
    LoopBreaker,
    Effect.suspend(() => make),
  );
}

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
  let history = Loop.NO_STREAKS;
  let generation = 0;
  /** The agent has edited a file since the last look at the disk, which will find that change once more. */
  let hasUnseenEdits = false;
  let stopped = false;
  /** The edits of a script's calls, which are judged with the script's own result. */
  let scriptEdits: Loop.Finished["edited"] = [];

  const keyOf = ({ tool, input, does }: ToolCall): string => hasher.blobId(callIdentity(tool, [input, does]));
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
      return settings.isOn("snapshots") ? (yield* checkpoints.look(action.path))?.toString() : undefined;
    if (action._tag !== "Read" && action._tag !== "Edit" && action._tag !== "Write") return undefined;
    const state = yield* Effect.orElseSucceed(freshness.state(action.path), () => ({ id: undefined, isKnown: false }));
    if (state === undefined) return "absent";
    return action._tag !== "Read" || failed || state.isKnown ? state.id : undefined;
  });

  const hasGenerationGrown = Effect.map(checkpoints.generation, (now) => {
    const hasGrown = now !== generation;
    generation = now;
    return hasGrown;
  });

  /** A call that only reads has not looked at the disk, so we do before we tell it that nothing has changed. */
  const lookBeforeNotice = Effect.fnUntraced(function* (call: NumberedCall, result: string) {
    const key = keyOf(call);
    if (!settings.isOn("snapshots") || history.streaks.get(key)?.result !== result) return false;
    const isDue = Loop.streakAtLimit(history, key, limits, inContext) !== undefined;
    // The agent's own edits are got out of the way one repeat sooner, or they would pass for somebody else's.
    if (!isDue && !hasUnseenEdits) return false;
    hasUnseenEdits = false;
    yield* checkpoints.look(project.root);
    return (yield* hasGenerationGrown) && isDue;
  });

  const take = Effect.fnUntraced(function* ({ tool }: ToolCall, step: Loop.LoopStep) {
    history = step.history;
    counts.notices += step.notices.length;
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
      history = Loop.NO_STREAKS;
      scriptEdits = [];
      stopped = false;
    },
    check: Effect.fnUntraced(function* (call) {
      if (call.parentId !== undefined) return undefined;
      const streak = Loop.streakAtLimit(history, keyOf(call), limits, inContext);
      if (streak?.files === undefined) return undefined;
      if (streak.files !== (yield* filesOf(call, true))) {
        history = Loop.afterChange(history, false);
        return undefined;
      }
      counts.blocked++;
      return Loop.repeatRefusal(call.tool, streak);
    }),
    ran: Effect.fnUntraced(function* (call, { text, isError }, { changed, isNews }) {
      const { action } = call;
      const result = hasher.blobId(`${isError} ${withoutHostNoise(text)}`);
      const hasLooked = mayChangeAnything(call);
      hasUnseenEdits = !hasLooked && (hasUnseenEdits || changed.length > 0);
      const othersChanged =
        (action._tag === "Shell" || action._tag === "Other") &&
        ((yield* hasGenerationGrown) || (!hasLooked && !isWait(call) && (yield* lookBeforeNotice(call, result))));
      const change = changed.length > 0 ? "edit" : isNews || othersChanged || isWait(call) ? "other" : undefined;
      const edited = changed.flatMap(({ path, before, after }) =>
        after !== undefined && after !== before && isEditOf(call, path)
          ? [{ file: project.show(path), before, after }]
          : [],
      );
      if (call.parentId !== undefined) {
        if (change !== undefined) history = Loop.afterChange(history, change === "edit");
        // A script that toggles a file is doing one thing, so only the content that it leaves counts.
        scriptEdits = [...scriptEdits.filter(({ file }) => !edited.some((edit) => edit.file === file)), ...edited];
        return [];
      }
      const finished: Loop.Finished = {
        key: keyOf(call),
        call: call.number,
        result,
        failure: isError && action._tag === "Shell" ? hasher.blobId(withoutTimings(text)) : undefined,
        edited: action._tag === "Script" ? scriptEdits : edited,
      };
      if (action._tag === "Script") scriptEdits = [];
      const step = Loop.afterRun(history, finished, change, limits, inContext);
      yield* take(call, step);
      if (Loop.streakAtLimit(history, finished.key, limits, (number) => number === call.number || inContext(number))) {
        const files = yield* filesOf(call, isError);
        history = Loop.withFiles(history, finished.key, files);
      }
      return step.notices;
    }),
    refused: Effect.fnUntraced(function* (call, isNews) {
      // A file that someone has changed since makes it another refusal.
      const state = "action" in call ? yield* contentsWrittenBy(call) : "";
      if (isNews) history = Loop.afterChange(history, false);
      yield* take(call, Loop.afterRefusal(history, `${keyOf(call)} ${state}`, limits));
    }),
    hasStopped: () => stopped,
    summary: () =>
      `${counts.blocked} blocked, ${counted(counts.notices, "notice")}, ${counted(counts.stops, "run")} ended`,
  });
});
