import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { fromBytes } from "../../src/domain/text/text.ts";
import { nodeFoundation } from "../../src/layers/node/foundation.ts";
import { nodeSubprocess } from "../../src/layers/node/subprocess.ts";
import { subprocessContract } from "../../src/layers/testing/index.ts";
import { scriptedSubprocess } from "../../src/layers/testing/scripted-subprocess.ts";
import { Subprocess } from "../../src/services/ports/subprocess.ts";
import { scratchDirectory } from "../support/scratch.ts";

const scripted = scriptedSubprocess({
  printf: ([, ...words]) => ({ stdout: words.map((word) => `${word}|`).join("") }),
  sh: ([, script]) => (script.startsWith("kill") ? "signal" : { code: 3, stdout: "out\n", stderr: "note\n" }),
  cat: (_, { input }) => ({ stdout: fromBytes(input ?? new Uint8Array()) }),
  pwd: (_, { directory }) => ({ stdout: `${directory}\n` }),
  env: (_, { env }) => ({ stdout: `GIVEN=${env?.GIVEN}\n` }),
  sleep: () => "hang",
});

describe.for([
  ["on Node", nodeSubprocess],
  ["scripted", scripted],
] as const)("%s", ([, layer]) => {
  for (const check of subprocessContract)
    it.live(check.name, () => Effect.provide(check.run(scratchDirectory()), layer));
});

it.live("a project cannot supply its own git through a relative entry of PATH", () =>
  Effect.gen(function* () {
    const project = scratchDirectory();
    fs.writeFileSync(`${project}/git`, "#!/bin/sh\n", { mode: 0o755 });
    const runWith = (PATH: string) =>
      Subprocess.use((subprocess) =>
        subprocess.run({ program: "git", args: [], directory: process.cwd(), timeoutMs: 60_000 }),
      ).pipe(Effect.provide(nodeFoundation({ directory: project, home: project, variables: { PATH } })));
    expect((yield* runWith(project)).code).toBe(0);
    // What `.` is to a pi that was started in the project.
    expect((yield* Effect.flip(runWith(path.relative(".", project)))).reason).toBe("NotFound");
  }),
);
