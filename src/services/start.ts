import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { describeProblem } from "../domain/problem.ts";
import { Gates } from "./gates/gates.ts";
import type { DebugLog } from "./pipeline/debug-log.ts";
import { makePolicy } from "./pipeline/policy.ts";
import { Rtk } from "./rtk/rtk.ts";
import { Rules } from "./rules/rules.ts";
import { Settings } from "./settings.ts";
import { Warnings } from "./warnings.ts";

/** Reports bad settings, and starts the scans in the background. What needs their results waits for them. */
export const startParts: Layer.Layer<never, never, DebugLog | Gates | Rtk | Rules | Settings | Warnings> =
  Layer.effectDiscard(
    Effect.gen(function* () {
      const settings = yield* Settings;
      const warnings = yield* Warnings;
      const policy = yield* makePolicy;
      for (const problem of settings.problems) yield* warnings.once(`pi-belay settings: ${describeProblem(problem)}`);
      const scans = [
        ["rtk", (yield* Rtk).start],
        ["gates", settings.isOn("gates") ? (yield* Gates).start : Effect.void],
        ["rules", settings.isOn("rules") ? (yield* Rules).start : Effect.void],
      ] as const;
      for (const [part, scan] of scans) yield* Effect.forkScoped(policy.orWarn({ part, step: "start" }, scan));
    }),
  );
