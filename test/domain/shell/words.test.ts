import { describe, expect, it } from "@effect/vitest";
import { expandBraces } from "../../../src/domain/shell/braces.ts";
import { makeBudget } from "../../../src/domain/shell/budget.ts";
import { readArguments } from "../../../src/domain/shell/options.ts";
import { patternOfWord, unquoted } from "../../../src/domain/shell/words.ts";
import { runs, textOf } from "../../support/arbitrary.ts";

function fields(word: string, variables: Record<string, string> = {}) {
  const pattern = patternOfWord(word, (name) => variables[name], true);
  return pattern === undefined ? undefined : expandBraces(pattern, makeBudget())?.map(unquoted);
}

describe("words", () => {
  it.prop(
    "gives back any text, however it was quoted",
    { text: textOf(12, "a é\t'\"\\$`{},*?[]~(!#".split("")) },
    ({ text }) => {
      const spellings = [
        `'${text.replaceAll("'", "'\\''")}'`,
        `"${text.replace(/["\\$`]/g, "\\$&")}"`,
        `$'${text.replace(/['\\]/g, "\\$&")}'`,
        text.replace(/./g, "\\$&"),
        '"$text"',
      ];
      for (const word of spellings) expect(fields(word, { text }), word).toEqual([text]);
    },
    runs(500),
  );

  it.each(["$x", "a${x}", "${HOME:-a}", "$(ls)", "`ls`", "$@", "$((1))", "~me", "<(ls)", "'open", '"open'])(
    "does not guess %s",
    (word) => {
      expect(fields(word, { HOME: "/home" })).toBeUndefined();
    },
  );

  it.each([
    ["a{b,c{d,e},}f", ["abf", "acdf", "acef", "af"]],
    ["{a,b}{1,2}", ["a1", "a2", "b1", "b2"]],
    ["{09..11}", ["09", "10", "11"]],
    ["{5..1..2}", ["5", "3", "1"]],
    ["{a}{b,c}", ["{a}b", "{a}c"]],
    ["{a,b", ["{a,b"]],
    ["{a','b}", ["{a,b}"]],
  ])("expands %s", (word, expected) => {
    expect(fields(word)).toEqual(expected);
  });
});

describe("options", () => {
  it("reads clusters, values and the end of options", () => {
    const args = ["-abo", "1", "x", "-o2", "--out", "3", "--out=4=5", "-ai.bak", undefined, "--", "-a"];
    const { operands, options } = readArguments(args, { valued: "o out", attached: "i" });
    expect(operands).toEqual(["x", undefined, "-a"]);
    expect(options.map((option) => option.join(":"))).toEqual([
      "a:",
      "b:",
      "o:1",
      "o:2",
      "out:3",
      "out:4=5",
      "a:",
      "i:.bak",
    ]);
  });

  it("leaves a wrapped command its own options", () => {
    expect(readArguments(["-n", "5", "rm", "-n"], { valued: "n", ordered: true }).operands).toEqual(["rm", "-n"]);
  });
});
