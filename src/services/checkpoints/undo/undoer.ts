// An undo from start to end: select, plan, ask, plan again, save, apply, check.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import {
  type History,
  readHistory,
  removes,
  type RecordedRun,
  type Undo,
} from "../../../domain/checkpoints/store/history.ts";
import type { Take } from "../../../domain/checkpoints/store/journal.ts";
import { promptLines } from "../../../domain/checkpoints/review/listing.ts";
import { samePlan } from "../../../domain/checkpoints/undo/plan.ts";
import * as Report from "../../../domain/checkpoints/undo/report.ts";
import type { UndoRequest } from "../../../domain/checkpoints/undo/request.ts";
import { relevant, runsSince, select, type Selection, settledOf } from "../../../domain/checkpoints/undo/select.ts";
import { takenIn } from "../../../domain/checkpoints/undo/taken.ts";
import type { Fault } from "../../ports/fault.ts";
import { Environment } from "../../ports/environment.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { gather } from "./gather.ts";
import { Journals } from "../store/journals.ts";
import { plan, type Planned, type PlanNeeds, type UndoGoal } from "./planner.ts";
import { Calls } from "../record/calls.ts";
import { Observer } from "../record/observer.ts";
import { Runs } from "../record/runs.ts";
import { cleanUp } from "./restorer.ts";
import { Store } from "../store/store.ts";
import { spellingsOf } from "../review/typed-paths.ts";
import { commit } from "./commit.ts";
import type { Confirm, UndoOutcome } from "./outcome.ts";

export type UndoNeeds = Calls | Environment | Git | Journals | Observer | PlanNeeds | Runs;

/** An undo that is ready to be planned. */
interface Job {
  readonly what: string;
  readonly history: History;
  readonly entries: Selection["entries"];
  readonly takes: ReadonlyArray<Take>;
  readonly goal: UndoGoal;
  readonly resumed: Undo | undefined;
  readonly remarks: ReadonlyArray<string>;
  readonly firstRun: string | undefined;
}

const stop = (status: UndoOutcome["status"], ...lines: Array<string>): UndoOutcome => ({ status, lines });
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
const prepare = Effect.fnUntraced(function* (
  runs: ReadonlyArray<string>,
  request: UndoRequest,
  barren: ReadonlySet<string>,
): Effect.fn.Return<Job | UndoOutcome, Fault, UndoNeeds> {
  const store = yield* Store;
  const { root } = yield* Project;
  const all = request.all === true;
  if ((yield* Calls).isAnyOpen()) return stop("failed", "Cannot undo while a tool call is running.");
  yield* (yield* Runs).settled;
  // It needs the baseline, which an edit did not wait for.
  if (all) yield* (yield* Observer).look;
  const { history, isElsewhere } = yield* read;
  const taken = takenIn(history);
  const troubles = Report.troubleLines(history, store.trouble(), (yield* Settings).isOn("snapshots"));
  const paths = request.paths && (yield* Effect.forEach(request.paths, (typed) => spellingsOf(typed, history))).flat();
  const selected = select(history, taken, runs, { ...request, paths }, barren);
  if (Result.isFailure(selected))
    return stop("nothing", selected.failure, ...Report.blindLines(history, runs), ...troubles);
  const { entries } = selected.success;
  const what = `${paths === undefined ? "" : "part of "}${selected.success.what}`;
  if (entries.some(isElsewhere)) return stop("failed", `Cannot undo ${what}: it is still running in another pi.`);
  if ((yield* (yield* Journals).wake) === undefined)
    return stop("failed", ...Report.cannotSaveLines(what, store.trouble()));

  const stopped = [...history.undos.values()].filter(
    (entry) => !entry.finished && !isElsewhere(entry) && taken.statusOf(entry) === "standing",
  );
  yield* Effect.forEach(stopped, cleanUp);
  const firstRun = paths === undefined ? entries.find(({ id }) => runs.includes(id))?.id : undefined;
  const { changes, takes, caveats } = yield* gather(history, entries, taken, { paths, all });
  if (changes.length === 0 && takes.length === 0) {
    const why = paths ? "has no change left at these paths" : "is undone already";
    return { ...stop("nothing", `Nothing to undo: ${selected.success.what} ${why}.`), firstRun };
  }
  const removedProject = entries.some((entry) => removes(entry, root));
  if (!removedProject && (yield* (yield* Files).stat(root)) === undefined)
    return stop("failed", ...Report.movedProjectLines(what, root));
  const resumed = stopped.findLast((entry) => takes.length > 0 && idsOf(entry.takes) === idsOf(takes));
  const interrupted = (resumed ?? stopped.find(({ id }) => id === entries[0]?.id))?.changes;
  const goal = { changes, force: request.force, overwrite: all, insisted: paths, interrupted };
  const blind = Report.blindLines(history, runsSince(selected.success, runs));
  const remarks = [...caveats, ...blind, ...troubles, ...(yield* headLines(selected.success))];
  return { what, history, entries, takes, goal, resumed, remarks, firstRun };
});

/** The plan, or why it cannot be carried out. */
const feasiblePlan = Effect.fnUntraced(function* ({
  what,
  entries,
  goal,
}: Job): Effect.fn.Return<Planned | UndoOutcome, Fault, UndoNeeds> {
  const { show } = yield* Project;
  const result = yield* Effect.result(plan(goal));
  if (Result.isFailure(result)) return stop("failed", ...Report.cannotSaveLines(what, result.failure.message));
  const planned = result.success;
  if (planned.isStoreDamaged) {
    const { dropped } = (yield* read).history;
    if (entries.some(({ id }) => dropped.has(id)))
      return stop("failed", `Cannot undo ${what}: it has just been pruned for room. Nothing was changed.`);
    yield* (yield* Observer).distrust;
  } else if (planned.conflicts.length > 0)
    return { status: "conflict", lines: Report.conflictLines(what, planned, show) };
  return planned.obstacles.length > 0
    ? { status: "failed", lines: Report.obstacleLines(what, planned.obstacles, show) }
    : planned;
});

const carryOut = Effect.fnUntraced(function* (
  job: Job,
  planned: Planned,
  history: History,
): Effect.fn.Return<UndoOutcome, Fault, UndoNeeds> {
  const { what, takes, goal, resumed, remarks, firstRun } = job;
  const { show } = yield* Project;
  const record = { what: `undo of ${what}`, takes: settledOf(takes, planned.kept) };
  const committed = yield* Effect.result(commit(planned, record, history, resumed));
  if (Result.isFailure(committed)) return stop("failed", ...Report.cannotSaveLines(what, committed.failure.message));
  const { savedAs, fault, left, done } = committed.success;
  yield* (yield* Runs).restored(done, false);
  const note = Report.noteForModel(
    what,
    [...done, ...(resumed?.changes.filter(({ path }) => !left.has(path)) ?? [])],
    show,
  );
  if (fault !== undefined)
    return { status: "failed", lines: Report.unfinishedLines(what, fault, Array.from(left, show), savedAs), note };
  const shown = { ...planned, kept: relevant(planned.kept, goal.insisted) };
  return { status: "done", lines: [...Report.doneLines(what, shown, savedAs, show), ...remarks], note, firstRun };
});

/** A run that has been said to have nothing to take back does not stand in the way of the one before it. */
export const undo = Effect.fnUntraced(function* (
  runs: ReadonlyArray<string>,
  request: UndoRequest,
  confirm?: Confirm,
  barren: ReadonlySet<string> = new Set(),
): Effect.fn.Return<UndoOutcome, Fault, UndoNeeds> {
  const journals = yield* Journals;
  const { show } = yield* Project;
  const job = yield* prepare(runs, request, barren);
  if ("status" in job) return job;
  const { what, history, entries, takes, goal, remarks, firstRun } = job;
  for (let agreed: Planned | undefined; ;) {
    const planned = yield* feasiblePlan(job);
    if ("status" in planned) return planned;
    const shown = { ...planned, kept: relevant(planned.kept, goal.insisted) };
    if (planned.changes.length === 0 && job.resumed === undefined) {
      const [latest = ""] = entries.map(({ id }) => id);
      if (request.target === undefined && history.passed.has(latest))
        return yield* undo(runs, request, confirm, new Set([...barren, latest]));
      for (const { id } of goal.insisted === undefined ? takes : [])
        yield* journals.note({ t: "passed", at: journals.now(), id });
      return { status: "nothing", lines: [...Report.barrenLines(what, shown, show), ...remarks], firstRun };
    }
    if (request.yes === true) return yield* carryOut(job, planned, history);
    // Another pi may have taken the next number while we asked.
    if (agreed !== undefined && samePlan(agreed, planned)) return yield* carryOut(job, planned, (yield* read).history);
    const preview = [...promptLines(entries), ...Report.previewLines(shown, show), ...remarks];
    if (confirm === undefined)
      return { status: "previewed", lines: [`A preview of undoing ${what}.`, ...preview, "Add --yes to do it."] };
    const title = `${agreed === undefined ? "" : "Files changed meanwhile. "}Undo ${what}?`;
    if (!(yield* confirm(title, preview))) return stop("declined", "Nothing was changed.");
    agreed = planned;
  }
});
