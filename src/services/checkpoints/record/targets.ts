// The capture of one call's target, anywhere on the disk, at a cost that does not depend on the project's size.
import * as Effect from "effect/Effect";
import { ancestors } from "../../../domain/paths/paths.ts";
import { type Change, type Entry, same } from "../../../domain/checkpoints/entry.ts";
import { Files } from "../../ports/files.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import { Project } from "../../project/project.ts";
import { isSessionFile } from "./session-files.ts";
import type { Store } from "../store/store.ts";

export interface Targets {
  /** The target, and the missing directories above it that a write would make. They hold only `before`. */
  before(path: string, canSave: boolean): Effect.Effect<ReadonlyArray<Change>>;
  /** Those of them that changed. */
  after(targets: ReadonlyArray<Change>, canSave: boolean): Effect.Effect<ReadonlyArray<Change>>;
}

export const makeTargets = Effect.fnUntraced(function* (
  store: Store,
): Effect.fn.Return<Targets, never, Files | ObjectStore | Project> {
  const files = yield* Files;
  const { root } = yield* Project;
  const objects = yield* ObjectStore;
  const hash = (path: string, maxBytes: number): Effect.Effect<Entry | undefined> =>
    // Without a store there is nothing that could fail.
    Effect.orDie(objects.capture(undefined, path, maxBytes));
  const capture = (path: string, canSave: boolean): Effect.Effect<Entry | undefined> =>
    canSave
      ? Effect.catch(objects.capture(store.directory, path, Infinity), (fault) =>
          Effect.andThen(store.complain(fault), hash(path, Infinity)),
        )
      : hash(path, Infinity);

  return {
    before: Effect.fnUntraced(function* (path, canSave) {
      if (yield* isSessionFile(files, root, path)) return [];
      const before = yield* capture(path, canSave);
      const targets: Array<Change> = [{ path, before }];
      for (const above of before === undefined ? ancestors(path).slice(1) : []) {
        if ((yield* hash(above, -1)) !== undefined) break;
        targets.unshift({ path: above });
      }
      return targets;
    }),
    after: Effect.fnUntraced(function* (targets, canSave) {
      const changes: Array<Change> = [];
      for (const { path, before } of targets) {
        const after = yield* capture(path, canSave);
        if (!same(before, after)) changes.push({ path, before, after });
      }
      return changes;
    }),
  };
});
