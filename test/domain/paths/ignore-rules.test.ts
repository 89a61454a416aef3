import * as IgnoreFile from "effect/IgnoreFile";
import * as PathFilter from "effect/PathFilter";
import { expect, it } from "vitest";
import { compileIgnoreRules } from "../../../src/domain/paths/ignore-rules.ts";
import { seeded } from "../../support/random.ts";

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

it("agrees with the full matcher, whatever its shortcut looks for", () => {
  const random = seeded(1);
  for (let round = 0; round < 3000; round++) {
    const line = random
      .many(5, () => random.pick(["a", "b", ".", "*", "?", "/", "**", "[ab]", "\\a", " ", "\\ ", "!", "]"]))
      .join("");
    const name = `${random.pick(["a", "b", "!"])}${random.many(2, () => random.pick(["a", "b", ".", " ", "]"])).join("")}`;
    const verdict = compileIgnoreRules(line)(name, false) ?? false;
    expect([line, name, verdict]).toEqual([line, name, PathFilter.excludes(IgnoreFile.gitignore(line), name)]);
  }
});
