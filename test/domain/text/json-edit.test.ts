import { expect, it } from "@effect/vitest";
import { withJsonValue } from "../../../src/extension/claude/json-edit.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";

const MEMBERS = ['"a": ["x,]", "\\"{"]', '"b" :30.0', '"c": { "d":[ ], "e": "\\u00e9" }', '"f":[1 , [2],{"g":3} ]'];
const SPACES = ["", " ", "\n  ", "\r\n\t", "\n\n    ", "\r  "];

it.prop(
  "gives the value, and taking an addition out again gives the text",
  [many(4, pick(MEMBERS), 1), pick(SPACES), pick(SPACES), pick([{ z: [1] }, { z: { y: "$&" } }])],
  ([members, lead, tail, added]) => {
    const text = `${tail}{${[...new Set(members)].map((member) => lead + member).join(",")}${tail}}${lead}`;
    const value = JSON.parse(text);
    const deeper = { ...value, ...(value.f && { f: [...value.f, added] }), ...added };
    expect(JSON.parse(withJsonValue(text, deeper))).toEqual(deeper);
    expect(withJsonValue(withJsonValue(text, deeper), value)).toBe(text);
  },
  runs(200),
);

it.each([
  ['{\r\n\t"a": [1, 2]\r\n}', { a: [1, 2], b: [3] }, '{\r\n\t"a": [1, 2],\r\n\t"b": [\r\n\t\t3\r\n\t]\r\n}'],
  ["{}\n", { a: 1 }, '{\n  "a": 1\n}\n'],
  ["[1, 2, 3]", [1, 3, 2], "[1, 3,2]"],
  ['{"a":1,"a":2}', { a: 2, b: 3 }, '{"a":2,"b":3}'],
  ['{"a": [1]}', { a: { b: 1 } }, '{"a": {"b":1}}'],
])("changes %j", (text, value, changed) => {
  expect(withJsonValue(text, value)).toBe(changed);
});
