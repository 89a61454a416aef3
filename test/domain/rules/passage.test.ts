import { expect, it } from "vitest";
import { Composer, type Passage, splitImports } from "../../../src/domain/rules/passage.ts";
import { seeded } from "../../support/random.ts";

it("finds imports only on lines of their own, outside code", () => {
  const code = "````md\n@in.md\n```\n@still.md\n````\n    @indented.md\nSee @inline.md";
  expect(splitImports(`@a.md\n${code}\n @my\\ b.md `)).toEqual([
    { written: "@a.md", target: "a.md" },
    code,
    { written: " @my\\ b.md ", target: "my b.md" },
  ]);
});

it("loses nothing of a text by splitting it", () => {
  for (let seed = 0; seed < 300; seed++) {
    const { many, pick } = seeded(seed);
    const text = many(20, () => pick(["@a", "\n", "\n", "```", "~~~", " ", "word"])).join("");
    expect(
      splitImports(text)
        .map((piece) => (typeof piece === "string" ? piece : piece.written))
        .join("\n"),
    ).toBe(text);
  }
});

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
