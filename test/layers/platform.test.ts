// The ports on Effect's own services: the contracts, and each place where `FileSystem` is blunter than `Files`.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import * as NodeServices from "@effect/platform-node/NodeServices";
import { describe, expect, it } from "@effect/vitest";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import { FileSystem } from "effect/FileSystem";
import * as Layer from "effect/Layer";
import { systemError } from "effect/PlatformError";
import { toBytes } from "../../src/domain/text/text.ts";
import { belayOn, platformPorts } from "../../src/layers/index.ts";
import { type ContractCheck, filesContract, gitContract, subprocessContract } from "../../src/layers/testing/index.ts";
import { Files, type Git, guardRun, guardTool, Subprocess, Undo } from "../../src/services/index.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

/** The ports on Node's services, with `change` made to its `FileSystem`. */
function portsWith(change: (real: FileSystem) => Partial<FileSystem> = () => ({})) {
  const changed = Effect.map(Effect.service(FileSystem), (real) => ({ ...real, ...change(real) }));
  return platformPorts.pipe(Layer.provide(Layer.effect(FileSystem, changed)), Layer.provide(NodeServices.layer));
}

function holding(files: Record<string, string>): string {
  const directory = scratchDirectory();
  writeFiles(directory, files);
  return directory;
}

const textAt = (file: string | Buffer) => fs.readFileSync(file, "utf8");
const notUtf8 = (directory: string) => Buffer.concat([Buffer.from(`${directory}/b`), Buffer.of(0xff)]);

describe("the contracts", () => {
  const checks: ReadonlyArray<ContractCheck<Files | Git | Subprocess>> = [
    ...filesContract,
    ...subprocessContract,
    ...gitContract,
  ];
  for (const check of checks) {
    const run = () => Effect.provide(check.run(scratchDirectory()), portsWith());
    if (check.name !== "Files carries a name that is not UTF-8") it.live(check.name, run);
    else
      it.live(`not: ${check.name}`, () =>
        Effect.map(Effect.flip(run()), ({ message }) => expect(message).toMatch(/: the name is not UTF-8$/)),
      );
  }
});

describe("Files", () => {
  it.live("removes no full directory, also on a FileSystem that would", () =>
    Effect.gen(function* () {
      const root = holding({ "dir/a": "kept" });
      const files = yield* Files;
      expect((yield* Effect.flip(files.removeDirectory(`${root}/dir`))).reason).toBe("NotEmpty");
      expect((yield* Effect.flip(files.remove(`${root}/dir`))).reason).toBe("Other");
      expect(textAt(`${root}/dir/a`)).toBe("kept");
    }).pipe(Effect.provide(portsWith((real) => ({ remove: (at) => real.remove(at, { recursive: true }) })))),
  );

  it.live("removes no file that has entered a directory since it was seen to be empty", () =>
    Effect.gen(function* () {
      const root = holding({ "dir/a": "kept" });
      expect((yield* Effect.flip((yield* Files).removeDirectory(`${root}/dir`))).reason).toBe("NotEmpty");
      expect(textAt(`${root}/dir/a`)).toBe("kept");
    }).pipe(Effect.provide(portsWith(() => ({ readDirectoryEntries: () => Effect.succeed([]) })))),
  );

  it.live("takes no link for a directory, and gives away no file through one", () =>
    Effect.gen(function* () {
      const root = scratchDirectory();
      fs.mkdirSync(`${root}/empty`);
      fs.symlinkSync("empty", `${root}/link`);
      const files = yield* Files;
      expect((yield* Effect.flip(files.removeDirectory(`${root}/link`))).reason).toBe("NotFound");
      expect((yield* Effect.flip(files.setOwner(`${root}/link`, fs.statSync(root)))).message).toMatch(/of a link/);
      expect(fs.readlinkSync(`${root}/link`)).toBe("empty");
    }).pipe(Effect.provide(portsWith())),
  );

  it.live("reaches no other file by a name that is not UTF-8, and copies no link wrongly", () =>
    Effect.gen(function* () {
      const root = holding({ "b\uFFFD": "another file" });
      fs.symlinkSync(notUtf8(root), `${root}/link`);
      const files = yield* Files;
      const odd = `${root}/b\udcff`;
      for (const call of [
        files.write(odd, toBytes("")),
        files.remove(odd),
        files.rename(odd, `${root}/c`),
        files.rename(`${root}/link`, odd),
        files.makeLink(`${root}/c`, odd),
        Effect.asVoid(files.readLink(`${root}/link`)),
      ])
        expect((yield* Effect.flip(call)).message).toMatch(/is not UTF-8$/);
      expect(textAt(`${root}/b\uFFFD`)).toBe("another file");
    }).pipe(Effect.provide(portsWith())),
  );

  it.live("finishes a write that is interrupted", () =>
    Effect.gen(function* () {
      const file = `${holding({ a: "old" })}/a`;
      const [begun, mayGoOn] = [yield* Deferred.make<void>(), yield* Deferred.make<void>()];
      const slow = portsWith((real) => ({
        writeFile: Effect.fnUntraced(function* (at, bytes) {
          yield* real.truncate(at);
          yield* Deferred.succeed(begun, undefined);
          yield* Deferred.await(mayGoOn);
          yield* real.writeFile(at, bytes);
        }),
      }));
      const write = Files.use((files) => files.write(file, toBytes("new")));
      const fiber = yield* Effect.forkChild(Effect.provide(write, slow));
      yield* Deferred.await(begun);
      fiber.interruptUnsafe();
      yield* Deferred.succeed(mayGoOn, undefined);
      yield* Fiber.await(fiber);
      expect(textAt(file)).toBe("new");
    }),
  );

  it.live("gives the disk's own letter case where the disk ignores it", () => {
    const root = holding({ "src/notes.txt": "" });
    const fold = (at: string) => (at.startsWith(root) ? root + at.slice(root.length).toLowerCase() : at);
    return Effect.gen(function* () {
      const files = yield* Files;
      expect(yield* files.realPath(`${root}/SRC/Notes.txt`)).toBe(`${root}/src/notes.txt`);
      expect(yield* files.realPath(`${root}/Src/New.txt`)).toBe(`${root}/src/New.txt`);
    }).pipe(Effect.provide(portsWith((real) => ({ lstat: (at) => real.lstat(fold(at)) }))));
  });

  it.live("reads no pipe, and stamps one without waiting", () =>
    Effect.gen(function* () {
      const pipe = `${scratchDirectory()}/pipe`;
      execFileSync("mkfifo", [pipe]);
      const files = yield* Files;
      expect((yield* Effect.flip(files.read(pipe))).message).toBe(`${pipe}: not a regular file`);
      expect(yield* files.stamps([pipe])).not.toEqual([""]);
    }).pipe(Effect.provide(portsWith())),
  );

  it.live("stamps a large file by all of its content, and the same while that stays", () =>
    Effect.gen(function* () {
      const file = `${scratchDirectory()}/large`;
      const stampWith = (last: string) => {
        fs.writeFileSync(file, "x".repeat(9_000_000) + last);
        fs.utimesSync(file, 1000, 1000);
        return Files.use((files) => files.stamps([file]));
      };
      const first = yield* stampWith("a");
      expect(yield* stampWith("b")).not.toEqual(first);
      expect(yield* stampWith("a")).toEqual(first);
    }).pipe(Effect.provide(portsWith())),
  );

  it.live("does without Node's codes, and without the types of a listing", () => {
    const root = holding({ "dir/a": "" });
    const plain = portsWith((real) => ({
      stat: () => Effect.fail(systemError({ _tag: "NotFound", module: "FileSystem", method: "stat" })),
      readDirectoryEntries: (at) =>
        Effect.map(real.readDirectory(at), (names) => names.map((name) => ({ name, type: "Unknown" }))),
    }));
    return Effect.gen(function* () {
      const files = yield* Files;
      expect(yield* files.stat(root)).toBeUndefined();
      expect(yield* files.list(root)).toEqual([{ name: "dir", kind: "directory" }]);
    }).pipe(Effect.provide(plain));
  });
});

it.live("a project cannot supply its own git through a relative entry of PATH", () =>
  Effect.gen(function* () {
    const project = scratchDirectory();
    fs.writeFileSync(`${project}/git`, "#!/bin/sh\n", { mode: 0o755 });
    const subprocess = yield* Subprocess;
    const runWith = (PATH: string) =>
      subprocess.run({ program: "git", args: [], directory: process.cwd(), env: { PATH }, timeoutMs: 60_000 });
    expect((yield* runWith(project)).code).toBe(0);
    expect((yield* Effect.flip(runWith(path.relative(".", project)))).reason).toBe("NotFound");
  }).pipe(Effect.provide(portsWith())),
);

describe("an undo", () => {
  const runOf = (command: () => void) => {
    const bash = guardTool("bash", () => Effect.sync(() => (command(), "")));
    return guardRun("Build", ({ id }) => Effect.as(bash({ command: "make" }), id));
  };
  const undo = (id: string) => Undo.use((service) => service.undo([id], { yes: true }));
  const belayAt = (directory: string) => Layer.provide(belayOn({ directory, home: scratchDirectory() }), portsWith());

  it.live("gives back the user's edit that kept a file's size and time", () => {
    const directory = holding({ "a.txt": "" });
    const save = (text: string) => {
      fs.writeFileSync(`${directory}/a.txt`, text);
      fs.utimesSync(`${directory}/a.txt`, 1000, 1000);
    };
    save("first");
    return Effect.gen(function* () {
      yield* runOf(() => {});
      save("user!");
      const id = yield* runOf(() => fs.writeFileSync(`${directory}/a.txt`, "the agent's"));
      expect((yield* undo(id)).status).toBe("done");
      expect(textAt(`${directory}/a.txt`)).toBe("user!");
    }).pipe(Effect.provide(belayAt(directory)));
  });

  it.live("leaves a file that it cannot name in a directory that the run made", () => {
    const directory = holding({ "a.txt": "old" });
    return Effect.gen(function* () {
      const id = yield* runOf(() => writeFiles(directory, { "made/new.txt": "", "a.txt": "new" }));
      fs.writeFileSync(notUtf8(`${directory}/made`), "the user's");
      expect((yield* undo(id)).lines).toContain("  kept      made (holds files that are not this undo's to remove)");
      expect(textAt(notUtf8(`${directory}/made`))).toBe("the user's");
      expect(textAt(`${directory}/a.txt`)).toBe("old");
    }).pipe(Effect.provide(belayAt(directory)));
  });
});
