import { expect, it } from "@effect/vitest";
import * as IgnoreFile from "effect/IgnoreFile";
import * as PathFilter from "effect/PathFilter";
import { compileIgnoreRules } from "../../../src/domain/paths/ignore-rules.ts";
import { pick, runs, textOf } from "../../support/arbitrary.ts";

it("lets the last matching line decide", () => {
  const rules = compileIgnoreRules("\uFEFF*.log\r\n# note\n!keep.log\n/out/\n");
  const verdicts = [
    rules("d/a.log", false),
    rules("keep.log", false),
    rules("out", true),
    rules("out", false),
    rules("d/out", true),
  ];
  expect(verdicts).toEqual([true, false, true, undefined, undefined]);
});

it.prop(
  "agrees with the full matcher, whatever its shortcut looks for",
  {
    line: textOf(5, ["a", "b", ".", "*", "?", "/", "**", "[ab]", "\\a", " ", "\\ ", "!", "]"]),
    first: pick(["a", "b", "!"]),
    rest: textOf(2, ["a", "b", ".", " ", "]"]),
  },
  ({ line, first, rest }) => {
    const name = first + rest;
    expect(compileIgnoreRules(line)(name, false) ?? false).toBe(PathFilter.excludes(IgnoreFile.gitignore(line), name));
  },
  runs(4000),
);
