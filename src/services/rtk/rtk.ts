import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Call } from "../../domain/tool-call.ts";

export type RtkDecision =
  | { readonly _tag: "Unchanged" }
  /** `failureNote` goes with the result if the new command fails. */
  | { readonly _tag: "Rewrite"; readonly field: string; readonly command: string; readonly failureNote: string }
  | { readonly _tag: "Block"; readonly reason: string };

/** Shell commands through rtk. It keeps the `rtk` status line, and follows `Settings.isOn("rtk")`. */
export class Rtk extends Context.Service<
  Rtk,
  {
    /** Checks rtk's version. The caller runs it in the background. */
    readonly start: Effect.Effect<void>;
    /** It is asked about every call. */
    decide(call: Call): Effect.Effect<RtkDecision>;
    /** Sets the switch in `Settings`. Switching on also ends a suspension and checks the version again. */
    setOn(on: boolean): Effect.Effect<void>;
    /** The lines of `/rtk`. */
    report(registeredTools: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>>;
    /** A few words for `/guard`. */
    readonly summary: Effect.Effect<string>;
  }
>()("pi-belay/Rtk") {}
