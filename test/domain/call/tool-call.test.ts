import { expect, it } from "vitest";
import { type Action, evidentChanges, guardedPath } from "../../../src/domain/call/tool-call.ts";
import { DEFAULTS } from "../../../src/domain/settings/schema.ts";
import { UNREAD_SCRIPT } from "../../../src/domain/shell/script.ts";

it.for([
  ["edit", { path: "a" }, "a"],
  ["edit", { path: 1 }, undefined],
  ["lsp_fix", { path: "a", write: true }, "a"],
  ["lsp_fix", { path: "a" }, undefined],
  ["constructor", { path: "a" }, undefined],
] as const)("%s with %j is guarded at %s", ([tool, input, expected]) => {
  expect(guardedPath(DEFAULTS.freshness.tools, { id: "1", tool, input })).toBe(expected);
});

const target = { path: "/a", named: "/a" };
const script = { ...UNREAD_SCRIPT, writes: [{ path: "/b", kind: "content", by: ">" } as const] };

it.for<[Action, string, unknown]>([
  [{ _tag: "Edit", ...target }, "old", [{ path: "/a", before: "old", after: "new" }]],
  [{ _tag: "Edit", ...target }, "new", []],
  [{ _tag: "Read", ...target }, "old", []],
  [{ _tag: "Shell", command: "", directory: "/", script }, "old", [{ path: "/b" }]],
])("with no record, tells what a call changed (%#)", ([action, before, expected]) => {
  expect(evidentChanges(action, before, [{ path: "/a", id: "new" }])).toEqual(expected);
});
