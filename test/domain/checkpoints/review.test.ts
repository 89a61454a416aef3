import { describe, expect, it } from "@effect/vitest";
import { diffOf } from "../../../src/domain/checkpoints/review/diff.ts";
import { unifiedLines } from "../../../src/domain/checkpoints/review/unified.ts";
import { clashLines } from "../../../src/domain/checkpoints/undo/offer.ts";
import { fitted } from "../../../src/domain/checkpoints/undo/report.ts";
import { below, textOf } from "../../support/arbitrary.ts";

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

it("words a conflict between links whatever their targets are called", () => {
  const link = (target: string) => ({ kind: "link", target }) as const;
  const none = new Uint8Array();
  const sides = { path: "/f", before: link("a"), after: link("b, became c"), oldBytes: none, newBytes: none };
  expect(clashLines([sides])).toEqual(["now a link to a; the old one is a link to b, became c"]);
});
