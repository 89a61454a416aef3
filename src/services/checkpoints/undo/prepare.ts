// From a request to the changes that an undo is to take back.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { type Conversation, lookUp } from "../../../domain/checkpoints/conversation.ts";
import {
  type RecordedRun,
  removes,
  type RecordedUndo,
  type HistoryEntry,
} from "../../../domain/checkpoints/store/history.ts";
import type { Take } from "../../../domain/checkpoints/store/journal.ts";
import { bringingBack } from "../../../domain/checkpoints/undo/moves.ts";
import * as Report from "../../../domain/checkpoints/undo/report.ts";
import {
  type UndoWish,
  type HistoryInView,
  runsSince,
  select,
  type Selection,
  withQuietRuns,
} from "../../../domain/checkpoints/undo/select.ts";
import { takenIn } from "../../../domain/checkpoints/undo/taken.ts";
import { counted } from "../../../domain/text/text.ts";
import type { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import type { Calls } from "../record/calls.ts";
import type { Observer } from "../record/observer.ts";
import type { Runs } from "../record/runs.ts";
import { pathsMeantBy } from "../review/typed-paths.ts";
import { Journals, historyOf } from "../store/journals.ts";
import { Store } from "../store/store.ts";
import { gather } from "./gather.ts";
import { type UndoResult, stop } from "./outcome.ts";
import type { PlanNeeds, UndoGoal } from "./planner.ts";
import { trimFor } from "./trim.ts";
import type { PathChange } from "../../../domain/checkpoints/entry.ts";
import { cleanUp } from "./restorer.ts";
import { insistence } from "../../../domain/checkpoints/undo/named-paths.ts";
import { GIT_PATH } from "../../../domain/checkpoints/git/state.ts";

export type UndoNeeds = Calls | Environment | Journals | Observer | PlanNeeds | Runs;

/** An undo that is ready to be planned. */
export interface UndoJob {
  readonly known: HistoryInView;
  readonly selection: Selection;
  readonly wording: Report.Wording;
  readonly takes: ReadonlyArray<Take>;
  readonly goal: UndoGoal;
  /** The absolute paths that the user named. */
  readonly paths: ReadonlyArray<string> | undefined;
  /** The selected runs, with those among them that are no checkpoints. */
  readonly runs: ReadonlyArray<RecordedRun>;
  readonly resumed: RecordedUndo | undefined;
  readonly remarks: ReadonlyArray<string>;
  readonly firstRun: string | undefined;
  readonly trim: PathChange | undefined;
}

/** What the journals say, and which of their entries another pi is still working on. */
export interface HistoryForUndo extends HistoryInView {
  readonly isElsewhere: (entry: HistoryEntry) => boolean;
}

export const readForUndo = Effect.fnUntraced(function* (
  conversation: Conversation,
): Effect.fn.Return<HistoryForUndo, Fault, Journals> {
  const journals = yield* Journals;
  const all = yield* journals.readAll;
  const others = new Set<string>();
  for (const journal of all) {
    if (journal.name !== journals.own && (yield* journals.isLive(journal)) === true) others.add(journal.name);
  }
  const history = yield* historyOf(all);
  const isElsewhere = ({ finished, journal }: HistoryEntry): boolean => !finished && others.has(journal);
  return { history, taken: takenIn(history), conversation, isElsewhere };
});

/** Selects the runs and gathers their changes, or says why there is no undo. */
export const prepare = Effect.fnUntraced(function* (
  known: HistoryForUndo,
  asked: UndoWish,
  barren: ReadonlySet<string>,
): Effect.fn.Return<UndoJob | UndoResult, Fault, UndoNeeds> {
  const store = yield* Store;
  const { root, show, commands } = yield* Project;
  const all = asked.all === true;
  const { history, taken, conversation, isElsewhere } = known;
  const troubles = [
    ...Report.switchedOffLines((yield* Settings).isOn("checkpoints"), commands),
    ...Report.troubleLines(history, store.trouble()),
  ];
  const paths = asked.paths && (yield* pathsMeantBy(asked.paths, history));
  const selected = select(known, { ...asked, paths }, barren, commands);
  if (Result.isFailure(selected)) {
    const lines = [selected.failure, ...Report.blindLines(history, conversation.runs), ...troubles];
    return { status: "nothing", lines, isUnknown: asked.target !== undefined };
  }
  const selection = selected.success;
  const { verb, entries } = selection;
  const isUsable = (yield* (yield* Journals).wake) !== undefined;
  const trim = isUsable && asked.lines !== undefined ? yield* trimFor(asked.lines, entries) : undefined;
  const whole =
    (trim && Result.getOrUndefined(lookUp(history, conversation, trim.run, commands))?.what) ?? selection.what;
  const part = asked.lines === undefined ? "part" : counted(asked.lines.count, "line");
  const isWhole = paths === undefined || selection.isPart === true;
  const what = isWhole ? selection.what : `${part} of ${whole}`;
  const isGuided = asked.isGuided === true;
  const target = entries[0]?._tag === "Run" && !isGuided ? selection.target : undefined;
  const wording = { verb, what, show, commands, isGuided, target };
  if (entries.some(isElsewhere)) return stop("failed", Report.cannot(wording, "it is still running in another pi."));
  if (!isUsable) return stop("failed", ...Report.cannotSaveLines(wording, store.trouble()));

  const stopped = [...history.undos.values()].filter(
    (entry) => !entry.finished && !isElsewhere(entry) && taken.statusOf(entry) === "standing",
  );
  yield* Effect.forEach(stopped, cleanUp);
  const first = paths === undefined ? entries.find(({ id }) => conversation.runs.includes(id)) : undefined;
  const firstRun = first?.id;
  const scope = { paths, all, unsure: asked.unsure, git: asked.git === true };
  const ofLines = { changes: trim ? [trim.change] : [], takes: trim ? [{ id: trim.run, paths: [] }] : [], caveats: [] };
  const gathered = asked.lines === undefined ? yield* gather(history, entries, taken, scope) : ofLines;
  const brought = bringingBack(selection.brought ?? [], taken);
  const changes = [...brought.changes, ...gathered.changes];
  const takes = [...gathered.takes, ...brought.takes];
  if (changes.length === 0 && takes.length === 0) {
    const why = paths ? "has no change left at these paths" : "is undone already";
    const id = first && taken.takerOf(first.id, first.changes[0]?.path ?? "")?.id;
    return { ...stop("nothing", `Nothing to ${verb}: ${selection.what} ${why}.`), firstRun, id };
  }
  const removedProject = entries.some((entry) => removes(entry, root));
  if (!removedProject && (yield* (yield* Files).stat(root)) === undefined)
    return stop("failed", ...Report.movedProjectLines(wording, root));
  // An undo with `--git` may also take the git commands of runs that were not selected.
  const idsOf = (some: ReadonlyArray<Take>): string =>
    some.flatMap(({ id, paths: own }) => (own?.[0] === GIT_PATH ? [] : id)).join();
  const resumed = stopped.findLast((entry) => takes.length > 0 && idsOf(entry.takes) === idsOf(takes));
  const interrupted = (resumed ?? stopped.find(({ id }) => id === entries[0]?.id))?.changes;
  const side = asked.force === true ? "theirs" : asked.keep === true ? "ours" : undefined;
  const goal: UndoGoal = {
    changes,
    interrupted,
    prefer: (path) => asked.sides?.get(path) ?? side,
    mayTouch: trim !== undefined,
    overwrite: all,
    isInsisted: insistence(scope),
    isNamed: (path) => paths?.includes(path) === true,
    mayWriteGit: scope.git || entries[0]?._tag === "Undo",
  };
  const remarks = [...gathered.caveats, ...Report.blindLines(history, runsSince(selection, conversation)), ...troubles];
  // Single lines go back as they are, whatever git did meanwhile.
  const runs = trim === undefined ? withQuietRuns(known, selection) : [];
  return { known, selection, wording, takes, goal, paths, runs, resumed, remarks, firstRun, trim: trim?.trim };
});
