import { execFileSync } from "node:child_process";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { fromBytes, toBytes } from "../../src/domain/text/text.ts";
import { nodeFiles } from "../../src/layers/node/files.ts";
import { MemoryDisk } from "../../src/layers/testing/memory-disk.ts";
import { memoryFiles } from "../../src/layers/testing/memory-files.ts";
import { type FileError, Files } from "../../src/services/ports/files.ts";
import { scratchDirectory } from "../support/scratch.ts";

const reasonOf = (effect: Effect.Effect<unknown, FileError>) => Effect.map(Effect.flip(effect), ({ reason }) => reason);

describe.each(["node", "memory"])("Files on %s", (kind) => {
  const contract = (
    name: string,
    body: (files: Files["Service"], root: string) => Generator<Effect.Effect<unknown, unknown>>,
  ) =>
    it.effect(name, () =>
      Effect.gen(function* () {
        const files = yield* Files;
        const root = kind === "node" ? scratchDirectory() : "/scratch";
        yield* files.makeDirectory(`${root}/dir`);
        yield* files.write(`${root}/dir/a`, toBytes("hello"));
        yield* Effect.gen(() => body(files, root));
      }).pipe(Effect.provide(kind === "node" ? nodeFiles : memoryFiles(new MemoryDisk()))),
    );

  contract("gives bytes that keep no other memory alive", function* (files, root) {
    yield* files.write(`${root}/small`, toBytes("hello"));
    expect((yield* files.read(`${root}/small`)).buffer.byteLength).toBe(5);
  });

  contract("reads what was written and appended, whole or by range", function* (files, root) {
    yield* files.append(`${root}/dir/a`, toBytes(" world"));
    expect(fromBytes(yield* files.read(`${root}/dir/a`))).toBe("hello world");
    expect(fromBytes(yield* files.read(`${root}/dir/a`, { start: 6, length: 99 }))).toBe("world");
    expect(yield* files.read(`${root}/dir/a`, { start: 99, length: 1 })).toHaveLength(0);
    yield* files.write(`${root}/big`, new Uint8Array(2_000_000).fill(7));
    expect((yield* files.read(`${root}/big`)).at(1_999_999)).toBe(7);
  });

  contract("keeps modes", function* (files, root) {
    yield* files.write(`${root}/secret`, toBytes("x"), { mode: 0o600 });
    yield* files.append(`${root}/log`, toBytes("x"));
    yield* files.makeDirectory(`${root}/p/q`, 0o700);
    yield* files.setMode(`${root}/dir/a`, 0o4755);
    const modes = yield* Effect.forEach(["secret", "log", "p", "p/q", "dir/a"], (name) =>
      files.stat(`${root}/${name}`),
    );
    expect(modes.map((info) => info?.mode)).toEqual([0o600, 0o600, 0o700, 0o700, 0o4755]);
  });

  contract("resolves links, dangling ones and missing tails too", function* (files, root) {
    yield* files.makeLink(`${root}/short`, "dir");
    yield* files.makeLink(`${root}/dangling`, "short/../dir/new");
    yield* files.makeLink(`${root}/loop`, "loop");
    expect(yield* files.realPath(`${root}/short/x/y`)).toBe(`${root}/dir/x/y`);
    expect(yield* files.realPath(`${root}/dangling`)).toBe(`${root}/dir/new`);
    expect(yield* reasonOf(files.realPath(`${root}/loop`))).toBe("Other");
    expect([(yield* files.lstat(`${root}/short`))?.kind, (yield* files.stat(`${root}/short`))?.kind]).toEqual([
      "link",
      "directory",
    ]);
    expect(yield* files.readLink(`${root}/short`)).toBe("dir");
  });

  contract("lists any name, and takes it back", function* (files, root) {
    const names = ["-rf", "b\udcff", "new\nline", "ñ"];
    for (const name of names) yield* files.write(`${root}/dir/${name}`, toBytes("x"));
    expect((yield* files.list(`${root}/dir`)).map(({ name }) => name)).toEqual([...names, "a"].sort());
    expect(yield* files.realPath(`${root}/dir/b\udcff`)).toBe(`${root}/dir/b\udcff`);
  });

  contract("renames over a file, and removes nothing recursively", function* (files, root) {
    yield* files.write(`${root}/b`, toBytes("new"));
    yield* files.rename(`${root}/b`, `${root}/dir/a`);
    expect(fromBytes(yield* files.read(`${root}/dir/a`))).toBe("new");
    expect(yield* reasonOf(files.removeDirectory(`${root}/dir`))).toBe("NotEmpty");
    yield* files.remove(`${root}/dir/a`);
    yield* files.removeDirectory(`${root}/dir`);
    expect(yield* files.list(root)).toEqual([]);
  });

  contract(
    "gives a new stamp after every change, however quick, and none for what is missing",
    function* (files, root) {
      const [link, directory] = [`${root}/link`, `${root}/dir`];
      yield* files.makeLink(link, "dir/a");
      const changes = [
        [link, files.write(`${directory}/a`, toBytes("jello"))],
        [link, files.write(`${directory}/a`, toBytes("hello"))],
        [link, files.setMode(`${directory}/a`, 0o600)],
        [directory, files.write(`${directory}/b`, toBytes(""))],
        [directory, files.rename(`${directory}/b`, `${directory}/c`)],
        [directory, files.remove(`${directory}/c`)],
      ] as const;
      for (const [path, change] of changes) {
        const before = yield* files.stamps([path]);
        yield* change;
        expect(yield* files.stamps([path])).not.toEqual(before);
      }
      expect(yield* files.stamps([`${root}/none`, `${directory}/a/below`])).toEqual(["", ""]);
    },
  );

  contract("keeps the stamp of what has long been unchanged", function* (files, root) {
    const old = kind === "node" ? import.meta.filename : `${root}/dir/a`;
    const [first, second] = yield* files.stamps([old, old]);
    expect([first === "", first === second]).toEqual([false, true]);
  });

  contract("tells its faults apart", function* (files, root) {
    expect(yield* files.stat(`${root}/dir/a/below`)).toBeUndefined();
    const faults = [
      files.read(`${root}/none`),
      files.write(`${root}/none/a`, toBytes("")),
      files.list(`${root}/dir/a`),
      files.makeDirectory(`${root}/dir/a/below`),
      files.write(`${root}/dir/a`, toBytes(""), { exclusive: true }),
      files.makeDirectory(`${root}/dir/a`),
      files.read(`${root}/dir`),
    ];
    expect(yield* Effect.forEach(faults, reasonOf)).toEqual([
      "NotFound",
      "NotFound",
      "NotFound",
      "NotFound",
      "Exists",
      "Exists",
      "Other",
    ]);
  });
});

it.effect("reading a pipe fails instead of waiting", () =>
  Effect.gen(function* () {
    const pipe = `${scratchDirectory()}/pipe`;
    execFileSync("mkfifo", [pipe]);
    expect((yield* Effect.flip((yield* Files).read(pipe))).message).toBe(`${pipe}: not a regular file`);
  }).pipe(Effect.provide(nodeFiles)),
);
