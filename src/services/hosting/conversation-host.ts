// An undo as a host's conversation sees it: what it keeps, what its model is told, and how it moves.
import * as Effect from "effect/Effect";
import type { Conversation } from "../../domain/checkpoints/conversation.ts";
import { type ConversationMove, conversationMove, moveLine } from "../../domain/checkpoints/undo/rewind.ts";
import type { UndoWish } from "../../domain/checkpoints/undo/select.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { ConfirmWithOffer, UndoResult } from "../checkpoints/undo/outcome.ts";
import type { Fault } from "../ports/fault.ts";

export interface ConversationHost {
  /** As it is now. */
  conversation(): Conversation;
  /** An undo was made in it. Keep the id among its `undos`, and send the note with the model's next request. */
  keepUndo?(id: string, note: string | undefined): void;
  /** Says whether the conversation has moved, or gives `undefined` for a `Return` that has nowhere to go. */
  readonly move?: ((move: ConversationMove) => Effect.Effect<boolean | undefined>) | undefined;
}

/** @internal */
export const undoInHost = Effect.fnUntraced(function* (
  host: ConversationHost,
  asked: UndoWish,
  ask: ConfirmWithOffer | undefined,
): Effect.fn.Return<UndoResult, Fault, Checkpoints> {
  const outcome = yield* (yield* Checkpoints).undo(host.conversation(), asked, ask);
  const move = conversationMove(asked, outcome, ask !== undefined);
  const hasMoved = move && host.move && (yield* host.move(move));
  if (outcome.id !== undefined && (outcome.status !== "nothing" || hasMoved === true))
    host.keepUndo?.(outcome.id, outcome.note);
  if (move === undefined || hasMoved === undefined) return outcome;
  return { ...outcome, lines: [...outcome.lines, moveLine(move, hasMoved)] };
});
