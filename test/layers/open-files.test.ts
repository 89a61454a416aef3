// One contract for /proc, lsof and the fake.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { nodeFoundation } from "../../src/layers/node/foundation.ts";
import { openFilesOfSystem } from "../../src/layers/portable/open-files.ts";
import { testCheckpointPorts } from "../../src/layers/testing/checkpoint-ports.ts";
import { testFoundation } from "../../src/layers/testing/foundation.ts";
import { Environment } from "../../src/services/ports/environment.ts";
import { Files } from "../../src/services/ports/files.ts";
import { OpenFiles } from "../../src/services/ports/open-files.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

const hasLsof = spawnSync("lsof", ["-v"]).error === undefined;

it.for(["linux", ...(hasLsof ? ["darwin"] : []), "fake"] as const)(
  "tells who has a file open, and how: %s",
  async (kind) => {
    const directory = scratchDirectory();
    writeFiles(directory, { "a log": "", read: "", closed: "", unasked: "" });
    const holder = spawn("sh", ["-c", "exec 3>>'a log' 4<read 5>>unasked; echo ready; read line"], { cwd: directory });
    await once(holder.stdout, "data");
    const held = (name: string, isWriting: boolean) => ({
      path: `${directory}/${name}`,
      pid: `${holder.pid}`,
      program: "sh",
      isWriting,
    });
    const expected = [held("a log", true), held("read", false)];

    const world = testFoundation();
    const fake = testCheckpointPorts(world.disk, { holders: [...expected, held("unasked", true)] });
    const onPlatform = Layer.effect(
      Environment,
      Environment.useSync((real) => ({ ...real, platform: kind === "darwin" ? ("darwin" as const) : real.platform })),
    );
    const real = openFilesOfSystem.pipe(
      Layer.provide(onPlatform),
      Layer.provide(nodeFoundation({ directory, home: directory })),
    );
    const ask = OpenFiles.use((port) =>
      port.holders(["a log", "read", "closed", "missing"].map((name) => `${directory}/${name}`)),
    );
    const found = await Effect.runPromise(
      kind === "fake" ? Effect.provide(ask, Layer.provide(fake, world.layer)) : Effect.provide(ask, real),
    );
    holder.stdin.end();
    expect(found.toSorted((a, b) => a.path.localeCompare(b.path))).toEqual(expected);
  },
);

it.for(["linux", "fake"] as const)("finds another user's process by its lock on a database: %s", async (kind) => {
  const proc = { "/proc/7/comm": "server\n", "/proc/locks": "1: POSIX  ADVISORY  WRITE 7 fe:00:42 0 EOF\n" };
  const world = testFoundation({ files: { "app.db": "", "other.db": "", ...proc } });
  const path = world.path("app.db");
  const locker = { path, pid: "7", program: "server", isWriting: true };
  const withInodes = Layer.effect(
    Files,
    Files.useSync((files) => ({
      ...files,
      lstat: (at: string) => Effect.map(files.lstat(at), (info) => info && { ...info, inode: at === path ? 42 : 43 }),
    })),
  );
  const ask = OpenFiles.use((port) =>
    Effect.all([port.holders([path, world.path("other.db")]), port.holders([path], { hasNoDatabase: true })]),
  );
  const asked =
    kind === "fake"
      ? Effect.provide(ask, Layer.provide(testCheckpointPorts(world.disk, { lockers: [locker] }), world.layer))
      : Effect.provide(ask, openFilesOfSystem.pipe(Layer.provide(withInodes), Layer.provide(world.layer)));
  expect(await Effect.runPromise(asked)).toEqual([[locker], []]);
});
