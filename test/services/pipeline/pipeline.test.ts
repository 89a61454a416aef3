import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { testServices } from "../../../src/layers/testing/belay.ts";
import type { TestOptions } from "../../../src/layers/testing/foundation.ts";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";
import { Belay } from "../../../src/services/pipeline/belay.ts";
import type { AllParts } from "../../../src/services/layer.ts";
import { makeAgent } from "../../support/agent.ts";
import { bash, call, edit, numberedLines, type Outcome, read, type ScriptedCall, write } from "../../support/calls.ts";
import { seeded } from "../../support/random.ts";
import { markdown } from "../../support/scratch.ts";

type Scene = ReturnType<typeof testServices> & Effect.Success<ReturnType<typeof makeAgent>>;
type Options = TestOptions & { readonly others?: (call: ScriptedCall) => Outcome };

function play(options: Options, body: (scene: Scene) => Generator<Effect.Effect<unknown, unknown, AllParts>>) {
  const project = testServices(options);
  return Effect.flatMap(makeAgent(project, options.others), (agent) =>
    Effect.gen(() => body({ ...project, ...agent })),
  ).pipe(Effect.provide(project.layer));
}
const scene = (name: string, ...rest: Parameters<typeof play>) => it.effect(name, () => play(...rest));
const errors = (outcomes: ReadonlyArray<Outcome>) => outcomes.map(({ isError }) => isError);

describe("freshness", () => {
  const files = { "a.txt": numberedLines(100) };

  scene("shows a small change, which counts from the next message", { files }, function* ({ run, disk, path }) {
    const change = edit("a.txt", "line 7\n", "seven\n");
    const format = () => disk.write(path("a.txt"), numberedLines(100).replace("line 50\n", "fifty\n"));
    const [, first, second, retry] = yield* run(read("a.txt"), format, [change, change], write("a.txt", "new\n"));
    expect(first.text).toBe(
      "edit-guard: a.txt changed since you read it (call #1). The whole change is below and counts as a read: keep it in mind and try again.\n" +
        "@@ -48,5 +48,5 @@\n line 48\n line 49\n-line 50\n+fifty\n line 51\n line 52",
    );
    expect(second.text).toMatch(/changed since you read it \(call #1\)\. A result of this same message shows it/);
    expect(retry.isError).toBe(false);
  });

  scene("asks for a read after a large change", { files }, function* ({ run, disk, path }) {
    const [, stale] = yield* run(read("a.txt"), () => disk.write(path("a.txt"), "other\n"), write("a.txt", "x"));
    expect(stale.text).toBe(
      "edit-guard: a.txt changed since you read it (call #1). Read it again, then make the change.",
    );
  });

  scene("names the unread lines where they are after an edit", { files }, function* ({ run }) {
    const [, , early, , late] = yield* run(
      read("a.txt", { offset: 11, limit: 80 }),
      edit("a.txt", "line 20\n", "a\nb\nc\n"),
      write("a.txt", "x"),
      [read("a.txt", { limit: 10 })],
      write("a.txt", "x"),
    );
    expect(early.text).toBe(
      "edit-guard: write would replace all of a.txt, but you have seen only part of it. Lines still unread: 1-10, 93-102. Read them (offset=1), or use edit.",
    );
    expect(late.text).toContain("Lines still unread: 93-102.");
  });

  scene(
    "lets an edit, but no rewrite, rest on an edit whose read has left the context",
    { files },
    function* ({ run, compact }) {
      const outcomes = yield* run(
        read("a.txt"),
        edit("a.txt", "line 7\n", "7\n"),
        () => compact(1),
        edit("a.txt", "line 8\n", "8\n"),
        write("a.txt", "x"),
      );
      expect(errors(outcomes)).toEqual([false, false, false, true]);
    },
  );

  scene(
    "guards lsp_fix only when it writes, and a tool that the settings add",
    {
      files,
      settings: { freshness: { tools: { patch: { pathField: "file" }, write: false } } },
    },
    function* ({ run }) {
      const outcomes = yield* run(
        call("lsp_fix", { path: "a.txt" }),
        call("lsp_fix", { path: "a.txt", write: true }),
        call("patch", { file: "a.txt" }),
        write("a.txt", "x"),
      );
      expect(errors(outcomes)).toEqual([false, true, true, false]);
    },
  );

  for (const [platform, spelling] of [
    ["darwin", "A.TXT"],
    ["win32", "c:\\Project\\A.txt"],
  ] as const) {
    scene(`knows a file in any letter case on ${platform}`, { files, platform }, function* ({ run }) {
      expect(errors(yield* run(write(spelling, "x"), read(spelling), write("a.txt", "x")))).toEqual([
        true,
        false,
        false,
      ]);
    });
  }
});

describe("the loop breaker", () => {
  scene(
    "blocks the third read by its earlier call, and a new prompt starts afresh",
    { files: { a: "1\n" } },
    function* ({ run }) {
      const [, , , third] = yield* run(read("a"), bash("ls"), read("a"), read("a"));
      expect(third.text).toBe(
        "edit-guard: this read call is identical to call #3, and its files have not changed, so the result would be the same. Use the result that you have, or try something different.",
      );
      expect(errors(yield* run(read("a"), read("a")))).toEqual([false, false]);
    },
  );

  scene(
    "blocks a search of tracked files until one changes, and only notes one of others",
    { files: { ".gitignore": "out/\n", "out/a": "", a: "" } },
    function* ({ run, disk, path }) {
      const [inside, ignored] = [call("grep", { pattern: "x" }), call("grep", { pattern: "x", path: "out" })];
      expect(errors(yield* run(inside, inside, inside, () => disk.write(path("b"), ""), inside))).toEqual([
        false,
        false,
        true,
        false,
      ]);
      expect((yield* run(ignored, ignored, ignored))[2]).toEqual({
        isError: false,
        text: expect.stringContaining("same result 3 times"),
      });
    },
  );

  scene("takes the user's edit between two commands for a change", {}, function* ({ run, disk, path }) {
    const outcomes = yield* run(bash("make"), bash("make"), () => disk.write(path("a"), ""), bash("make"));
    expect(outcomes.map(({ text }) => text)).toEqual(["", "", ""]);
  });

  scene("ends a run of refusals by any part", { files: { a: "1\n" } }, function* ({ run, warnings }) {
    expect(yield* run(...Array.from({ length: 30 }, () => write("a", "2\n")))).toHaveLength(6);
    expect(warnings).toEqual([
      "The run was ended because the agent was in a loop: one write call was refused 6 times with nothing changed. Send a new prompt to go on.",
    ]);
  });

  it.effect("never stands in the way of what freshness asks for", () =>
    Effect.forEach(
      Array.from({ length: 60 }, (_, seed) => seeded(seed)),
      (random) =>
        play(
          { files: { a: numberedLines(60) }, settings: { loop: { stopAfter: 99 } } },
          function* ({ run, compact, disk, path }) {
            const user = () => disk.write(path("a"), numberedLines(random.pick([1, 60, 61])));
            const past = random.many(14, () =>
              random.pick([
                read("a"),
                read("a"),
                read("a", { limit: 1 }),
                write("a", "1\n"),
                user,
                () => compact(random.below(3)),
              ]),
            );
            yield* run(...past, read("a"), write("a", "the goal\n"));
            expect(disk.text(path("a"))).toBe("the goal\n");
          },
        ),
    ),
  );
});

describe("the pipeline", () => {
  const contract = { "src/MODULE.md": markdown("readonly: [locked.ts]"), "src/locked.ts": "1\n", "src/free.ts": "1\n" };
  const rule = { ".pi/rules/ts.md": markdown('globs: "**/*.ts"\nbeforeWrite: true', "Use tabs.") };

  scene(
    "gives the first refusal: gates, then freshness, then rules",
    { files: { ...contract, ...rule } },
    function* ({ run }) {
      const outcomes = yield* run(write("src/locked.ts", "2"), write("src/free.ts", "2"), write("src/new.ts", "2"));
      expect(outcomes.map(({ text }) => text.split(":")[0])).toEqual(["gate", "edit-guard", "rules"]);
    },
  );

  scene(
    "blocks on a fault of freshness with an existing file, and says how to go on",
    { files: { a: "1\n" } },
    function* ({ run, disk, path, warnings }) {
      disk.intercept = (operation, file) => {
        if (operation === "read" && file === path("a")) throw fileError("Other", file, "i/o error");
      };
      const [existing, again, fresh] = yield* run(write("a", "2\n"), write("a", "3\n"), write("b", "1\n"));
      expect(existing.text).toBe(
        "edit-guard: this call is blocked because it could not be checked: /project/a: i/o error. If that lasts, tell the user, who can switch the check off with /guard off freshness.",
      );
      expect(errors([again, fresh])).toEqual([true, false]);
      expect(warnings).toEqual([expect.stringContaining("/guard off freshness")]);
    },
  );

  scene("blocks on a fault of the gates under a contract only", { files: contract }, function* ({ run, disk, path }) {
    disk.intercept = (operation, file) => {
      if (operation === "read" && file === path("src/MODULE.md")) throw new Error("a defect");
    };
    const [under, outside] = yield* run(write("src/new.txt", ""), write("notes.txt", ""));
    expect([under.text, outside.isError]).toEqual([
      expect.stringMatching(/^gate: .*a defect.*\/guard off gates/),
      false,
    ]);
  });

  scene(
    "lets the work go on past any other fault, with one warning for its cause",
    { files: { a: "1\n", b: "1\n" } },
    function* ({ run, disk, warnings }) {
      disk.intercept = (operation, file) => {
        if (operation === "read" && /^\/project\/[ab]$/.test(file)) throw fileError("Other", file, "i/o error");
      };
      expect(errors(yield* run(read("a"), read("b")))).toEqual([false, false]);
      expect(warnings).toEqual([
        "pi-belay (freshness): the ledger failed, and the work goes on without it: /project/a: i/o error",
      ]);
    },
  );

  scene(
    "judges an edit by the edits before it that the host has not run yet",
    {
      files: { "src/MODULE.md": markdown("visible: [ok]"), "src/a.ts": "const one = 1;\n" },
      settings: { freshness: { enabled: false } },
    },
    function* () {
      const belay = yield* Belay;
      const first = yield* belay.beforeCall({ id: "1", ...edit("src/a.ts", "const one", "export const ok") });
      const second = yield* belay.beforeCall({ id: "2", ...edit("src/a.ts", "ok = 1", "leak = 1") });
      expect([first._tag, second._tag]).toEqual(["Allow", "Block"]);
    },
  );

  scene(
    "logs each decision and its duration, and no content",
    { variables: { PI_EDIT_GUARD_DEBUG: "1" }, files: { a: "SECRET\n" } },
    function* ({ run, disk, agentDirectory }) {
      yield* run(write("a", "SECRET 2\n"), read("a"), bash("echo SECRET"));
      const log = disk.text(`${agentDirectory}/pi-belay/logs/1970-01-01.jsonl`) ?? "";
      expect(
        log
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      ).toContainEqual({
        time: "1970-01-01T00:00:00.000Z",
        part: "freshness",
        step: "check",
        outcome: "block",
        ms: 0,
        call: 1,
        tool: "write",
        path: "/project/a",
      });
      expect(log).not.toContain("SECRET");
    },
  );
});
