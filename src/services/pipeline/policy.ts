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
import { messageOf } from "../../domain/text/thrown.ts";
import type { Fault } from "../ports/fault.ts";
import { Settings } from "../project/settings.ts";
import { Host } from "../session/host.ts";
import { Warnings } from "../session/warnings.ts";
import { DebugLog } from "./debug-log.ts";

export interface PolicyStep<A = unknown> {
  readonly part: PartId | "shell" | "host";
  readonly step: string;
  readonly call?: NumberedCall | undefined;
  /** The debug log's word for a result other than `undefined`, such as "block". Otherwise it says "pass". */
  readonly outcome?: string | ((result: NonNullable<A>) => string);
}

/** The one place that decides what a fault in a part leads to. An interruption is no fault, and passes through. */
export class Policy extends Context.Service<
  Policy,
  {
    /** The work goes on without this step, and the user is warned once for each cause. */
    orWarn<A>(step: PolicyStep<A>, work: Effect.Effect<A, unknown>): Effect.Effect<A | undefined>;
    /** A fault refuses the call if `isGuarded` holds or fails, since going on could lose something. Else it warns. */
    orRefuse<A>(
      step: PolicyStep<A> & { readonly part: "gates" | "freshness" },
      work: Effect.Effect<A, unknown>,
      isGuarded: Effect.Effect<boolean, Fault>,
    ): Effect.Effect<A | { readonly reason: string } | undefined>;
  }
>()("pi-belay/Policy") {}

/** `Policy.orWarn` for a step that is left out while its part is switched off. */
export const whenOn = Effect.fnUntraced(function* <A>(
  step: PolicyStep<A> & { readonly part: PartId },
  work: Effect.Effect<A, unknown>,
): Effect.fn.Return<A | undefined, never, Policy | Settings> {
  return (yield* Settings).isOn(step.part) ? yield* (yield* Policy).orWarn(step, work) : undefined;
});

export function describeFault(cause: Cause.Cause<unknown>): string {
  return oneLine(messageOf(Cause.squash(cause)));
}

/** What makes two faults earn one warning: an error's tag and `reason`, whatever its file, or for a defect its step. */
function causeOf({ part, step }: Omit<PolicyStep, "outcome">, cause: Cause.Cause<unknown>): string {
  const error = Cause.squash(cause);
  if (!Predicate.hasProperty(error, "_tag")) return `${part} ${step}`;
  return [part, error._tag, Predicate.hasProperty(error, "reason") && error.reason].join(" ");
}

function outcomeOf<A>({ outcome = "pass" }: PolicyStep<A>, exit: Exit.Exit<A, unknown>): string {
  if (Exit.isFailure(exit)) return Cause.hasInterruptsOnly(exit.cause) ? "cancelled" : "fault";
  if (exit.value === undefined || exit.value === null) return "pass";
  return typeof outcome === "string" ? outcome : outcome(exit.value);
}

const make = Effect.gen(function* () {
  const log = yield* DebugLog;
  const warnings = yield* Warnings;
  const { switchPart } = commandNames((yield* Host).commands);

  const logged = Effect.fnUntraced(function* <A>(taken: PolicyStep<A>, work: Effect.Effect<A, unknown>) {
    const { part, step, call } = taken;
    const path = call !== undefined && "path" in call.action ? call.action.path : undefined;
    const start = yield* Clock.currentTimeNanos;
    return yield* Effect.onExit(work, (exit) =>
      Effect.flatMap(Clock.currentTimeNanos, (end) => {
        const ms = Number((end - start) / 1000n) / 1000;
        const outcome = outcomeOf(taken, exit);
        return log.write({ part, step, outcome, ms, call: call?.number, tool: call?.tool, path });
      }),
    );
  });

  // Even a span that goes nowhere changes the fiber's context twice. A stack trace would name this line for every step.
  const traced = <A>({ part, step }: PolicyStep<A>, work: Effect.Effect<A, unknown>): Effect.Effect<A, unknown> =>
    Effect.withFiber((fiber) =>
      fiber.getRef(References.TracerEnabled)
        ? Effect.withSpan(work, `${part}.${step}`, { captureStackTrace: false })
        : work,
    );

  const recover = <A, B>(
    step: PolicyStep<A>,
    work: Effect.Effect<A, unknown>,
    onFault: (message: string, cause: string) => Effect.Effect<B>,
  ): Effect.Effect<A | B> =>
    Effect.catchCause(traced(step, log.file === undefined ? work : logged(step, work)), (cause) =>
      Cause.hasInterruptsOnly(cause) ? Effect.interrupt : onFault(describeFault(cause), causeOf(step, cause)),
    );

  const warn = <A>({ part, step }: PolicyStep<A>, message: string, cause: string): Effect.Effect<undefined> =>
    Effect.as(
      warnings.once(`pi-belay (${part}): the ${step} failed, and the work goes on without it: ${message}`, cause),
      undefined,
    );

  const refuse = Effect.fnUntraced(function* (part: PartId, message: string, cause: string) {
    const way = switchPart(part, "off");
    const advice = `pi-belay (${part}) blocked a call that it could not check: ${message}. To go on without it: ${way}`;
    yield* warnings.once(advice, `blocked ${cause}`);
    const reason =
      `${part === "gates" ? "gate" : "edit-guard"}: this call is blocked because it could not be checked: ${message}. ` +
      `If that lasts, tell the user, who can switch the check off with ${way}.`;
    return { reason };
  });

  return Policy.of({
    orWarn: (step, work) => recover(step, work, (message, cause) => warn(step, message, cause)),
    orRefuse: (step, work, isGuarded) =>
      recover(step, work, (message, cause) =>
        isGuarded.pipe(
          Effect.catchCause(() => Effect.succeed(true)),
          Effect.flatMap((guarded) => (guarded ? refuse(step.part, message, cause) : warn(step, message, cause))),
        ),
      ),
  });
});

export const policyLayer = Layer.effect(Policy, make);
