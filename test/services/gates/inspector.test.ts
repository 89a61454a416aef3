import { describe, expect, it } from "vitest";
import {
  asAnnotations,
  asJson,
  asText,
  checkRecord,
  type CheckResult,
} from "../../../src/domain/gates/check-output.ts";
import { shortPath } from "../../../src/domain/paths/paths.ts";
import { describeProblem } from "../../../src/domain/text/problem.ts";
import { drive, gated, gatedForReal, realRepository } from "../../support/gates.ts";
import { markdown, writeFiles } from "../../support/scratch.ts";

const name = (path: string) => shortPath("/project", path);
const recordOf = (result: CheckResult) => checkRecord(result, { root: "/project" });
const text = (result: CheckResult) => asText(recordOf(result), (_, plain) => plain).join("\n");
const brief = ({ violations }: CheckResult) =>
  violations.map(({ rule, path, name: what }) => `${rule} ${name(path)} ${what}`);

const code = {
  "src/bank/book.ts": "export let post, rows;\nexport default function open() {}",
  "src/shop/cart.ts": 'import open, { post } from "../bank/book.ts";\nexport let total;',
  "src/shop/cart.test.ts": 'import { rows } from "../bank/book.ts";',
  "src/assets/logo.svg": "",
  "tools/run.ts": 'import * as cart from "../src/shop/cart.ts";\ncart.total;',
};
const files = {
  ...code,
  "src/bank/MODULE.md": markdown("visible: [post, open]\nreadonly: rates.txt"),
  "src/bank/rates.txt": "1",
  "src/shop/MODULE.md": markdown("imports: { deny: fs }"),
};

describe("check", () => {
  it("finds violations and each kind of warning", async () => {
    const project = await gated(
      {
        ...files,
        ".gitignore": "dist",
        "dist/a.js": 'import { rows } from "../src/bank/book.ts";',
        "lib/MODULE.md": markdown("visible: []"),
        "src/door/MODULE.md": markdown('interface: index.ts\nvisible: ghost\nsealed: "*.rs"'),
        "src/shop/bad.ts": 'import "fs";\nimport { rows } from "../bank/book.ts";\nlet a = (;',
      },
      { sourceRoot: "src" },
    );
    expect(text(await project.run(project.inspector.check()))).toMatchInlineSnapshot(`
      "lib/MODULE.md: warning: this lies outside the source root, src, and has no effect; see gates.sourceRoot
      src/door/MODULE.md:3: warning: visible lists what nothing exports: ghost
      src/door/MODULE.md:4: warning: "*.rs" in sealed matches nothing
      src/door/MODULE.md:2: warning: the interface file src/door/index.ts does not exist
      src/shop/bad.ts: warning: did not parse, so some of its exports and imports may not have been seen
      src/bank/book.ts:1: warning: exported, but not in the visible list of src/bank/MODULE.md: rows
      src/shop/bad.ts:1: error: the import fs is refused by "fs" in imports.deny of src/shop/MODULE.md
      src/shop/bad.ts:2: error: the import rows is not in the visible list of src/bank/MODULE.md (post, open)
      Checked 4 files against 3 contracts: 2 violations, 6 warnings."
    `);
  });

  it("names each of two descriptors with the same text", async () => {
    const same = markdown("visible: [a, b]");
    const project = await gated({
      "a/MODULE.md": same,
      "a/a.ts": "export let a;",
      "b/MODULE.md": same,
      "b/b.ts": "export let b;",
    });
    expect((await project.run(project.inspector.check())).findings.map(describeProblem)).toEqual([
      "a/MODULE.md:2: visible lists what nothing exports: b",
      "b/MODULE.md:2: visible lists what nothing exports: a",
    ]);
  });

  it.each([
    ["../bnak", "matches nothing"],
    ["../*/none.ts", "matches nothing"],
    ["./cart.ts", "has no effect: imports inside a module are always free"],
    ["src/bank", "names no known package; for the folder, write ../bank"],
    ["bank", "names no known package; for the folder, write ../bank"],
    ["std::fs", "matches nothing: this module's code writes / between names"],
    ...["../bank/book", "../*/book.ts", "../../dist/a.js", "assets", "pg"].map((entry) => [entry, undefined]),
  ])("says of the entry %s in imports.deny: %s", async (entry, flaw) => {
    const project = await gated({
      ...code,
      ".gitignore": "dist",
      "package.json": '{ "dependencies": { "assets": "1" } }',
      "src/shop/MODULE.md": markdown(`imports: { deny: ["${entry}"] }`),
    });
    expect((await project.run(project.inspector.check())).findings.map(({ message }) => message)).toEqual(
      flaw === undefined ? [] : [`"${entry}" in imports.deny ${flaw}`],
    );
  });

  it("parses only the files that a contract can concern", async () => {
    const project = await gated({ ...code, "src/shop/MODULE.md": files["src/shop/MODULE.md"] });
    await project.run(project.inspector.check());
    expect(project.parsed.map(name)).toEqual(["src/shop/cart.ts"]);
  });

  it("counts a source root that does not exist as an error", async () => {
    const project = await gated({}, { sourceRoot: "scr" });
    expect((await project.run(project.inspector.check())).findings).toEqual([
      { file: "scr", message: "gates.sourceRoot names this directory, which does not exist", isError: true },
    ]);
  });

  it("keeps a hostile name as text in each format", async () => {
    const file = "src/a,b:%\n::error::\u001B[2J.ts";
    const project = await gated({
      ...files,
      "src/bank/book.ts": "export let post, open;",
      [file]: 'import { x } from "./bank/book.ts";',
      "src/shop/cart.ts": "",
    });
    const result = await project.run(project.inspector.check());
    const message = "the import x is not in the visible list of src/bank/MODULE.md (post, open)";
    expect(JSON.parse(asJson(recordOf(result)))).toEqual({
      violations: [{ gate: "import", file, line: 1, name: "x", descriptor: "src/bank/MODULE.md", message }],
      warnings: [],
      files: 4,
    });
    expect(asAnnotations(recordOf(result), "app/")[0]).toBe(
      `::error file=app/src/a%2Cb%3A%25%0A%3A%3Aerror%3A%3A\\u001b[2J.ts,line=1::${message}`,
    );
    expect(text(result).split("\n")[0]).toBe(`src/a,b:%\\n::error::\\u001b[2J.ts:1: error: ${message}`);
  });
});

describe("check since a revision", () => {
  const start = () => gated({ ...files, ".git/HEAD": "", "src/old.ts": 'import { rows } from "./bank/book.ts";' });

  it("judges commits and the working tree by the old contracts, or else by the new ones", async () => {
    const { repository, put, run, inspector } = await start();
    repository.commit("base");
    put({ "src/bank/MODULE.md": markdown("visible: [post, open, fee]"), "src/bank/fee.ts": "export let fee;" });
    repository.commit();
    put({
      "src/bank/rates.txt": null,
      "src/shop/new.ts": 'import "node:fs";',
      "src/old.ts": null,
      "src/moved.ts": 'import { rows } from "./bank/book.ts";',
    });
    const denied = "denied src/shop/new.ts node:fs";
    expect(brief(await run(inspector.check({ base: "base" })))).toEqual([
      "descriptor src/bank/MODULE.md MODULE.md",
      "unlisted src/bank/fee.ts fee",
      "readonly src/bank/rates.txt rates.txt",
      denied,
    ]);
    expect(brief(await run(inspector.check({ base: "base", allowContractChanges: true })))).toEqual([denied]);
  });

  it("keeps the source root that the revision had", async () => {
    const { put, run, inspector } = await gated({ ".git/HEAD": "", "lib/MODULE.md": markdown("readonly: a") });
    put({ "src/new.txt": "", "lib/a": "" });
    expect(brief(await run(inspector.check({ base: "HEAD" })))).toEqual(["readonly lib/a a"]);
  });

  it.each([
    [{ belay: { gates: { exempt: ["src/new.ts"] } } }],
    [{ belay: { gates: { imports: "off" } } }],
    [{ "module-gate": { moduleDescriptorFileName: "OTHER.md" } }],
    [{ "module-gates": { sourceRoot: "tools" } }],
  ])("takes the settings from the revision, and not %j", async (settings) => {
    const { root, layer } = realRepository(files);
    writeFiles(root, {
      "src/new.ts": 'import { rows } from "./bank/book.ts";',
      ".pi/settings.json": JSON.stringify(settings),
    });
    const { run, inspector } = await drive(root, layer);
    const rules = async (isPersons: boolean) =>
      (await run(inspector.check({ base: "HEAD", allowContractChanges: isPersons }))).violations.map(
        ({ rule }) => rule,
      );
    expect([await rules(false), await rules(true)]).toEqual([["settings", "hidden"], []]);
  });

  it("takes the ignore rules from the revision, and sees through a descriptor's link", async () => {
    const { run, inspector, sh } = await gatedForReal({ ...files, "shop.md": files["src/shop/MODULE.md"] });
    sh("ln -sf ../../shop.md src/shop/MODULE.md; git commit -qam link");
    sh(
      `printf 'bank/\\nnew.ts\\n' > .gitignore; echo 'import "fs";' > src/shop/new.ts; echo 2 > src/bank/rates.txt; echo > shop.md`,
    );
    const { violations } = await run(inspector.check({ base: "HEAD" }));
    expect(violations.map(({ rule }) => rule)).toEqual(["descriptor", "readonly", "denied"]);
  });

  it("fails on a revision that does not exist, and outside git", async () => {
    const inside = await start();
    const outside = await gated(files);
    await expect(inside.run(inside.inspector.check({ base: "nope" }))).rejects.toThrow('"nope" names no commit');
    await expect(outside.run(outside.inspector.check({ base: "HEAD" }))).rejects.toThrow("is not in a git repository");
  });
});

it("draws the modules, with violations marked and names kept inside their labels", async () => {
  const project = await gated({
    ...files,
    'src/x"]<b>`/MODULE.md': "",
    "src/shop/bad.ts": 'import "fs";\nimport "yaml";',
  });
  expect((await project.run(project.inspector.graph())).lines).toEqual([
    "flowchart LR",
    '  m0["src/bank"]',
    '  m1["src/shop"]',
    '  m2["src/x#34;#93;#60;b#62;#96;"]',
    '  m3["(in no module)"]',
    '  m4["(package node#58;fs)"]',
    "  m3 --> m1",
    '  m1 -->|"1 violation"| m4',
    "  m1 --> m0",
    "  linkStyle 1 stroke:#d33,stroke-width:3px",
  ]);
});
