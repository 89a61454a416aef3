import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { messageOf } from "../../domain/text/thrown.ts";
import type { CheckpointPorts } from "../../services/checkpoints/checkpoints.ts";
import { Hasher } from "../../services/ports/hasher.ts";
import { ObjectStore, storeError, type StoreError } from "../../services/ports/object-store.ts";
import { Processes } from "../../services/ports/processes.ts";
import { ScanError, type Scanner, TreeScanner } from "../../services/ports/tree-scanner.ts";
import { type Blobs, fileEntry, inspect } from "../tree/disk.ts";
import { Tree } from "../tree/tree.ts";
import type { MemoryDisk } from "./memory-disk.ts";
import { memoryBlobs, treeDisk } from "./memory-store.ts";
import type { Holder } from "../../domain/checkpoints/undo/held.ts";
import { OpenFiles } from "../../services/ports/open-files.ts";

export interface CheckpointFacts {
  /** The name of this process. Default: `test`. */
  readonly process?: string;
  /** The other processes that are alive. */
  readonly alive?: ReadonlySet<string>;
  /** The files that processes have open. It is read at each question. */
  readonly holders?: ReadonlyArray<Holder>;
  /** The same for the processes of other users, which show only by their locks on databases. */
  readonly lockers?: ReadonlyArray<Holder>;
}

/** The ports of checkpoints on a disk in memory. The walk is the real one; only the watcher is missing. */
export function testCheckpointPorts(
  disk: MemoryDisk,
  facts: CheckpointFacts = {},
): Layer.Layer<CheckpointPorts, never, Hasher> {
  const make = Effect.gen(function* () {
    const [hasher, clock, view] = [yield* Hasher, yield* Clock.Clock, treeDisk(disk)];
    const now = (): number => clock.currentTimeMillisUnsafe();
    const openBlobs = (store?: string): Blobs => memoryBlobs(disk, hasher, now, store);
    const saving = <A>(store: string | undefined, save: (blobs: Blobs) => A): Effect.Effect<A, StoreError> =>
      Effect.suspend(() => {
        const blobs = openBlobs(store);
        const [value, { fault }] = [save(blobs), blobs.flush()];
        return fault === undefined ? Effect.succeed(value) : Effect.fail(storeError(fault));
      });
    const scannerOf =
      (tree: Tree): Scanner =>
      (name, ...args) =>
        Effect.try({
          try: () => Reflect.apply(tree[name], tree, args),
          catch: (error) => new ScanError({ message: messageOf(error) }),
        });
    const self = facts.process ?? "test";

    return Context.make(ObjectStore, {
      capture: (store, path, maxBytes) =>
        saving(store, (blobs) => {
          const found = inspect(view, path, maxBytes);
          return found === undefined || "kind" in found ? found : fileEntry(found.stat, blobs.saveFile(found));
        }),
      put: (store, bytes) => saving(store, (blobs) => blobs.put(bytes)),
      flush: (store, ids) =>
        Effect.sync(() => ids.forEach((id) => disk.intercept?.("flush", `${store}/objects/${id}`))),
      get: (store, id) => Effect.sync(() => memoryBlobs(disk, hasher, now, store, true).get(id)),
    }).pipe(
      Context.add(TreeScanner, { open: (options) => Effect.sync(() => scannerOf(new Tree(options, view, openBlobs))) }),
      Context.add(OpenFiles, {
        holders: (paths, options) =>
          Effect.sync(() => {
            const lockers = options?.hasNoDatabase === true ? [] : (facts.lockers ?? []);
            return [...(facts.holders ?? []), ...lockers].filter(({ path }) => paths.includes(path));
          }),
      }),
      Context.add(Processes, {
        self: Effect.succeed(self),
        isAlive: (process) => Effect.sync(() => process === self || (facts.alive?.has(process) ?? false)),
      }),
    );
  });
  return Layer.effectContext(make);
}
