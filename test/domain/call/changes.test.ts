import { describe, expect, it } from "@effect/vitest";
import { applyReplacements } from "../../../src/domain/call/loose-match.ts";
import { applyHunks, readPatch } from "../../../src/domain/call/patch-text.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";

const edit = (oldText: string, newText: string, all?: boolean) => ({ oldText, newText, all });

it.each([
  ["a b", [edit("a", "$&$1")], "$&$1 b"],
  ["a a", [edit("a", "b")], undefined],
  ["a a", [edit("a", "b", true)], "b b"],
  ["a", [edit("x", "b"), edit("a", "b")], undefined],
  ["a", [edit("a", "b"), edit("b", "c")], "c"],
  ["a\nb", [edit("a\r\nb", "c\r\nd")], "c\nd"],
  ["\uFEFFa\r\nb\r\n", [edit("a\nb", "c\nd")], "\uFEFFc\r\nd\r\n"],
  ["\u201Cit\u2019s\u201D x", [edit('"it\'s"', "y")], "y x"],
  ["{\n\ta  = 1;\n\tb;\n}", [edit("  a = 1;\n  b;\n", "c;")], "{\nc;\n}"],
  ["f(a)", [edit(" a\n", "b")], "f(b)"],
  ["a", [edit(" ", "b")], undefined],
  ["", [edit("", "new"), edit("new", "newer")], "newer"],
  ["old", [edit("", "new")], undefined],
])("makes replacements in %j (%#)", (text, replacements, result) => {
  expect(applyReplacements(text, replacements)).toBe(result);
});

describe("a patch", () => {
  const lines = [
    "*** Begin Patch",
    "*** Add File: new file.txt",
    "+one",
    "+",
    "  *** Delete File: old.txt",
    "*** Update File: a.txt",
    "*** Move to: b.txt",
    "@@",
    " *** Delete File: only a line of a.txt",
    "-x",
    "*** Update File: c.txt",
    "*** Move to: d.txt",
    "*** End Patch",
  ];

  it.each([
    ["as it is", lines.join("\n")],
    ["with CRLF", lines.join("\r\n")],
    ["in a here-document", `apply_patch <<'EOF'\n${lines.join("\n")}\nEOF\n`],
    ["without its frame", lines.slice(1, -1).join("\n")],
  ])("is read %s", (_, text) => {
    expect(readPatch(text)).toMatchObject([
      { _tag: "Write", path: "new file.txt", content: "one\n\n" },
      { _tag: "Remove", path: "old.txt" },
      { _tag: "Hunks", path: "a.txt", hunks: [{ after: ["*** Delete File: only a line of a.txt"] }] },
      { _tag: "Move", path: "a.txt", to: "b.txt" },
      { _tag: "Move", path: "c.txt", to: "d.txt" },
    ]);
  });

  function patched(text: string, body: ReadonlyArray<string>) {
    const [step] = readPatch(["*** Begin Patch", "*** Update File: a", ...body, "*** End Patch"].join("\n"));
    return step._tag === "Hunks" ? applyHunks(text, step.hunks) : step;
  }

  it.each([
    ["a\nb\na\n", ["-a", "+c"], "c\nb\na\n"],
    ["a\nb\na\n", ["@@ b", "-a", "+c"], "a\nb\nc\n"],
    ["x\na\nb\nx\na\n", ["@@ b", "@@ x", "-a"], "x\na\nb\nx\n"],
    ["a\nb\na\n", ["-a", "+c", "*** End of File"], "a\nb\nc\n"],
    ["a\nb\na", ["@@", "-a", "@@", "-a", "+c"], "b\nc\n"],
    ["a\nb\n", ["@@", "+c", "@@", "-a"], "b\nc\n"],
    ["a\n\nb\n", [" a", "", "-b", ""], "a\n\n"],
    ["  a \u2013 b\r\n", ["-a - b", "+c"], "c\r\n"],
    ["a\n", ["-z"], undefined],
    ["a\n", ["@@ z", "-a"], undefined],
  ])("changes %j by %j", (text, body, result) => {
    expect(patched(text, body)).toBe(result);
  });

  it.prop(
    "that spells out a whole file makes just the file that it means",
    [many(12, pick([" a", " ", "   a", "-a", "-", "+b", "+", "+@@", "-*** End Patch", " *** Add File: x"]))],
    ([tail]) => {
      const body = [" first", ...tail];
      const without = (sign: string) => body.flatMap((line) => (line[0] === sign ? [] : `${line.slice(1)}\n`)).join("");
      expect(patched(without("+"), body)).toBe(without("-"));
    },
    runs(200),
  );
});
