// Saves a plan, carries it out and checks it.
import * as Effect from "effect/Effect";
import { blobsOf, type PathChange } from "../../../domain/checkpoints/entry.ts";
import type { History, RecordedUndo } from "../../../domain/checkpoints/store/history.ts";
import type { Fault } from "../../ports/fault.ts";
import { Journals, wholeHistory } from "../store/journals.ts";
import { plan, type PlanOnDisk, type PlanNeeds } from "./planner.ts";
import { Runs } from "../record/runs.ts";
import { restore, type RestoreNeeds } from "./restorer.ts";
import { blobsOfMove } from "../../../domain/checkpoints/git/state.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import type { GitStateNeeds } from "../git/read-state.ts";
import { rewind } from "../git/rewind.ts";
import { Store } from "../store/store.ts";

export interface CommittedUndo {
  readonly id: string;
  readonly savedAs: string;
  readonly fault: string | undefined;
  /** The paths that are not as planned. */
  readonly left: ReadonlySet<string>;
  readonly done: ReadonlyArray<PathChange>;
}

interface UndoToRecord extends Pick<RecordedUndo, "what" | "takes" | "moved" | "git"> {
  readonly packs?: ReadonlyArray<string>;
  readonly trim?: PathChange | undefined;
}

/** It can fail only before the first file is changed. A later fault is part of the result. */
export const commit = Effect.fnUntraced(function* (
  planned: PlanOnDisk,
  { what, takes, moved, git, packs = [], trim }: UndoToRecord,
  history: History,
  resumed?: RecordedUndo,
): Effect.fn.Return<CommittedUndo, Fault, GitStateNeeds | Journals | RestoreNeeds> {
  const journals = yield* Journals;
  const id = resumed?.id ?? (yield* journals.newId);
  const number = resumed?.number ?? history.nextUndo;
  const changes = resumed === undefined ? planned.changes : planned.unsaved;
  const { unlocked, contents } = planned;
  const saved = [
    ...blobsOf([...changes.map(({ before }) => before), trim?.after]),
    ...(git ?? []).flatMap(blobsOfMove),
  ];
  yield* (yield* ObjectStore).flush((yield* Store).directory, saved);
  if (trim !== undefined) yield* journals.append({ t: "trim", at: journals.now(), id, changes: [trim] });
  yield* journals.append({ t: "undo", at: journals.now(), id, number, what, takes, moved, unlocked, changes, git });
  yield* journals.flush;
  const { fault: ofFiles, left } = yield* restore({ id, changes: planned.changes, unlocked, contents });
  const rewinding = Effect.forEach(git ?? [], (move) => rewind(move, packs));
  const fault =
    ofFiles ?? (yield* Effect.match(rewinding, { onSuccess: () => undefined, onFailure: ({ message }) => message }));
  if (fault === undefined)
    yield* journals.note({ t: "undone", at: journals.now(), id, left: left.size > 0 ? [...left] : undefined });
  yield* journals.announceUndo(id);
  const done = planned.changes.filter(({ path }) => !left.has(path));
  return { id, savedAs: `pre-undo-${number}`, fault, left, done };
}, Effect.uninterruptible);

/** Puts back what a call has just changed, as a `pre-undo` entry of its own. */
export const revert = Effect.fnUntraced(function* (
  changes: ReadonlyArray<PathChange>,
): Effect.fn.Return<{ paths: ReadonlyArray<string>; savedAs: string } | undefined, Fault, Journals | PlanNeeds | Runs> {
  const journals = yield* Journals;
  if ((yield* journals.wake) === undefined) return undefined;
  const planned = yield* plan({ changes });
  if (planned.changes.length === 0 || planned.obstacles.length > 0) return undefined;
  const history = yield* wholeHistory;
  const { savedAs, done } = yield* commit(planned, { what: "a breach of contract, put back", takes: [] }, history);
  yield* (yield* Runs).restored(done, true);
  const paths = done.flatMap(({ path, after }) => (after?.kind === "directory" ? [] : [path]));
  return paths.length === 0 ? undefined : { paths, savedAs };
});
