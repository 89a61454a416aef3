// The ids that Claude Code and opencode keep with a conversation. Every later release must read them.
import type { Conversation } from "../../domain/index.ts";

const UNDO = "undo:";

export const keptUndo = (id: string): string => UNDO + id;

/** A run is kept as its bare id. */
export function keptConversation(kept: Iterable<string>): Conversation {
  const all = [...new Set(kept)];
  return {
    runs: all.filter((id) => !id.startsWith(UNDO)),
    undos: all.filter((id) => id.startsWith(UNDO)).map((id) => id.slice(UNDO.length)),
  };
}
