// From a request to the changes that an undo is to take back.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { Conversation } from "../../../domain/checkpoints/conversation.ts";
import { readHistory, type RecordedRun, removes, type Undo } from "../../../domain/checkpoints/store/history.ts";
import type { Take } from "../../../domain/checkpoints/store/journal.ts";
import { bringingBack } from "../../../domain/checkpoints/undo/moves.ts";
import * as Report from "../../../domain/checkpoints/undo/report.ts";
import { type Asked, type Known, runsSince, select, type Selection } from "../../../domain/checkpoints/undo/select.ts";
import { takenIn } from "../../../domain/checkpoints/undo/taken.ts";
import type { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { Calls } from "../record/calls.ts";
import { Observer } from "../record/observer.ts";
import { Runs } from "../record/runs.ts";
import { spellingsOf } from "../review/typed-paths.ts";
import { Journals } from "../store/journals.ts";
import { Store } from "../store/store.ts";
import { gather } from "./gather.ts";
import { type Outcome, stop } from "./outcome.ts";
import type { PlanNeeds, UndoGoal } from "./planner.ts";
import { cleanUp } from "./restorer.ts";

export type UndoNeeds = Calls | Environment | Git | Journals | Observer | PlanNeeds | Runs;

/** An undo that is ready to be planned. */
export interface Job {
  readonly known: Known;
  readonly selection: Selection;
  readonly wording: Report.Wording;
  readonly takes: ReadonlyArray<Take>;
  readonly goal: UndoGoal;
  readonly resumed: Undo | undefined;
  readonly remarks: ReadonlyArray<string>;
  readonly firstRun: string | undefined;
}

const idsOf = (takes: ReadonlyArray<Take>): string => takes.map(({ id }) => id).join();

/** The history, and which of its entries another pi is still working on. */
const read = Effect.gen(function* () {
  const journals = yield* Journals;
  const all = yield* journals.readAll;
  const others = new Set<string>();
  for (const journal of all) {
    if (journal.name !== journals.own && (yield* journals.isLive(journal)) === true) others.add(journal.name);
  }
  return {
    history: readHistory(all),
    isElsewhere: (entry: RecordedRun | Undo) => !entry.finished && others.has(entry.journal),
  };
});

const headLines = Effect.fnUntraced(function* ({ entries: [first] }: Selection) {
  const { repository, root } = yield* Project;
  const baseline = first?._tag === "Run" ? first.baseline : undefined;
  const now = baseline && (yield* (yield* Git).head(repository ?? root));
  return now === undefined || now === baseline?.head ? [] : [Report.headLine(baseline?.head, now)];
});

/** Selects the runs and gathers their changes, or says why there is no undo. */
export const prepare = Effect.fnUntraced(function* (
  conversation: Conversation,
  asked: Asked,
  barren: ReadonlySet<string>,
): Effect.fn.Return<Job | Outcome, Fault, UndoNeeds> {
  const store = yield* Store;
  const { root, show } = yield* Project;
  const all = asked.all === true;
  if ((yield* Calls).isAnyOpen()) return stop("failed", "Cannot undo while a tool call is running.");
  yield* (yield* Runs).settled;
  // It needs the baseline, which an edit did not wait for.
  if (all) yield* (yield* Observer).look;
  const { history, isElsewhere } = yield* read;
  const taken = takenIn(history);
  const known = { history, taken, conversation };
  const troubles = Report.troubleLines(history, store.trouble(), (yield* Settings).isOn("snapshots"));
  const paths = asked.paths && (yield* Effect.forEach(asked.paths, (typed) => spellingsOf(typed, history))).flat();
  const selected = select(known, { ...asked, paths }, barren);
  if (Result.isFailure(selected))
    return stop("nothing", selected.failure, ...Report.blindLines(history, conversation.runs), ...troubles);
  const selection = selected.success;
  const { verb, entries } = selection;
  const what =
    paths === undefined || selection.what.startsWith("part of") ? selection.what : `part of ${selection.what}`;
  const wording = { verb, what, show };
  if (entries.some(isElsewhere)) return stop("failed", Report.cannot(wording, "it is still running in another pi."));
  if ((yield* (yield* Journals).wake) === undefined)
    return stop("failed", ...Report.cannotSaveLines(wording, store.trouble()));

  const stopped = [...history.undos.values()].filter(
    (entry) => !entry.finished && !isElsewhere(entry) && taken.statusOf(entry) === "standing",
  );
  yield* Effect.forEach(stopped, cleanUp);
  const first = paths === undefined ? entries.find(({ id }) => conversation.runs.includes(id)) : undefined;
  const gathered = yield* gather(history, entries, taken, { paths, all });
  const brought = bringingBack(selection.brought ?? [], taken);
  const changes = [...brought.changes, ...gathered.changes];
  const takes = [...gathered.takes, ...brought.takes];
  if (changes.length === 0 && takes.length === 0) {
    const why = paths ? "has no change left at these paths" : "is undone already";
    const id = first && taken.takerOf(first.id, first.changes[0]?.path ?? "")?.id;
    return { ...stop("nothing", `Nothing to ${verb}: ${selection.what} ${why}.`), firstRun: first?.id, id };
  }
  const removedProject = entries.some((entry) => removes(entry, root));
  if (!removedProject && (yield* (yield* Files).stat(root)) === undefined)
    return stop("failed", ...Report.movedProjectLines(wording, root));
  const resumed = stopped.findLast((entry) => takes.length > 0 && idsOf(entry.takes) === idsOf(takes));
  const interrupted = (resumed ?? stopped.find(({ id }) => id === entries[0]?.id))?.changes;
  const goal = { changes, force: asked.force, overwrite: all, insisted: paths, interrupted };
  const blind = Report.blindLines(history, runsSince(selection, conversation));
  const remarks = [...gathered.caveats, ...blind, ...troubles, ...(yield* headLines(selection))];
  return { known, selection, wording, takes, goal, resumed, remarks, firstRun: first?.id };
});
