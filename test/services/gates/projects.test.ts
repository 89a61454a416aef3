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
const WHOLE_PROJECT = JSON.stringify({ belay: { gates: { sourceRoot: "" } } });
const SECRET = "package pay;\npublic class Secret {}";
const TAKES_SECRET = "package web;\nimport pay.Secret;\nclass Use {}";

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
      "of two copies of a JVM library, the nearer is meant",
      {
        "lib/MODULE.md": markdown("exposes: []"),
        "lib/src/pay/Secret.java": SECRET,
        "android/lib/src/pay/Secret.java": SECRET,
        "android/web/src/web/Use.java": TAKES_SECRET,
        "web/src/web/Use.java": TAKES_SECRET,
      },
      ["web/src/web/Use.java Secret"],
    ],
    [
      "a patched crate is the project's own, under whatever name the root gives it",
      {
        "Cargo.toml": `${crate("app", 'pay = "1"')}\n[patch.crates-io]\npay = { path = "pay" }`,
        ".pi/settings.json": WHOLE_PROJECT,
        "pay/Cargo.toml": crate("pay"),
        "pay/MODULE.md": markdown("exposes: []"),
        "pay/src/lib.rs": "pub fn secret() -> impl Sized + use<> {}",
        "src/lib.rs": "extern crate pay as money;\nmod web;",
        "src/web.rs": "use money::secret;",
      },
      ["src/web.rs secret"],
    ],
    [
      "each bundler's way to load a file counts",
      {
        "src/pay/MODULE.md": markdown("exposes: []"),
        "src/pay/card.ts": "export default class Card {}",
        "src/a.astro": '---\nawait Astro.glob("./pay/*.ts");\n---',
        "src/b.ts": 'import.meta.webpackContext("./pay", { regExp: /\\.ts$/ });',
        "src/c.ts": 'import.meta.webpackContext(".", { recursive: false, regExp: /card/ });',
        "src/d.vue": '<script src="./pay/card.ts"></script>',
        "src/e.ts": 'import { createRequire as make } from "module";\nmake(import.meta.url)("./pay/card").default;',
      },
      ["src/a.astro Card", "src/b.ts Card", "src/d.vue Card", "src/e.ts Card"],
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

  test.each([
    "modules/pay/shared/src/main/scala",
    "libs/pay/src",
    "libs/pay/src/java",
    "java",
    "src/pay/src/main/java",
  ])("a JVM module is found in %s, though no build file spells it out", async (root) => {
    const files = {
      [`${root}/pay/MODULE.md`]: markdown("exposes: []"),
      [`${root}/pay/Secret.java`]: SECRET,
      ".pi/settings.json": WHOLE_PROJECT,
      "apps/web/src/main/java/web/Use.java": TAKES_SECRET,
    };
    expect(await check(files)).toEqual({ violations: ["apps/web/src/main/java/web/Use.java Secret"], warnings: [] });
  });

  test.each([
    ["package.json", '{ "workspaces": ["{apps,packages}/*"] }'],
    ["lerna.json", "{}"],
    ["rush.json", '{ "projects": [{ "projectFolder": "packages/pay" }] }'],
  ])("a workspace may be listed in %s", async (name, list) => {
    const files = {
      [name]: list,
      "packages/pay/MODULE.md": markdown("exposes: []"),
      "packages/pay/package.json": '{ "name": "pay" }',
      "packages/pay/index.js": "export const secret = 1;",
      "apps/web/package.json": '{ "dependencies": { "pay": "^1.0.0" } }',
      "apps/web/main.js": 'import { secret } from "pay";',
    };
    expect(await check(files)).toEqual({ violations: ["apps/web/main.js secret"], warnings: [] });
  });
});

describe("what cannot be checked", () => {
  const warningsOf = async (files: Record<string, string>) =>
    (await check({ "src/MODULE.md": deny("nothing"), ...files })).warnings;

  test("is not the aliases of a tsconfig that lacks a comma", async () => {
    const warnings = await warningsOf({
      "tsconfig.json": '{ // ours\n"include": [] "compilerOptions": { "paths": { "$lib/*": ["./src/*"], } } }',
      "src/a.ts": 'import "$lib/b";',
      "src/b.ts": "",
    });
    expect(warnings).toEqual([
      "tsconfig.json: this is not valid JSON, so some of its aliases and packages may be missed",
    ]);
  });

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
      "src/web/package.json: this is not valid JSON, so some of its aliases and packages may be missed",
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
    ["pay.Secret", { "src/web/Use.java": TAKES_SECRET, "odd/place/Secret.java": SECRET }],
    ["pay", { "src/a.py": "import pay", "requirements.txt": "paypal==1", "lib/pay/__init__.py": "" }],
    [
      "lost::B",
      {
        "Cargo.toml": crate("app"),
        "src/lib.rs": "mod all;\nuse all::*;\nuse inner::A;\nuse lost::B;\nmod tests { use super::*; }",
        "src/all.rs": "pub mod inner { pub struct A; }",
      },
    ],
  ])("names the import %s", async (specifier, files) => {
    expect(await warningsOf(files)).toEqual([expect.stringContaining(`"${specifier}"`)]);
  });

  test("includes what Rust brings in from elsewhere without a `use`", async () => {
    const warnings = await warningsOf({
      "Cargo.toml": crate("app", 'log = "1"\npay = { path = "pay" }'),
      "pay/src/lib.rs": "",
      "src/lib.rs": '#[macro_use]\nextern crate log;\n#[path = "./unix.rs"]\nmod sys;',
      "src/a.rs": '#[path = "../pay/src/lib.rs"]\nmod copy;\ninclude!("sub/b.rs");\n#[macro_use] extern crate pay;',
    });
    expect(warnings).toEqual(
      ["#[path]", "include!", "#[macro_use]"].map(
        (way) => `src/a.rs: ${way} is not followed, so it may hide a violation`,
      ),
    );
  });

  test("does not include what is declared, built in, or made by a build", async () => {
    const warnings = await warningsOf({
      ".gitignore": "generated",
      "package.json": '{ "devDependencies": { "vue": "3", "@types/estree": "1" } }',
      "scripts/release.rb": "",
      "src/logo@2x.png": "",
      "src/a.ts": ["vue/jsx", "estree", "fs", "bun:test", "$app/state", "./generated/client", "./logo.png"]
        .map((specifier) => `import "${specifier}";`)
        .join("\n"),
    });
    expect(warnings).toEqual([]);
  });
});
