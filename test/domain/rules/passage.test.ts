import { expect, it } from "@effect/vitest";
import { findImports } from "../../../src/domain/rules/imports.ts";
import { Composer, type Passage } from "../../../src/domain/rules/passage.ts";
import { runs, textOf } from "../../support/arbitrary.ts";

it("cuts a text at the lines that are only an import, outside code", () => {
  const code = "````md\n@in.md\n```\n@still.md\n````\n    @indented.md\nSee @inline.md";
  expect(findImports(`@a.md\n${code}\n @my\\ b.md \n@my c.md`).pieces).toEqual([
    { written: "@a.md", target: "a.md" },
    code,
    { written: " @my\\ b.md ", target: "my b.md" },
    { written: "@my c.md", target: "my c.md" },
  ]);
});

it.each([
  ["See @a.md, @b.md and (@c/d.md).", ["a.md", "b.md", "c/d.md"]],
  ['**@a.md**: read @b.md#part, @c.md\'s end, "@README"!', ["a.md", "b.md", "c.md", "README"]],
  ["- one @a.md\n    - @b.md\n1. @my c.md\n> @d.md", ["a.md", "b.md", "my c.md", "my", "d.md"]],
  ["| api | @a.md|\n# Read [@b.md](b.md)\nIn @my\\ c.md too", ["a.md", "b.md", "my c.md"]],
  ["@a.md and @b.md\n@c.md.", ["a.md", "b.md", "c.md"]],
  ["In @app/(shop)/a.md and @../b.md", ["app/(shop)/a.md", "../b.md"]],
  ["@a.md <!-- why -->\n<!-- no\n@no.md\n--> @b.md <!-- @no.md -->", ["a.md", "b.md"]],
  ["`<!--` opens @a.md, not `see @no.md` or `` ` @no.md ``", ["a.md"]],
  ["me@no.md, x/@no.md, \\@no.md and a lone @", []],
  ["- item\n  ```\n  x @no.md\n  ```\n> ~~~\n> @no.md\n> ~~~\n\nText\n\n    x @no.md\n\tx @no.md", []],
])("finds the paths among the words of %j", (text, mentions) => {
  expect(findImports(text).mentions).toEqual(mentions);
});

it.prop(
  "loses nothing of a text by splitting it",
  { text: textOf(20, ["@a", "\n", "\n", "```", "~~~", " ", "word", "- ", "<!--", "-->"]) },
  ({ text }) => {
    const pieces = findImports(text).pieces.map((piece) => (typeof piece === "string" ? piece : piece.written));
    expect(pieces.join("\n")).toBe(text);
  },
  runs(300),
);

it("composes each text once, and leaves as a line an import that the model has", () => {
  const shared: Passage = { key: "shared", pieces: ["Shared"] };
  const importing = (key: string): Passage => ({
    key,
    pieces: [key, { place: "line", path: "/shared", written: "@shared", imported: shared }],
  });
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
