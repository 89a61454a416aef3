// The commands that a user types in Claude Code or opencode.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { Conversation } from "../../domain/checkpoints/conversation.ts";
import {
  parseCheckpointsArguments,
  parseRedoArguments,
  parseUndoArguments,
} from "../../domain/checkpoints/undo/request.ts";
import { withHostCommands } from "../../domain/host/commands.ts";
import { COMMANDS } from "../../domain/host/dialect.ts";
import { keptUndo } from "../../domain/host/kept.ts";
import type { Answer } from "../../domain/host/protocol.ts";
import { printable } from "../../domain/text/text.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { Review } from "../checkpoints/review/review.ts";
import type { Ask } from "../checkpoints/undo/outcome.ts";
import type { Dialogs } from "../ports/user.ts";

const worded = (line: string): string => printable(withHostCommands(line, COMMANDS));
const report = (...lines: ReadonlyArray<string>): Answer => ({ text: worded(lines.join("\n")) });

const undo = Effect.fnUntraced(function* (
  request: ReturnType<typeof parseRedoArguments | typeof parseUndoArguments>,
  conversation: Conversation,
  dialogs: Dialogs | undefined,
) {
  if (Result.isFailure(request)) return report(request.failure.replace(" [--rewind]", ""));
  if ("rewind" in request.success && request.success.rewind)
    return report("There is no --rewind here: only the files go back.");
  const ask: Ask | undefined =
    dialogs && ((title, preview) => dialogs.confirm({ title, lines: preview.map(worded), seconds: Infinity }));
  const { lines, note, id, status } = yield* (yield* Checkpoints).undo(conversation, request.success, ask);
  return { ...report(...lines), note, keep: id === undefined || status === "nothing" ? undefined : keptUndo(id) };
});

const checkpoints = Effect.fnUntraced(function* (text: string, conversation: Conversation) {
  const request = parseCheckpointsArguments(text);
  if (Result.isFailure(request)) return report(request.failure);
  const review = yield* Review;
  if ("all" in request.success) return report(...(yield* review.list(conversation, request.success)));
  const diff = yield* review.diff(conversation, request.success);
  // A file's lines are not ours to reword.
  return Result.isFailure(diff) ? report(diff.failure) : { text: printable(diff.success.join("\n")) };
});

export function runCommand(
  { name, text }: { readonly name: string; readonly text: string },
  conversation: Conversation,
  dialogs: Dialogs | undefined,
): Effect.Effect<Answer, never, Checkpoints | Review> {
  const typed = `/${name}`;
  return Effect.gen(function* () {
    if (typed === COMMANDS.checkpoints) return yield* checkpoints(text, conversation);
    return yield* undo(
      (typed === COMMANDS.redo ? parseRedoArguments : parseUndoArguments)(text),
      conversation,
      dialogs,
    );
  }).pipe(Effect.catch(({ message }) => Effect.succeed(report(`${typed} failed: ${message}`))));
}
