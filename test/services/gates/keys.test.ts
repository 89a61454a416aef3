import { describe, expect, it } from "vitest";
import { gated, reasons } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

describe("exposes", () => {
  const start = (contract: string, more = {}) =>
    gated({
      "src/bank/MODULE.md": markdown(contract),
      "src/bank/book.ts": 'export let post, rows;\nexport { post as "a/b", rows as b };',
      ...more,
    });
  const taking = (name: string, file = "book") => `import { ${name} } from "./bank/${file}.ts";`;

  it("limits outsiders, and leaves the inside free", async () => {
    const project = await start("exposes: [post]");
    expect(
      await project.write("src/bank/fee.ts", 'import { rows } from "./book.ts";\nexport let fee;'),
    ).toBeUndefined();
    expect(await project.write("src/a.ts", taking("post"))).toBeUndefined();
    expect(reasons(await project.write("src/b.ts", taking("rows")))).toEqual([
      "src/b.ts:1: the import rows is not in the exposes list of src/bank/MODULE.md (post)",
    ]);
  });

  it("rules imports beside visible, which keeps the exports", async () => {
    const project = await start("exposes: [post]\nvisible: [rows, fee]");
    expect(await project.write("src/bank/fee.ts", "export let fee;")).toBeUndefined();
    expect(await project.write("src/bank/more.ts", "export let post;")).toContain("visible list");
    expect(await project.write("src/a.ts", taking("post"))).toBeUndefined();
    expect(await project.write("src/b.ts", taking("rows"))).toContain("exposes list");
  });

  it("opens a name down to a sub-module for imports alone", async () => {
    const project = await start("exposes: [tax/rate]", {
      "src/bank/tax/MODULE.md": markdown("visible: []"),
      "src/bank/tax/rate.ts": "export let rate;",
    });
    expect(await project.write("src/a.ts", taking("rate", "tax/rate"))).toBeUndefined();
    expect(await project.write("src/bank/tax/again.ts", "export let rate;")).toContain("visible list");
  });

  it("takes a name that looks like a path as it is", async () => {
    const project = await start("exposes: [{ name: a/b }]");
    expect(await project.write("src/a.ts", taking('"a/b" as x'))).toBeUndefined();
    expect(await project.write("src/b.ts", taking("b"))).toContain("exposes list");
  });

  it("is checked, reported and linted", async () => {
    const { run, inspector, gates } = await start("exposes: [post, ghost]", { "src/a.ts": taking("rows") });
    const { violations, findings } = await run(inspector.check());
    expect(violations.map(({ name }) => name)).toEqual(["rows"]);
    expect(findings.map(({ message }) => message)).toEqual(["exposes lists what nothing exports: ghost"]);
    expect(await run(gates.report())).toContain("  exposes    post, ghost");
    expect((await run(gates.report("src/bank/book.ts"))).join("\n")).toMatch(/exports +free\n.*import post, ghost/);
  });
});

describe("generated", () => {
  const start = () =>
    gated({
      ".git/HEAD": "",
      "src/api/MODULE.md": markdown("generated: [client.ts, gen]\nreadonly: gen/keep\nvisible: []"),
      "src/api/client.ts": "",
      "src/api/gen/keep": "",
      "src/api/gen/old/a.ts": "",
    });

  it("refuses a write and a plain write, but no removal", async () => {
    const project = await start();
    expect(await project.write("src/api/gen/new.txt", "")).toContain("run its generator");
    expect(await project.shell("sed -i s/a/b/ src/api/client.ts")).toContain("would change a generated path");
    expect(await project.shell("cp a src/api/client.ts")).toContain("generated");
    expect(await project.shell("rm -r src/api/client.ts src/api/gen/old")).toBeUndefined();
    expect(await project.shell("rm -r src/api/gen")).toContain("readonly");
  });

  it("lets a program write whatever it generates, unless that is readonly", async () => {
    const { sneak, run, inspector } = await start();
    expect(await sneak({ "src/api/client.ts": "export let call;", "src/api/gen/old/a.ts": null })).toBeUndefined();
    expect((await run(inspector.check({ base: "HEAD" }))).violations).toEqual([]);
    expect((await run(inspector.check())).findings).toEqual([]);
    expect(await sneak({ "src/api/gen/keep": "2" })).toContain("readonly");
  });
});

it("reads typographic quotes as quotes", async () => {
  const project = await gated({
    "src/a/MODULE.md": markdown("readonly: [‘*.json’, „b“]\nvisible: “post”\nimports:\n  deny:\n    - “node:fs”"),
  });
  expect(await project.write("src/a/x.json", "")).toContain("readonly");
  expect(await project.write("src/a/b", "")).toContain("readonly");
  expect(await project.write("src/a/x.ts", "export let post;")).toBeUndefined();
  expect(await project.write("src/a/y.ts", 'import "fs";')).toContain("imports.deny");
});
