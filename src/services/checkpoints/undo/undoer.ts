// An undo from start to end: select, plan, ask, plan again, save, apply, check.
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as Semaphore from "effect/Semaphore";
import { baseName, child, isWithin, parent, resolve } from "../../../domain/paths/paths.ts";
import { oneLine } from "../../../domain/text/text.ts";
import type { Change } from "../../../domain/checkpoints/entry.ts";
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
import { peekLink, realOrSame } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import type { Confirm, UndoOutcome } from "../checkpoints.ts";
import { gather } from "./gather.ts";
import type { Journals } from "../store/journals.ts";
import { makePlanner, type Planned } from "./planner.ts";
import type { Recorder } from "../record/recorder.ts";
import { makeRestorer } from "./restorer.ts";
import { newId, type Store } from "../store/store.ts";

export interface Undoer {
  undo(runs: ReadonlyArray<string>, request: UndoRequest, confirm?: Confirm): Effect.Effect<UndoOutcome, Fault>;
  revert(
    changes: ReadonlyArray<Change>,
  ): Effect.Effect<{ paths: ReadonlyArray<string>; savedAs: string } | undefined, Fault>;
}

const stop = (status: UndoOutcome["status"], ...lines: Array<string>): UndoOutcome => ({ status, lines });
const idsOf = (takes: ReadonlyArray<Take>): string => takes.map(({ id }) => id).join();

export const makeUndoer = Effect.fnUntraced(function* (store: Store, journals: Journals, recorder: Recorder) {
  const [files, git, project, { launchDirectory, home }] = [
    yield* Files,
    yield* Git,
    yield* Project,
    yield* Environment,
  ];
  const [planner, restorer, lock] = [yield* makePlanner(store), yield* makeRestorer(store), yield* Semaphore.make(1)];
  const settings = yield* Settings;
  const { show } = project;
  const cannotSave = (what: string, cause: string | undefined): UndoOutcome =>
    stop(
      "failed",
      `Cannot undo ${what}: what it would overwrite cannot be saved first.`,
      oneLine(cause ?? ""),
      "Nothing was changed.",
    );

  /** A link may be meant, or what it leads to; and pi's users write `@path`. Reports show paths from the project's root. */
  const spellingsOf = Effect.fnUntraced(function* (typed: string, history: History) {
    const paths = [...new Set([typed, typed.replace(/^@/, "")])].map((text) =>
      resolve(
        launchDirectory,
        text.replace(/^~(?=$|[/\\])/, () => home),
      ),
    );
    const real = (path: string): Effect.Effect<string> => realOrSame(files, path);
    const known = [...history.runs.values()].flatMap(({ changes }) => changes);
    const isThere = yield* peekLink(files, resolve(launchDirectory, typed));
    if (isThere === undefined && known.every(({ path }) => !paths.some((top) => isWithin(top, path))))
      paths.push(...known.flatMap(({ path }) => (show(path) === typed ? path : [])).slice(0, 1));
    const found = [...paths];
    for (const path of paths) found.push(child(yield* real(parent(path)), baseName(path)), yield* real(path));
    return found;
  });

  /** The history, and which of its entries another pi is still working on. */
  const read = Effect.gen(function* () {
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

  /** Saves the plan, carries it out and checks it. It fails only while nothing has been changed. */
  const commit = Effect.fnUntraced(function* (
    plan: Planned,
    what: string,
    takes: ReadonlyArray<Take>,
    history: History,
    resumed?: Undo,
  ) {
    const id = resumed?.id ?? (yield* newId);
    const number = resumed?.number ?? history.nextUndo;
    const [changes, { unlocked }] = [resumed === undefined ? plan.changes : plan.unsaved, plan];
    yield* journals.append({ t: "undo", at: journals.now(), id, number, what, takes, unlocked, changes });
    const { fault, left } = yield* restorer.apply({ id, changes: plan.changes, unlocked });
    if (fault === undefined) yield* journals.note({ t: "undone", at: journals.now(), id });
    const done = plan.changes.filter(({ path }) => !left.has(path));
    return { savedAs: `pre-undo-${number}`, fault, left, done };
  }, Effect.uninterruptible);

  const headLines = Effect.fnUntraced(function* ({ entries: [first] }: Selection) {
    const baseline = first?._tag === "Run" ? first.baseline : undefined;
    const now = baseline && (yield* git.head(project.repository ?? project.root));
    return now === undefined || now === baseline?.head ? [] : [Report.headLine(baseline?.head, now)];
  });

  const refusal = Effect.fnUntraced(function* (what: string, plan: Planned): Effect.fn.Return<UndoOutcome | undefined> {
    if (plan.isStoreDamaged) yield* recorder.observer.distrust;
    if (plan.conflicts.length > 0 && !plan.isStoreDamaged)
      return { status: "conflict", lines: Report.conflictLines(what, plan, show) };
    return plan.obstacles.length > 0
      ? { status: "failed", lines: Report.obstacleLines(what, plan.obstacles, show) }
      : undefined;
  });

  const undo = Effect.fnUntraced(function* (
    runs: ReadonlyArray<string>,
    request: UndoRequest,
    confirm: Confirm | undefined,
    barren: ReadonlySet<string>,
  ): Effect.fn.Return<UndoOutcome | { readonly passOver: string }, Fault> {
    if (recorder.isBusy()) return stop("failed", "Cannot undo while a tool call is running.");
    yield* recorder.settled;
    // It needs the baseline, which an edit did not wait for.
    if (request.all === true) yield* recorder.observer.look;
    const { history, isElsewhere } = yield* read;
    const taken = takenIn(history);
    const troubles = Report.troubleLines(history, store.trouble(), settings.isOn("snapshots"));
    const paths =
      request.paths && (yield* Effect.forEach(request.paths, (typed) => spellingsOf(typed, history))).flat();
    const selected = select(history, taken, runs, { ...request, paths }, barren);
    if (Result.isFailure(selected))
      return stop("nothing", selected.failure, ...Report.blindLines(history, runs), ...troubles);
    const { entries } = selected.success;
    const what = `${paths === undefined ? "" : "part of "}${selected.success.what}`;
    if (entries.some(isElsewhere)) return stop("failed", `Cannot undo ${what}: it is still running in another pi.`);
    if ((yield* journals.wake) === undefined) return cannotSave(what, store.trouble());

    const unfinished = [...history.undos.values()].filter((entry) => !entry.finished && !isElsewhere(entry));
    const stopped = unfinished.filter((entry) => taken.statusOf(entry) === "standing");
    yield* Effect.forEach(stopped, (entry) => restorer.cleanUp(entry));
    const all = request.all === true;
    const firstRun = paths === undefined ? entries.find(({ id }) => runs.includes(id))?.id : undefined;
    const { changes, takes, caveats } = yield* gather(recorder.observer, history, entries, taken, { paths, all });
    if (changes.length === 0 && takes.length === 0) {
      const why = paths ? "has no change left at these paths" : "is undone already";
      return { ...stop("nothing", `Nothing to undo: ${selected.success.what} ${why}.`), firstRun };
    }
    const removedProject = entries.some((entry) => removes(entry, project.root));
    if (!removedProject && (yield* files.stat(project.root)) === undefined)
      return stop("failed", ...Report.movedProjectLines(what, project.root));
    const resumed = stopped.findLast((entry) => takes.length > 0 && idsOf(entry.takes) === idsOf(takes));
    const interrupted = (resumed ?? stopped.find(({ id }) => id === entries[0]?.id))?.changes;
    const planning = Effect.result(
      planner({ changes, force: request.force, overwrite: all, insisted: paths, interrupted }),
    );
    const remarks = [
      ...caveats,
      ...Report.blindLines(history, runsSince(selected.success, runs)),
      ...troubles,
      ...(yield* headLines(selected.success)),
    ];

    for (let agreed: Planned | undefined; ;) {
      const planned = yield* planning;
      if (Result.isFailure(planned)) return cannotSave(what, planned.failure.message);
      const plan = { ...planned.success, kept: relevant(planned.success.kept, paths) };
      const pruned = plan.isStoreDamaged ? (yield* read).history.dropped : undefined;
      if (entries.some(({ id }) => pruned?.has(id)))
        return stop("failed", `Cannot undo ${what}: it has just been pruned for room. Nothing was changed.`);
      const refused = yield* refusal(what, plan);
      if (refused !== undefined) return refused;
      if (plan.changes.length === 0 && resumed === undefined) {
        const [id = ""] = entries.map((entry) => entry.id);
        if (request.target === undefined && history.passed.has(id)) return { passOver: id };
        for (const take of paths === undefined ? takes : [])
          yield* journals.note({ t: "passed", at: journals.now(), id: take.id });
        return { status: "nothing", lines: [...Report.barrenLines(what, plan, show), ...remarks], firstRun };
      }
      if (request.yes !== true && (agreed === undefined || !samePlan(agreed, plan))) {
        const preview = [...promptLines(entries), ...Report.previewLines(plan, show), ...remarks];
        if (confirm === undefined)
          return { status: "previewed", lines: [`A preview of undoing ${what}.`, ...preview, "Add --yes to do it."] };
        const title = `${agreed === undefined ? "" : "Files changed meanwhile. "}Undo ${what}?`;
        if (!(yield* confirm(title, preview))) return stop("declined", "Nothing was changed.");
        agreed = plan;
        continue;
      }
      // Another pi may have taken the next number while we asked.
      const latest = agreed === undefined ? history : (yield* read).history;
      const committed = yield* Effect.result(
        commit(plan, `undo of ${what}`, settledOf(takes, planned.success.kept), latest, resumed),
      );
      if (Result.isFailure(committed)) return cannotSave(what, committed.failure.message);
      const { savedAs, fault, left, done } = committed.success;
      yield* recorder.restored(done, false);
      const named = [...done, ...(resumed?.changes.filter(({ path }) => !left.has(path)) ?? [])];
      const note = Report.noteForModel(what, named, show);
      if (fault !== undefined)
        return {
          status: "failed",
          lines: Report.unfinishedLines(what, fault, Array.from(left, show), savedAs),
          note,
        };
      return { status: "done", lines: [...Report.doneLines(what, plan, savedAs, show), ...remarks], note, firstRun };
    }
  });

  /** A run that has been said to have nothing to take back does not stand in the way of the one before it. */
  const undoLatest = Effect.fnUntraced(function* (
    runs: ReadonlyArray<string>,
    request: UndoRequest,
    confirm?: Confirm,
  ) {
    for (const barren = new Set<string>(); ;) {
      const outcome = yield* undo(runs, request, confirm, barren);
      if (!("passOver" in outcome)) return outcome;
      barren.add(outcome.passOver);
    }
  });

  const revert = Effect.fnUntraced(function* (changes: ReadonlyArray<Change>) {
    if ((yield* journals.wake) === undefined) return undefined;
    const plan = yield* planner({ changes });
    if (plan.changes.length === 0 || plan.obstacles.length > 0) return undefined;
    const { savedAs, done } = yield* commit(
      plan,
      "a breach of contract, put back",
      [],
      readHistory(yield* journals.readAll),
    );
    yield* recorder.restored(done, true);
    const paths = done.flatMap(({ path, after }) => (after?.kind === "directory" ? [] : [path]));
    return paths.length === 0 ? undefined : { paths, savedAs };
  });

  const undoer: Undoer = {
    undo: (runs, request, confirm) => lock.withPermit(recorder.atWork(undoLatest(runs, request, confirm))),
    revert: (changes) =>
      lock.withPermit(Effect.catch(revert(changes), (fault) => Effect.as(store.complain(fault), undefined))),
  };
  return undoer;
});
