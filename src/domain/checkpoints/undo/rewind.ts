// When the conversation moves along with an undo.
import type { UndoWish } from "./select.ts";

export type ConversationMove =
  /** To before the prompt of `run`. Keep the place that it leaves under the id `undo`, for a `Return`. */
  | { readonly _tag: "Rewind"; readonly run: string | undefined; readonly undo: string | undefined }
  /** To the place that the `Rewind` of this undo left, if it made one. */
  | { readonly _tag: "Return"; readonly undo: string };

interface Undone {
  readonly status: string;
  readonly id?: string | undefined;
  readonly firstRun?: string | undefined;
  readonly reversed?: string | undefined;
}

export function conversationMove(asked: UndoWish, undone: Undone, canAsk: boolean): ConversationMove | undefined {
  const { status, id, firstRun, reversed } = undone;
  // Where the files are back already, the conversation can still follow them. A mere preview moves nothing.
  const isBackAlready = status === "nothing" && firstRun !== undefined && (asked.yes === true || canAsk);
  if (asked.rewind === true && (status === "done" || isBackAlready)) return { _tag: "Rewind", run: firstRun, undo: id };
  return reversed === undefined ? undefined : { _tag: "Return", undo: reversed };
}

export function moveLine({ _tag }: ConversationMove, hasMoved: boolean): string {
  if (_tag === "Rewind")
    return hasMoved ? "The conversation is back before that prompt." : "The conversation was not rewound.";
  return hasMoved ? "The conversation is back where it was." : "The conversation was not brought back.";
}
