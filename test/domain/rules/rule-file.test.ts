import * as Result from "effect/Result";
import { describe, expect, it } from "vitest";
import { type RuleDialect, readRuleFile } from "../../../src/domain/rules/rule-file.ts";
import { markdown } from "../../support/scratch.ts";

const attempt = (text: string, dialect: RuleDialect = { cursor: false }) => readRuleFile(text, dialect);
const read = (text: string, dialect?: RuleDialect) => Result.getOrThrow(attempt(text, dialect));
const warningsOf = (text: string, dialect?: RuleDialect) =>
  read(text, dialect).warnings.map(({ line, message }) => `${line}: ${message}`);

describe("lists of patterns", () => {
  it.each([
    ["globs: *.go", ["*.go"]],
    ["globs:*.go", ["*.go"]],
    ["GLOBS : *.go,", ["*.go"]],
    ["apply_to: '**'", ["**"]],
    ["paths: lib/*.{c,h},*.mk  # build", ["lib/*.{c,h}", "*.mk"]],
    ['globs: "a,b", *.go', ["a,b", "*.go"]],
    ['globs: "a" "b"', ["a", "b"]],
    ['globs: "*.a,*.b"\ndescription: note: broken', ["*.a", "*.b"]],
    ["globs: “*.a”, `*.b`", ["*.a", "*.b"]],
    ["globs: it's/*, *.b", ["it's/*", "*.b"]],
    ["globs: a/{x, *.b", ["a/{x", "*.b"]],
    ["globs: [**/*.{a,b}, c] # two", ["**/*.{a,b}", "c"]],
    ['globs: [\n"a", # first\n*.b,\n]\n# end', ["a", "*.b"]],
    ['globs: ["a"], ["b"]', ["a", "b"]],
    ['globs: [["a"], "b"]', ["a", "b"]],
    ['globs: "["a", "b"]"', ["a", "b"]],
    [`globs: '["a", "b"]'`, ["a", "b"]],
    ["globs:\n- *.a\n\n# more\n- 'b' # why", ["*.a", "b"]],
    ["globs:\n\t- a\n\t- b", ["a", "b"]],
    ["globs:\n  -a/**\n  * b/**", ["a/**", "b/**"]],
    ["applyTo: |\n  **/*.a,\n  **/*.b", ["**/*.a", "**/*.b"]],
    ["description: d\n globs: *.a", ["*.a"]],
    ["description: >\n  globs: no\nglobs: *.a", ["*.a"]],
    ["shared: &s [a, b]\nglobs: *s", ["a", "b"]],
    ['{ "globs": ["a"] }', ["a"]],
    ["globs: [id]/**", ["[id]/**"]],
    ["globs: [[...all]]/**", ["[[...all]]/**"]],
    ["globs: [a-z]*.[ch]", ["[a-z]*.[ch]"]],
    ["globs: {a,b}/*.c", ["{a,b}/*.c"]],
    ["globs: @types/**", ["@types/**"]],
    ["globs: C#/**", ["C#/**"]],
    ['globs: "a #1/**"', ["a #1/**"]],
  ])("reads %j", (frontmatter, globs) => {
    expect(read(markdown(frontmatter))).toMatchObject({ channel: "globs", globs, warnings: [] });
  });

  it.each([
    ["globs: !out/**", ["!out/**"]],
    ["globs:\n  - a/**\n  - !a/out/**", ["a/**", "!a/out/**"]],
    ["globs:\n  - a/** # don't\n  - !a/out/**", ["a/**", "!a/out/**"]],
    ["globs: [a/**, !b/**]", ["a/**", "!b/**"]],
    ["globs: {a,b}", ["{a,b}"]],
    ["globs: &co/**", ["&co/**"]],
    ["globs: 007", ["007"]],
    ["globs: [1.10, a]", ["1.10", "a"]],
    [String.raw`globs: "src\tools"`, [String.raw`src\tools`]],
    ["globs:\n  Makefile\n  Dockerfile", ["Makefile", "Dockerfile"]],
    ["applyTo: >-\n  *.a\n  *.b", ["*.a", "*.b"]],
    ["globs: a\nglobs: b", ["a", "b"]],
    ["globs: a, b\npaths: [b, c]", ["a", "b", "c"]],
  ])("reads %j as its author meant, where YAML reads something else", (frontmatter, globs) => {
    expect(read(markdown(frontmatter))).toMatchObject({ globs, warnings: [] });
  });

  it.each([
    "globs:",
    "globs: []",
    'globs: ""',
    'globs: [""]',
    "globs: null",
    "globs:\nalwaysApply:\ndescription: a: b",
  ])("takes %j for no patterns", (frontmatter) =>
    expect(read(markdown(frontmatter))).toMatchObject({ channel: "on-demand", warnings: [] }),
  );
});

describe("other keys", () => {
  it.each(["true", '"true"', "True", "yes", "'TRUE' # sure", "true,"])("alwaysApply: %s wins over globs", (value) => {
    expect(read(markdown(`globs: *.a\nalwaysApply: ${value}`))).toMatchObject({ channel: "always", warnings: [] });
  });

  it("reads priority and beforeWrite, and has defaults for them", () => {
    expect(read(markdown('priority: "-08"\nbefore-write: on'))).toMatchObject({ priority: -8, beforeWrite: true });
    expect(read(markdown(""))).toMatchObject({ priority: 100, beforeWrite: undefined });
  });

  it.each([
    ["description: When: deploying", "", "When: deploying"],
    ["description: Follows RFC #12", "", "Follows RFC #12"],
    ["description: Short # note", "", "Short"],
    ["description: [draft] Queues", "", "[draft] Queues"],
    ['description: "Say "no""', "", 'Say "no"'],
    ["description: |\n  One\n  two\nglobs: *", "", "One two"],
    ["description:", "```sh\n# a comment\n```\n## Queues ##\n# Later", "Queues"],
    ["", "Queues\n======", "Queues"],
    ["", "No heading", ""],
  ])("describes %j with the body %j", (frontmatter, body, description) => {
    expect(read(markdown(frontmatter, body)).description).toBe(description);
  });

  it("sends a Claude rule without paths always, if the setting says so", () => {
    expect(read("Text", { cursor: false, unscoped: "always" })).toMatchObject({ channel: "always", warnings: [] });
    expect(read(markdown("paths: a"), { cursor: false, unscoped: "always" }).channel).toBe("globs");
    expect(warningsOf(markdown("description: d"), { cursor: false, unscoped: "on-demand" })).toEqual([
      '1: no paths, so it is on demand; rules.unscopedClaudeRules: "always" loads it as Claude Code does',
    ]);
  });
});

describe("warnings", () => {
  it.each([
    ['x: 1\nglobs: ["a"', "3: in globs, the [ is not closed"],
    ['paths: "a', "2: in paths, a quote is not closed"],
    ["globs:\n  include: a", "2: in globs, the value is neither a pattern nor a list of them"],
    ["globs: true", "2: in globs, the value is neither a pattern nor a list of them"],
    ["globs: *.a alwaysApply: true", "2: in globs, a pattern holds a stray quote or another key"],
    ["globs: bug #1/**", "2: in globs, a # after a space starts a comment; put the pattern in quotes"],
    ["globs: ../a/**", "2: the pattern ../a/** is left out: it leads out of the directory that its rule covers"],
    ["alwaysApply: boolean", '2: alwaysApply must be true or false, not "boolean"'],
    ["alwaysApply: false\nalwaysApply: true", "3: alwaysApply is given twice; this one counts"],
    ["priority: high", '2: priority must be a number, not "high"'],
    ["glob: a", "2: glob is not read; use globs, paths, applyTo or alwaysApply"],
    ['golbs: "*.a"', "2: golbs is not read; use globs, paths, applyTo or alwaysApply"],
    ["trigger: always_on", "2: trigger is not read; use globs, paths, applyTo or alwaysApply"],
    ["globs: *.a\n\n# Title\n\nSome text, and more.", "6: this line is not `key: value`, and is not read"],
    ["globs: caf\uFFFD/**", "2: a character here cannot be read; save the file as UTF-8"],
    ["**/*.a", "2: this line is not `key: value`, and is not read"],
    ["globs:\n---\n---\nglobs: *.a", "4: this block is not read as frontmatter, since it does not open the file"],
  ])("%j", (frontmatter, warning) => expect(warningsOf(markdown(frontmatter))).toEqual([warning]));

  it("lists a file whose frontmatter is missing or open on demand, and says so", () => {
    expect(warningsOf("# Title\n")).toEqual([
      "1: no frontmatter, so it is on demand; add globs or alwaysApply to have it sent",
    ]);
    expect(read("\n---\nglobs: a\nText")).toMatchObject({
      channel: "on-demand",
      warnings: [{ line: 2, message: "the frontmatter has no closing ---" }],
    });
  });
});

describe("limits", () => {
  const refusal = (frontmatter: string) =>
    Result.match(attempt(markdown(frontmatter)), { onFailure: ({ message }) => message, onSuccess: () => undefined });

  it("takes 64 KB of frontmatter and no more", () => {
    const ofSize = (bytes: number) => `description: ${"x".repeat(bytes - 14)}`;
    expect(refusal(ofSize(65_536))).toBeUndefined();
    for (const bytes of [65_537, 1_000_000])
      expect(refusal(ofSize(bytes))).toBe("the frontmatter is larger than 64 KB");
  });

  it("takes 100 aliases and no more, however they multiply", () => {
    const aliases = (count: number) => `a: &a x\nglobs: [${Array(count).fill("*a").join(",")}]`;
    const tower = Array.from({ length: 10 }, (_, i) => `k${i + 1}: &k${i + 1} [${Array(9).fill(`*k${i}`).join(",")}]`);
    expect(refusal(aliases(100))).toBeUndefined();
    for (const frontmatter of [aliases(101), aliases(3000), `k0: &k0 x\n${tower.join("\n")}`]) {
      expect(refusal(frontmatter)).toBe("the frontmatter uses more than 100 YAML aliases");
    }
  });

  it("takes 1,000 expansions of a glob, and past that leaves out only that glob", () => {
    const digits = "{0,1,2,3,4,5,6,7,8,9}";
    expect(read(markdown(`globs: x${digits.repeat(3)}`)).warnings).toEqual([]);
    for (const glob of [`{x,${digits.repeat(3)}}`, digits.repeat(40)]) {
      const { patterns, warnings } = read(markdown(`globs: a, ${glob}`));
      expect(patterns.map(({ written }) => written)).toEqual(["a"]);
      expect(warnings[0]?.message).toMatch(/is left out: its braces expand to more than 1000 patterns$/);
    }
    expect(read(markdown(`globs: "!a, ${digits.repeat(4)}"`)).patterns).toEqual([]);
  });
});
