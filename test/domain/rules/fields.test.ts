import { afterAll, describe, expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import * as Result from "effect/Result";
import { parse, stringify } from "yaml";
import { readFields } from "../../../src/domain/rules/fields.ts";
import { matchesPatterns } from "../../../src/domain/rules/patterns.ts";
import { readRuleFile } from "../../../src/domain/rules/rule-file.ts";
import { below, many, pick, runs, textOf } from "../../support/arbitrary.ts";
import { markdown } from "../../support/scratch.ts";

const SEGMENTS = [
  "**",
  "*",
  "*.ts",
  "src",
  "[id]",
  "(shop)",
  "{a,b}",
  "*.{c,h}",
  "*.[ch]",
  "my docs",
  "@app",
  "C#",
  "é",
];
const anyItem = Arbitrary.all({
  sign: pick(["", "", "", "", "!"]),
  segments: many(4, pick(SEGMENTS), 2),
  quote: pick(["", '"', "'"]),
  remark: pick(["", " # why"]),
}).pipe(
  Arbitrary.map(({ sign, segments, quote, remark }) => {
    const glob = sign + segments.join("/");
    return { glob, quoted: quote + glob + quote, remark };
  }),
);
type Items = ReadonlyArray<Record<"glob" | "quoted" | "remark", string>>;

const inLine = (comma: string) => (items: Items) => ` ${items.map(({ quoted }) => quoted).join(comma)}`;
const inBrackets = (comma: string) => (items: Items) => ` [${inLine(comma)(items)} ]`;

const STYLES: Array<(items: Items) => string> = [
  ...[",", ", ", " , "].map(inLine),
  ...[",", ",\n  "].map(inBrackets),
  (items) => ` "${items.map(({ glob }) => glob).join(", ")}"`,
  (items) => items.map(({ quoted, remark }) => `\n  - ${quoted}${remark}`).join(""),
  (items) => items.map(({ glob }) => `\n- ${glob}`).join(""),
  (items) => ` |${items.map(({ glob }) => `\n  ${glob}`).join("")}`,
];

it.prop(
  "reads back any list of patterns, in any style, whether or not YAML can read its neighbours",
  {
    items: many(4, anyItem, 1),
    key: pick(["globs", "paths", "applyTo"]),
    style: pick(STYLES),
    other: pick(["description: fine", "description: not: fine", "# comment"]),
    isOtherFirst: pick([false, true]),
  },
  ({ items, key, style, other, isOtherFirst }) => {
    const list = `${key}:${style(items)}`;
    const text = markdown(isOtherFirst ? `${other}\n${list}\npriority: 3` : `priority: 3\n${list}\n${other}`);
    expect(Result.getOrThrow(readRuleFile(text, { cursor: false })), text).toMatchObject({
      globs: items.map(({ glob }) => glob),
      priority: 3,
      warnings: [],
    });
  },
  runs(1200),
);

const TOKENS = [
  ...`[]{}"'#,*/\\()|!->&?:@ \n\t`.split(""),
  "\n  ",
  "\n- ",
  ": ",
  "a",
  "true",
  "**",
  "é",
  "\nglobs: ",
  "\npriority: ",
  "\ndescription: ",
];
const word = Arbitrary.map(textOf(6, TOKENS), (noise) => `${noise}x`);
const valuesOf = (text: string) =>
  Object.fromEntries(Result.getOrThrow(readFields({ text, line: 2 })).fields.map(({ key, value }) => [key, value]));

it.prop(
  "agrees with YAML on all that YAML writes, also key by key beside a line that YAML rejects",
  {
    description: word,
    globs: many(3, word),
    inner: word,
    priority: below(300),
    collectionStyle: pick(["any", "block"]),
  },
  ({ inner, collectionStyle, description, globs, priority }) => {
    const data = { description, globs, nested: { globs: inner }, priority };
    const text = stringify(data, { lineWidth: 0, collectionStyle });
    expect(valuesOf(text), text).toEqual(data);
    expect(valuesOf(`broken: *.ts\n${text}`), text).toEqual({ broken: undefined, ...data });
  },
  runs(300),
);

describe("noise", () => {
  let readable = 0;
  afterAll(() => expect(readable).toBeGreaterThan(300));

  it.prop(
    "is survived, and read as YAML reads it wherever YAML can",
    { noise: textOf(14, TOKENS), cursor: pick([false, true]) },
    ({ noise, cursor }) => {
      const text = `globs: ${noise}\n`;
      const rule = Result.getOrThrow(readRuleFile(markdown(text), { cursor }));
      matchesPatterns(rule.patterns, "a/a.ts");
      for (const { line } of rule.warnings) expect(line, text).toBeLessThanOrEqual(text.split("\n").length + 1);
      const strict = Result.try(() => parse(text, { logLevel: "error" }) as Record<string, unknown>);
      if (Result.isFailure(strict) || Object.keys(strict.success).some((key) => !/^\w+$/.test(key))) return;
      if (noise !== "") readable++;
      expect(valuesOf(text), text).toEqual(strict.success);
    },
    runs(2500),
  );
});
