// A conversation's history for showing: only journals as young as it are read, and each line of them once.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Semaphore from "effect/Semaphore";
import { type Conversation, subjectOf, undosIn } from "../../../domain/checkpoints/conversation.ts";
import type { History } from "../../../domain/checkpoints/store/history.ts";
import { noteForModel } from "../../../domain/checkpoints/undo/report.ts";
import { type Taken, takenIn } from "../../../domain/checkpoints/undo/taken.ts";
import type { Fault } from "../../ports/fault.ts";
import { Project } from "../../project/project.ts";
import { Journals, type JournalSoFar, historyOf } from "../store/journals.ts";

/** Journals this much older than the conversation are read too, since file times may be coarse. */
const SLACK_MS = 60_000;

interface RecentHistory {
  readonly history: History;
  readonly taken: Taken;
}

/** A conversation, and when its model was last sent anything. */
export type Listener = Conversation & { readonly toldUntil: number };

export class RecentJournals extends Context.Service<
  RecentJournals,
  {
    /** An undo must not rely on it: it does not see a journal that is damaged in place. */
    read(conversation: Pick<Conversation, "since">): Effect.Effect<RecentHistory, Fault>;
    /** For the model: what was undone of this conversation from outside it. It costs one look at a file if nothing was. */
    news(listener: () => Listener): Effect.Effect<string | undefined, Fault>;
  }
>()("pi-belay/Recent") {}

const make = Effect.gen(function* () {
  const journals = yield* Journals;
  const { show } = yield* Project;
  const oneReader = yield* Semaphore.make(1);
  const told = new Set<string>();
  let last: (RecentHistory & { readonly readings: ReadonlyArray<JournalSoFar> }) | undefined;
  let lastStamp = "";
  let toldUntil: number | undefined;

  const read = Effect.fnUntraced(function* ({ since = 0 }: Pick<Conversation, "since">) {
    const earlier = last?.readings ?? [];
    const readings = yield* journals.readSince(since - SLACK_MS, earlier);
    const isSame = readings.length === earlier.length && readings.every((one, index) => one === earlier[index]);
    if (last !== undefined && isSame) return last;
    const history = yield* historyOf(readings);
    return (last = { readings, history, taken: takenIn(history) });
  }, oneReader.withPermits(1));

  return RecentJournals.of({
    read,
    news: Effect.fnUntraced(function* (listener) {
      toldUntil ??= listener().toldUntil;
      const floor = toldUntil;
      const stamp = yield* journals.undoStamp;
      if (stamp === lastStamp) return undefined;
      lastStamp = stamp;
      const conversation = listener();
      if (conversation.runs.length === 0) return undefined;
      const { history } = yield* read(conversation);
      const notes = undosIn(history, { runs: conversation.runs }).flatMap((undo) => {
        const isKnown = told.has(undo.id) || undo.journal === journals.own || conversation.undos?.includes(undo.id);
        if (isKnown === true || undo.at < floor || !undo.finished) return [];
        told.add(undo.id);
        const reversed = history.undos.get(undo.takes[0]?.id ?? "");
        const what = subjectOf(history, conversation, reversed ?? undo);
        return noteForModel({ verb: reversed ? "redo" : "undo", what }, undo, show) ?? [];
      });
      return notes.length === 0 ? undefined : notes.join("\n");
    }),
  });
});

export const recentJournalsLayer = Layer.effect(RecentJournals, make);
