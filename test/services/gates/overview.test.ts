import { expect, it } from "vitest";
import { gated } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

const files = {
  "src/MODULE.md": markdown("imports: { deny: [fs] }\nsealed: bank/api.ts"),
  "src/bank/MODULE.md": markdown("readonly: [rates.json, old*]\nvisible: [post, gone, sub/post]\nreadonIy: a"),
  "src/bank/api.ts": 'export * from "./book.ts";',
  "src/bank/book.ts": "export let post; // gone",
  "src/bank/rates.json": "{}",
  "lib/MODULE.md": markdown("visible: []"),
};

it("is silent, and adds nothing to the prompt, without contracts", async () => {
  const { run, gates, warnings } = await gated({ "docs/module.md": "# Not a contract" });
  await run(gates.start);
  expect([await run(gates.promptSection), await run(gates.summary), warnings]).toEqual([undefined, "no contracts", []]);
  expect(await run(gates.report())).toEqual(["No contracts in the project. Write a MODULE.md, or run /gates init."]);
});

it("keeps the prompt section the same while contracts change, and parses nothing for it", async () => {
  const { run, gates, put, parsed } = await gated(
    { "src/a/api.md": markdown("visible: [a]") },
    { descriptorFileName: "API.md" },
  );
  const section = await run(gates.promptSection);
  expect(section).toMatch(/API\.md.*rethink the design/s);
  put({ "src/a/api.md": null, "src/b/API.md": markdown("readonly: x") });
  expect([await run(gates.promptSection), parsed]).toEqual([section, []]);
  put({ "src/b/API.md": null });
  expect(await run(gates.promptSection)).toBeUndefined();
  const off = await gated(files, { systemPrompt: false });
  expect(await off.run(off.gates.promptSection)).toBeUndefined();
});

it("tells of each problem once, also of one that comes later", async () => {
  const project = await gated(files);
  await project.run(project.gates.start);
  await project.check("src/bank/x.txt");
  project.put({ "src/MODULE.md": "---\nvisible: []\n" });
  await project.check("src/bank/x.txt");
  await project.check("src/bank/y.txt");
  expect(project.warnings).toEqual([
    'gate: src/bank/MODULE.md:4: unknown key "readonIy"; the nearest valid one is "readonly"',
    "gate: src/bank/MODULE.md:3: visible lists what nothing exports: gone, sub/post",
    "gate: src/MODULE.md:1: the frontmatter has no closing ---; its last readable version stays in force",
  ]);
});

it("gathers many problems in one short notice", async () => {
  const project = await gated(
    Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`src/m${n}/MODULE.md`, markdown("a: [")])),
  );
  await project.run(project.gates.start);
  expect(project.warnings).toEqual([
    expect.stringMatching(/^gate: 200 problems.*\n(?: {2}src.*\n){8} {2}and 192 more: see \/gates$/),
  ]);
});

it("reports the contracts and their problems", async () => {
  const { run, gates, check } = await gated(files, { sourceRoot: "src" });
  expect((await run(gates.report())).join("\n")).toMatchInlineSnapshot(`
    "2 contracts in src (shell: report, imports: check)

    src/MODULE.md
      sealed     bank/api.ts
      deny       fs

    src/bank/MODULE.md
      readonly   rates.json, old*
      visible    post, gone, sub/post

    4 problems:
    - src/bank/MODULE.md:4: unknown key "readonIy"; the nearest valid one is
      "readonly"
    - lib/MODULE.md: this lies outside the source root, src, and has no effect;
      see gates.sourceRoot
    - src/bank/MODULE.md:3: visible lists what nothing exports: gone, sub/post
    - src/bank/MODULE.md:2: "old*" in readonly matches nothing"
  `);
  await check("src/bank/rates.json");
  expect(await run(gates.summary)).toBe("2 contracts, 1 refusal, 0 breaches, 1 problem");
});

it("explains a path", async () => {
  const { run, gates } = await gated(files, { sourceRoot: "src" });
  const explained = await Promise.all(
    ["src/bank/api.ts", "src/bank/rates.json", "src/bank", "src/a.test.ts", "lib/a.ts"].map((path) =>
      run(gates.report(path)),
    ),
  );
  expect(explained.map((lines) => lines.join("\n")).join("\n\n")).toMatchInlineSnapshot(`
    "src/bank/api.ts
      module     src/bank/MODULE.md, inside src/MODULE.md
      changes    allowed
      exports    none may be added: sealed by src/MODULE.md
      outsiders  of src/bank may import post, gone (src/bank/MODULE.md)
      imports    never fs (src/MODULE.md)

    1 problem:
    - src/bank/MODULE.md:4: unknown key "readonIy"; the nearest valid one is
      "readonly"

    src/bank/rates.json
      module     src/bank/MODULE.md, inside src/MODULE.md
      changes    refused: readonly by the entry "rates.json" of
                 src/bank/MODULE.md

    1 problem:
    - src/bank/MODULE.md:4: unknown key "readonIy"; the nearest valid one is
      "readonly"

    src/bank
      module     src/bank/MODULE.md, inside src/MODULE.md
      changes    allowed
      readonly   rates.json, old* (src/bank/MODULE.md)
      exports    may add post, gone, sub/post (visible in src/bank/MODULE.md)
      outsiders  of src/bank may import post, gone (src/bank/MODULE.md)
      imports    never fs (src/MODULE.md)

    1 problem:
    - src/bank/MODULE.md:4: unknown key "readonIy"; the nearest valid one is
      "readonly"

    src/a.test.ts
      module     src/MODULE.md
      changes    allowed
      exports    free, as are its imports (gates.exempt)

    lib/a.ts lies outside the source root, src, so no contract covers it. What
    it imports from a module must be open to it."
  `);
});

it("parses few files for a listed name that nothing exports, however many mention it", async () => {
  const users = Array.from({ length: 60 }, (_, n) => [`src/a/f${n}.ts`, "let a: Token;"]);
  const project = await gated({ ...Object.fromEntries(users), "src/b/MODULE.md": markdown("exposes: [Token]") });
  await project.run(project.gates.start);
  expect([project.parsed, project.warnings]).toEqual([
    [],
    ["gate: src/b/MODULE.md:2: exposes lists what nothing exports: Token"],
  ]);
  project.put({ "src/a/MODULE.md": markdown("visible: [Token]") });
  await project.run(project.gates.report());
  expect(project.parsed).toHaveLength(20);
});

it("does not report a name that a build will write", async () => {
  const project = await gated({
    "src/lezer/MODULE.md": markdown("exposes: [Token, parser]"),
    "src/lezer/query.grammar": "@top Query { Token }",
    "src/app.ts": 'import { parser } from "./lezer/built.js";',
  });
  await project.run(project.gates.start);
  expect(project.warnings).toEqual([]);
});
