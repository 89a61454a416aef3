// Works out what each path of an undo should become.
import * as Effect from "effect/Effect";
import { advance, type Decision, decide, type Wanted } from "../../../domain/checkpoints/undo/decide.ts";
import { type Change, type Entry, same } from "../../../domain/checkpoints/entry.ts";
import { merge } from "../../../domain/checkpoints/undo/merge.ts";
import { isInPlace, makePlan, type Plan, type Remark, type PathGoal } from "../../../domain/checkpoints/undo/plan.ts";
import { type Segment, segmentsByPath } from "../../../domain/checkpoints/store/segments.ts";
import { keepTogether } from "../../../domain/checkpoints/undo/together.ts";
import type { Files } from "../../ports/files.ts";
import { ObjectStore, type StoreError } from "../../ports/object-store.ts";
import type { Project } from "../../project/project.ts";
import type { Settings } from "../../project/settings.ts";
import { probe } from "./probe.ts";
import { isSessionFile } from "../record/session-files.ts";
import { Store } from "../store/store.ts";
import { stored } from "../store/stored.ts";

const LOST = "its content is missing from the store, or damaged";

export interface UndoGoal extends Wanted {
  /** To take back, oldest first for each path. */
  readonly changes: ReadonlyArray<Change>;
  /** The changes of an unfinished undo that this one resumes or reverses. */
  readonly interrupted?: ReadonlyArray<Change> | undefined;
}

export interface Planned extends Plan {
  /** The changes that the interrupted undo has not recorded already. */
  readonly unsaved: ReadonlyArray<Change>;
  readonly isStoreDamaged: boolean;
}

export type PlanNeeds = Files | ObjectStore | Project | Settings | Store;

/** Whether an interrupted undo left the path at its goal, or on the way there. */
const isUnderWay = Effect.fnUntraced(function* ({ path, before, after }: Change, now: Entry | undefined) {
  if (same(now, after)) return true;
  const wasDirectory = before?.kind === "directory";
  const becomesDirectory = after?.kind === "directory";
  if (wasDirectory !== becomesDirectory) return now === undefined || (becomesDirectory && now.kind === "directory");
  if (now?.kind !== "file" || after?.kind !== "file" || !isInPlace({ path, before: now, after })) return false;
  if (before?.kind === "file" && before.id === now.id) return true;
  const written = yield* stored(now.id);
  const whole = yield* stored(after.id);
  return written !== undefined && written.every((byte, index) => byte === whole?.[index]);
});

const mergeLines = Effect.fnUntraced(function* ({
  base,
  ours,
  theirs,
  mode,
}: Extract<Decision, { _tag: "Merge" }>): Effect.fn.Return<
  Entry | "lost" | undefined,
  StoreError,
  ObjectStore | Store
> {
  const baseBytes = yield* stored(base.id);
  const ourBytes = yield* stored(ours.id);
  const theirBytes = yield* stored(theirs.id);
  if (baseBytes === undefined || ourBytes === undefined || theirBytes === undefined) return "lost";
  const bytes = merge(baseBytes, ourBytes, theirBytes);
  if (bytes === undefined) return undefined;
  return { ...ours, id: yield* (yield* ObjectStore).put((yield* Store).directory, bytes), size: bytes.length, mode };
});

/** Takes back a path's segments, newest first. Nothing if content that a merge needs is lost. */
const goalFor = Effect.fnUntraced(function* (
  path: string,
  chain: ReadonlyArray<Segment>,
  now: Entry | undefined,
  wanted: Wanted,
) {
  let soFar: ReturnType<typeof advance> = { path, entry: now };
  for (const segment of chain.toReversed()) {
    const decision = decide(segment, soFar, wanted);
    const merged: Entry | "lost" | undefined = decision._tag === "Merge" ? yield* mergeLines(decision) : undefined;
    if (merged === "lost") return undefined;
    soFar = advance(soFar, segment, decision, { merged, force: wanted.force === true });
    if (soFar.isFinal) break;
  }
  return soFar.conflict === undefined ? soFar : { path, entry: now, conflict: soFar.conflict };
});

export const plan = Effect.fnUntraced(function* (goal: UndoGoal): Effect.fn.Return<Planned, StoreError, PlanNeeds> {
  const changes = yield* Effect.filter(goal.changes, ({ path }) => Effect.map(isSessionFile(path), (is) => !is));
  const chains =
    goal.overwrite === true
      ? new Map(changes.map((change) => [change.path, [{ ...change, passed: new Set<string>() }]]))
      : segmentsByPath(changes);
  const present = yield* probe(chains);
  const interrupted = new Map(goal.interrupted?.map((change) => [change.path, change]));
  const goals: Array<PathGoal> = [];
  const lost: Array<Remark> = [];
  /** As the paths were before an interrupted undo began on them. */
  const starts = new Map(present.entries);
  for (const [path, chain] of chains) {
    const earlier = interrupted.get(path);
    if (earlier !== undefined && (yield* isUnderWay(earlier, starts.get(path)))) starts.set(path, earlier.before);
    const target = yield* goalFor(path, chain, starts.get(path), goal);
    if (target === undefined) lost.push({ path, why: LOST });
    else goals.push(target);
  }
  const isForced = (path: string): boolean =>
    goal.force === true || goal.overwrite === true || goal.insisted?.includes(path) === true;
  const possible: Array<PathGoal> = [];
  const recorded = new Set<string>();
  for (const target of keepTogether(goals, { changes, now: (path) => starts.get(path), isForced })) {
    const { path, entry } = target;
    const earlier = interrupted.get(path);
    const needs = entry?.kind === "file" && !same(entry, present.entries.get(path)) ? entry.id : undefined;
    if (needs !== undefined && (yield* stored(needs)) === undefined) lost.push({ path, why: LOST });
    else possible.push(target);
    if (earlier !== undefined && same(starts.get(path), earlier.before) && same(entry, earlier.after))
      recorded.add(path);
  }
  const planned = makePlan(possible, present);
  const unsaved = planned.changes.filter(({ path }) => !recorded.has(path));
  return { ...planned, obstacles: [...lost, ...planned.obstacles], unsaved, isStoreDamaged: lost.length > 0 };
});
