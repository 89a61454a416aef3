import { expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import { callIdentity } from "../../../src/domain/loop/identity.ts";
import {
  afterRefusal,
  afterRun,
  type Finished,
  type LoopStep,
  NO_REPEATS,
  streakAtLimit,
} from "../../../src/domain/loop/streaks.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";

const limits = { repeats: 3, stopAfter: 6 };
const always = () => true;

function play(
  events: ReadonlyArray<Partial<Finished>>,
  inContext: (call: number) => boolean = always,
): Array<LoopStep> {
  let history = NO_REPEATS;
  return events.map((given, index) => {
    const step = afterRun(
      history,
      { key: "k", call: index + 1, result: "r", hasChanged: false, ...given },
      limits,
      inContext,
    );
    history = step.history;
    return step;
  });
}
const noticed = (steps: ReadonlyArray<LoopStep>) => steps.flatMap(({ notice }, index) => (notice ? [index + 1] : []));

it("calls are identical in any key order, at any depth", () => {
  expect(callIdentity("t", { a: 1, b: [{ c: 1, d: 2 }] })).toBe(callIdentity("t", { b: [{ d: 2, c: 1 }], a: 1 }));
  expect(callIdentity("t", { a: [1, 2] })).not.toBe(callIdentity("t", { a: [2, 1] }));
});

it.each([
  [{ command: "make", timeout: 30 }, { command: "make" }, true],
  [{ cmd: "make", timeout_ms: 1, yield_time_ms: 1 }, { cmd: "make", timeoutMs: 2 }, true],
  [{ command: "cd a && CI=1 timeout -k 5 30s make" }, { command: "cd a && CI=1 make" }, true],
  [{ command: "pytest --timeout=30 -x" }, { command: "pytest --timeout 60 -x" }, true],
  [{ command: "grep 'timeout 30 ' a" }, { command: "grep 'timeout 60 ' a" }, false],
  [{ content: "timeout 30 make" }, { content: "timeout 60 make" }, false],
  [{ values: { timeout: 1 } }, { values: { timeout: 2 } }, false],
  [{ title: "Bug", description: "one" }, { title: "Bug", description: "two" }, false],
])("%j and %j are identical: %s", (one, other, isSame) => {
  expect(callIdentity("t", one) === callIdentity("t", other)).toBe(isSame);
});

const anyEvent = Arbitrary.all({
  key: pick(["a", "b"]),
  result: pick([...Array<string>(7).fill("same"), "other"]),
  hasChanged: pick([...Array<boolean>(9).fill(false), true]),
});

it.prop(
  "notices exactly the calls that are the third alike since the last change, or since any call gave another result",
  { events: many(30, anyEvent) },
  ({ events }) => {
    const isChange = events.map(({ key, result, hasChanged }, index) => {
      const earlier = events.slice(0, index).findLast((event) => event.key === key);
      return hasChanged || (earlier !== undefined && earlier.result !== result);
    });
    const expected = events.flatMap(({ key }, index) => {
      const sinceChange = events.slice(Math.max(0, isChange.lastIndexOf(true, index)), index + 1);
      return sinceChange.filter((event) => event.key === key).length >= 3 ? [index + 1] : [];
    });
    expect(noticed(play(events))).toEqual(expected);
  },
  runs(300),
);

it.each([2, 3, 4])("a streak is at a limit of %i exactly when one more call would reach it", (repeats) => {
  const steps = play([{}, {}, {}, {}]);
  const first = (inContext: (call: number) => boolean) =>
    1 + steps.findIndex(({ history }) => streakAtLimit(history, "k", { ...limits, repeats }, inContext));
  expect([first(always), first((call) => call > 1)]).toEqual([repeats - 1, repeats]);
});

it("a result that has left the context does not count", () => {
  expect(noticed(play([{}, {}, {}, {}], (call) => call > 1))).toEqual([4]);
});

it("stops at the twentieth repeat and at the sixth refusal", () => {
  expect(play(Array.from({ length: 20 }, () => ({}))).findIndex(({ stop }) => stop)).toBe(19);
  let history = NO_REPEATS;
  const stops = Array.from({ length: 6 }, () => {
    const step = afterRefusal(history, "k", limits);
    history = step.history;
    return step.stop;
  });
  expect(stops).toEqual([undefined, undefined, undefined, undefined, undefined, "was refused 6 times"]);
});
