import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { makeMark, type Mark } from "../../domain/call/mark.ts";
import type { ToolCall, ToolResult } from "../../domain/call/tool-call.ts";
import type { Addition, ContextMessage, Run, Verdict } from "../../domain/call/verdict.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Freshness } from "../freshness/freshness.ts";
import { Consent } from "../gates/calls/consent.ts";
import { Gates } from "../gates/gates.ts";
import { LoopBreaker } from "../loop/loop-breaker.ts";
import type { Environment } from "../ports/environment.ts";
import { ModelContext } from "../session/model-context.ts";
import { afterCall, closeRecord } from "./after-call.ts";
import { beforeCall, type CallRefusal, type CallStepNeeds } from "./before-call.ts";
import type { ApplyEdit, OpenCall } from "./open-call.ts";
import { Policy, whenOn } from "./policy.ts";
import { makeRemoteTools } from "./remote-tools.ts";
import { takeCall } from "./take-call.ts";
import { Rules } from "../rules/rules.ts";
import { Scans } from "./startup-scans.ts";
import { Settings } from "../project/settings.ts";
import { GuardLog } from "./guard-log.ts";
import type { Shell } from "../shell/shell.ts";
import { providerOf } from "../ports/provider.ts";

/** The pipeline: all six parts around an agent's calls. Nothing here fails; a fault blocks the call or warns the user. */
export class Belay extends Context.Service<
  Belay,
  {
    beginRun(prompt: string): Effect.Effect<Run>;
    /** Before each request to the model, with the marks of the messages in it. Without them, nothing has left the context. */
    beginTurn(marks?: ReadonlyArray<Mark>): Effect.Effect<void>;
    /** `applyEdit` tells what an `edit` call makes of a text; by default each `oldText` must match exactly once. */
    beforeCall(call: ToolCall, applyEdit?: ApplyEdit): Effect.Effect<Verdict>;
    /** After an allowed call has run, with or without error. */
    afterCall(id: string, result: ToolResult): Effect.Effect<Addition>;
    /** For a call that the host itself refused or dropped, whether or not it came to `beforeCall`. */
    skipCall(call: ToolCall): Effect.Effect<void>;
    /** After the last result of a message: the context of the directories that the agent has visited. */
    readonly endTurn: Effect.Effect<ContextMessage | undefined>;
    /** The agent is in a loop, and the host should end the run. The user has been told. */
    readonly isLooping: Effect.Effect<boolean>;
    /** When the model has given its final answer: a text that deserves one more turn. */
    readonly reminder: Effect.Effect<string | undefined>;
    readonly endRun: Effect.Effect<void>;
  }
>()("pi-belay/Belay") {}

/** The name of the subagent for which the calls of `Belay` are made. Each has a context of its own. */
export const Subagent: Context.Reference<string | undefined> = Context.Reference("pi-belay/Subagent", {
  defaultValue: (): string | undefined => undefined,
});

const RUN_IS_ENDED = "edit-guard: the run is ended, because the same call keeps coming back with nothing changed.";

/** @internal The pipeline of one agent. Only the main agent begins and ends a run. */
export const pipelineOf = Effect.fnUntraced(function* (agent: "main" | "subagent") {
  const checkpoints = yield* Checkpoints;
  const consent = yield* Consent;
  const context = yield* ModelContext;
  const freshness = yield* Freshness;
  const gates = yield* Gates;
  const log = yield* GuardLog;
  const loop = yield* LoopBreaker;
  const rules = yield* Rules;
  const scans = yield* Scans;
  const settings = yield* Settings;
  const open = new Map<string, OpenCall>();
  const policy = yield* Policy;
  const remoteTools = yield* makeRemoteTools;
  const provided = yield* providerOf<CallStepNeeds | Environment | Shell>();

  const isLooping = Effect.sync(() => settings.isOn("loop") && loop.hasStopped());
  const scriptOf = ({ parentId }: ToolCall): OpenCall | undefined =>
    parentId === undefined ? undefined : open.get(parentId);
  const countRefusal = (call: ToolCall, isNews: boolean): Effect.Effect<void> =>
    settings.isOn("loop") && call.parentId === undefined ? loop.refused(call, isNews) : Effect.void;
  const sent = (mark: Mark): Mark => {
    context.send(mark);
    return mark;
  };
  const drop = Effect.fnUntraced(function* (id: string) {
    const call = open.get(id);
    open.delete(id);
    // The user's yes waits for the retry.
    if (call?.yes !== undefined) consent.keep(call.yes);
    if (call !== undefined) yield* provided(closeRecord(call));
  });

  const beginShared = Effect.fnUntraced(function* (prompt: string) {
    consent.beginRun();
    yield* gates.beginRun;
    return yield* policy.orWarn({ part: "checkpoints", step: "start of a run" }, checkpoints.beginRun(prompt));
  });

  return Belay.of({
    isLooping,
    beginRun: Effect.fn("Belay.beginRun")(function* (prompt) {
      loop.reset();
      const id = agent === "main" ? yield* beginShared(prompt) : undefined;
      yield* scans.hurry;
      const sections: Record<string, string> = {};
      for (const part of ["gates", "rules"] as const) {
        const { promptSection } = part === "gates" ? gates : rules;
        const text = yield* provided(whenOn({ part, step: "prompt section", outcome: "text" }, promptSection));
        if (text !== undefined) sections[`belay-${part}`] = text;
      }
      const mark = yield* freshness.markOfPrompt(prompt);
      return { id: id ?? "", sections, ...(mark && { mark: sent(mark) }) };
    }),
    beginTurn: (marks) =>
      Effect.sync(() => {
        context.see(marks);
        consent.beginTurn();
        freshness.beginTurn();
      }),
    beforeCall: Effect.fn("Belay.beforeCall")(function* (asked, applyEdit) {
      const script = scriptOf(asked);
      const taken = yield* provided(takeCall(asked, applyEdit));
      const call: OpenCall = {
        ...taken.call,
        number: script?.number ?? context.nextCallNumber(),
        carried: [],
        isRemote: remoteTools.has(asked),
        files: [],
        isRecorded: false,
        rewritten: undefined,
      };
      const earlier = [...open.values()].filter(({ id }) => id !== call.id);
      open.set(call.id, call);
      const refusal: CallRefusal | undefined = (yield* isLooping) ? { reason: RUN_IS_ENDED } : taken.refusal;
      if (refusal !== undefined)
        yield* log.note(refusal === taken.refusal ? "call" : "loop", "refused", call, refusal.reason);
      const outcome = refusal ?? (yield* provided(beforeCall(call, earlier)));
      if ("replace" in outcome) return { _tag: "Allow", replace: outcome.replace };
      const { reason, knowledge = [], keys = [], isNews = false } = outcome;
      yield* drop(call.id);
      yield* countRefusal(call, isNews);
      if (script === undefined) return { _tag: "Block", reason, mark: sent(makeMark(call.number, knowledge, keys)) };
      // A script may swallow the refusal, and its rules must reach the model all the same.
      if (keys.length > 0) script.carried.push({ text: reason, keys });
      return { _tag: "Block", reason, mark: makeMark(undefined, [], []) };
    }),
    afterCall: Effect.fn("Belay.afterCall")(function* (id, result) {
      const call = open.get(id);
      open.delete(id);
      const nothing = { text: undefined, mark: makeMark(undefined, [], []) };
      if (call === undefined) return nothing;
      const isEdit = "path" in call.action || call.action._tag === "Patch";
      // A failed edit has written nothing, which cannot be said of a command.
      if (call.yes !== undefined && result.isError && isEdit) consent.keep(call.yes);
      const { deliveries, knowledge } = yield* provided(afterCall(call, result));
      yield* remoteTools.note(call, result);
      if (call.parentId !== undefined) {
        scriptOf(call)?.carried.push(...deliveries);
        return nothing;
      }
      const texts = new Set(deliveries.map(({ text }) => text));
      const keys = deliveries.flatMap((delivery) => delivery.keys);
      const mark = sent(makeMark(call.number, knowledge, keys));
      return { text: texts.size === 0 ? undefined : [...texts].join("\n\n"), mark };
    }),
    skipCall: (call) => Effect.andThen(drop(call.id), countRefusal(call, false)),
    endTurn: Effect.gen(function* () {
      const step = { part: "rules", step: "directory context", outcome: "text" } as const;
      const message = yield* provided(whenOn(step, rules.takeContext));
      return message && { text: message.text, files: message.files, mark: sent(makeMark(undefined, [], message.keys)) };
    }).pipe(Effect.withSpan("Belay.endTurn")),
    reminder: Effect.gen(function* () {
      if (yield* isLooping) return undefined;
      return yield* provided(whenOn({ part: "gates", step: "reminder", outcome: "text" }, gates.reminder));
    }).pipe(Effect.withSpan("Belay.reminder")),
    endRun: Effect.gen(function* () {
      for (const id of Array.from(open.keys())) yield* drop(id);
      if (agent === "main") yield* policy.orWarn({ part: "checkpoints", step: "end of a run" }, checkpoints.endRun);
    }).pipe(Effect.withSpan("Belay.endRun")),
  });
});

/** `afterCall`, with what `endTurn` would give in the same text. */
export const afterCallAndTurn = Effect.fnUntraced(function* (
  belay: Belay["Service"],
  id: string,
  result: ToolResult,
): Effect.fn.Return<Addition> {
  const addition = yield* belay.afterCall(id, result);
  const { call, files = [], rules = [] } = addition.mark;
  // The model does not see the result of a nested call, which has no number.
  const message = call === undefined ? undefined : yield* belay.endTurn;
  if (message === undefined) return addition;
  return {
    text: addition.text === undefined ? message.text : `${addition.text}\n\n${message.text}`,
    mark: makeMark(call, files, [...rules, ...(message.mark.rules ?? [])]),
  };
});
