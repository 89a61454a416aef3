// Looks at the paths of an undo, saves what is there, and works out what each should become.
import * as Effect from "effect/Effect";
import { ancestors, baseName, child, parent } from "../../../domain/paths/paths.ts";
import { databaseFiles } from "../../../domain/checkpoints/database.ts";
import { type Decision, decide } from "../../../domain/checkpoints/undo/decide.ts";
import { type Change, type Entry, same } from "../../../domain/checkpoints/entry.ts";
import { merge } from "../../../domain/checkpoints/undo/merge.ts";
import {
  isInPlace,
  makePlan,
  type Plan,
  type Present,
  type Remark,
  type PathGoal,
} from "../../../domain/checkpoints/undo/plan.ts";
import { type Segment, segmentsByPath } from "../../../domain/checkpoints/store/segments.ts";
import { insistence } from "../../../domain/checkpoints/undo/select.ts";
import { keepTogether } from "../../../domain/checkpoints/undo/together.ts";
import { MB } from "../../../domain/limits.ts";
import { Files } from "../../ports/files.ts";
import { ObjectStore, type StoreError } from "../../ports/object-store.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { isSessionFile } from "../record/session-files.ts";
import type { Store } from "../store/store.ts";

const LOST = "its content is missing from the store, or damaged";

const swapCase = (name: string): string => (name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase());

export interface UndoGoal {
  /** To take back, oldest first for each path. */
  readonly changes: ReadonlyArray<Change>;
  readonly force?: boolean | undefined;
  /** There is one change for each path, which becomes its `before` whatever is there. */
  readonly overwrite?: boolean | undefined;
  /** Paths that the user named, which are taken back even where they would be kept. */
  readonly insisted?: ReadonlyArray<string> | undefined;
  /** The changes of an unfinished undo that this one resumes or reverses. */
  readonly interrupted?: ReadonlyArray<Change> | undefined;
}

export interface Planned extends Plan {
  /** The changes that the interrupted undo has not recorded already. */
  readonly unsaved: ReadonlyArray<Change>;
  readonly isStoreDamaged: boolean;
}

export type Planner = (goal: UndoGoal) => Effect.Effect<Planned, StoreError>;

export const makePlanner = Effect.fnUntraced(function* (
  store: Store,
): Effect.fn.Return<Planner, never, Files | ObjectStore | Project | Settings> {
  const { root } = yield* Project;
  const [files, objects] = [yield* Files, yield* ObjectStore];
  const cap = (yield* Settings).config.snapshots.maxFileMB * MB;
  const get = (id: string): Effect.Effect<Uint8Array | undefined> => objects.get(store.directory, id);

  /** An edit captures a file of any size, so its undo must be able to save one. */
  const capFor = (segments: ReadonlyArray<Segment> | undefined): number => {
    const isLarge = (entry: Entry | undefined): boolean => entry?.kind === "file" && entry.size > cap;
    return segments === undefined
      ? -1
      : segments.some(({ before, after }) => isLarge(before) || isLarge(after))
        ? Infinity
        : cap;
  };

  const probe = Effect.fnUntraced(function* (chains: ReadonlyMap<string, ReadonlyArray<Segment>>) {
    const [entries, names, shadowed] = [
      new Map<string, Entry | undefined>(),
      new Map<string, Set<string>>(),
      new Set<string>(),
    ];
    const folded = new Map<string, Set<string>>();
    for (const path of [...new Set([...chains.keys()].flatMap((known) => ancestors(known)))].sort()) {
      const [above, name] = [parent(path), baseName(path)];
      if (above !== path && entries.get(above)?.kind !== "directory") continue;
      const isMisspelled = names.get(above)?.has(name) === false && folded.get(above)?.has(name.toLowerCase()) === true;
      const entry = yield* objects.capture(store.directory, path, isMisspelled ? -1 : capFor(chains.get(path)));
      if (entry !== undefined && isMisspelled) shadowed.add(path);
      else entries.set(path, entry);
      if (entries.get(path)?.kind !== "directory") continue;
      const listed = yield* Effect.orElseSucceed(files.list(path), () => undefined);
      if (listed === undefined) continue;
      names.set(path, new Set(listed.map((item) => item.name)));
      folded.set(path, new Set(listed.map((item) => item.name.toLowerCase())));
    }
    // The other files of a database decide whether this one may go back.
    for (const path of [...chains.keys()].flatMap(databaseFiles)) {
      if (entries.has(path) || names.get(parent(path))?.has(baseName(path)) !== true) continue;
      entries.set(path, yield* objects.capture(store.directory, path, cap));
    }
    // A directory that is also found in the other case, under which it is not listed.
    const otherCase = [...names.keys()]
      .map((path) => child(parent(path), swapCase(baseName(path))))
      .findLast((path) => path !== parent(path) && names.get(parent(path))?.has(baseName(path)) === false);
    const ignoresCase =
      otherCase !== undefined && (yield* objects.capture(undefined, otherCase, -1))?.kind === "directory";
    return { entries, names, shadowed, ignoresCase } satisfies Present;
  });

  /** Whether an interrupted undo left the path at its goal, or on the way there. */
  const isUnderWay = Effect.fnUntraced(function* ({ path, before, after }: Change, now: Entry | undefined) {
    if (same(now, after)) return true;
    const [wasDirectory, becomesDirectory] = [before?.kind === "directory", after?.kind === "directory"];
    if (wasDirectory !== becomesDirectory) return now === undefined || (becomesDirectory && now.kind === "directory");
    if (now?.kind !== "file" || after?.kind !== "file" || !isInPlace({ path, before: now, after })) return false;
    if (before?.kind === "file" && before.id === now.id) return true;
    const [written, whole] = [yield* get(now.id), yield* get(after.id)];
    return written !== undefined && written.every((byte, index) => byte === whole?.[index]);
  });

  const mergeLines = Effect.fnUntraced(function* ({
    base,
    ours,
    theirs,
    mode,
  }: Extract<Decision, { _tag: "Merge" }>): Effect.fn.Return<Entry | "conflict" | "lost", StoreError> {
    const [baseBytes, ourBytes, theirBytes] = [yield* get(base.id), yield* get(ours.id), yield* get(theirs.id)];
    if (baseBytes === undefined || ourBytes === undefined || theirBytes === undefined) return "lost";
    const bytes = merge(baseBytes, ourBytes, theirBytes);
    if (bytes === undefined) return "conflict";
    return { ...ours, id: yield* objects.put(store.directory, bytes), size: bytes.length, mode };
  });

  /** Takes back a path's segments, newest first. */
  const goalFor = Effect.fnUntraced(function* (
    path: string,
    chain: ReadonlyArray<Segment>,
    now: Entry | undefined,
    goal: UndoGoal,
  ) {
    let target: PathGoal = { path, entry: now };
    const isInsisted = insistence(goal.insisted);
    for (const recorded of chain.toReversed()) {
      const hold = isInsisted(recorded) && recorded.hold !== "unended" ? undefined : recorded.hold;
      const segment = { ...recorded, hold, after: goal.overwrite === true ? now : recorded.after };
      const decision = decide(segment, target.entry);
      const merged = decision._tag === "Merge" ? yield* mergeLines(decision) : undefined;
      if (merged === "lost") return undefined;
      if (decision._tag === "Become") target = { ...target, entry: decision.entry, isStale: segment.stale };
      else if (decision._tag === "Keep") target = { ...target, kept: decision.why };
      else if (merged !== undefined && merged !== "conflict")
        target = { ...target, entry: merged, how: target.how ?? "merge" };
      // What is kept for a later change is no conflict for an earlier one.
      else if (target.kept !== undefined) break;
      else if (goal.force === true)
        target = { ...target, entry: segment.before, how: "overwrite", isStale: segment.stale };
      else if (segment.ignored === true) target = { ...target, kept: "ignored, and changed since" };
      else
        return {
          path,
          entry: now,
          conflict: decision._tag === "Conflict" ? decision.why : "changed since, and cannot be merged",
        };
    }
    return target;
  });

  return Effect.fnUntraced(function* (goal) {
    const changes = yield* Effect.filter(goal.changes, ({ path }) =>
      Effect.map(isSessionFile(files, root, path), (is) => !is),
    );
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
      if (needs !== undefined && (yield* get(needs)) === undefined) lost.push({ path, why: LOST });
      else possible.push(target);
      if (earlier !== undefined && same(starts.get(path), earlier.before) && same(entry, earlier.after))
        recorded.add(path);
    }
    const plan = makePlan(possible, present);
    const unsaved = plan.changes.filter(({ path }) => !recorded.has(path));
    return { ...plan, obstacles: [...lost, ...plan.obstacles], unsaved, isStoreDamaged: lost.length > 0 };
  });
});
