import { describe, expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import { numberedLines } from "../../../src/domain/checkpoints/browser/cells.ts";
import { NAMED_KEYS, press } from "../../../src/domain/checkpoints/browser/keys.ts";
import * as State from "../../../src/domain/checkpoints/browser/state.ts";
import { view } from "../../../src/domain/checkpoints/browser/view.ts";
import { wantOf } from "../../../src/domain/checkpoints/browser/wants.ts";
import { countsOf, diffOf } from "../../../src/domain/checkpoints/review/diff.ts";
import { type FileChange, fileChanges } from "../../../src/domain/checkpoints/review/files.ts";
import { unifiedLines } from "../../../src/domain/checkpoints/review/unified.ts";
import { readHistory } from "../../support/history.ts";
import { fitted } from "../../../src/domain/checkpoints/undo/report.ts";
import { takenIn } from "../../../src/domain/checkpoints/undo/taken.ts";
import { oneLine } from "../../../src/domain/text/text.ts";
import { below, many, pick, runs, textOf } from "../../support/arbitrary.ts";

const file = (id: string) => ({ kind: "file", id, size: 1, mode: 0o644 }) as const;
const change = { path: "/f", before: file("old"), after: file("new") };
const diff = (oldBytes: Uint8Array, newBytes: Uint8Array) => diffOf({ ...change, oldBytes, newBytes });
const shown = (before: Uint8Array, after: Uint8Array) =>
  [...unifiedLines({ ...change, segments: [change] }, [diff(before, after)], () => "f")].filter(
    (line) => !/^(---|\+\+\+)/.test(line),
  );
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");

describe("a diff", () => {
  it.for([
    [
      "a damaged letter",
      Buffer.from("caf\xE9\n", "latin1"),
      Buffer.from("caf\uFFFD\n"),
      ["@@ -1 +1 @@", String.raw`-caf\xe9`, "+caf\uFFFD"],
    ],
    ["CRLF on both sides", Buffer.from("a\r\n"), Buffer.from("a\r\né\r\n"), ["@@ -1 +1,2 @@", " a", "+é"]],
    ["a changed line end", Buffer.from("a\r\n"), Buffer.from("a\n"), ["@@ -1 +1 @@", String.raw`-a\r`, "+a"]],
    [
      "a new last line",
      Buffer.from(""),
      Buffer.from("a"),
      ["@@ -0,0 +1 @@", "+a", String.raw`\ No newline at end of file`],
    ],
    ["UTF-16", utf16("a\n"), utf16("é\n"), ["@@ -1 +1 @@", "-a", "+é"]],
    ["another encoding", utf16("a\n"), Buffer.from("a\n"), ["f: only its encoding changed"]],
  ] as const)("shows %s", ([, before, after, expected]) => expect(shown(before, after)).toEqual(expected));

  const bytes = textOf(12, ["a", "\n", "\r\n", "\xE9", "\xC3\xA9", "\x1B", "\xEF\xBB\xBF", "\0"]);
  it.prop(
    "of different bytes always shows something, and nothing that moves the cursor",
    { a: bytes, b: bytes },
    ({ a, b }) => {
      const lines = shown(Buffer.from(a, "latin1"), Buffer.from(`${b}x`, "latin1"));
      expect(lines.some((line) => /^(\+|f: binary)/.test(line))).toBe(true);
      expect(lines.join("")).not.toMatch(/\p{Cc}/u);
    },
  );
});

it.prop(
  "a report is cut to the screen, and counts what it left out",
  { rows: below(40), most: below(30) },
  ({ rows, most }) => {
    const paths = Array.from({ length: rows }, (_, row) => `  restore   ${row}`);
    const lines = fitted(["Title", ...paths, "Advice:", "  git reset x"], most, () => 1);
    expect(lines.length).toBeLessThanOrEqual(Math.max(most, 5));
    expect([lines[0], ...lines.slice(-2)]).toEqual(["Title", "Advice:", "  git reset x"]);
    expect(
      lines.filter((line) => paths.includes(line)).length + Number(/and (\d+) more/.exec(lines.join())?.[1] ?? 0),
    ).toBe(rows);
  },
);

describe("the browser", () => {
  const measure = (text: string) => text.length + (text.match(/日/g)?.length ?? 0);
  const words = textOf(60, ["a", " ", "日", "\u001B[2J", "\n", "long-word-"]);
  const overviewOf = (prompts: ReadonlyArray<string>, name: string, left = 0) => {
    const ids = prompts.map((_, n) => `run${n}`);
    const records = prompts.flatMap((prompt, at) => {
      const changes = Array.from({ length: 1 + at * 3 }, (_, n) => ({
        path: `/${n}${name}`,
        after: file(`${at} ${n}`),
      }));
      return [
        { t: "run", at, run: ids[at], prompt } as const,
        { t: "step", at, from: at, run: ids[at], wide: false, changes } as const,
      ];
    });
    const history = readHistory([{ name: "j", records }]);
    return State.overviewOf({
      history,
      taken: takenIn(history),
      conversation: { runs: ids.slice(0, ids.length - left), left: ids },
    });
  };
  function drive(overview: State.Overview, screen: State.Screen, text: string) {
    const diffs = [diff(Buffer.from(""), Buffer.from(text))];
    const loaded = {
      files: new Map(),
      totals: new Map(),
      counts: new Map<FileChange, ReturnType<typeof countsOf>>(),
      diff: undefined as State.Loaded["diff"],
    };
    let browser = State.opened(overview);
    return (key: string) => {
      for (let want = wantOf(browser, loaded, screen); want; want = wantOf(browser, loaded, screen)) {
        if (want._tag === "Files")
          loaded.files.set(State.keyOf(overview, want.row), fileChanges(State.changesOf(overview, want.row)));
        else if ("row" in want) loaded.totals.set(State.keyOf(overview, want.row), { added: 12_345, removed: 67_890 });
        else if (want._tag === "Count") loaded.counts.set(want.file, countsOf(diffs));
        else loaded.diff = { file: want.file, width: screen.width, lines: numberedLines(diffs, screen) };
      }
      const blocks = view({ browser, loaded, screen, now: 0, show: oneLine });
      const step = press(browser, key, loaded, screen);
      browser = {
        ...step.browser,
        sheet: step.action ? { kind: "report", title: oneLine(text), lines: [text], top: 0 } : step.browser.sheet,
      };
      const lines = blocks.flatMap((block) =>
        "diff" in block ? block.diff.map((line) => ` ${line}`) : block.spans.map((span) => span.text).join(""),
      );
      return { lines, action: step.action };
    };
  }

  it.prop(
    "fits any screen after any keys, with nothing that moves the cursor",
    {
      prompts: many(14, words),
      name: words,
      size: Arbitrary.all([pick([80, 200, 40, 20]), pick([20, 46, 8])]),
      keys: many(25, pick([...NAMED_KEYS, "enter", "enter", "n", "p", "u", "o", "r", "x"])),
    },
    ({ prompts, name, size: [width, height], keys }) => {
      const next = drive(overviewOf(prompts, name), { width, height, measure }, `${name}\n`.repeat(30));
      for (const key of keys) {
        const { lines } = next(key);
        expect(lines.length).toBeLessThanOrEqual(height);
        expect(lines.filter((line) => measure(line) > width || /\p{Cc}/u.test(line))).toEqual([]);
      }
    },
    runs(40),
  );

  it.for([
    [["down", "u"], { target: "2" }],
    [["down", "o"], { target: "2", only: true }],
    [["u"], { target: "run2..run2" }],
    [["home", "u"], { target: "1" }],
    [["end", "enter", "enter", "u"], { target: "1", only: true, paths: ["/0f"] }],
    [["enter", "r"], { redo: true }],
  ] as const)("asks after %j for %j", ([keys, request]) => {
    const next = drive(overviewOf(["a", "b", "left"], "f", 1), { width: 80, height: 20, measure }, "");
    expect(keys.map(next).at(-1)?.action).toEqual({ _tag: "Undo", request });
  });
});
