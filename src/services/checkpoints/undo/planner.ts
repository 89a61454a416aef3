// Works out what each path of an undo should become.
import * as Effect from "effect/Effect";
import {
  advance,
  type UndoDecision,
  decide,
  type Merged,
  type Wanted,
  winnerFor,
} from "../../../domain/checkpoints/undo/decide.ts";
import { type PathChange, type PathState, same } from "../../../domain/checkpoints/entry.ts";
import { mergeBytes, type MergeOptions } from "../../../domain/checkpoints/undo/merge.ts";
import { isInPlace, makePlan, type Plan, type Remark, type PathGoal } from "../../../domain/checkpoints/undo/plan.ts";
import { type Segment, segmentsByPath } from "../../../domain/checkpoints/store/segments.ts";
import { keepTogether } from "../../../domain/checkpoints/undo/together.ts";
import type { Files } from "../../ports/files.ts";
import { ObjectStore, type StoreError } from "../../ports/object-store.ts";
import type { Project } from "../../project/project.ts";
import type { Settings } from "../../project/settings.ts";
import { probeDisk } from "./probe.ts";
import { isSessionFile } from "../record/targets.ts";
import { stored, type StoreNeeds, saveContent } from "../store/store.ts";
import type { StayingGit } from "../../../domain/checkpoints/git/brought.ts";
import { RESTLESS } from "../../../domain/checkpoints/undo/held.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Git } from "../../ports/git.ts";
import type { Hasher } from "../../ports/hasher.ts";
import type { OpenFiles } from "../../ports/open-files.ts";
import { keepingBrought } from "../git/keep-brought.ts";
import { heldOpen } from "./open-files.ts";
import { isRepositoryData } from "../../../domain/checkpoints/not-ours.ts";
import { MB } from "../../../domain/limits.ts";
import { below, withAncestors } from "../../../domain/paths/path-sets.ts";

const LOST = "its content is missing from the store, or damaged";
const MOST_CONTENT_BYTES = 16 * MB;

export interface UndoGoal extends Wanted {
  /** To take back, oldest first for each path. */
  readonly changes: ReadonlyArray<PathChange>;
  /** The changes of an unfinished undo that this one resumes or reverses. */
  readonly interrupted?: ReadonlyArray<PathChange> | undefined;
  /** What the runs did to git, and how much of that stays. */
  readonly git?: StayingGit | undefined;
  readonly mayWriteGit?: boolean | undefined;
  /** Paths that have been seen to change again and again while the user read the preview. */
  readonly restless?: ReadonlySet<string> | undefined;
  /** The user has named this path, so its database goes back even if its other files must go. */
  readonly isNamed?: ((path: string) => boolean) | undefined;
}

export interface PlanOnDisk extends Plan {
  /** The changes that the interrupted undo has not recorded already. */
  readonly unsaved: ReadonlyArray<PathChange>;
  readonly isStoreDamaged: boolean;
  /** Content by id, read to see that the store has it. What did not fit is read again when it is written. */
  readonly contents: ReadonlyMap<string, Uint8Array>;
  /** The paths whose changes it does not really take back, so that a later undo can. */
  readonly standing: ReadonlySet<string>;
  /** Something is kept only because a process has it open. */
  readonly waitsForProcess: boolean;
}

export type PlanNeeds = Files | Git | Hasher | OpenFiles | Project | Settings | StoreNeeds;

/** Whether an interrupted undo left the path at its goal, or on the way there. */
const isUnderWay = Effect.fnUntraced(function* ({ path, before, after }: PathChange, now: PathState | undefined) {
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

const mergeLines = Effect.fnUntraced(function* (
  { base, ours, theirs, mode }: Extract<UndoDecision, { _tag: "Merge" }>,
  { prefer, mayTouch }: MergeOptions,
): Effect.fn.Return<Merged | "lost" | undefined, StoreError, StoreNeeds> {
  const baseBytes = yield* stored(base.id);
  const ourBytes = yield* stored(ours.id);
  const theirBytes = yield* stored(theirs.id);
  if (baseBytes === undefined || ourBytes === undefined || theirBytes === undefined) return "lost";
  const clean = mergeBytes(baseBytes, ourBytes, theirBytes, { mayTouch });
  const bytes = clean ?? (prefer && mergeBytes(baseBytes, ourBytes, theirBytes, { prefer, mayTouch }));
  if (bytes === undefined) return undefined;
  return { entry: { ...ours, ...(yield* saveContent(bytes)), mode }, hadConflict: clean === undefined };
});

/** Takes back a path's segments, newest first. Nothing if content that a merge needs is lost. */
const goalFor = Effect.fnUntraced(function* (
  path: string,
  chain: ReadonlyArray<Segment>,
  now: PathState | undefined,
  wanted: Wanted,
) {
  let soFar: ReturnType<typeof advance> = { path, entry: now };
  let hadEffect = chain.length === 0;
  for (const segment of chain.toReversed()) {
    if (segment.stays !== undefined && same(segment.before, segment.after)) continue;
    const decision = decide(segment, soFar, wanted);
    const winner = winnerFor(segment, soFar, wanted);
    const merged: Merged | "lost" | undefined =
      decision._tag === "Merge"
        ? yield* mergeLines(decision, { prefer: winner === "kept" ? undefined : winner, mayTouch: wanted.mayTouch })
        : undefined;
    if (merged === "lost") return undefined;
    const next = advance(soFar, segment, decision, { merged, winner });
    hadEffect ||= !same(next.entry, soFar.entry);
    soFar = next;
    if (soFar.isFinal) break;
  }
  const kept = soFar.kept ?? chain.find(({ stays }) => stays !== undefined)?.stays;
  const goal: PathGoal =
    soFar.conflict === undefined ? { ...soFar, kept } : { path, entry: now, conflict: soFar.conflict };
  return { goal, hadEffect };
});

/** A file that changes even while we plan will not hold still for any undo, so it is no conflict. */
const hasMovedOn = Effect.fnUntraced(function* (path: string, seen: PathState | undefined) {
  return seen?.kind === "file" && !same(seen, yield* (yield* ObjectStore).capture(undefined, path, seen.size));
});

export const plan = Effect.fnUntraced(function* (goal: UndoGoal): Effect.fn.Return<PlanOnDisk, Fault, PlanNeeds> {
  const changes = yield* Effect.filter(goal.changes, ({ path }) => Effect.map(isSessionFile(path), (is) => !is));
  const recordedChains =
    goal.overwrite === true
      ? new Map(changes.map((change) => [change.path, [{ ...change, passed: new Set<string>() }]]))
      : segmentsByPath(changes);
  const chains = goal.git === undefined ? recordedChains : yield* keepingBrought(recordedChains, changes, goal.git);
  const present = yield* probeDisk(chains);
  const interrupted = new Map(goal.interrupted?.map((change) => [change.path, change]));
  const wanted: Array<PathGoal> = [];
  const lost: Array<Remark> = [];
  const standing = new Set<string>();
  /** As the paths were before an interrupted undo began on them. */
  const starts = new Map(present.entries);
  for (const [path, chain] of chains) {
    const earlier = interrupted.get(path);
    if (earlier !== undefined && (yield* isUnderWay(earlier, starts.get(path)))) starts.set(path, earlier.before);
    const target = yield* goalFor(path, chain, starts.get(path), goal);
    if (target === undefined) lost.push({ path, why: LOST });
    else wanted.push(target.goal);
    if (target?.hadEffect === false) standing.add(path);
  }

  const atStake = wanted.flatMap(({ path, entry, conflict }) =>
    conflict !== undefined || !same(entry, present.entries.get(path)) ? path : [],
  );
  const held = yield* heldOpen(atStake, present.entries);
  const goals: Array<PathGoal> = [];
  for (const target of wanted) {
    const { path, conflict } = target;
    const now = present.entries.get(path);
    const isRestless = goal.restless?.has(path) === true || (conflict !== undefined && (yield* hasMovedOn(path, now)));
    const kept = held.get(path) ?? (isRestless ? RESTLESS : undefined);
    goals.push(kept === undefined ? target : { path, entry: now, kept });
  }

  const isForced = (path: string): boolean =>
    !held.has(path) && (goal.prefer?.(path) === "theirs" || goal.overwrite === true || goal.isNamed?.(path) === true);
  const scene = { changes, now: (path: string) => starts.get(path), isForced, mayWriteGit: goal.mayWriteGit };
  const possible: Array<PathGoal> = [];
  const recorded = new Set<string>();
  const contents = new Map<string, Uint8Array>();
  let bytesRead = 0;
  for (const target of keepTogether(goals, scene)) {
    const { path, entry } = target;
    const earlier = interrupted.get(path);
    const now = present.entries.get(path);
    const needs = entry?.kind === "file" && !(now?.kind === "file" && now.id === entry.id) ? entry.id : undefined;
    const content = needs === undefined ? undefined : yield* stored(needs);
    if (needs !== undefined && content === undefined) lost.push({ path, why: LOST });
    else possible.push(target);
    bytesRead += content?.length ?? 0;
    if (needs !== undefined && content !== undefined && bytesRead <= MOST_CONTENT_BYTES) contents.set(needs, content);
    if (earlier !== undefined && same(starts.get(path), earlier.before) && same(entry, earlier.after))
      recorded.add(path);
  }

  const planned = makePlan(possible, present);
  const keptAndAbove = withAncestors(planned.kept.map(({ path }) => path));
  const isInKeptRepository = below(planned.kept.flatMap(({ path }) => (isRepositoryData(path) ? path : [])));
  const changed = new Set(planned.changes.map(({ path }) => path));
  for (const path of chains.keys()) {
    const isDone = changed.has(path) && present.entries.get(path)?.kind !== "file";
    if ((keptAndAbove.has(path) && !isDone) || isInKeptRepository(path)) standing.add(path);
  }
  return {
    ...planned,
    obstacles: [...lost, ...planned.obstacles],
    unsaved: planned.changes.filter(({ path }) => !recorded.has(path)),
    isStoreDamaged: lost.length > 0,
    contents,
    standing,
    waitsForProcess: held.size > 0,
  };
});
