import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { child } from "../../domain/paths/paths.ts";
import { compileIgnoreRules } from "../../domain/paths/ignore-rules.ts";
import type { CheckpointPorts } from "../../services/checkpoints/checkpoints.ts";
import { Hasher } from "../../services/ports/hasher.ts";
import { ObjectStore, StoreError } from "../../services/ports/object-store.ts";
import { Processes } from "../../services/ports/processes.ts";
import { Repositories } from "../../services/ports/repositories.ts";
import { ScanError, type Scanner, TreeScanner } from "../../services/ports/tree-scanner.ts";
import { type Blobs, inspect } from "../tree/disk.ts";
import { Tree } from "../tree/tree.ts";
import type { MemoryDisk } from "./memory-disk.ts";
import { memoryBlobs, treeDisk } from "./memory-store.ts";

export interface CheckpointFacts {
  /** By the top of each working tree; `tracked` is relative to it. They are read anew at each question. */
  readonly repositories?: Readonly<
    Record<string, { readonly head?: string; readonly tracked?: ReadonlyArray<string> }>
  >;
  /** The name of this process. Default: `test`. */
  readonly process?: string;
  /** The other processes that are alive. */
  readonly alive?: ReadonlySet<string>;
}

function fakeRepositories(disk: MemoryDisk, { repositories }: CheckpointFacts): Repositories["Service"] {
  return {
    head: (top) => Effect.sync(() => repositories?.[top]?.head),
    tracked: (top, which) =>
      Effect.sync(() => {
        const rules = compileIgnoreRules(disk.text(child(top, ".gitignore")) ?? "");
        const isIgnored = (path: string): boolean =>
          path.split("/").some((_, depth, all) => rules(all.slice(0, depth + 1).join("/"), depth < all.length - 1));
        const tracked = repositories?.[top]?.tracked ?? [];
        return tracked.filter((path) => which === "all" || isIgnored(path)).map((path) => child(top, path));
      }),
  };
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
        return fault === undefined ? Effect.succeed(value) : Effect.fail(new StoreError({ message: fault }));
      });
    const scannerOf =
      (tree: Tree): Scanner =>
      (name, ...args) =>
        Effect.try({
          try: () => Reflect.apply(tree[name], tree, args),
          catch: (error) => new ScanError({ message: error instanceof Error ? error.message : String(error) }),
        });
    const self = facts.process ?? "test";

    return Context.make(ObjectStore, {
      capture: (store, path, maxBytes) =>
        saving(store, (blobs) => {
          const found = inspect(view, path, maxBytes);
          return typeof found === "function" ? found(blobs.saveFile(path, undefined)) : found;
        }),
      put: (store, bytes) => saving(store, (blobs) => blobs.put(bytes)),
      get: (store, id) => Effect.sync(() => memoryBlobs(disk, hasher, now, store, true).get(id)),
    }).pipe(
      Context.add(TreeScanner, { open: (options) => Effect.sync(() => scannerOf(new Tree(options, view, openBlobs))) }),
      Context.add(Repositories, fakeRepositories(disk, facts)),
      Context.add(Processes, {
        self: Effect.succeed(self),
        isAlive: (process) => Effect.sync(() => process === self || (facts.alive?.has(process) ?? false)),
      }),
    );
  });
  return Layer.effectContext(make);
}
