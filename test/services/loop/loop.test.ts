import { describe, expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import { below, many, pick, runs } from "../../support/arbitrary.ts";
import { bash, call, numberedLines, read, write } from "../../support/calls.ts";
import { errors, play, scene } from "../../support/scene.ts";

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

  it.effect.prop(
    "never stands in the way of what freshness asks for",
    { past: many(14, Arbitrary.all([pick(["read", "read", "peek", "write", "user", "compact"]), below(3)])) },
    ({ past }) =>
      play(
        { files: { a: numberedLines(60) }, settings: { loop: { stopAfter: 99 } } },
        function* ({ run, compact, disk, path }) {
          const steps = past.map(
            ([kind, n]) =>
              ({
                read: read("a"),
                peek: read("a", { limit: 1 }),
                write: write("a", "1\n"),
                user: () => disk.write(path("a"), numberedLines([1, 60, 61][n])),
                compact: () => compact(n),
              })[kind],
          );
          yield* run(...steps, read("a"), write("a", "the goal\n"));
          expect(disk.text(path("a"))).toBe("the goal\n");
        },
      ),
    runs(80),
  );
});
