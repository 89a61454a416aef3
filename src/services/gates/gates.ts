import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { ShellScript } from "../../domain/shell/script.ts";
import type { Call, Target } from "../../domain/call/tool-call.ts";
import type { ChangedFile } from "../project/changed-file.ts";
import type { Fault } from "../ports/fault.ts";
import { makeEnforcement } from "./calls/enforcement.ts";
import { type JudgeNeeds, makeJudge } from "./judge/judge.ts";
import { makeOverview } from "./overview.ts";

/** What a call that has already run did against the contracts. */
export interface Audit {
  /** The files in breach. */
  readonly paths: ReadonlyArray<string>;
  /** The text for the model's result, once the caller knows what it could put back and where it saved the rest. */
  notice(reverted: { readonly paths: ReadonlyArray<string>; readonly savedAs: string } | undefined): string;
  /** The same in a line, for the user. */
  readonly summary: string;
}

/** Module contracts. A refusal is the text for the model, and starts with `gate:`. */
export class Gates extends Context.Service<
  Gates,
  {
    /** Scans for descriptors and tells the user of their problems. The caller runs it in the background. */
    readonly start: Effect.Effect<void, Fault>;
    readonly promptSection: Effect.Effect<string | undefined, Fault>;
    /** Whether the project has a contract that a call could break unseen. */
    readonly needsAudit: Effect.Effect<boolean, Fault>;
    /** Whether any contract applies to the path. It is true on doubt. */
    covers(path: string): Effect.Effect<boolean>;
    /**
     * Judges a write or an edit. `result` gives the text that will be written, or `undefined` if that cannot be told;
     * it is run only when the verdict depends on it.
     */
    checkWrite(
      target: Target,
      result: Effect.Effect<string | undefined, Fault>,
    ): Effect.Effect<string | undefined, Fault>;
    /** Ask it about every command, with plain writes or none: it notes the commits that `audit` may have to know. */
    checkShell(script: ShellScript): Effect.Effect<string | undefined, Fault>;
    /** Judges what a call changed, by the contracts as they were before it. It is called for writes and edits too. */
    audit(call: Call, changes: ReadonlyArray<ChangedFile>): Effect.Effect<Audit | undefined, Fault>;
    /** For the model as a run is about to end: the breaches that still stand and that it was not yet reminded of. */
    readonly reminder: Effect.Effect<string | undefined, Fault>;
    /** The lines of `/gates [path]`. The path is absolute, or relative to the launch directory. */
    report(path?: string): Effect.Effect<ReadonlyArray<string>, Fault>;
    /** A few words for `/guard`. */
    readonly summary: Effect.Effect<string, Fault>;
  }
>()("pi-belay/Gates") {
  static readonly layer: Layer.Layer<Gates, never, JudgeNeeds> = Layer.effect(
    Gates,
    Effect.gen(function* () {
      const judge = yield* makeJudge;
      const counts = { refusals: 0, breaches: 0 };
      const { tellOfFlaws, ...overview } = yield* makeOverview(judge, counts);
      return Gates.of({ ...overview, ...(yield* makeEnforcement(judge, counts, tellOfFlaws)) });
    }),
  );
}
