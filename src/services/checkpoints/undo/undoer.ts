// An undo from start to end: prepare, plan, ask, plan again, save, apply, check.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { Conversation } from "../../../domain/checkpoints/conversation.ts";
import { isEmptyMove } from "../../../domain/checkpoints/git/state.ts";
import { promptLines } from "../../../domain/checkpoints/review/listing.ts";
import type { History } from "../../../domain/checkpoints/store/history.ts";
import { RESTLESS } from "../../../domain/checkpoints/undo/held.ts";
import { relevant } from "../../../domain/checkpoints/undo/named-paths.ts";
import { movedBetween, samePlan, type Remark } from "../../../domain/checkpoints/undo/plan.ts";
import * as Report from "../../../domain/checkpoints/undo/report.ts";
import { contradictionIn } from "../../../domain/checkpoints/undo/request.ts";
import { type UndoWish, promptsPassedOver } from "../../../domain/checkpoints/undo/select.ts";
import { settledTakes } from "../../../domain/checkpoints/undo/standing.ts";
import { oneLine } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { adviseOnGit } from "../git/advice.ts";
import { Calls } from "../record/calls.ts";
import { Observer } from "../record/observer.ts";
import { Runs } from "../record/runs.ts";
import { wholeHistory, Journals } from "../store/journals.ts";
import { NO_OFFER, type UndoOffer, type Clash, clashLines } from "../../../domain/checkpoints/undo/offer.ts";
import { commit } from "./commit.ts";
import { type GitPart, gitPartOf, savedMoves } from "./git-part.ts";
import { type ConfirmWithOffer, type UndoResult, stop } from "./outcome.ts";
import { plan, type PlanOnDisk, type PlanNeeds, type UndoGoal } from "./planner.ts";
import { type UndoJob, prepare, readForUndo, type UndoNeeds } from "./prepare.ts";
import type { PathChange } from "../../../domain/checkpoints/entry.ts";
import { planRecord } from "../../../domain/checkpoints/review/records.ts";
import type { MergeSide } from "../../../domain/checkpoints/undo/merge.ts";
import { sidesOf } from "../review/diffs.ts";

/** Of any further conflict, only the path is shown. */
const MOST_SHOWN = 100;

interface Feasible extends PlanOnDisk {
  readonly gitPart: GitPart;
}

const movesOf = ({ gitPart }: Feasible): string => JSON.stringify(gitPart.plans.map(({ move }) => move));
const changesNothing = ({ changes, gitPart }: Feasible): boolean =>
  changes.length === 0 && gitPart.plans.every(({ move }) => isEmptyMove(move));
const shownOf = (planned: Feasible, { paths }: UndoJob): Report.WholePlan => {
  return { ...planned, kept: relevant(planned.kept, paths), git: planned.gitPart.plans };
};

const offerOf = ({ changes, kept, gitPart }: Feasible): UndoOffer => ({
  files: Report.filesIn(changes).length,
  unsure: kept.filter(({ during }) => during !== undefined),
  hasGit: gitPart.advised.some(({ unsure }) => unsure !== true),
  clashes: [],
});

/** Both sides of each conflict, found by planning the undo once for each side. */
const clashesOf = Effect.fnUntraced(function* (
  goal: UndoGoal,
  conflicts: ReadonlyArray<Remark>,
): Effect.fn.Return<Array<Clash>, Fault, PlanNeeds> {
  const shown = new Set(conflicts.slice(0, MOST_SHOWN).map(({ path }) => path));
  const inConflict = goal.changes.filter(({ path }) => shown.has(path));
  const changesWith = Effect.fnUntraced(function* (side: MergeSide) {
    const { changes } = yield* plan({ ...goal, changes: inConflict, prefer: () => side });
    return new Map(changes.map((change) => [change.path, change]));
  });
  const [kept, forced] = [yield* changesWith("ours"), yield* changesWith("theirs")];
  return yield* Effect.forEach(
    conflicts,
    Effect.fnUntraced(function* ({ path, why }) {
      const old = forced.get(path);
      const sides = old && { path, before: kept.has(path) ? kept.get(path)?.after : old.before, after: old.after };
      return { path, why, lines: sides === undefined ? [] : clashLines(yield* sidesOf({ path, segments: [sides] })) };
    }),
  );
});

/** The plan, or why it cannot be carried out. */
const feasiblePlan = Effect.fnUntraced(function* (
  job: UndoJob,
  { git = false, all = false, isGuided = false, move }: UndoWish,
): Effect.fn.Return<Feasible | UndoResult, Fault, UndoNeeds> {
  const { wording, takes, goal } = job;
  const refuse = (why: string): UndoResult =>
    stop("failed", Report.cannot(wording, `${oneLine(why)}. Nothing was changed.`));
  const gitPart = yield* Effect.result(gitPartOf(job, git));
  if (Result.isFailure(gitPart)) return refuse(gitPart.failure.message);
  const whole = { ...goal, git: all ? undefined : gitPart.success.staying };
  const result = yield* Effect.result(plan(whole));
  if (Result.isFailure(result) && result.failure._tag === "GitError")
    return refuse(
      `what git brought cannot be told from the agent's edits (${result.failure.message}); --all restores every path`,
    );
  if (Result.isFailure(result)) return stop("failed", ...Report.cannotSaveLines(wording, result.failure.message));
  const planned = { ...result.success, gitPart: gitPart.success };
  const blocked = (status: UndoResult["status"], lines: ReadonlyArray<string>): UndoResult => ({
    status,
    lines,
    plan: planRecord(shownOf(planned, job)),
  });
  if (planned.isStoreDamaged) {
    const { dropped } = yield* wholeHistory;
    if (takes.some(({ id }) => dropped.has(id))) return refuse("it has just been pruned for room");
    yield* (yield* Observer).distrust;
  } else if (planned.conflicts.length > 0) {
    const clashes = isGuided || move !== undefined ? yield* clashesOf(whole, planned.conflicts) : [];
    return { ...blocked("conflict", Report.conflictLines(wording, planned)), offer: { ...NO_OFFER, clashes } };
  }
  return planned.obstacles.length > 0 ? blocked("failed", Report.obstacleLines(wording, planned)) : planned;
});

/** What stays in git and among the installed packages. */
const adviceOn = Effect.fnUntraced(function* (
  { wording, runs, paths }: UndoJob,
  { gitPart }: Feasible,
  restored: ReadonlyArray<PathChange>,
) {
  if (runs.length === 0) return [];
  const command = wording.target && `${wording.commands.undo} ${wording.target}`;
  const isIndexBack = gitPart.plans.length > 0;
  const ofGit = yield* adviseOnGit(gitPart.advised, isIndexBack ? [] : restored, command);
  return [...ofGit, ...Report.packageLines(paths === undefined ? runs : [])];
});

const carryOut = Effect.fnUntraced(function* (
  job: UndoJob,
  { move, rewind }: UndoWish,
  planned: Feasible,
  history: History,
): Effect.fn.Return<UndoResult, Fault, UndoNeeds> {
  const { selection, wording, paths, resumed, remarks, firstRun } = job;
  const { show } = wording;
  const reversed = selection.entries.find((entry) => entry._tag === "Undo");
  // A file that is already as a redo wants it leaves nothing to redo later.
  const standing = reversed === undefined ? planned.standing : new Set(planned.kept.map(({ path }) => path));
  const changesOf = (id: string): ReadonlyArray<PathChange> =>
    (history.runs.get(id) ?? history.quietRuns.get(id) ?? history.undos.get(id))?.changes ?? [];
  const git = yield* savedMoves(planned.gitPart);
  const record = {
    what: Report.recordedAs(wording),
    takes: settledTakes(job.takes, changesOf, standing, planned.gitPart.taken),
    moved: move !== undefined || rewind === true || undefined,
    git: git.length === 0 ? undefined : git,
    packs: planned.gitPart.packs,
    trim: job.trim,
  };
  const committed = yield* Effect.result(commit(planned, record, history, resumed));
  if (Result.isFailure(committed)) return stop("failed", ...Report.cannotSaveLines(wording, committed.failure.message));
  const { id, savedAs, fault, left, done } = committed.success;
  yield* (yield* Runs).restored(done, false);
  const changed = [...done, ...(resumed?.changes.filter(({ path }) => !left.has(path)) ?? [])];
  const note = Report.noteForModel(wording, { changes: changed, git }, show);
  if (fault !== undefined) {
    const lines = Report.unfinishedLines(wording, fault, Array.from(left, show), savedAs);
    return { status: "failed", lines, note, id };
  }

  const kept = [...planned.kept, ...Array.from(left, (path) => ({ path, why: RESTLESS }))];
  const shown = shownOf({ ...planned, kept, changes: planned.changes.filter(({ path }) => !left.has(path)) }, job);
  const advice = yield* adviceOn(job, planned, changed);
  const lines = [...Report.doneLines(wording, shown, { savedAs, isRedoable: !reversed }), ...remarks, ...advice];
  const reversedWhole = paths === undefined ? reversed?.id : undefined;
  return { status: "done", lines, note, firstRun, id, savedAs, reversed: reversedWhole };
});

/**
 * Whether a bare `/undo` skips the selected run: an earlier undo has said what of it stays, and no more of it can go
 * back now. `--force` and `--keep` do not count, since they are meant for the run before it.
 */
const isSpent = Effect.fnUntraced(function* (job: UndoJob, asked: UndoWish) {
  const { history, taken } = job.known;
  const id = job.selection.entries[0]?.id ?? "";
  const wasReported = history.passed.has(id);
  if (asked.target !== undefined || asked.move !== undefined || job.resumed !== undefined) return false;
  if (!wasReported && (asked.paths !== undefined || !taken.wasTakenWhole(id))) return false;
  const planned = yield* feasiblePlan({ ...job, goal: { ...job.goal, prefer: undefined } }, asked);
  if ("status" in planned) return planned.status === "conflict" && asked.paths === undefined;
  return changesNothing(planned) && (wasReported || !planned.waitsForProcess);
});

/** The job for the first selection that is not spent. */
const jobFor = Effect.fnUntraced(function* (conversation: Conversation, asked: UndoWish) {
  const contradiction = contradictionIn(asked);
  if (contradiction !== undefined) return stop("failed", contradiction);
  if ((yield* Calls).isAnyOpen()) return stop("failed", "Cannot undo while a tool call is running.");
  yield* (yield* Runs).settled;
  // `--all` needs the baseline, which an edit did not wait for.
  if (asked.all === true) yield* (yield* Observer).look;
  const reading = yield* readForUndo(conversation);
  for (const spent = new Set<string>(); ;) {
    const job = yield* prepare(reading, asked, spent);
    if ("status" in job) return job;
    const isBare = asked.target === undefined && asked.paths === undefined && job.selection.verb === "undo";
    const passed = isBare ? Report.passedOverLines(promptsPassedOver(reading, job.selection)) : [];
    if (!(yield* isSpent(job, asked))) return { ...job, remarks: [...passed, ...job.remarks] };
    for (const { id } of job.selection.entries) spent.add(id);
  }
});

export const undo = Effect.fnUntraced(function* (
  conversation: Conversation,
  asked: UndoWish,
  ask?: ConfirmWithOffer,
): Effect.fn.Return<UndoResult, Fault, UndoNeeds> {
  const journals = yield* Journals;
  const job = yield* jobFor(conversation, asked);
  if ("status" in job) return job;
  const { known, selection, wording, takes, paths, remarks, firstRun } = job;
  /** A file that changes behind two previews in a row would have the user asked for ever. */
  const [moved, restless] = [new Set<string>(), new Set<string>()];
  for (let agreed: Feasible | undefined; ;) {
    let planned = yield* feasiblePlan({ ...job, goal: { ...job.goal, restless } }, asked);
    if ("status" in planned) return planned;
    const again = agreed === undefined ? [] : movedBetween(agreed, planned);
    for (const path of again) (moved.has(path) ? restless : moved).add(path);
    if (agreed !== undefined && again.some((path) => restless.has(path))) {
      agreed = { ...agreed, changes: agreed.changes.filter(({ path }) => !restless.has(path)) };
      planned = yield* feasiblePlan({ ...job, goal: { ...job.goal, restless } }, asked);
      if ("status" in planned) return planned;
    }

    const shown = shownOf(planned, job);
    if (changesNothing(planned) && job.resumed === undefined) {
      // A move in the conversation is no request for an undo, so it reports nothing and marks no run as passed.
      if (asked.move !== undefined) return stop("nothing");
      for (const { id } of paths === undefined && asked.isDryRun !== true ? takes : [])
        yield* journals.note({ t: "passed", at: journals.now(), id });
      const lines = [...Report.barrenLines(wording, shown), ...remarks, ...(yield* adviceOn(job, planned, []))];
      return { status: "nothing", lines, firstRun, offer: offerOf(planned), plan: planRecord(shown) };
    }
    if (asked.yes === true) return yield* carryOut(job, asked, planned, known.history);
    // Another pi may have taken the next number while we asked.
    if (agreed !== undefined && samePlan(agreed, planned) && movesOf(agreed) === movesOf(planned))
      return yield* carryOut(job, asked, planned, yield* wholeHistory);
    const offer = offerOf(planned);
    const preview = [
      ...(asked.lines === undefined ? promptLines(known, selection) : []),
      ...(asked.rewind === true ? [Report.CONVERSATION_GOES_BACK] : []),
      ...(offer.hasGit && asked.isGuided !== true ? [Report.GIT_STAYS] : []),
      ...remarks,
      ...Report.previewLines(wording, shown),
      ...(asked.lines?.quoted ?? []),
    ];
    if (ask === undefined)
      return { status: "previewed", lines: Report.previewOnlyLines(wording, preview), plan: planRecord(shown) };
    const title = `${agreed === undefined ? "" : "Files changed meanwhile. "}${Report.titleOf(wording)}`;
    if (!(yield* ask(title, preview, offer))) return stop("declined", "Nothing was changed.");
    agreed = planned;
  }
});
