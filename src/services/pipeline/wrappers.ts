// The steps of `Belay`, paired around a run, a request and a tool, however each of them ends.
import * as Cause from "effect/Cause";
import * as Context from "effect/Context";
import * as Data from "effect/Data";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Schema from "effect/Schema";
import type { Description, ToolCall } from "../../domain/call/host-call.ts";
import type { Run } from "../../domain/call/verdict.ts";
import { messageOf } from "../../domain/text/thrown.ts";
import { afterCallAndTurn, Belay } from "./belay.ts";

/** A guarded tool was refused, or it ran and failed. Give `message` to the model as the call's error result. */
export class ToolError extends Schema.TaggedError<ToolError>()("ToolError", {
  reason: Schema.Literals(["Refused", "Failed"]),
  message: Schema.String,
}) {}

/** The loop breaker has told the model that the run is over, and the model called another tool. */
export class LoopError extends Data.TaggedError("LoopError")<{ readonly message: string }> {}

export interface GuardedRun extends Run {
  /** The `sections`, each in its tag. Add it to your own system prompt. */
  readonly systemPrompt: string;
}

/** Makes the `guardRun` around this fiber fail, and waits to be interrupted. Outside one it does nothing. */
const EndLoopingRun = Context.Reference<Effect.Effect<void>>("pi-belay/EndLoopingRun", {
  defaultValue: () => Effect.void,
});

/** Whether this fiber runs inside `guardTurn`. */
const IsInTurn = Context.Reference<boolean>("pi-belay/IsInTurn", { defaultValue: () => false });

/** Numbers the calls of all conversations, only so that no two of them share an id. */
let callCount = 0;

/** Runs all that the agent does for one prompt. Keep `run.id` for `Undo`, which also takes back a run that failed. */
export function guardRun<A, E, R>(
  prompt: string,
  agent: (run: GuardedRun) => Effect.Effect<A, E, R>,
): Effect.Effect<A, E | LoopError, R | Belay> {
  return Effect.gen(function* () {
    const belay = yield* Belay;
    const ended = yield* Deferred.make<never, LoopError>();
    const error = new LoopError({ message: "pi-belay ended the run, because the agent keeps repeating a call" });
    const endLoopingRun = Effect.andThen(Deferred.fail(ended, error), Effect.never);
    return yield* belay.beginRun(prompt).pipe(
      Effect.flatMap((run) => {
        const tagged = Object.entries(run.sections).map(([tag, text]) => `<${tag}>\n${text}\n</${tag}>`);
        return agent({ ...run, systemPrompt: tagged.join("\n\n") });
      }),
      Effect.provideService(EndLoopingRun, endLoopingRun),
      Effect.raceFirst(Deferred.await(ended)),
      Effect.ensuring(belay.endRun),
    );
  });
}

/**
 * Runs one request to the model and the tools that its answer calls. Without it each call counts as a request of its
 * own, so a `write` passes after a `read` in the same answer, although the model has not yet seen the file.
 */
export function guardTurn<A, E, R>(request: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | Belay> {
  return Belay.use((belay) => Effect.andThen(belay.beginTurn(), Effect.provideService(request, IsInTurn, true)));
}

/**
 * Guards a tool's handler, whose text gains what pi-belay has to tell the model. A refusal, and a failure of the handler,
 * is a `ToolError`; a defect or an interruption passes through. Without `describe`, the call goes by pi's names.
 */
export function guardTool<Input extends ToolCall["input"], Rest extends Array<unknown>, R>(
  tool: string,
  handler: (input: Input, ...rest: Rest) => Effect.Effect<string, string | { readonly message: string }, R>,
  describe?: (input: Input) => Description,
): (input: Input, ...rest: Rest) => Effect.Effect<string, ToolError, R | Belay> {
  return Effect.fnUntraced(function* (input, ...rest) {
    const belay = yield* Belay;
    if (yield* belay.isLooping) yield* yield* EndLoopingRun;
    if (!(yield* IsInTurn)) yield* belay.beginTurn();
    const call: ToolCall = { id: `guarded ${++callCount}`, tool, input, does: describe?.(input) };
    return yield* pairSteps(belay, call, (replace) =>
      // A subagent that the handler starts makes requests of its own.
      Effect.provideService(handler({ ...input, ...replace }, ...rest), IsInTurn, false),
    );
  });
}

/** A tagged error may have no message, and is then known by its tag. */
function describeFailure(cause: Cause.Cause<unknown>): string {
  const error = Cause.squash(cause);
  return messageOf(error) || String(error);
}

/** Only `beforeCall`, which may wait for the user, and the tool itself can be interrupted. */
function pairSteps<R>(
  belay: Belay["Service"],
  call: ToolCall,
  execute: (replace: Readonly<Record<string, string>>) => Effect.Effect<string, unknown, R>,
): Effect.Effect<string, ToolError, R> {
  return Effect.uninterruptibleMask(
    Effect.fnUntraced(function* (restore) {
      const verdict = yield* Effect.onError(restore(belay.beforeCall(call)), () => belay.skipCall(call));
      if (verdict._tag === "Block") return yield* new ToolError({ reason: "Refused", message: verdict.reason });
      const exit = yield* Effect.exit(restore(Effect.suspend(() => execute(verdict.replace))));
      const text = Exit.isSuccess(exit) ? exit.value : describeFailure(exit.cause);
      // A command that was cut short may have changed files all the same, so it too is recorded and audited.
      const added = yield* afterCallAndTurn(belay, call.id, { text, isError: Exit.isFailure(exit) });
      const told = added.text === undefined ? text : `${text}\n\n${added.text}`;
      if (Exit.isSuccess(exit)) return told;
      if (Cause.hasFails(exit.cause) && !Cause.hasDies(exit.cause))
        return yield* new ToolError({ reason: "Failed", message: told });
      return yield* Effect.orDie(exit);
    }),
  );
}
