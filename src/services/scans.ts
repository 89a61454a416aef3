import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Latch from "effect/Latch";
import * as Layer from "effect/Layer";
import { describeProblem } from "../domain/problem.ts";
import type { Part } from "../domain/settings/schema.ts";
import type { Fault } from "./fault.ts";
import { Gates } from "./gates/gates.ts";
import type { DebugLog } from "./pipeline/debug-log.ts";
import { makePolicy } from "./pipeline/policy.ts";
import { Rtk } from "./rtk/rtk.ts";
import { Rules } from "./rules/rules.ts";
import { Settings } from "./settings.ts";
import { Warnings } from "./warnings.ts";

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
>()("pi-belay/Scans") {
  static readonly layer: Layer.Layer<Scans, never, DebugLog | Gates | Rtk | Rules | Settings | Warnings> = Layer.effect(
    Scans,
    Effect.gen(function* () {
      const settings = yield* Settings;
      const warnings = yield* Warnings;
      const policy = yield* makePolicy;
      const go = yield* Latch.make();
      for (const problem of settings.problems) yield* warnings.once(`pi-belay settings: ${describeProblem(problem)}`);

      const later = (part: Part, scan: Effect.Effect<void, Fault>): Effect.Effect<void> =>
        Effect.andThen(
          Effect.timeoutOption(go.await, HEAD_START_MS),
          // rtk has a status line to set even while it is off.
          Effect.suspend(() =>
            part === "rtk" || settings.isOn(part) ? policy.orWarn({ part, step: "start" }, scan) : Effect.void,
          ),
        );
      yield* Effect.forkScoped(later("rtk", (yield* Rtk).start));
      const scans = [
        yield* Effect.forkScoped(later("gates", (yield* Gates).start)),
        yield* Effect.forkScoped(later("rules", (yield* Rules).start)),
      ];
      const wait = Effect.asVoid(Effect.timeoutOption(Fiber.awaitAll(scans), PATIENCE_MS));
      return Scans.of({ hurry: Effect.flatMap(go.open, (isFirst) => (isFirst ? wait : Effect.void)) });
    }),
  );
}
