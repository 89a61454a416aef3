import { describe, expect } from "@effect/vitest";
import * as TestClock from "effect/testing/TestClock";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";
import { Belay } from "../../../src/services/pipeline/belay.ts";
import { bash, edit, read, write } from "../../support/calls.ts";
import { errors, scene } from "../../support/scene.ts";
import { markdown } from "../../support/scratch.ts";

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

  for (const shell of ["report", "revert"] as const)
    scene(
      `keeps a breach that may be the user's save, and tells the model to leave it, in the mode ${shell}`,
      { files: contract, settings: { gates: { shell } } },
      function* ({ disk, path, warnings, send }) {
        const belay = yield* Belay;
        yield* belay.beginRun("Run the tests.");
        yield* belay.beforeCall({ id: "tests", ...bash("npm test") });
        yield* TestClock.adjust("3 seconds");
        disk.write(path("src/locked.ts"), "saved\n");
        const { text } = yield* belay.afterCall("tests", { text: "", isError: false });
        expect(text).toMatch(/^gate: .*src\/locked.ts\. It may be the user's own, so leave it as it is\./);
        expect(warnings).toEqual([expect.stringContaining("It may be your own, so it stays")]);
        expect(yield* belay.reminder).toBeUndefined();
        yield* send([read("src/locked.ts")]);
        const [mending] = yield* send([write("src/locked.ts", "1\n")]);
        expect([mending.text, disk.text(path("src/locked.ts"))]).toEqual([
          expect.stringContaining("readonly"),
          "saved\n",
        ]);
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
    "tells causes apart by an error's reason, and not by its words",
    { files: { a: "1\n", b: "1\n", c: "1\n" } },
    function* ({ run, disk, warnings }) {
      const errorAt = {
        "/project/a": fileError("Other", "/project/a", "i/o error"),
        "/project/b": fileError("Other", "/project/b", "the disk is gone"),
        "/project/c": fileError("NoPermission", "/project/c", "i/o error"),
      };
      disk.intercept = (operation, file) => {
        for (const [path, error] of Object.entries(errorAt)) if (operation === "read" && file === path) throw error;
      };
      yield* run(read("a"), read("b"), read("c"));
      expect(warnings).toEqual([expect.stringContaining("/project/a"), expect.stringContaining("/project/c")]);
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
