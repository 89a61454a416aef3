import { describe, expect, it } from "vitest";
import { amend } from "../../../src/domain/gates/amendment.ts";
import { fromBytes, toBytes } from "../../../src/domain/text/text.ts";

const amended = (yaml: string, entry = "b", more = {}) => {
  const bytes = amend(toBytes(`---\n${yaml}\n---\nProse.\n`), { file: "", key: "visible", entry, ...more });
  return bytes && fromBytes(bytes).slice(4, -12);
};

describe("adding an entry", () => {
  it.each([
    ["visible: [a] # why", "visible: [a, b] # why"],
    ["Visible: []", "Visible: [b]"],
    ["visible: [ a, ]", "visible: [ a, b, ]"],
    ["visible: [\n  a # why\n  ]", "visible: [\n  a, # why\n  b\n  ]"],
    ["visible: [\n  a,\n  ]", "visible: [\n  a,\n  b,\n  ]"],
    ["visible:\n  - a # why\n  # next\nsealed: x", "visible:\n  - a # why\n  - b\n  # next\nsealed: x"],
    ["visible:\n- path: a\n  modifier: pub\n\nsealed: x", "visible:\n- path: a\n  modifier: pub\n- b\n\nsealed: x"],
    ["visible: a # why", "visible: [a, b] # why"],
    ["visible: { path: a }", "visible: [{ path: a }, b]"],
    ['visible: "a, c"', 'visible: "a, c, b"'],
    ["visible: |\n  a\n  c\nsealed: x", "visible: |\n  a\n  c\n  b\nsealed: x"],
    ["visible: [a]\nvisible:", "visible: [a, b]\nvisible:"],
    ["visible: [b]", "visible: [b]"],
  ])("to %j", (before, after) => expect(amended(before)).toBe(after));

  it("writes what YAML or a path would misread so that it reads back", () => {
    expect(["null", "*", "a/b", "größe"].map((name) => amended("visible: []", name))).toEqual(
      ['"null"', '"*"', "{ name: a/b }", "größe"].map((item) => `visible: [${item}]`),
    );
    expect(amended("visible: []", "b", { modifier: "pub(crate)" })).toBe(
      "visible: [{ path: b, modifier: pub(crate) }]",
    );
    expect(amended("imports: { allow: zod, deny: x }", "@acme/ui", { key: "imports.allow" })).toBe(
      'imports: { allow: [zod, "@acme/ui"], deny: x }',
    );
  });

  it.each(["visible: &names [a]\nexposes: *names", "exposes: &names [a]\nvisible: *names", "sealed: x", "visible: [a"])(
    "is not done where it would not give just that entry: %j",
    (yaml) => expect(amended(yaml)).toBeUndefined(),
  );
});

it.each([
  ["deny: [a, b, c] # why", "deny: [a, c] # why"],
  ["deny: [a, b]", "deny: [a]"],
  ['deny: ["b"]', "deny: []"],
  ["deny: b # why", "deny: [] # why"],
  ["deny: [\n    a,\n    b,\n    ]", "deny: [\n    a,\n    ]"],
  ["deny:\n    - b\n    - a", "deny:\n    - a"],
  ["deny:\n    - a\n    - b # why", "deny:\n    - a\n    # why"],
  ["deny:\n    - b", "deny:"],
])("removes an entry from %j, and keeps the comments", (before, after) => {
  expect(amended(`imports:\n  ${before}`, "b", { key: "imports.deny", isRemoval: true })).toBe(`imports:\n  ${after}`);
});
