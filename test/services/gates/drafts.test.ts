import { describe, expect, it } from "vitest";
import { shortPath } from "../../../src/domain/paths/paths.ts";
import { gated } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

const name = (path: string) => shortPath("/project", path);
const json = (value: unknown) => JSON.stringify(value);

/** Drafts, and holds that `check` then has nothing to say of the drafts. */
async function drafted(files: Record<string, string>, directories: Array<string> = []) {
  const project = await gated(files);
  const drafts = await project.run(project.inspector.draft({ directories: directories.map(project.path) }));
  const { violations, findings } = await project.run(project.inspector.check());
  expect([...violations, ...findings.filter(({ file }) => file.endsWith("MODULE.md"))]).toEqual([]);
  const byModule = drafts.written.map(({ file, draft }) => ({
    module: name(file).replace("/MODULE.md", ""),
    ...draft,
  }));
  const contracts = Object.fromEntries(
    byModule.map(({ module, limit }) => [module, limit?.key === "interface" ? limit.path : limit?.names]),
  );
  const denials = Object.fromEntries(byModule.map(({ module, deny }) => [module, deny]));
  return { ...project, drafts, contracts, denials };
}

const code = {
  "src/bank/book.ts": "export let post, rows;\nexport default function open() {}",
  "src/shop/cart.ts": 'import open, { post } from "../bank/book.ts";\nexport let total;',
  "src/shop/index.ts": "export let pay;",
  "src/shop/cart.test.ts": 'import { rows } from "../bank/book.ts";',
  "src/assets/logo.svg": "",
  "src/scripts/seed.ts": "",
  "tools/run.ts": 'import * as cart from "../src/shop/cart.ts";\ncart.total;',
};

describe("without a workspace", () => {
  it("exposes what outsiders use of each top folder, and what its entry file offers", async () => {
    const project = await drafted(code);
    expect(project.contracts).toEqual({ "src/bank": ["open", "post"], "src/shop": ["pay", "total"] });
    expect(await project.write("src/bank/fee.ts", "export let fee;")).toBeUndefined();
    expect(await project.write("src/a.ts", 'import { rows } from "./bank/book.ts";')).toContain("exposes list");
  });

  it("limits exports too when strict", async () => {
    const project = await gated(code);
    await project.run(project.inspector.draft({ directories: [], strict: true }));
    expect(await project.write("src/bank/fee.ts", "export let fee;")).toContain("visible list");
  });

  it("lists any name that is imported, however odd, and whether or not we see it exported", async () => {
    const odd = ["a/b", "../c", " d", "true", "1.0", "e, f", "“g”"];
    const { contracts } = await drafted({
      "odd/a.ts": `let x;\nexport { ${odd.map((one) => `x as ${json(one)}`).join()} };`,
      "main.ts": `import { ${odd.map((one, index) => `${json(one)} as x${index}`).join()} } from "./odd/a.ts";
        import built, { later } from "./odd/unbuilt.ts";`,
      "shop/__init__.py": '__version__ = "1"\nfrom .cart import total, _sum\n',
      "shop/cart.py": "total = 1\n_sum = 2\nrows = 3\n",
      "show.py": "from shop import __version__\n",
    });
    expect(contracts).toEqual({ odd: [...odd, "default", "later"].sort(), shop: ["__version__", "total"] });
  });

  it("goes down to the packages of a JVM project", async () => {
    const { contracts } = await drafted({
      "pom.xml": "",
      "src/main/java/module-info.java": "module a {}",
      "src/main/java/com/example/pay/Card.java": "package com.example.pay;\npublic class Card {}",
      "src/main/java/com/example/web/Page.java": "package com.example.web;\nimport com.example.pay.Card;\nclass P {}",
    });
    expect(contracts).toEqual({ "src/main/java/com/example/pay": ["Card"], "src/main/java/com/example/web": [] });
  });

  it("counts Rust's file beside a directory as that module's inside", async () => {
    const project = await drafted({ "src/lib.rs": "mod pay;", "src/pay.rs": "", "src/pay/card.rs": "pub fn a() {}" });
    expect(await project.write("src/pay.rs", "mod card;\npub use card::a;")).toBeUndefined();
    expect(await project.write("src/lib.rs", "mod pay;\nuse pay::card::a;")).toContain("exposes list");
  });

  it("keeps a descriptor in any letter case, and writes nothing if a directory will not do", async () => {
    const { run, inspector, disk, path } = await gated(
      { ...code, "src/bank/module.md": "Mine." },
      { sourceRoot: "src" },
    );
    const before = disk.tree("/project");
    expect((await run(inspector.draft({ directories: [path("src/bank")] }))).kept).toEqual([
      path("src/bank/module.md"),
    ]);
    const { findings } = await run(inspector.draft({ directories: ["src/shop", "tools", "src/none"].map(path) }));
    expect(findings.map(({ file, message }) => `${file}: ${message}`)).toEqual([
      "tools: it lies outside the source root, src; see gates.sourceRoot",
      "src/none: no such directory",
    ]);
    expect(disk.tree("/project")).toEqual(before);
  });

  it("warns where a missing configuration may hide the aliases of today's imports", async () => {
    const fresh = { ...code, "tsconfig.json": json({ extends: "./.svelte-kit/tsconfig.json" }) };
    const { drafts } = await drafted({ ...fresh, "src/a.ts": 'import { rows } from "$bank/book.ts";' });
    expect(drafts.findings).toMatchObject([
      { file: "tsconfig.json", message: expect.stringContaining("may lack the names of 1 import;"), isError: false },
    ]);
    expect((await drafted(fresh)).drafts.findings).toEqual([]);
  });

  it("says so where documentation has the descriptor's name", async () => {
    const { run, inspector } = await gated({ "pay/a.ts": "", "pay/Module.md": "# Module pay" });
    expect(await run(inspector.draft({ directories: [] }))).toMatchObject({
      written: [],
      kept: [],
      findings: [{ file: "pay/Module.md", message: expect.stringContaining("is no descriptor") }],
    });
  });

  it.each([
    ["components.d.ts", "types.d.ts"],
    ["src/routeTree.gen.ts", "src/routeTree.ts"],
    ["src/shop/Cart.stories.tsx", "src/shop/Cart.tsx"],
    ["src/jvmTest/kotlin/a.ts", "src/jvmMain/kotlin/a.ts"],
  ])("lets %s take any name, unlike %s", async (free, bound) => {
    const project = await drafted(code);
    const text = `import { rows } from "./${"../".repeat(free.split("/").length - 1)}src/bank/book.ts";`;
    expect(await project.write(free, text)).toBeUndefined();
    expect(await project.write(bound, text)).toContain("exposes list");
  });

  it("does not free a folder of the visible list above it, nor write into another working tree", async () => {
    const above = await gated({ ...code, "src/MODULE.md": markdown("visible: []") });
    expect((await above.run(above.inspector.draft({ directories: [] }))).written).toEqual([]);
    expect(Object.keys((await drafted({ ...code, "src/shop/.git": "" })).contracts)).toEqual(["src/bank"]);
  });
});

const npm = {
  "package.json": json({ workspaces: ["packages/*", "examples/*"] }),
  "packages/core/package.json": json({ name: "core", main: "dist/index.js" }),
  "packages/core/src/index.ts": "export let open;",
  "packages/ui/package.json": json({ name: "ui", exports: { ".": "./a.ts", "./b": "./b.ts" } }),
  "packages/ui/a.ts": 'import { open } from "core";\nexport let a;',
  "packages/ui/b.ts": "export let b;",
  "examples/one/package.json": json({ name: "one" }),
  "examples/one/index.ts": 'import { a } from "ui";',
  "config/lint.ts": "",
};

describe("in a workspace", () => {
  it("gives interface to a package that is entered by its only entry file", async () => {
    expect((await drafted(npm)).contracts).toEqual({ "packages/core": "src/index.ts", "packages/ui": ["a", "b"] });
    const deep = { "packages/core/src/b.ts": "export let b;", "run.ts": 'import { b } from "./packages/core/src/b";' };
    expect((await drafted({ ...npm, ...deep })).contracts["packages/core"]).toEqual(["b", "open"]);
  });

  it.each([
    ["Cargo.toml", "[workspace]", "Cargo.toml", "src/lib.rs"],
    ["go.work", "use ./libs/a", "go.mod", "a.go"],
    ["pom.xml", "<module>libs</module>", "pom.xml", "src/main/java/A.java"],
    ["settings.gradle", "include 'libs:a'", "notes", "src/commonMain/kotlin/A.kt"],
    ["build.sbt", "val a = crossProject", "notes", "shared/src/main/scala/A.scala"],
    ["build.sbt", "val a = crossProject", "notes", "js-native/src/main/scala/A.scala"],
    ["README", "", "pyproject.toml", "src/a/__init__.py"],
  ])("finds the packages beside a %s", async (file, text, manifest, source) => {
    const members = ["a", "b"].flatMap((one) => [manifest, source].map((path) => [`libs/${one}/${path}`, ""]));
    const { contracts } = await drafted({
      [file]: text,
      "libs/pom.xml": "",
      "jpms/src/main/java/module-info.java": "module a {}",
      ...Object.fromEntries(members),
    });
    expect(Object.keys(contracts)).toEqual(["libs/a", "libs/b"]);
  });

  it.each(["www", "site", "packages/core-bench", "example-app", "cypress", "mocks"])(
    "drafts nothing for %s",
    async (folder) => {
      const { contracts } = await drafted({ ...npm, [`${folder}/package.json`]: "{}", [`${folder}/index.ts`]: "" });
      expect(Object.keys(contracts)).toEqual(["packages/core", "packages/ui"]);
    },
  );

  it("exposes the packages that a Java module exports to everyone", async () => {
    const classes = ["Api", "Old", "Friend", "Deep"].map((one) => {
      const home = one === "Deep" ? "api.deep" : one.toLowerCase();
      return [`a/src/main/java/x/${home.replace(".", "/")}/${one}.java`, `package x.${home};\npublic class ${one} {}`];
    });
    const { contracts } = await drafted({
      "pom.xml": "<module>a</module>",
      "a/src/main/java/module-info.java": "module a { exports x.api; /* exports x.old; */ exports x.friend to b; }",
      ...Object.fromEntries(classes),
    });
    expect(contracts).toEqual({ a: ["Api"] });
  });

  it("drafts the packages beside src, and writes no settings", async () => {
    const project = await drafted({ ...npm, "src/main.ts": "" });
    expect(Object.keys(project.contracts)).toEqual(["packages/core", "packages/ui", "src"]);
    expect(project.disk.text("/project/.pi/settings.json")).toBeUndefined();
    expect(await project.write("src/a.ts", 'import { c } from "../packages/ui/b.ts";')).toContain("exposes list");
  });
});

describe("the direction of dependencies", () => {
  it("denies the siblings that import a module and that it does not import", async () => {
    const { denials } = await drafted({
      "src/a/a.ts": 'import "../b/b.ts";\nimport "../c/c.ts";',
      "src/b/b.ts": 'import type { A } from "../a/a.ts";\nimport "../c/c.ts";',
      "src/c/c.ts": "",
      "src/c/c.test.ts": 'import "../a/a.ts";',
      "src/d/d.ts": "",
    });
    expect(denials).toEqual({ "src/a": [], "src/b": [], "src/c": ["../a", "../b"], "src/d": [] });
    expect((await drafted(npm)).denials).toEqual({ "packages/core": ["../ui"], "packages/ui": [] });
  });

  it("counts Rust's file beside a directory as that module", async () => {
    const { denials } = await drafted({
      "src/lib.rs": "mod a;\nmod b;",
      "src/a.rs": "pub fn one() {}",
      "src/a/x.rs": "use crate::b::y::two;",
      "src/b/mod.rs": "use crate::a::one;",
      "src/b/y.rs": "pub fn two() {}",
    });
    expect(denials).toEqual({ "src/a": [], "src/b": [] });
  });

  it.each(["lib", "utils", "shop-common"])("is all that the shared code in %s gets", async (folder) => {
    const project = await drafted({
      [`src/${folder}/round.ts`]: "export let round, clamp;",
      "src/pay/card.ts": `import { round } from "../${folder}/round.ts";`,
    });
    expect(await project.write("src/pay/fee.ts", `import { clamp } from "../${folder}/round.ts";`)).toBeUndefined();
    expect(await project.write(`src/${folder}/retry.ts`, 'import "../pay/card.ts";')).toContain("imports.deny");
  });

  it("takes a module that many of its siblings import for shared code, whatever its name", async () => {
    const usedBy = async (count: number) => {
      const users = Array.from({ length: count }, (_, n) => [`src/m${n}/a.ts`, 'import { a } from "../kernel/a.ts";']);
      return (await drafted({ "src/kernel/a.ts": "export let a;", ...Object.fromEntries(users) })).contracts[
        "src/kernel"
      ];
    };
    expect([await usedBy(4), await usedBy(5)]).toEqual([["a"], undefined]);
  });

  it.each(["shop", "src/shop", "lib/shop"])(
    "is all that the folders of %s get, if it holds all the code",
    async (top) => {
      const project = await drafted({
        "pyproject.toml": '[tool.setuptools.packages.find]\nwhere = ["lib"]',
        [`${top}/__init__.py`]: "",
        [`${top}/models/user.py`]: "User = Role = 1",
        [`${top}/views/page.py`]: "from shop.models.user import User\nPage = 1",
        [`${top}/tests/helper.py`]: "from shop.views.page import Page",
      });
      expect(Object.entries(project.denials).slice(1)).toEqual([[`${top}/models`, ["../views"]]]);
      expect(await project.write(`${top}/views/role.py`, "from ..models.user import Role")).toBeUndefined();
      expect(await project.write(`${top}/models/role.py`, "from ..views.page import Page")).toContain("imports.deny");
    },
  );
});
