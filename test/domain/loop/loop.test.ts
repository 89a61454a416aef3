import { expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import { afterRefusal, afterRun, NO_STREAKS, type Finished, type LoopStep } from "../../../src/domain/loop/streaks.ts";
import { callIdentity, withoutTimings } from "../../../src/domain/loop/identity.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";

const limits = { repeats: 3, stopAfter: 6 };
type Event = Partial<Finished> & { change?: "edit" | "other" | undefined };

function play(events: ReadonlyArray<Event>, inContext: (call: number) => boolean = () => true): Array<LoopStep> {
  let history = NO_STREAKS;
  return events.map(({ change, ...given }, index) => {
    const finished = { key: "k", call: index + 1, result: "r", failure: undefined, edited: [], ...given };
    const step = afterRun(history, finished, change, limits, inContext);
    history = step.history;
    return step;
  });
}
const noticed = (steps: ReadonlyArray<LoopStep>) =>
  steps.flatMap(({ notices }, index) => (notices.length > 0 ? [index + 1] : []));

it("calls are identical in any key order, at any depth", () => {
  expect(callIdentity("t", { a: 1, b: [{ c: 1, d: 2 }] })).toBe(callIdentity("t", { b: [{ d: 2, c: 1 }], a: 1 }));
  expect(callIdentity("t", { a: [1, 2] })).not.toBe(callIdentity("t", { a: [2, 1] }));
});

const anyEvent = Arbitrary.all({
  key: pick(["a", "b"]),
  result: pick(["same", "same", "same", "other"]),
  change: pick([...Array<undefined>(9).fill(undefined), "other"]),
});

it.prop(
  "notices exactly the calls that are the third alike since the last change",
  { events: many(30, anyEvent) },
  ({ events }) => {
    const expected = events.flatMap(({ key, result }, index) => {
      const sinceChange = events.slice(
        Math.max(
          0,
          events.slice(0, index + 1).findLastIndex(({ change }) => change),
        ),
        index + 1,
      );
      const lastThree = sinceChange.filter((event) => event.key === key).slice(-3);
      return lastThree.length === 3 && lastThree.every((event) => event.result === result) ? [index + 1] : [];
    });
    expect(noticed(play(events))).toEqual(expected);
  },
  runs(300),
);

it("a result that has left the context does not count", () => {
  expect(noticed(play([{}, {}, {}, {}], (call) => call > 1))).toEqual([4]);
});

it("stops at the twentieth repeat and at the sixth refusal", () => {
  expect(play(Array.from({ length: 20 }, () => ({}))).findIndex(({ stop }) => stop)).toBe(19);
  let history = NO_STREAKS;
  const stops = Array.from({ length: 6 }, () => {
    const step = afterRefusal(history, "k", limits);
    history = step.history;
    return step.stop;
  });
  expect(stops).toEqual([undefined, undefined, undefined, undefined, undefined, "was refused 6 times"]);
});

it("says of each failure after an edit whether its output is the same", () => {
  const fix: Event = { key: "edit", change: "edit" };
  const steps = play([{ failure: "x" }, fix, { failure: "x" }, fix, { failure: "y" }, fix, {}, fix, { failure: "y" }]);
  expect(noticed(steps)).toEqual([3, 5]);
  expect(steps[2]?.notices).toEqual([
    "edit-guard: this command failed at call #1 and still fails after your edits, with the same output. They did not reach the cause: find it before you edit again.",
  ]);
  expect(steps[4]?.notices[0]).toContain("with different output");
  expect(withoutTimings("1 failed in 0.52s (13 ms)")).toBe(withoutTimings("1 failed in 1.7s (9 ms)"));
});

it("a command's own files are no attempt to fix it", () => {
  expect(
    noticed(
      play([
        { failure: "x", change: "edit" },
        { failure: "x", change: "edit" },
      ]),
    ),
  ).toEqual([]);
});

it("notices the second return to one content, also round a cycle of three", () => {
  const through = (contents: string) =>
    noticed(
      play(
        Array.from(contents.slice(1), (after, index) => ({
          change: "edit",
          edited: [{ file: "a.ts", before: contents[index], after }],
        })),
      ),
    );
  expect([through("ABAB"), through("ABABA"), through("ABCABCA")]).toEqual([[], [4], [6]]);
});
