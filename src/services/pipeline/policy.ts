import * as Cause from "effect/Cause";
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Predicate from "effect/Predicate";
import * as References from "effect/References";
import { commandNames } from "../../domain/host/command-names.ts";
import type { PartId } from "../../domain/settings/parts.ts";
import { oneLine } from "../../domain/text/text.ts";
import type { NumberedCall } from "../../domain/call/tool-call.ts";
import type { Fault } from "../ports/fault.ts";
import { Host } from "../session/host.ts";
import { Warnings } from "../session/warnings.ts";
import { DebugLog } from "./debug-log.ts";

export interface PolicyStep {
  readonly part: PartId | "shell" | "host";
  readonly step: string;
  readonly call?: NumberedCall | undefined;
}

/** The one place that decides what a fault in a part leads to. An interruption is no fault, and passes through. */
export class Policy extends Context.Service<
  Policy,
  {
    /** The work goes on without this step, and the user is warned once for each cause. */
    orWarn<A>(step: PolicyStep, work: Effect.Effect<A, unknown>): Effect.Effect<A | undefined>;
    /** Where `isGuarded`, or on doubt, a fault gives a refusal, since going on could lose something. Elsewhere it warns. */
    orRefuse<A>(
      step: PolicyStep & { readonly part: "gates" | "freshness" },
      work: Effect.Effect<A, unknown>,
      isGuarded: Effect.Effect<boolean, Fault>,
    ): Effect.Effect<A | { readonly reason: string } | undefined>;
  }
>()("pi-belay/Policy") {
  static readonly layer: Layer.Layer<Policy, never, DebugLog | Warnings> = Layer.effect(
    Policy,
    Effect.suspend(() => make),
  );
}

export function describeFault(cause: Cause.Cause<unknown>): string {
  const error = Cause.squash(cause);
  return oneLine(Predicate.hasProperty(error, "message") ? String(error.message) : String(error));
}

/** The same trouble with another file is the same cause. */
const kindOf = (message: string): string => message.replace(/\S*[/\\].*(?=: )|\S*[/\\]\S*|\d+/g, "");

function outcomeOf(exit: Exit.Exit<unknown, unknown>): string {
  if (Exit.isFailure(exit)) return Cause.hasInterruptsOnly(exit.cause) ? "cancelled" : "fault";
  const { value } = exit;
  if (Predicate.hasProperty(value, "_tag")) return String(value._tag).toLowerCase();
  if (Array.isArray(value)) return `${value.length} found`;
  if (Predicate.hasProperty(value, "reason") || Predicate.hasProperty(value, "violations")) return "block";
  return typeof value === "string" || Predicate.hasProperty(value, "text") ? "text" : "pass";
}

const make: Effect.Effect<Policy["Service"], never, DebugLog | Warnings> = Effect.gen(function* () {
  const log = yield* DebugLog;
  const warnings = yield* Warnings;
  const { switchPart } = commandNames((yield* Host).commands);

  const logged = <A>({ part, step, call }: PolicyStep, work: Effect.Effect<A, unknown>): Effect.Effect<A, unknown> =>
    log.file === undefined
      ? work
      : Effect.flatMap(Clock.currentTimeNanos, (start) =>
          Effect.onExit(work, (exit) =>
            Effect.flatMap(Clock.currentTimeNanos, (end) => {
              const path = call !== undefined && "path" in call.action ? call.action.path : undefined;
              const ms = Number((end - start) / 1000n) / 1000;
              return log.write({
                part,
                step,
                outcome: outcomeOf(exit),
                ms,
                call: call?.number,
                tool: call?.tool,
                path,
              });
            }),
          ),
        );

  // Even a span that goes nowhere changes the fiber's context twice. A stack trace would name this line for every step.
  const traced = <A>({ part, step }: PolicyStep, work: Effect.Effect<A, unknown>): Effect.Effect<A, unknown> =>
    Effect.withFiber((fiber) =>
      fiber.getRef(References.TracerEnabled)
        ? Effect.withSpan(work, `${part}.${step}`, { captureStackTrace: false })
        : work,
    );

  const recover = <A, B>(
    step: PolicyStep,
    work: Effect.Effect<A, unknown>,
    onFault: (message: string) => Effect.Effect<B>,
  ): Effect.Effect<A | B> =>
    Effect.catchCause(traced(step, logged(step, work)), (cause) =>
      Cause.hasInterruptsOnly(cause) ? Effect.interrupt : onFault(describeFault(cause)),
    );

  const warn = ({ part, step }: PolicyStep, message: string): Effect.Effect<undefined> =>
    Effect.as(
      warnings.once(
        `pi-belay (${part}): the ${step} failed, and the work goes on without it: ${message}`,
        `${part} ${kindOf(message)}`,
      ),
      undefined,
    );

  const refuse = Effect.fnUntraced(function* (part: PartId, message: string) {
    const way = switchPart(part, "off");
    const advice = `pi-belay (${part}) blocked a call that it could not check: ${message}. To go on without it: ${way}`;
    yield* warnings.once(advice, `${part} blocked ${kindOf(message)}`);
    const reason =
      `${part === "gates" ? "gate" : "edit-guard"}: this call is blocked because it could not be checked: ${message}. ` +
      `If that lasts, tell the user, who can switch the check off with ${way}.`;
    return { reason };
  });

  return {
    orWarn: (step, work) => recover(step, work, (message) => warn(step, message)),
    orRefuse: (step, work, isGuarded) =>
      recover(step, work, (message) =>
        isGuarded.pipe(
          Effect.catchCause(() => Effect.succeed(true)),
          Effect.flatMap((guarded) => (guarded ? refuse(step.part, message) : warn(step, message))),
        ),
      ),
  };
});
