import { expect, it } from "vitest";
import { readDescriptor } from "../../../src/domain/gates/descriptor.ts";
import { type FileSurface, newViolations } from "../../../src/domain/gates/exports.ts";
import { toBytes } from "../../../src/domain/text/text.ts";

const module = { ...readDescriptor(toBytes("---\nvisible: [post]\n---\n")), directory: "/m", file: "/m/MODULE.md" };
const listed = { module, listed: module.contract.visible };
const sealed = { module, listed: undefined };

const version = (exported: Array<string>, denied: Array<string> = [], line = 1): FileSurface => ({
  exports: exported.map((name) => ({ name, modifier: "export", line })),
  violations: denied.map((name) => ({ rule: "denied", path: "/m/a.ts", line, name, module })),
});

it.each([
  ["a listed export", listed, [], version(["post"]), []],
  ["an unlisted export", listed, [], version(["post", "rows"]), ["unlisted rows"]],
  ["an unlisted export that was there", listed, [version(["rows"])], version(["rows"]), []],
  ["exports of several earlier versions", listed, [version(["a"]), version(["b"])], version(["a", "b"]), []],
  ["a listed export in a sealed file", sealed, [], version(["post"]), ["sealed post"]],
  ["an export without a limit", undefined, [], version(["rows"]), []],
  ["a denied import that only moved", undefined, [version([], ["fs"])], version([], ["fs"], 9), []],
  ["another denied import", listed, [version([], ["fs"])], version(["a"], ["fs", "os"]), ["unlisted a", "denied os"]],
])("new violations: %s", (_, limit, had, has, expected) => {
  expect(newViolations("/m/a.ts", limit, had, has).map(({ rule, name }) => `${rule} ${name}`)).toEqual(expected);
});
