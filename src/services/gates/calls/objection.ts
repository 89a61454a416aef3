import type * as Effect from "effect/Effect";
import type { Amendment } from "../../../domain/gates/amendment.ts";
import type { Attempt } from "../../../domain/gates/consent.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import type { Fault } from "../../ports/fault.ts";

/** What the contracts have against a call that has not run. The user may yet overrule it. */
export interface Objection {
  readonly violations: ReadonlyArray<Violation>;
  readonly attempt: Effect.Effect<Attempt, Fault>;
  /** It writes nothing but a descriptor or our settings, which only the user can allow. */
  readonly isOfDescriptor: boolean;
  /** The entries with which the contracts on the disk would let it pass; `undefined` if there are none such. */
  readonly amendments: Effect.Effect<ReadonlyArray<Amendment> | undefined, Fault>;
  /** Counts it as refused, and gives the text for the model. `closing` says how the user comes into it. */
  refuse(closing?: string): Effect.Effect<string>;
}
