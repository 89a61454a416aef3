import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { testFoundation } from "../../src/layers/testing/foundation.ts";
import { memoryBlobs, treeDisk } from "../../src/layers/testing/memory-store.ts";
import type { TreeDisk } from "../../src/layers/tree/disk.ts";
import { Tree } from "../../src/layers/tree/tree.ts";
import { Hasher } from "../../src/services/ports/hasher.ts";

it.live.each([
  { clock: "milliseconds", stamp: 5004, now: 5007 },
  { clock: "even seconds", stamp: 4000, now: 5990 },
])("two writes of one size within one tick of $clock are both seen", ({ stamp, now }) => {
  const { root, disk, path, layer } = testFoundation({ files: { a: "one" } });
  const exact = treeDisk(disk);
  const coarse: TreeDisk = {
    ...exact,
    now: () => now,
    stat: (at) => {
      const stat = exact.stat(at);
      return stat && { ...stat, modified: stamp, changed: stamp };
    },
  };
  return Hasher.useSync((hasher) => {
    const options = {
      root,
      skipped: [],
      exclude: [],
      maxFileBytes: 99,
      maxFiles: 9,
      maxWatches: 0,
      ignoredBudget: { bytes: 0, files: 0 },
    };
    const tree = new Tree(options, coarse, (store) => memoryBlobs(disk, hasher, () => now, store));
    tree.look({ afresh: true });
    for (const text of ["two", "six"]) {
      disk.write(path("a"), text);
      expect(tree.look({}).differences).toMatchObject([{ path: path("a"), after: { id: hasher.blobId(text) } }]);
    }
  }).pipe(Effect.provide(layer));
});
