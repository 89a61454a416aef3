// Which runs and undos are this conversation's, by the entries that we keep in pi's session file.
// Every later release must read them.
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import * as Schema from "effect/Schema";
import type { Conversation, LaterPrompt } from "../../domain/index.ts";
import { textOfContent } from "./stored.ts";

export const RUN_ENTRY = "belay-run";
export const UNDO_ENTRY = "belay-undo";
export const LEFT_ENTRY = "belay-left";

/** `after` is the entry that the conversation ended with before the run's prompt. */
const RunEntry = Schema.Struct({ version: Schema.Literal(1), id: Schema.String, after: Schema.NullOr(Schema.String) });
export type RunEntry = typeof RunEntry.Type;
const isRunEntry = Schema.is(RunEntry);

/** With `rewound`, the entry is the last of the branch that the undo then left. */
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

export function runsIn(entries: ReadonlyArray<SessionEntry>): ReadonlyArray<RunEntry> {
  return dataOf(entries, RUN_ENTRY, isRunEntry);
}

/** The entry of the prompt that began a run. */
export function promptOf(branch: ReadonlyArray<SessionEntry>, run: string): SessionEntry | undefined {
  const found = runsIn(branch).find(({ id }) => id === run);
  if (found === undefined) return undefined;
  const since = branch.slice(branch.findIndex(({ id }) => id === found.after) + 1);
  return since.find(
    (entry) => entry.type === "custom_message" || (entry.type === "message" && entry.message.role === "user"),
  );
}

export function runIdsIn(entries: ReadonlyArray<SessionEntry>): Array<string> {
  return runsIn(entries).map(({ id }) => id);
}

function promptsAfter(branch: ReadonlyArray<SessionEntry>, run: string): Array<LaterPrompt> {
  const prompts: Array<LaterPrompt> = [];
  const start = branch.findIndex((entry) => runIdsIn([entry]).includes(run));
  // A message that steers a run comes before that run's answer, and is no prompt of its own.
  let hasAnswered = false;
  for (const entry of start < 0 ? [] : branch.slice(start + 1)) {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "assistant") hasAnswered = message.stopReason !== "toolUse";
    if (message?.role === "user" && hasAnswered) prompts.push({ text: textOfContent(message.content), run: undefined });
    const [id, last] = [runIdsIn([entry])[0], prompts.at(-1)];
    if (id !== undefined && last !== undefined) prompts[prompts.length - 1] = { ...last, run: id };
  }
  return prompts;
}

export function conversationOf({
  sessionManager,
}: ExtensionContext): Conversation & { readonly left: ReadonlyArray<string>; readonly since: number } {
  const entries = sessionManager.getEntries();
  const forks = dataOf(entries, LEFT_ENTRY, isLeftEntry);
  return {
    runs: runIdsIn(sessionManager.getBranch()),
    left: [...runIdsIn(entries), ...forks.flatMap(({ runs }) => runs)],
    promptsAfter: (run) => promptsAfter(sessionManager.getBranch(), run),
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
