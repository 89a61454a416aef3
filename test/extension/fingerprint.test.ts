import fs from "node:fs";
import { expect, it } from "vitest";
import { isBuildCurrent, withFingerprint } from "../../src/extension/fingerprint.js";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

function cloneAfter(build: (clone: string) => void): string {
  const clone = scratchDirectory();
  writeFiles(clone, { "src/a/one.ts": "1", "src/two.ts": "2", "package-lock.json": "{}", "dist/bundle.js": "" });
  withFingerprint(clone, () => build(clone));
  return clone;
}

it("a build stays current when its clone is copied, or changes outside what is built", () => {
  const copy = scratchDirectory();
  fs.cpSync(
    cloneAfter(() => {}),
    copy,
    { recursive: true },
  );
  writeFiles(copy, { "docs/page.md": "new", "src/two.ts": "2" });
  expect(isBuildCurrent(copy)).toBe(true);
});

it.for<[string, (clone: string) => void]>([
  ["an edit of the same length", (clone) => writeFiles(clone, { "src/a/one.ts": "3" })],
  ["a new file", (clone) => writeFiles(clone, { "src/a/three.ts": "" })],
  ["a removal", (clone) => fs.rmSync(`${clone}/src/two.ts`)],
  ["a move", (clone) => fs.renameSync(`${clone}/src/a`, `${clone}/src/b`)],
  ["other dependencies", (clone) => writeFiles(clone, { "package-lock.json": "[]" })],
])("a build is out of date after %s, also one made while it ran", ([, change]) => {
  const clone = cloneAfter(() => {});
  change(clone);
  expect([isBuildCurrent(clone), isBuildCurrent(cloneAfter(change))]).toEqual([false, false]);
});

it("a build that failed is not current", () => {
  const clone = scratchDirectory();
  writeFiles(clone, { "src/one.ts": "1", "dist/bundle.js": "" });
  expect(() => withFingerprint(clone, () => JSON.parse("{"))).toThrow(SyntaxError);
  expect(isBuildCurrent(clone)).toBe(false);
});
