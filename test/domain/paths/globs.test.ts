import { afterAll, describe, expect, it } from "@effect/vitest";
import * as Glob from "effect/Glob";
import * as Result from "effect/Result";
import { compileGlob, globBudget } from "../../../src/domain/paths/globs.ts";
import { many, runs, textOf } from "../../support/arbitrary.ts";

const WORDS = ["a", "bc", "a-b", ".", "/", "/"];
const SIGNS = ["*", "**", "?", "{", "}", ",", "[", "]", "(", ")", "|", "!", "@", "+", "\\", "..", "{a,bc}", "[a-c]"];

describe("a compiled glob", () => {
  let matched = 0;
  afterAll(() => expect(matched).toBeGreaterThan(1000));

  it.prop(
    "matches whatever its plain reading matches",
    { pattern: textOf(6, [...WORDS, ...WORDS, ...WORDS, ...SIGNS]), paths: many(40, textOf(3, WORDS)) },
    ({ pattern, paths }) => {
      const plain = Glob.make(pattern, { dot: true });
      const wanted = paths.filter((path) => Glob.match(plain, path));
      expect(wanted.filter(Result.getOrThrow(compileGlob(pattern)))).toEqual(wanted);
      matched += wanted.length;
    },
    runs(6000),
  );
});

it("takes a range at the end of a longer class for no class of its own", () => {
  expect(["b", "_", "x"].filter(Result.getOrThrow(compileGlob("[_[a-c]")))).toEqual(["b", "_"]);
});

it("shares one budget among the globs of a file, of which a refused glob takes nothing", () => {
  const budget = globBudget();
  const thousand = "{a,b,c,d,e,f,g,h,i,j}".repeat(3) + "x".repeat(50);
  expect([thousand, thousand, thousand, "*.{ts,js}"].map(budget)).toEqual([
    undefined,
    undefined,
    "the braces in this file expand to too many patterns",
    undefined,
  ]);
});
