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
