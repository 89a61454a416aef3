import * as Result from "effect/Result";
import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { readFields } from "../../../src/domain/rules/fields.ts";
import { matchesPatterns } from "../../../src/domain/rules/patterns.ts";
import { readRuleFile } from "../../../src/domain/rules/rule-file.ts";
import { type Random, seeded } from "../../support/random.ts";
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
const glob = ({ chance, pick, many }: Random) =>
  `${chance(0.2) ? "!" : ""}${[pick(SEGMENTS), pick(SEGMENTS), ...many(2, () => pick(SEGMENTS))].join("/")}`;

const quoted = (random: Random, text: string) => random.pick([text, `"${text}"`, `'${text}'`]);

const STYLES: Array<(items: Array<string>, random: Random) => string> = [
  (items, random) => ` ${items.map((item) => quoted(random, item)).join(random.pick([",", ", ", " , "]))}`,
  (items) => ` "${items.join(", ")}"`,
  (items, random) => ` [ ${items.map((item) => quoted(random, item)).join(random.pick([",", ",\n  "]))} ]`,
  (items, random) => items.map((item) => `\n  - ${quoted(random, item)}${random.pick(["", " # why"])}`).join(""),
  (items) => items.map((item) => `\n- ${item}`).join(""),
  (items) => ` |${items.map((item) => `\n  ${item}`).join("")}`,
];

it("reads back any list of patterns, in any style, whether or not YAML can read its neighbours", () => {
  for (let seed = 0; seed < 800; seed++) {
    const random = seeded(seed);
    const globs = [glob(random), ...random.many(3, () => glob(random))];
    const list = `${random.pick(["globs", "paths", "applyTo"])}:${random.pick(STYLES)(globs, random)}`;
    const other = random.pick(["description: fine", "description: not: fine", "# comment"]);
    const text = markdown(random.chance(0.5) ? `${other}\n${list}\npriority: 3` : `priority: 3\n${list}\n${other}`);
    expect(Result.getOrThrow(readRuleFile(text, { cursor: false })), text).toMatchObject({
      globs,
      priority: 3,
      warnings: [],
    });
  }
});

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
const noise = ({ many, pick }: Random, most: number) => many(most, () => pick(TOKENS)).join("");
const valuesOf = (text: string) =>
  Object.fromEntries(Result.getOrThrow(readFields({ text, line: 2 })).fields.map(({ key, value }) => [key, value]));

it("agrees with YAML on all that YAML writes, also key by key beside a line that YAML rejects", () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = seeded(seed);
    const word = () => `${noise(random, 6)}x`;
    const data = { description: word(), globs: random.many(3, word), nested: { globs: word() }, priority: seed };
    const text = stringify(data, { lineWidth: 0, collectionStyle: random.pick(["any", "block"] as const) });
    expect(valuesOf(text), text).toEqual(data);
    expect(valuesOf(`broken: *.ts\n${text}`), text).toEqual({ broken: undefined, ...data });
  }
});

it("survives noise, and agrees with YAML wherever YAML can read it", () => {
  let readable = 0;
  for (let seed = 0; seed < 2000; seed++) {
    const text = `globs: ${noise(seeded(seed), 14)}\n`;
    const rule = Result.getOrThrow(readRuleFile(markdown(text), { cursor: seed % 2 === 0 }));
    matchesPatterns(rule.patterns, "a/a.ts");
    for (const { line } of rule.warnings) expect(line, text).toBeLessThanOrEqual(text.split("\n").length + 1);
    const strict = Result.try(() => parse(text, { logLevel: "error" }) as Record<string, unknown>);
    if (Result.isFailure(strict) || Object.keys(strict.success).some((key) => !/^\w+$/.test(key))) continue;
    readable++;
    expect(valuesOf(text), text).toEqual(strict.success);
  }
  expect(readable).toBeGreaterThan(300);
});
