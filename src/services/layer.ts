import * as Layer from "effect/Layer";
import { pipeline } from "./pipeline/subagents.ts";
import { Checkpoints } from "./checkpoints/checkpoints.ts";
import { Freshness } from "./freshness/freshness.ts";
import { Consent } from "./gates/calls/consent.ts";
import { Gates } from "./gates/gates.ts";
import { Inspector } from "./gates/tree/inspector.ts";
import { LoopBreaker } from "./loop/loop-breaker.ts";
import { DebugLog } from "./pipeline/debug-log.ts";
import { GuardLog } from "./pipeline/guard-log.ts";
import { Policy } from "./pipeline/policy.ts";
import { Rtk } from "./rtk/rtk.ts";
import { Rules } from "./rules/rules.ts";
import { Scans } from "./pipeline/startup-scans.ts";
import { Shell } from "./shell/shell.ts";
import { Sources } from "./source/sources.ts";

/** The pipeline and all its parts. It needs the foundation and the ports. */
export const allParts = pipeline.pipe(
  Layer.provideMerge([Consent.layer, LoopBreaker.layer, Scans.layer]),
  Layer.provideMerge([Freshness.layer, Gates.layer, Inspector.layer, Rules.layer, Rtk.layer, Policy.layer]),
  Layer.provideMerge([Checkpoints.layer, Sources.layer, Shell.layer, DebugLog.layer, GuardLog.layer]),
);

export type AllParts = Layer.Success<typeof allParts>;
