import { afterAll, describe, expect, it } from "@effect/vitest";
import * as Result from "effect/Result";
import { compileGlob } from "../../../src/domain/paths/globs.ts";
import { compileRulePattern } from "../../../src/domain/rules/patterns.ts";
import { selector } from "../../../src/domain/rules/selector.ts";
import { runs, textOf } from "../../support/arbitrary.ts";

const compile = (patterns: Array<string>, anyDepth = false) =>
  patterns.map((pattern) => Result.getOrThrow(compileRulePattern(pattern, anyDepth)));

const selects = (patterns: ReturnType<typeof compile>, path: string) =>
  selector([{ folder: { base: "/base" }, patterns }])(`/base/${path}`).length === 1;

function check(anyDepth: boolean) {
  return (pattern: string, hits: Array<string>, misses: Array<string>) => {
    const patterns = compile([pattern], anyDepth);
    expect([...hits, ...misses].filter((path) => selects(patterns, path))).toEqual(hits);
  };
}

describe("in every dialect", () => {
  const table: Array<[string, Array<string>, Array<string>]> = [
    ["**", ["a", ".env", "a/.b/c"], []],
    ["**/*", ["a", "a/b/c"], []],
    ["**.cs", ["a.cs", "x/y/a.cs"], ["a.css"]],
    ["lib/**.rb", ["lib/a.rb", "lib/x/a.rb"], ["a.rb"]],
    ["/docs**", ["docs/a", "docs-old/x/a"], ["x/docs/a"]],
    ["/*.md", ["a.md"], ["x/a.md"]],
    ["./Makefile", ["Makefile"], ["x/Makefile"]],
    ["docs/", ["docs/a", "docs/x/a"], ["docs", "docs2/a", "x/docs/a"]],
    ["./", ["a", "x/a"], []],
    ["src/ui", ["src/ui", "src/ui/x/a"], ["src/uix/a"]],
    ["src/*", ["src/a"], ["src/x/a"]],
    ["app/(shop)/[id]/*", ["app/(shop)/[id]/a"], ["app/shop/[id]/a", "app/(shop)/x/a"]],
    ["app/[...all]", ["app/[...all]/a"], ["app/x/a"]],
    ["app/[id]/*.[ch]", ["app/[id]/a.c", "app/[id]/a.h"], ["app/[id]/a.o"]],
    [String.raw`app/\[id\]/*`, ["app/[id]/a"], ["app/i/a"]],
    [String.raw`src\**\*.cs`, ["src/a.cs", "src/x/a.cs"], ["a.cs"]],
    [String.raw`.\app\[id]\*`, ["app/[id]/a"], ["app/x/a"]],
    ["**/*.{c, h}", ["a.c", "x/a.h"], ["a.o"]],
    ["**/*.{py}", ["a.py"], ["a.pyc"]],
    ["**/*.(js|ts)", ["a.js", "x/a.ts"], ["a.rs"]],
    ["**/*.@(js|ts)", ["a.js"], ["a.rs"]],
    ["a/** b/*.c", ["a/x", "b/x.c"], ["b/x"]],
    ["a/**;b/**", ["a/x", "b/x"], ["c/x"]],
    ["a/**, b/**", ["a/x", "b/x"], ["c/x"]],
    ["my docs/*.md", ["my docs/a.md"], ["docs/a.md", "my"]],
    ["cafe\u0301/**", ["café/a"], ["cafe/a"]],
  ];
  it.each(table)("%s", check(false));
  it.each(table)("%s, in .mdc and applyTo", check(true));
});

it.each([
  ["*", ["a"], ["x/a"]],
  ["*.ts", ["a.ts", ".a.ts"], ["x/a.ts"]],
  ["Makefile", ["Makefile"], ["x/Makefile"]],
  [".env", [".env"], ["a.env"]],
])("%s stays at the top level", check(false));

it.each([
  ["*", ["a", "x/a"], []],
  ["*.ts", ["a.ts", "x/y/a.ts"], ["a.tsx"]],
  ["*.a *.b", ["x/a.a", "x/a.b"], ["x/a.c"]],
  ["Makefile", ["Makefile", "x/Makefile"], ["x/Makefile.am"]],
  [".tsx", ["x/a.tsx"], ["x/a.ts"]],
])("%s matches at any depth in .mdc and applyTo", check(true));

it("lets an exclusion win wherever it stands, and takes exclusions alone for all other files", () => {
  const kept = (patterns: Array<string>) =>
    ["a/x", "a/out/x", "b/x"].filter((path) => selects(compile(patterns), path));
  expect(kept(["a/**", "!a/out"])).toEqual(["a/x"]);
  expect(kept(["!/a/out/", "a/**"])).toEqual(["a/x"]);
  expect(kept(["!a/out/**"])).toEqual(["a/x", "b/x"]);
  expect(kept([])).toEqual([]);
});

describe("a rule's pattern", () => {
  const parts = ["a", "b.c", "*", "?", "/", "/", "**/", "{a,b}", "{,.c}", "{a/b,*}", "{a,{b,c}}", "[ab]", "\\a", "{a"];
  let hits = 0;
  afterAll(() => expect(hits).toBeGreaterThan(500));

  it.prop(
    "matches every path that the plain glob matches",
    { tail: textOf(4, parts) },
    ({ tail }) => {
      const glob = `a${tail}`;
      const plain = Result.getOrThrow(compileGlob(glob));
      const patterns = compile([glob]);
      for (const path of ["a", "aa", "ab", "a.c", "ab.c", "a/a", "a/b", "aa/b", "a/b.c", "a/a/b", "ac"].filter(plain)) {
        hits++;
        expect(selects(patterns, path), `${glob} on ${path}`).toBe(true);
      }
    },
    runs(1200),
  );
});
