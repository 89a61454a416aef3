import { execFileSync } from "node:child_process";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { toBytes } from "../../src/domain/text/text.ts";
import { nodeFiles } from "../../src/layers/node/files.ts";
import { filesContract } from "../../src/layers/testing/index.ts";
import { MemoryDisk } from "../../src/layers/testing/memory-disk.ts";
import { memoryFiles } from "../../src/layers/testing/memory-files.ts";
import { Files } from "../../src/services/ports/files.ts";
import { scratchDirectory } from "../support/scratch.ts";

const WORLDS = {
  "on Node": () => ({ layer: nodeFiles, root: scratchDirectory(), old: import.meta.filename }),
  "in memory": () => {
    const disk = new MemoryDisk();
    disk.write("/old", "");
    disk.makeDirectory("/scratch");
    return { layer: memoryFiles(disk), root: "/scratch", old: "/old" };
  },
};

describe.for(Object.entries(WORLDS))("%s", ([, world]) => {
  for (const check of filesContract) {
    it.effect(check.name, () => {
      const { layer, root } = world();
      return Effect.gen(function* () {
        yield* check.run(root);
        expect(yield* (yield* Files).list(root)).toEqual([]);
      }).pipe(Effect.provide(layer));
    });
  }

  it.effect("Files gives bytes that keep no other memory alive", () => {
    const { layer, root } = world();
    return Effect.gen(function* () {
      const files = yield* Files;
      yield* files.write(`${root}/small`, toBytes("hello"));
      expect((yield* files.read(`${root}/small`)).buffer.byteLength).toBe(5);
    }).pipe(Effect.provide(layer));
  });

  it.effect("Files keeps the stamp of what has long been unchanged", () => {
    const { layer, old } = world();
    return Effect.gen(function* () {
      const [first, second] = yield* (yield* Files).stamps([old, old]);
      expect([first === "", first === second]).toEqual([false, true]);
    }).pipe(Effect.provide(layer));
  });
});

it.effect("reading a pipe fails instead of waiting", () =>
  Effect.gen(function* () {
    const pipe = `${scratchDirectory()}/pipe`;
    execFileSync("mkfifo", [pipe]);
    expect((yield* Effect.flip((yield* Files).read(pipe))).message).toBe(`${pipe}: not a regular file`);
  }).pipe(Effect.provide(nodeFiles)),
);
