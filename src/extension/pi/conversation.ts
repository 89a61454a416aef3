// Which runs and undos are this conversation's, by the entries that we keep in pi's session file.
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import * as Schema from "effect/Schema";
import type { Conversation } from "../../domain/checkpoints/conversation.ts";
import { runsIn } from "./stored.ts";

export const UNDO_ENTRY = "belay-undo";
export const LEFT_ENTRY = "belay-left";

/** One that is `rewound` ends the branch that the undo then left. */
const UndoEntry = Schema.Struct({
  version: Schema.Literal(1),
  id: Schema.String,
  rewound: Schema.optionalKey(Schema.Boolean),
});
export type UndoEntry = typeof UndoEntry.Type;
const isUndoEntry = Schema.is(UndoEntry);

/** The runs that a fork left behind in the session that it came from, the oldest of which began after `since`. */
const LeftEntry = Schema.Struct({
  version: Schema.Literal(1),
  runs: Schema.Array(Schema.String),
  since: Schema.Finite,
});
export type LeftEntry = typeof LeftEntry.Type;
const isLeftEntry = Schema.is(LeftEntry);

function dataOf<Data>(
  entries: ReadonlyArray<SessionEntry>,
  type: string,
  is: (data: unknown) => data is Data,
): Array<Data> {
  return entries.flatMap((entry) =>
    entry.type === "custom" && entry.customType === type && is(entry.data) ? [entry.data] : [],
  );
}

export function runIdsIn(entries: ReadonlyArray<SessionEntry>): Array<string> {
  return runsIn(entries).map(({ id }) => id);
}

export function conversationOf({
  sessionManager,
}: ExtensionContext): Conversation & { readonly left: ReadonlyArray<string>; readonly since: number } {
  const entries = sessionManager.getEntries();
  const forks = dataOf(entries, LEFT_ENTRY, isLeftEntry);
  return {
    runs: runIdsIn(sessionManager.getBranch()),
    left: [...runIdsIn(entries), ...forks.flatMap(({ runs }) => runs)],
    undos: dataOf(entries, UNDO_ENTRY, isUndoEntry).map(({ id }) => id),
    // The first run begins a moment before the first entry is written, which the reader's slack covers.
    since: Math.min(Date.parse(entries[0]?.timestamp ?? "") || Date.now(), ...forks.map(({ since }) => since)),
  };
}

/** The entry at which the conversation stood when this undo took it back. */
export function rewoundFrom({ sessionManager }: ExtensionContext, undo: string): SessionEntry | undefined {
  return sessionManager
    .getEntries()
    .findLast((entry) =>
      dataOf([entry], UNDO_ENTRY, isUndoEntry).some(({ id, rewound }) => rewound === true && id === undo),
    );
}
