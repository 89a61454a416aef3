import { expect, it } from "@effect/vitest";
import { Composer, type Passage, splitImports } from "../../../src/domain/rules/passage.ts";
import { runs, textOf } from "../../support/arbitrary.ts";

it("finds imports only on lines of their own, outside code", () => {
  const code = "````md\n@in.md\n```\n@still.md\n````\n    @indented.md\nSee @inline.md";
  expect(splitImports(`@a.md\n${code}\n @my\\ b.md `)).toEqual([
    { written: "@a.md", target: "a.md" },
    code,
    { written: " @my\\ b.md ", target: "my b.md" },
  ]);
});

it.prop(
  "loses nothing of a text by splitting it",
  { text: textOf(20, ["@a", "\n", "\n", "```", "~~~", " ", "word"]) },
  ({ text }) => {
    const pieces = splitImports(text).map((piece) => (typeof piece === "string" ? piece : piece.written));
    expect(pieces.join("\n")).toBe(text);
  },
  runs(300),
);

it("composes each text once, and leaves as a line an import that the model has", () => {
  const shared: Passage = { key: "shared", pieces: ["Shared"] };
  const importing = (key: string): Passage => ({ key, pieces: [key, { written: "@shared", imported: shared }] });
  const composer = new Composer((key) => key !== "known");
  const passages = [importing("one"), importing("two"), shared, importing("one"), importing("known")];
  expect(passages.map((passage) => composer.compose(passage))).toEqual([
    "one\nShared",
    "two\n@shared",
    undefined,
    undefined,
    undefined,
  ]);
  expect([...composer.keys]).toEqual(["one", "shared", "two"]);
});
