// The capture of one call's target, anywhere on the disk, at a cost that does not depend on the project's size.
import * as Effect from "effect/Effect";
import { type PathChange, type PathState, same } from "../../../domain/checkpoints/entry.ts";
import { ancestors } from "../../../domain/paths/paths.ts";
import type { Files } from "../../ports/files.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import type { Project } from "../../project/project.ts";
import { Store } from "../store/store.ts";
import { isSessionFile } from "./session-files.ts";

export type TargetNeeds = Files | ObjectStore | Project | Store;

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
