import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { fromBytes, toBytes } from "../../src/domain/text/text.ts";
import { nodeFoundation } from "../../src/layers/node/foundation.ts";
import { scriptedSubprocess } from "../../src/layers/testing/scripted-subprocess.ts";
import { type Invocation, Subprocess } from "../../src/services/ports/subprocess.ts";
import { scratchDirectory } from "../support/scratch.ts";

const scripted = scriptedSubprocess({
  answer: (args, { input }) => ({
    code: 3,
    stdout: `${args.join("|")}|${fromBytes(input ?? toBytes(""))}`,
    stderr: "note",
  }),
  hang: () => "hang",
  crash: () => "signal",
});

function real() {
  const home = scratchDirectory();
  const scripts = {
    answer: 'printf "%s|" "$@"; cat; printf note >&2; exit 3',
    hang: "tail -f /dev/null",
    crash: "kill -9 $$",
  };
  for (const [name, body] of Object.entries(scripts))
    fs.writeFileSync(`${home}/${name}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return nodeFoundation({ directory: home, home, variables: { PATH: `${home}:/usr/bin:/bin` } });
}

describe.each(["node", "scripted"])("Subprocess on %s", (kind) => {
  const run = (program: string, more: Partial<Invocation> = {}) =>
    Subprocess.use((subprocess) =>
      subprocess.run({ program, args: [], directory: "/", timeoutMs: 60_000, ...more }),
    ).pipe(Effect.provide(kind === "node" ? real() : scripted));

  it.live("passes arguments whole and gives the code and both streams", () =>
    Effect.gen(function* () {
      const { code, stdout, stderr } = yield* run("answer", { args: ["a b", "$HOME"], input: toBytes("in") });
      expect([code, fromBytes(stdout), fromBytes(stderr)]).toEqual([3, "a b|$HOME|in", "note"]);
      expect(fromBytes((yield* run("answer", { args: ["closed"] })).stdout)).toBe("closed|");
    }),
  );

  it.live("tells a missing program, a timeout and a signal apart", () =>
    Effect.gen(function* () {
      const faults = yield* Effect.forEach([run("absent"), run("hang", { timeoutMs: 1 }), run("crash")], Effect.flip);
      expect(faults.map(({ reason }) => reason)).toEqual(["NotFound", "TimedOut", "Other"]);
    }),
  );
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
