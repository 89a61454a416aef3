import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Call } from "../../domain/tool-call.ts";
import type { Fault } from "../fault.ts";

/** Text for the model, and the keys that `Deliveries` will know it by. They have been passed to its `send`. */
export interface Delivery {
  readonly text: string;
  readonly keys: ReadonlyArray<string>;
}

/** Rule files and directory context. */
export class Rules extends Context.Service<
  Rules,
  {
    /** Scans the sources and tells the user of warnings in one line. The caller runs it in the background. */
    readonly start: Effect.Effect<void, Fault>;
    /** The context files that the host has put in the system prompt itself. */
    setHostContext(files: ReadonlyArray<{ readonly path: string; readonly content: string }>): Effect.Effect<void>;
    readonly promptSection: Effect.Effect<string | undefined, Fault>;
    /** The refusal of a write or an edit whose `beforeWrite` rules the model has not seen yet. */
    holdWrite(call: Call): Effect.Effect<Delivery | undefined, Fault>;
    /** Notes the visits of a call that ran, and gives the rules that are due with its result. */
    afterCall(
      call: Call,
      result: { readonly text: string; readonly isError: boolean; readonly changed: ReadonlyArray<string> },
    ): Effect.Effect<Delivery | undefined, Fault>;
    /** One message for the visits since the last time, with the paths of its files as they are shown to the user. */
    readonly takeContext: Effect.Effect<(Delivery & { readonly files: ReadonlyArray<string> }) | undefined, Fault>;
    /** Gives the line to show. */
    readonly reload: Effect.Effect<string, Fault>;
    /** The lines of `/rules`. */
    readonly report: Effect.Effect<ReadonlyArray<string>, Fault>;
    /** The lines of `/list-context`. */
    readonly contextReport: Effect.Effect<ReadonlyArray<string>, Fault>;
    /** The lines of `belay explain` about the rules and context files that apply to a path. */
    explain(path: string): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** A few words for `/guard`. */
    readonly summary: Effect.Effect<string, Fault>;
  }
>()("pi-belay/Rules") {}
