import * as Glob from "effect/Glob";
import * as Result from "effect/Result";
import { expect, it } from "vitest";
import { compileGlob } from "../../../src/domain/paths/globs.ts";
import { seeded } from "../../support/random.ts";

const WORDS = ["a", "bc", "a-b", ".", "/", "/"];
const SIGNS = ["*", "**", "?", "{", "}", ",", "[", "]", "(", ")", "|", "!", "@", "+", "\\", "..", "{a,bc}", "[a-c]"];

it("matches whatever the plain reading of a glob matches", () => {
  const random = seeded(3);
  let matched = 0;
  for (let round = 0; round < 4000; round++) {
    const pattern = random.many(6, () => random.pick(random.chance(0.5) ? WORDS : SIGNS)).join("");
    const [plain, ours] = [Glob.make(pattern, { dot: true }), Result.getOrThrow(compileGlob(pattern))];
    const paths = Array.from({ length: 20 }, () => random.many(3, () => random.pick(WORDS)).join(""));
    const wanted = paths.filter((path) => Glob.match(plain, path));
    expect(wanted.filter(ours), pattern).toEqual(wanted);
    matched += wanted.length;
  }
  expect(matched).toBeGreaterThan(1000);
});
