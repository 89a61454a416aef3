import { describe, expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import { difference, splicesBetween } from "../../../src/domain/freshness/difference.ts";
import { linesAimedAt } from "../../../src/domain/freshness/edits.ts";
import { belief, judge } from "../../../src/domain/freshness/judge.ts";
import { GONE, type KnownAt } from "../../../src/domain/freshness/knowledge.ts";
import { type Range, rangesAfter, untouched, without } from "../../../src/domain/freshness/ranges.ts";
import { linesShownByRead, showsWholeFile } from "../../../src/domain/freshness/shown.ts";
import { linesShown, printout } from "../../../src/domain/freshness/verbatim.ts";
import { toBytes } from "../../../src/domain/text/text.ts";
import { numberedLines } from "../../support/calls.ts";
import { below, many, pick, runs } from "../../support/arbitrary.ts";

const covers = (ranges: ReadonlyArray<Range>, line: number) =>
  ranges.some(([first, last]) => first <= line && line <= last);

describe("ranges", () => {
  it.prop(
    "a line is either seen or missing",
    { pairs: many(4, Arbitrary.all([below(25), below(25)])) },
    ({ pairs }) => {
      const seen = pairs.map(([first, last]): Range => [1 + first, last]);
      const gaps = without([[1, 20]], seen);
      for (let line = 1; line <= 25; line++) expect(covers(gaps, line)).toBe(line <= 20 && !covers(seen, line));
    },
    runs(500),
  );

  it.prop(
    "an edit neither reveals nor hides a line that it leaves alone, and a whole view stays whole",
    {
      fates: many(20, pick([["old"], ["old"], ["old"], [], ["new"], ["old", "new"]]), 1),
      pairs: many(3, Arbitrary.all([below(20), below(20)])),
    },
    ({ fates, pairs }) => {
      const before = fates.map((_, index) => `old ${index}\n`);
      const after = fates.flatMap((fate, index) => fate.map((age) => `${age} ${index}\n`));
      const seen = pairs.map(([first, last]): Range => [1 + (first % before.length), 1 + (last % before.length)]);
      const { splices } = difference(before.join(""), after.join(""));
      const moved = rangesAfter(seen, splices);
      for (const [index, line] of after.entries()) {
        if (line.startsWith("old")) expect(covers(moved, index + 1)).toBe(covers(seen, before.indexOf(line) + 1));
      }
      expect(without([[1, after.length]], rangesAfter([[1, before.length]], splices))).toEqual([]);
    },
    runs(500),
  );
});

it.prop(
  "splices lead from one text to the other, also where lines repeat",
  { before: many(8, pick(["a\n", "b\n", "\n"])), after: many(8, pick(["a\n", "b\n", "c\n", "\n"])) },
  ({ before, after }) => {
    const lines: Array<string> = [...before];
    let shift = 0;
    for (const [at, removed, added] of splicesBetween(before.join(""), after.join(""))) {
      const start = at - 1 + shift;
      lines.splice(start, removed, ...after.slice(start, start + added));
      shift += added - removed;
    }
    expect([lines, before.length + shift]).toEqual([after, after.length]);
  },
  runs(500),
);

it("finds every line that a change of thousands left alone", () => {
  const before = numberedLines(3000);
  const splices = splicesBetween(before, `top\n${before.replace(/[13579]$/gm, "$& ")}`);
  expect(untouched([[1, 3000]], splices)).toEqual(Array.from({ length: 1500 }, (_, n) => [2 * n + 3, 2 * n + 3]));
});

it("finds the lines of an old text as loosely as an edit does, and wherever it stands", () => {
  const aim = (...oldTexts: Array<string>) => linesAimedAt("one\r\n\u201Ctwo\u201D \r\nthree\r\none\r\n", oldTexts);
  expect([aim("\nthree\n"), aim('"two"\nth')]).toEqual([[[3, 3]], [[2, 3]]]);
  expect(aim("one")?.flat()).toEqual([1, 1, 4, 4]);
  expect(aim("one", "four")).toBeUndefined();
});

describe("the verdict", () => {
  const EDIT = { _tag: "Edit", aim: undefined } as const;
  const WRITE = { _tag: "Write", lines: 9 } as const;
  const known = (id: string, seen: Array<Range>, call = 1) => ({ path: "/a", id, seen, call });

  it("adds up the reads of one content, and no other", () => {
    expect(judge([], "x", EDIT)).toEqual({ _tag: "Unread" });
    expect(judge([known("x", [[1, 4]]), known("x", [[5, 9]])], "x", WRITE)).toEqual({ _tag: "Fresh" });
    expect(judge([known("w", [[1, 4]]), known("x", [[5, 7]])], "x", WRITE)).toEqual({
      _tag: "Partial",
      unread: [
        [1, 4],
        [8, 9],
      ],
    });
  });

  it("calls a file changed that went back to content read earlier", () => {
    expect(judge([known("x", [[1, 1]]), known("y", [[1, 1]], 2)], "x", EDIT)).toMatchObject({
      _tag: "Changed",
      known: { call: 2 },
    });
  });

  it("forgets a read that has left the context, though it was judged with it before", () => {
    const [top, middle, bottom] = [known("x", [[1, 3]]), known("x", [[4, 6]], 2), known("x", [[7, 9]], 3)];
    expect(judge([top, middle, bottom], "x", WRITE)).toEqual({ _tag: "Fresh" });
    expect(judge([top, middle], "x", WRITE)).toEqual({ _tag: "Partial", unread: [[7, 9]] });
    expect(judge([top, bottom], "x", WRITE)).toEqual({ _tag: "Partial", unread: [[4, 6]] });
    expect(judge([middle, bottom], "x", WRITE)).toEqual({ _tag: "Partial", unread: [[1, 3]] });
  });

  it.prop(
    "does not depend on what was judged before",
    {
      results: many(6, Arbitrary.all([pick(["x", "y", GONE]), below(9), pick(["read", "search", "edit", "command"])])),
      contexts: many(4, below(64), 2),
    },
    ({ results, contexts }) => {
      const all = results.map(([id, line, how], call): KnownAt => {
        const from = { id: id === "x" ? "y" : "x", splices: [[1 + line, 1, 1] as const] };
        const more = {
          read: {},
          search: { open: [] },
          edit: { from },
          command: { open: [], from: { ...from, unseen: true as const } },
        };
        return { ...known(id, [[1 + line, 3 + line]], call), ...more[how] };
      });
      const verdicts = (history: ReadonlyArray<KnownAt>) => [
        belief(history),
        ...["x", "y"].flatMap((id) => [judge(history, id, WRITE), judge(history, id, { _tag: "Edit", aim: [[1, 9]] })]),
      ];
      for (const kept of contexts) {
        const history = all.filter((_, index) => (kept >> index) % 2 === 0);
        expect(verdicts(history)).toEqual(verdicts(structuredClone(history)));
      }
    },
    runs(300),
  );
});

describe("what a read showed", () => {
  const shown = (content: string, text: string, more = {}) =>
    linesShownByRead(toBytes(content), { offset: undefined, limit: undefined, text, undisturbed: false, ...more });

  it("is the lines that stand in the result", () => {
    expect(shown("a\r\nb\n", "a\r\nb\n")).toEqual([[1, 2]]);
    expect(
      shown("a\nb\n\nd\n", "b\n\n[3 more lines in file. Use offset=3 to continue.]", { offset: 2, limit: 1 }),
    ).toEqual([[2, 2]]);
    expect(shown("a\n\nc\n", "a\n\n\n[2 more lines in file. Use offset=3 to continue.]", { limit: 2 })).toEqual([
      [1, 2],
    ]);
  });

  it("is nothing for a torn read, a limit of 0, or the place after the last line", () => {
    expect(shown("a\nb\n", "")).toBeUndefined();
    expect(shown("a\nb\n", "a")).toBeUndefined();
    expect(shown("a\n", "", { limit: 0, undisturbed: true })).toBeUndefined();
    expect(shown("a\n", "", { offset: 2, undisturbed: true })).toBeUndefined();
  });

  it.each([
    { label: (number: number) => `${number}| ` },
    { label: (number: number) => `${String(number).padStart(5)}\t` },
    { label: (number: number) => ` ${number}#KT:` },
    { label: (number: number) => `${number}:a3f|` },
    { label: () => "x7Q│" },
  ])("is what stands in the text where another extension labels, masks and cuts lines: %#", ({ label }) => {
    const lines = ["if (a) {", "  key = 1;", "", "  b();", "}", "last"];
    const text = (some: Array<string>) => some.map((line, at) => label(at + 1) + line).join("\n");
    const seen = (some: Array<string>) => shown(`${lines.join("\n")}\n`, text(some), { undisturbed: true });
    expect(seen(lines)).toEqual([[1, 6]]);
    expect(seen(lines.with(1, "  key = *;").slice(0, 5))).toEqual([
      [1, 1],
      [3, 5],
    ]);
  });

  it("shell output shows a file only in whole lines", () => {
    expect(showsWholeFile("== a ==\none\ntwo", "one\r\ntwo\r\n", false)).toBe(true);
    expect(showsWholeFile("1 a.txt\n", "1\n", false)).toBe(false);
    expect(showsWholeFile("one\n", "one\ntwo\n", true)).toBe(false);
    expect(showsWholeFile("onetwo", "one", true)).toBe(true);
  });
});

it.each(["\n", "\r\n", " \n"])("a line's number tells it from its twin, where lines end in %j", (end) => {
  const text = ["\uFEFFtwin", "other", "twin", ""].join(end);
  expect(linesShown(text, [printout(["3:twin"])])).toEqual({ seen: [[3, 3]], open: [] });
});

it.each([
  { output: ["3:return 1;"], open: [[3, 3]] },
  { output: ["if (a) {", "return 1;", "}"], open: [[2, 4]] },
])("lines without their indentation are open to an edit, and too little for a write: $output", ({ output, open }) => {
  expect(linesShown("f() {\n  if (a) {\n    return 1;\n  }\n}\n", [printout(output)])).toEqual({ seen: [], open });
});

it("a diff shows its new side, also with the hunks indented as rtk prints them", () => {
  const output = ["  @@ -1,2 +1,2 @@", "   top", "  -  old", "  +  new", "  +1 -1"];
  expect(linesShown("top\n  new\nrest\n  old\n", [printout(output)]).seen).toContainEqual([1, 2]);
});

it("a diff is small up to 40 changed lines, and never for binary content", () => {
  const change = (count: number) => difference("top\n", `top\n${numberedLines(count)}`).small();
  expect(change(1)).toBe("@@ -1 +1,2 @@\n top\n+line 1");
  expect([typeof change(40), change(41), difference("a\0", "b\0").small()]).toEqual(["string", undefined, undefined]);
});
