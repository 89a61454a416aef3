// Offers to let the files follow a move in the conversation.
import * as Effect from "effect/Effect";
import type { Conversation } from "../../../domain/checkpoints/conversation.ts";
import {
  KEEP_FILES,
  type BranchSwitch,
  restoreOption,
  runsToFollow,
  waysToFollow,
} from "../../../domain/checkpoints/undo/moves.ts";
import type { MergeSide } from "../../../domain/checkpoints/undo/merge.ts";
import { type Clash, SIDE_WORDS } from "../../../domain/checkpoints/undo/offer.ts";
import { Project } from "../../project/project.ts";
import type { Fault } from "../../ports/fault.ts";
import { Settings } from "../../project/settings.ts";
import { Questions } from "../../session/questions.ts";
import { RecentJournals } from "../review/recent.ts";
import { type ConfirmWithOffer, type UndoResult, stop } from "./outcome.ts";
import type { UndoNeeds } from "./prepare.ts";
import { undo } from "./undoer.ts";

/** The result has no note for the model: after the move, the files are as the model last saw them on that branch. */
export const followMove = Effect.fnUntraced(function* (
  conversation: Conversation,
  move: BranchSwitch,
): Effect.fn.Return<UndoResult, Fault, Questions | RecentJournals | UndoNeeds> {
  if (!(yield* Settings).isOn("checkpoints")) return stop("nothing");
  const { history, taken } = yield* (yield* RecentJournals).read(conversation);
  const runs = runsToFollow(history, taken, conversation, move);
  if (runs.left.length + runs.entered.length === 0) return stop("nothing");

  const questions = yield* Questions;
  let answer: string | undefined;
  const ask: ConfirmWithOffer = (title, lines, { files }) =>
    Effect.map(questions.choose({ title, lines }, [restoreOption(files), KEEP_FILES]), (chosen) => {
      answer = chosen;
      return chosen === restoreOption(files);
    });
  const { show, commands } = yield* Project;
  const pickSides = Effect.fnUntraced(function* (clashes: ReadonlyArray<Clash>) {
    const sides = new Map<string, MergeSide>();
    for (const { path, why, lines } of clashes) {
      const title = `Restoring the files meets a conflict in ${show(path)}: ${why}.`;
      answer = yield* questions.choose({ title, lines }, [SIDE_WORDS.ours, SIDE_WORDS.theirs, KEEP_FILES]);
      if (answer !== SIDE_WORDS.ours && answer !== SIDE_WORDS.theirs) return undefined;
      sides.set(path, answer === SIDE_WORDS.ours ? "ours" : "theirs");
    }
    return sides;
  });

  const first = yield* undo(conversation, { move }, ask);
  const sides = first.status === "conflict" ? yield* pickSides(first.offer?.clashes ?? []) : undefined;
  const { status, lines, id } = sides === undefined ? first : yield* undo(conversation, { move, sides }, ask);
  if (status === "done") return { status, lines, id };
  if (status === "nothing" || answer === KEEP_FILES) return stop(status);
  const why = status === "declined" ? ["The conversation has moved, and the files stayed as they were."] : lines;
  return { status, lines: [...why, ...waysToFollow(runs, taken, commands)], id };
});
