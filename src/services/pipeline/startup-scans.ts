import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Latch from "effect/Latch";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { describeProblem } from "../../domain/text/problem.ts";
import { Gates } from "../gates/gates.ts";
import { Policy, whenOn } from "./policy.ts";
import { Rtk } from "../rtk/rtk.ts";
import { Rules } from "../rules/rules.ts";
import { Settings } from "../project/settings.ts";
import { Warnings } from "../session/warnings.ts";

/** The host has the processor to itself for this long, to finish its own start. */
const HEAD_START_MS = 300;
/** A first prompt waits this long for the scans' warnings. In a large project they follow it. */
const PATIENCE_MS = 250;

/** What looks for problems at the start, in the background. A call that needs a part's data gets that itself. */
export class Scans extends Context.Service<
  Scans,
  {
    /** Begins them now if they have not begun, and the first time waits a little for them. */
    readonly hurry: Effect.Effect<void>;
  }
>()("pi-belay/Scans") {}

const make = Effect.gen(function* () {
  const settings = yield* Settings;
  const warnings = yield* Warnings;
  const policy = yield* Policy;
  const go = yield* Latch.make();
  for (const problem of settings.problems) yield* warnings.once(`pi-belay settings: ${describeProblem(problem)}`);

  const later = <R>(work: Effect.Effect<void, never, R>): Effect.Effect<Fiber.Fiber<void>, never, R | Scope.Scope> =>
    Effect.forkScoped(Effect.andThen(Effect.timeoutOption(go.await, HEAD_START_MS), work));

  // rtk has a status line to set even while it is off.
  yield* later(policy.orWarn({ part: "rtk", step: "start" }, (yield* Rtk).start));
  // One after the other, since their slices of work would add up to one stall of the host.
  const ofRules = whenOn({ part: "rules", step: "start" }, (yield* Rules).start);
  const ofGates = whenOn({ part: "gates", step: "start" }, (yield* Gates).start);
  const scans = yield* later(Effect.andThen(ofRules, ofGates));
  const wait = Effect.asVoid(Effect.timeoutOption(Fiber.await(scans), PATIENCE_MS));
  return Scans.of({ hurry: Effect.flatMap(go.open, (isFirst) => (isFirst ? wait : Effect.void)) });
});

export const scansLayer = Layer.effect(Scans, make);
