import * as Layer from "effect/Layer";
import { pipeline } from "./pipeline/subagents.ts";
import { checkpointsLayer } from "./checkpoints/checkpoints.ts";
import { freshnessLayer } from "./freshness/freshness.ts";
import { consentLayer } from "./gates/calls/consent.ts";
import { gatesLayer } from "./gates/gates.ts";
import { inspectorLayer } from "./gates/tree/inspector.ts";
import { loopBreakerLayer } from "./loop/loop-breaker.ts";
import { debugLogLayer } from "./pipeline/debug-log.ts";
import { guardLogLayer } from "./pipeline/guard-log.ts";
import { policyLayer } from "./pipeline/policy.ts";
import { rtkLayer } from "./rtk/rtk.ts";
import { rulesLayer } from "./rules/rules.ts";
import { scansLayer } from "./pipeline/startup-scans.ts";
import { shellLayer } from "./shell/shell.ts";
import { sourcesLayer } from "./source/sources.ts";

/** The pipeline and all its parts. It needs the foundation and the ports. */
export const allParts = pipeline.pipe(
  Layer.provideMerge([consentLayer, loopBreakerLayer, scansLayer]),
  Layer.provideMerge([freshnessLayer, gatesLayer, inspectorLayer, rulesLayer, rtkLayer, policyLayer]),
  Layer.provideMerge([checkpointsLayer, sourcesLayer, shellLayer, debugLogLayer, guardLogLayer]),
);

export type AllParts = Layer.Success<typeof allParts>;
