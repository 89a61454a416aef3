import type * as Effect from "effect/Effect";
import type { Action, NumberedCall } from "../../domain/call/tool-call.ts";
import type { FileAtCallStart } from "../freshness/observe.ts";
import type { Yes } from "../gates/calls/consent.ts";
import type { Delivery } from "../rules/due.ts";

/** The text that an edit makes of a file's text, or `undefined` if it would fail or cannot be told. */
export type ApplyEdit = (text: string) => Effect.Effect<string | undefined>;

/** A call between `beforeCall` and its end. */
export interface OpenCall extends NumberedCall {
  readonly applyEdit: ApplyEdit;
  /** What its nested calls have for the model, which sees only the script's own result. */
  readonly carried: Array<Delivery>;
  /** Its tool works on another machine, so what this disk holds is no reason to refuse it. */
  readonly isRemote: boolean;
  /** The user has overruled the gates for it. */
  yes?: Yes | undefined;
  /** What the freshness ledger will learn from: the call itself, or each file of a patch. */
  readonly files: Array<{ readonly action: Action; readonly baseline: FileAtCallStart }>;
  /** The change record is open, and must be closed however the call ends. */
  isRecorded: boolean;
  /** The command that rtk has put in the place of the one that the model wrote. */
  rewritten: string | undefined;
}
