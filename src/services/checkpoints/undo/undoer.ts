// An undo from start to end: prepare, plan, ask, plan again, save, apply, check.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { Conversation } from "../../../domain/checkpoints/conversation.ts";
import { promptLines } from "../../../domain/checkpoints/review/listing.ts";
import { type History, readHistory } from "../../../domain/checkpoints/store/history.ts";
import { aftermathsOf } from "../../../domain/checkpoints/undo/advice.ts";
import { relevant, settledOf } from "../../../domain/checkpoints/undo/named-paths.ts";
import { samePlan } from "../../../domain/checkpoints/undo/plan.ts";
import * as Report from "../../../domain/checkpoints/undo/report.ts";
import type { Asked } from "../../../domain/checkpoints/undo/select.ts";
import type { Fault } from "../../ports/fault.ts";
import { Observer } from "../record/observer.ts";
import { Runs } from "../record/runs.ts";
import { Journals } from "../store/journals.ts";
import { advise } from "./advice.ts";
import { commit } from "./commit.ts";
import { type Ask, type Outcome, stop } from "./outcome.ts";
import { plan, type Planned } from "./planner.ts";
import { type Job, prepare, type UndoNeeds } from "./prepare.ts";

const historyNow: Effect.Effect<History, Fault, Journals> = Journals.use(({ readAll }) =>
  Effect.map(readAll, readHistory),
);

/** The plan, or why it cannot be carried out. */
const feasiblePlan = Effect.fnUntraced(function* ({
  wording,
  takes,
  goal,
}: Job): Effect.fn.Return<Planned | Outcome, Fault, UndoNeeds> {
  const result = yield* Effect.result(plan(goal));
  if (Result.isFailure(result)) return stop("failed", ...Report.cannotSaveLines(wording, result.failure.message));
  const planned = result.success;
  if (planned.isStoreDamaged) {
    const { dropped } = yield* historyNow;
    if (takes.some(({ id }) => dropped.has(id)))
      return stop("failed", Report.cannot(wording, "it has just been pruned for room. Nothing was changed."));
    yield* (yield* Observer).distrust;
  } else if (planned.conflicts.length > 0) return stop("conflict", ...Report.conflictLines(wording, planned));
  return planned.obstacles.length > 0 ? stop("failed", ...Report.obstacleLines(wording, planned.obstacles)) : planned;
});

const carryOut = Effect.fnUntraced(function* (
  { known, selection, wording, takes, goal, resumed, remarks, firstRun }: Job,
  { move, rewind }: Asked,
  planned: Planned,
  history: History,
): Effect.fn.Return<Outcome, Fault, UndoNeeds> {
  const { show } = wording;
  const moved = move !== undefined || rewind === true || undefined;
  const record = { what: Report.recordedAs(wording), takes: settledOf(takes, planned.kept), moved };
  const committed = yield* Effect.result(commit(planned, record, history, resumed));
  if (Result.isFailure(committed)) return stop("failed", ...Report.cannotSaveLines(wording, committed.failure.message));
  const { id, savedAs, fault, left, done } = committed.success;
  yield* (yield* Runs).restored(done, false);
  const changed = [...done, ...(resumed?.changes.filter(({ path }) => !left.has(path)) ?? [])];
  const note = Report.noteForModel(wording, changed, show);
  if (fault !== undefined)
    return {
      status: "failed",
      lines: Report.unfinishedLines(wording, fault, Array.from(left, show), savedAs),
      note,
      id,
    };

  const reversed = selection.entries.find((entry) => entry._tag === "Undo");
  const isWhole = goal.insisted === undefined;
  const shown = { ...planned, kept: relevant(planned.kept, goal.insisted) };
  const advice = reversed ? [] : yield* advise(isWhole ? aftermathsOf(known, selection) : [], changed);
  const lines = [...Report.doneLines(wording, shown, { savedAs, isRedoable: !reversed }), ...remarks, ...advice];
  return { status: "done", lines, note, firstRun, id, reversed: isWhole ? reversed?.id : undefined };
});

/** What has been said to have nothing to take back does not stand in the way of what came before it. */
export const undo = Effect.fnUntraced(function* (
  conversation: Conversation,
  asked: Asked,
  ask?: Ask,
  barren: ReadonlySet<string> = new Set(),
): Effect.fn.Return<Outcome, Fault, UndoNeeds> {
  const journals = yield* Journals;
  const job = yield* prepare(conversation, asked, barren);
  if ("status" in job) return job;
  const { known, selection, wording, takes, goal, remarks, firstRun } = job;
  for (let agreed: Planned | undefined; ;) {
    const planned = yield* feasiblePlan(job);
    if ("status" in planned) return planned;
    const shown = { ...planned, kept: relevant(planned.kept, goal.insisted) };
    if (planned.changes.length === 0 && job.resumed === undefined) {
      // Nobody has asked for an undo, so nobody is told, and no run is passed over later.
      if (asked.move !== undefined) return stop("nothing");
      const [latest = ""] = selection.entries.map(({ id }) => id);
      if (asked.target === undefined && known.history.passed.has(latest))
        return yield* undo(conversation, asked, ask, new Set([...barren, latest]));
      for (const { id } of goal.insisted === undefined ? takes : [])
        yield* journals.note({ t: "passed", at: journals.now(), id });
      return { status: "nothing", lines: [...Report.barrenLines(wording, shown), ...remarks], firstRun };
    }
    if (asked.yes === true) return yield* carryOut(job, asked, planned, known.history);
    // Another pi may have taken the next number while we asked.
    if (agreed !== undefined && samePlan(agreed, planned))
      return yield* carryOut(job, asked, planned, yield* historyNow);
    const preview = [...promptLines(known, selection), ...Report.previewLines(shown, wording.show), ...remarks];
    if (ask === undefined) return stop("previewed", ...Report.previewOnlyLines(wording, preview));
    const title = `${agreed === undefined ? "" : "Files changed meanwhile. "}${Report.titleOf(wording)}`;
    if (!(yield* ask(title, preview, Report.filesIn(planned.changes).length)))
      return stop("declined", "Nothing was changed.");
    agreed = planned;
  }
});
