// Repositories of several projects, and what `check` says where it cannot follow an import.
import { describe, expect, test } from "vitest";
import { shortPath } from "../../../src/domain/paths/paths.ts";
import { gated } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

async function check(files: Record<string, string>) {
  const project = await gated(files);
  const { violations, findings } = await project.run(project.inspector.check());
  return {
    violations: violations.map(({ path, name }) => `${shortPath("/project", path)} ${name}`),
    warnings: findings.map(({ file, message }) => `${file}: ${message}`),
  };
}

const EXPOSES = markdown("exposes: [charge, Card]");
const deny = (name: string) => markdown(`imports: { deny: [${name}] }`);
const crate = (name: string, dependencies = "") => `[package]\nname = "${name}"\n[dependencies]\n${dependencies}`;

describe("the verdict", () => {
  test.each<[string, Record<string, string>, Array<string>]>([
    [
      "what only looks like a member of a namespace is none, and what hides behind an alias is one",
      {
        "src/pay/MODULE.md": EXPOSES,
        "src/pay/index.ts": "export const charge = 1, Card = 2, hidden = 3;",
        "src/shadow.ts": 'import * as pay from "./pay";\npay.charge;\n(pay) => pay.hidden + " pay.other ";',
        "src/alias.ts": 'import * as pay from "./pay";\nconst other = pay;\nother.hidden;',
      },
      ["src/alias.ts hidden"],
    ],
    [
      "a renamed crate is the crate",
      {
        "Cargo.toml": crate("app", 'runtime = { package = "tokio" }'),
        "src/MODULE.md": deny("tokio"),
        "src/lib.rs": "use runtime::spawn;",
      },
      ["src/lib.rs runtime::spawn"],
    ],
    [
      "a facade opens no hidden name",
      {
        "pay/Cargo.toml": crate("pay"),
        "pay/MODULE.md": EXPOSES,
        "pay/src/lib.rs": "pub fn charge() {}\npub struct Card;\npub fn secret() {}",
        "all/Cargo.toml": crate("all", 'pay = { path = "../pay" }'),
        "all/src/lib.rs": "pub use pay as money;",
        "web/Cargo.toml": crate("web", 'all = { path = "../all" }'),
        "web/src/lib.rs": "use all::money::charge;\nfn a() { all::money::secret() }",
      },
      ["web/src/lib.rs secret"],
    ],
    [
      "a file's own macro is no crate",
      {
        "Cargo.toml": crate("app"),
        "src/MODULE.md": markdown("imports: { allow: [std] }"),
        "src/lib.rs": "macro_rules! bail { () => {} }\npub(crate) use bail;",
      },
      [],
    ],
    [
      "a package spread over Gradle modules needs no import",
      {
        "settings.gradle.kts": 'include("core")\ninclude("extra")',
        "core/MODULE.md": EXPOSES,
        "core/src/main/kotlin/shop/Card.kt": "package shop\nclass Card\nclass Secret\nclass Twin\nfun charge() {}",
        "extra/src/main/kotlin/shop/Twin.kt": "package shop\nclass Twin",
        "extra/src/main/kotlin/shop/Use.kt": "package shop\nval all = listOf(Card(), Secret(), Twin())",
      },
      ["extra/src/main/kotlin/shop/Use.kt Secret"],
    ],
    [
      "the parts of a cross-built Scala module are found",
      {
        "build.sbt": "lazy val core = crossProject(JVMPlatform)\nlazy val web = project",
        "core/MODULE.md": EXPOSES,
        "core/shared/src/main/scala/pay/Card.scala": "package pay\nclass Card\nclass Secret\ndef charge = 1",
        "web/src/main/scala/web/Use.scala": "package web\nimport pay.{Card, Secret}",
      },
      ["web/src/main/scala/web/Use.scala Secret"],
    ],
    [
      "Python projects meet each other's contracts, also through importlib",
      {
        "pay/pyproject.toml": '[project]\nname = "pay"',
        "pay/src/pay/MODULE.md": EXPOSES,
        "pay/src/pay/__init__.py": "charge = Card = secret = other = 1",
        "web/pyproject.toml": '[project]\nname = "web"\ndependencies = ["pay"]',
        "web/main.py": 'from pay import charge, secret\nimport importlib\nimportlib.import_module("pay").other',
      },
      ["web/main.py secret", "web/main.py other"],
    ],
    [
      "a folder hides no module of Python's library",
      {
        "app/__init__.py": "",
        "app/main.py": "from logging import getLogger\nfrom json import loads",
        "app/json/__init__.py": "charge = Card = 1",
        "app/json/MODULE.md": EXPOSES,
        "logging/levels.py": "charge = Card = 1",
        "logging/MODULE.md": EXPOSES,
      },
      [],
    ],
    [
      "a dependency may share a namespace package",
      {
        "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["shop-core"]',
        "src/shop/MODULE.md": deny("shop.core"),
        "src/shop/shop.py": "",
        "src/shop/cart/total.py": "from shop.core.money import Sum",
      },
      ["src/shop/cart/total.py shop.core.money.Sum"],
    ],
    [
      "a platform's file stands in for the interface file",
      {
        "src/map/MODULE.md": markdown("interface: index.android.ts"),
        "src/map/index.android.ts": "export const a = 1;",
        "src/map/index.ios.ts": "export const a = 1;",
        "src/map/tiles.ios.ts": "export const b = 1;",
        "src/main.ts": 'import { a } from "./map";\nimport { b } from "./map/tiles";',
      },
      ["src/main.ts b"],
    ],
  ])("%s", async (_, files, violations) => {
    expect(await check(files)).toEqual({ violations, warnings: [] });
  });
});

describe("what cannot be checked", () => {
  const warningsOf = async (files: Record<string, string>) =>
    (await check({ "src/MODULE.md": deny("nothing"), ...files })).warnings;

  test("earns one warning for each cause", async () => {
    const warnings = await warningsOf({
      "tsconfig.json": '{ "extends": "./.nuxt/tsconfig.json" }',
      "src/a.ts": 'import "$icons/one";\nimport "./gone/a";',
      "src/b.ts": 'import "$icons/two";\nimport "./gone/b";',
      "src/c.rb": "",
      "src/d.rb": "",
      "src/web/package.json": "{",
      "src/web/e.ts": "",
    });
    expect(warnings).toEqual([
      "tsconfig.json: cannot find ./.nuxt/tsconfig.json, so aliases set there are not known",
      "src/web/package.json: this is not valid JSON, so its aliases and packages are not known",
      'src/a.ts: "$icons/one" leads to no file and to no declared package, so it may hide a violation (1 more import like it)',
      'src/a.ts: "./gone/a" leads nowhere: src/gone does not exist (1 more import like it)',
      "src/c.rb: Ruby cannot be read, so the exports and imports of this file and 1 more are not checked",
    ]);
  });

  test.each<[string, Record<string, string>]>([
    ["lost", { "src/a.py": "import os, yaml, lost", "requirements.txt": "PyYAML==6" }],
    ["lost::A", { "src/lib.rs": "use std::fs;\nuse md5::B;\nuse lost::A;", "Cargo.toml": crate("app", 'md-5 = "1"') }],
    [
      "x.org/lost",
      { "src/a.go": 'package a\nimport ("fmt"; "x.org/b/c"; "x.org/lost")', "go.mod": "module a\nrequire x.org/b v1" },
    ],
    ["lost.B", { "src/a/A.kt": "package a\nimport lost.B\nimport org.lib.C", "src/b/B.kt": "package lost\nclass B" }],
  ])("names the import %s", async (specifier, files) => {
    expect(await warningsOf(files)).toEqual([expect.stringContaining(`"${specifier}"`)]);
  });

  test("does not include what is declared, built in, or made by a build", async () => {
    const warnings = await warningsOf({
      ".gitignore": "generated",
      "package.json": '{ "devDependencies": { "vue": "3", "@types/estree": "1" } }',
      "scripts/release.rb": "",
      "src/a.ts": ["vue/jsx", "estree", "fs", "bun:test", "$app/state", "./generated/client"]
        .map((specifier) => `import "${specifier}";`)
        .join("\n"),
    });
    expect(warnings).toEqual([]);
  });
});
