import type * as Effect from "effect/Effect";
import type { UndoOffer } from "../../../domain/checkpoints/undo/offer.ts";
import type { UndoPlan } from "../../../domain/checkpoints/review/records.ts";
import type { UndoOutcome } from "../../../domain/checkpoints/undo/request.ts";

export type Confirm = (title: string, preview: ReadonlyArray<string>) => Effect.Effect<boolean>;

/** A `Confirm` that is also told what the user can still choose. */
export type ConfirmWithOffer = (
  title: string,
  preview: ReadonlyArray<string>,
  offer: UndoOffer,
) => Effect.Effect<boolean>;

/** An `UndoOutcome` with what a host needs to move its conversation too. */
export interface UndoResult extends UndoOutcome {
  /** Of the undo that was made, or else of the one that had taken `firstRun` back already. */
  readonly id?: string | undefined;
  /** The id of the undo that this one reversed, whole. */
  readonly reversed?: string | undefined;
  /** The name under which the undo has saved what it replaced. */
  readonly savedAs?: string | undefined;
  /** After a conflict, or where all was kept: what the user can choose for another try. */
  readonly offer?: UndoOffer | undefined;
  /** Where it came as far as a plan, and did not carry that out. */
  readonly plan?: UndoPlan | undefined;
  /** The request names a checkpoint that there is not. */
  readonly isUnknown?: boolean | undefined;
}

export function stop(status: UndoResult["status"], ...lines: Array<string>): UndoResult {
  return { status, lines };
}
