import { describe, expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import { below, many, pick, runs } from "../../support/arbitrary.ts";
import { bash, call, edit, numberedLines, read, type Step, write } from "../../support/calls.ts";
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
    { files: { ".gitignore": "out/\n", "out/CACHEDIR.TAG": "", a: "" } },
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

  scene("counts from a change that fell between the first two repeats", {}, function* ({ run, disk, path }) {
    const look = bash("ls");
    const outcomes = yield* run(bash("make"), look, () => disk.write(path("a"), ""), look, look, look);
    expect(outcomes.map(({ text }) => text !== "")).toEqual([false, false, false, false, true]);
  });

  scene("does not take the agent's earlier edit for a change between repeats", {}, function* ({ run }) {
    const outcomes = yield* run(write("a", ""), bash("ls"), bash("ls"), bash("ls"));
    expect(outcomes[3].text).toContain("same result 3 times");
  });

  scene(
    "asks for a read after four failed edits, and lets that read pass",
    { files: { a: "1\n" } },
    function* ({ run }) {
      const misses = ["w", "x", "y", "z"].map((text) => edit("a", text, "2"));
      const outcomes = yield* run(read("a"), read("a"), ...misses, read("a"));
      expect(outcomes.slice(4).map(({ text }) => text)).toEqual([
        "Not found.",
        "Not found.\nedit-guard: 4 edits of a in a row have failed. Read the lines again, and copy the old text from what the read shows.",
        "1\n",
      ]);
    },
  );

  let format = (): unknown => undefined;
  const others = () => (format(), { text: "", isError: false });
  scene(
    "lets a third read pass where the file is as it was, but the model last heard of another content",
    {
      files: { a: numberedLines(60) },
      settings: { snapshots: { enabled: false } },
      others,
    },
    function* ({ run, disk, path }) {
      format = () => disk.write(path("a"), "line 1\n");
      const putBack = () => disk.write(path("a"), numberedLines(60));
      const outcomes = yield* run(read("a"), read("a"), bash("format"), putBack, read("a"), write("a", "new\n"));
      expect(outcomes.filter(({ isError }) => isError)).toEqual([]);
    },
  );

  scene("ends a run of refusals by any part", { files: { a: "1\n" } }, function* ({ run, warnings }) {
    expect(yield* run(...Array.from({ length: 30 }, () => write("a", "2\n")))).toHaveLength(6);
    expect(warnings).toEqual([
      "The run was ended because the agent was in a loop: one write call was refused 6 times with nothing changed. Send a new prompt to go on.",
    ]);
  });

  it.effect.prop(
    "never stands in the way of what freshness asks for",
    {
      past: many(
        14,
        Arbitrary.all([pick(["read", "read", "peek", "write", "miss", "user", "format", "compact"]), below(3)]),
      ),
      enabled: pick([true, false]),
    },
    ({ past, enabled }) =>
      play(
        { files: { a: numberedLines(60) }, settings: { loop: { stopAfter: 99 }, snapshots: { enabled } }, others },
        function* ({ run, compact, disk, path }) {
          const save = (n: number) => () => disk.write(path("a"), numberedLines([1, 60, 61][n]));
          const steps = past.flatMap(
            ([kind, n]): Array<Step> =>
              ({
                read: [read("a")],
                peek: [read("a", { limit: 1 })],
                write: [write("a", "1\n")],
                miss: [edit("a", `no such line ${n}`, "")],
                user: [save(n)],
                format: [() => (format = save(n)), bash("format")],
                compact: [() => compact(n)],
              })[kind],
          );
          yield* run(...steps, read("a"), write("a", "the goal\n"));
          expect(disk.text(path("a"))).toBe("the goal\n");
        },
      ),
    runs(80),
  );
});

describe("calls that differ, but neither change nor show anything", () => {
  const noticed = (outcomes: ReadonlyArray<{ text: string }>) =>
    outcomes.flatMap(({ text }, index) => (text.includes("edit-guard: your last") ? [index + 1] : []));
  const times = (count: number, make: (index: number) => Step) =>
    Array.from({ length: count }, (_, index) => make(index));
  const answering = (text: (input: Record<string, unknown>) => string) => ({
    others: ({ input }: { input: Record<string, unknown> }) => ({ text: text(input), isError: false }),
  });

  scene(
    "earn a notice at every sixth",
    answering(({ command }) => String(command).slice(5)),
    function* ({ run }) {
      expect(noticed(yield* run(...times(13, (index) => bash(`echo try ${index}`))))).toEqual([6, 12]);
    },
  );

  scene(
    "count from the last new line, and anew after a prompt",
    answering(() => "same"),
    function* ({ run }) {
      const asks = (count: number) => times(count, (index) => call("status", { description: `Try ${index}` }));
      expect(noticed(yield* run(...asks(7)))).toEqual([7]);
      expect(noticed(yield* run(...asks(5)))).toEqual([]);
    },
  );

  scene(
    "are not those that show a line which has left the context",
    answering(() => "same"),
    function* ({ run, compact }) {
      expect(
        noticed(yield* run(...times(8, (id) => call("status", { id })).flatMap((one) => [one, () => compact()]))),
      ).toEqual([]);
    },
  );

  scene("are not commands that act where no look reaches", {}, function* ({ run }) {
    expect(noticed(yield* run(...times(8, (index) => bash(`git add ${index}`))))).toEqual([]);
  });
});
