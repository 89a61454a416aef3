// The capture of one call's target, anywhere on the disk, at a cost that does not depend on the project's size.
import * as Effect from "effect/Effect";
import { type PathChange, type PathState, same } from "../../../domain/checkpoints/entry.ts";
import { ancestors } from "../../../domain/paths/paths.ts";
import { Files } from "../../ports/files.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import { Project } from "../../project/project.ts";
import { Store, type StoreNeeds } from "../store/store.ts";
import { isSession, mayBeSession, SESSION_HEADER_BYTES } from "../../../domain/checkpoints/not-ours.ts";
import { textOrNone } from "../../project/peek.ts";

export type TargetNeeds = Files | Project | StoreNeeds;

function hash(path: string, maxBytes: number): Effect.Effect<PathState | undefined, never, ObjectStore> {
  // Without a store there is nothing that could fail.
  return Effect.orDie(ObjectStore.use((objects) => objects.capture(undefined, path, maxBytes)));
}

const capture = Effect.fnUntraced(function* (path: string, canSave: boolean) {
  if (!canSave) return yield* hash(path, Infinity);
  const store = yield* Store;
  return yield* Effect.catch((yield* ObjectStore).capture(store.directory, path, Infinity), (fault) =>
    Effect.andThen(store.complain(fault), hash(path, Infinity)),
  );
});

/** pi's conversations are never captured or restored, wherever they lie. */
export const isSessionFile = Effect.fnUntraced(function* (
  path: string,
): Effect.fn.Return<boolean, never, Files | Project> {
  if (!mayBeSession(path)) return false;
  const start = yield* textOrNone(yield* Files, path, SESSION_HEADER_BYTES);
  return isSession(path, start ?? "", (yield* Project).root);
});

/** The target, and the missing directories above it that a write would make. They hold only `before`. */
export const captureTarget = Effect.fnUntraced(function* (
  path: string,
  canSave: boolean,
): Effect.fn.Return<ReadonlyArray<PathChange>, never, TargetNeeds> {
  if (yield* isSessionFile(path)) return [];
  const before = yield* capture(path, canSave);
  const targets: Array<PathChange> = [{ path, before }];
  for (const above of before === undefined ? ancestors(path).slice(1) : []) {
    if ((yield* hash(above, -1)) !== undefined) break;
    targets.unshift({ path: above });
  }
  return targets;
});

export const changedTargets = Effect.fnUntraced(function* (
  targets: ReadonlyArray<PathChange>,
  canSave: boolean,
): Effect.fn.Return<ReadonlyArray<PathChange>, never, TargetNeeds> {
  const changes: Array<PathChange> = [];
  for (const { path, before } of targets) {
    const after = yield* capture(path, canSave);
    if (!same(before, after)) changes.push({ path, before, after });
  }
  return changes;
});
