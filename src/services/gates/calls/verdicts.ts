import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { GateCounts } from "../../../domain/gates/report.ts";
import { Lru } from "../../../domain/lru.ts";

const WRITES_UNDER_WAY = 64;

/** In place of a blob id, for a write whose content did not matter. */
export const ANY_CONTENT = "*";

/** What the gates have said of this session's calls. */
export class Verdicts extends Context.Service<
  Verdicts,
  {
    readonly counts: GateCounts;
    /** The blob id that each recent write was passed with, so that its audit has nothing left to do. */
    readonly passed: Lru<string, string>;
  }
>()("pi-belay/Verdicts") {}

const make = Effect.sync(() => ({
  counts: { refusals: 0, breaches: 0 },
  passed: new Lru<string, string>(WRITES_UNDER_WAY),
}));

export const verdictsLayer = Layer.effect(Verdicts, make);
