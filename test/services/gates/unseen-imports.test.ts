// The rarer ways to take a name. Each gets a verdict, or a warning where it could hide a breach.
import { expect, test } from "vitest";
import { gated } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

const EXPOSES = markdown("exposes: [charge]");
const PAY = {
  "package.json": '{ "dependencies": { "pg": "1" } }',
  "Cargo.toml": '[package]\nname = "shop"',
  "src/lib.rs": "mod pay;",
  "src/pay/MODULE.md": EXPOSES,
  "src/pay/index.js": "export const charge = 1, secret = 2;",
  "src/pay/open.js": "export const charge = 1;",
  "src/pay/old.cjs": "exports.secret = 1;",
  "src/pay/__init__.py": "charge = secret = 1",
  "src/pay/card.py": "secret = 1",
  "src/pay/mod.rs": "pub fn charge() {}\npub fn secret() {}",
  "src/pay/Pay.scala": "package pay\ngiven secret: Int = 1",
  "src/web/MODULE.md": markdown("imports: { deny: [pg] }"),
};

/** The names in violations, and then the warnings. */
async function findings(files: Record<string, string>) {
  const project = await gated(files);
  const result = await project.run(project.inspector.check());
  return [...result.violations.map(({ name }) => name), ...result.findings.map(({ message }) => message)];
}
const inWeb = (ending: string, text: string) => findings({ ...PAY, [`src/web/use.${ending}`]: text });

test.each([
  ["js", '/** @import { charge, secret as s } from "../pay" */', "secret"],
  ["js", '/**\n * @import {\n *   secret,\n * } from "../pay"\n */', "secret"],
  ["js", '/** @import * as pay from "../pay" */\n/** @type {pay.secret} */\nlet a;', "secret"],
  ["js", '/** @param {{ a: Array<import("../pay").secret> }} a */\nexports.f = (a) => a;', "secret"],
  ["vue", '<script>\n/** @type {import("pg").Pool} */\nlet a;\n</script>', "pg"],
  ["svelte", "{#await import(`pg`)}{/await}", "pg"],
  ["ts", '/// <reference types="pg" />', "pg"],
  ["js", '(await import.defer("../pay")).secret;', "secret"],
  ["js", 'require.main.require("pg");', "pg"],
  ["js", 'globalThis.require("../pay").secret;', "secret"],
  ["js", 'host["require"]("pg");', "pg"],
  ["js", 'const load = require;\nload("pg");', "pg"],
  ["js", 'const { require: load } = module;\nload("pg");', "pg"],
  ["js", 'const load = module.require.bind(module);\nload("pg");', "pg"],
  ["js", '(0, require)("pg");', "pg"],
  ["js", 'require.call(null, "pg");', "pg"],
  ["py", 'import pay\ngetattr(pay, "secret", None)', "secret"],
  ["py", 'import pay.card\ngetattr(pay.card, "secret")', "secret"],
  ["py", 'import pay\ndef f(a: "list[pay.secret]"): ...', "secret"],
  ["rs", "cfg_if! { if #[cfg(unix)] { use crate::pay::{charge, secret as s}; } }", "secret"],
])("a verdict in .%s: %s", async (ending, text, name) => {
  expect(await inWeb(ending, text)).toEqual([name]);
});

const NAMESPACE = 'import * as pay from "../pay";\n';

test.each([
  ...["f(pay)", "pay[name]", "x = { pay }", "x = { ...pay }", "const { charge, ...rest } = pay", "this.pay = pay"].map(
    (use) => ["js", NAMESPACE + use],
  ),
  ...["() => pay", "export const p = pay", "for (const key in pay);", "<A b={pay} />"].map((use) => [
    "jsx",
    NAMESPACE + use,
  ]),
  ["js", 'f(require("../pay"))'],
  ["js", 'import old from "../pay/old.cjs";\nf(old)'],
  ["js", 'lazy(() => import("../pay"))'],
  ["js", 'import("../pay").then(f)'],
  ["svelte", '<script>let a;</script>\n{#await import("../pay") then pay}{/await}'],
  ["svelte", `<script>${NAMESPACE}</script>\n<A {...pay} />`],
  ["py", "import pay\nf(pay)"],
  ["py", "import pay\ngetattr(pay, name)"],
  ["py", "import pay\nvars(pay.card)"],
  ["py", "from pay import card\ncard.__dict__"],
  ["py", 'f(import_module("pay"))'],
  ["scala", "package web\nimport pay.given"],
])("a module that is passed on whole in .%s: %s", async (ending, text) => {
  expect(await inWeb(ending!, text!)).toEqual([
    expect.stringMatching(/is passed on whole, so the names taken from src\/pay are unchecked$/),
  ]);
});

test.each([
  ["js", 'import * as open from "../pay/open.js";\nf(open)'],
  ["js", `${NAMESPACE}if (pay && pay.charge) f(a.pay, { pay: 1 }, (pay) => g(pay));`],
  ["js", 'import("../pay");\nawait import("../pay");\nrequire("../pay");'],
  ["js", '/** @example\n * const { secret } = await import("../pay")\n */\n// @import { secret } from "../pay"'],
  ["js", 'options.require("port");'],
  ["js", "import(`./pages/${name}.js`);"],
  ["py", 'try:\n  import pay\nexcept ImportError:\n  pay = None\nif pay is None or hasattr(pay, "a"): f(pay.__file__)'],
])("nothing to say in .%s: %s", async (ending, text) => {
  expect(await inWeb(ending, text)).toEqual([]);
});

test.each([
  ["js", "require(name);"],
  ["js", 'import("../" + name);'],
  ["py", 'import_module(f"plugins.{name}")'],
])("a computed name in .%s: %s", async (ending, text) => {
  expect(await inWeb(ending, text)).toEqual([
    "an import of a computed name is not followed, so it may hide a violation",
  ]);
});

test.each([
  ["pnpm-workspace.yaml", "catalog:\n  db: npm:pg@^8", "catalog:"],
  ["pnpm-workspace.yaml", "catalogs:\n  next:\n    db: npm:pg@^9", "catalog:next"],
  ["package.json", '{ "workspaces": { "catalog": { "db": "npm:pg@8" } } }', "catalog:"],
])("a package that a catalog in %s renames", async (file, text, version) => {
  const web = {
    "src/web/package.json": JSON.stringify({ dependencies: { db: version } }),
    "src/web/a.js": 'import "db";',
  };
  expect(await findings({ ...PAY, ...web, [file]: text })).toEqual(["db"]);
});

test.each([
  ["pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["code/shop"]'],
  ["pyproject.toml", '[tool.hatch.build]\nsources = ["code"]'],
  ["pyproject.toml", '[tool.maturin]\npython-source = "code"'],
  ["pyproject.toml", '[tool.uv.build-backend]\nmodule-root = "code"'],
  ["pyproject.toml", '[tool.setuptools.package-dir]\nshop = "code/shop"'],
  ["setup.py", 'setup(package_dir={"": "code"})'],
  ["setup.cfg", "[options]\npackage_dir =\n    =code"],
])("a Python package that %s takes from another folder: %s", async (manifest, text) => {
  const shop = { "lib/code/shop/MODULE.md": EXPOSES, "lib/code/shop/__init__.py": "charge = secret = 1" };
  expect(await findings({ ...shop, [`lib/${manifest}`]: text, "run.py": "from shop import secret" })).toEqual([
    "secret",
  ]);
});

test.each<[string, Record<string, string>]>([
  [
    "leads to no file and to no declared package",
    { "pyproject.toml": '[project]\nname = "shop"', "src/web/a.py": "import shop" },
  ],
  [
    "though src/web/package.json puts it in this repository",
    { "src/web/package.json": '{ "dependencies": { "ui": "workspace:*" } }', "src/web/a.js": 'import "ui";' },
  ],
  [
    "what nuxt imports by itself is not followed",
    { "package.json": '{ "dependencies": { "nuxt": "4" } }', "src/web/a.js": "" },
  ],
  [
    "though src/pay/go.mod puts it in this repository",
    {
      "src/pay/go.mod": "module example.com/pay",
      "src/web/go.mod": "module example.com/web\nrequire example.com/pay v1.0.0",
      "src/web/a.go": 'package web\nimport "example.com/pay"',
    },
  ],
  [
    "since src/web.rs lies outside src/web",
    { "src/web.rs": "use pg::Pool;", "Cargo.toml": '[package]\nname = "a"\n[dependencies]\npg = "1"' },
  ],
  [
    "since src/tax.rs lies outside src/tax",
    {
      "src/tax/MODULE.md": markdown("exposes: []"),
      "src/tax.rs": "pub fn rate() {}",
      "src/web/a.rs": "use crate::tax::rate;",
    },
  ],
])("a warning: %s", async (warning, files) => {
  expect(await findings({ ...PAY, ...files })).toEqual([expect.stringContaining(warning)]);
});

test("a fresh draft lists all that a module which is passed on whole can give away", async () => {
  const project = await gated({
    "src/pay/a.js": PAY["src/pay/index.js"],
    "src/web/a.js": 'import * as pay from "../pay/a.js";\nf(pay);',
  });
  await project.run(project.inspector.draft({ directories: [] }));
  expect(await project.run(project.inspector.check())).toMatchObject({ violations: [], findings: [] });
});

test("an item inside a call of a Rust macro is an export", async () => {
  const project = await gated({ "src/MODULE.md": markdown("visible: []") });
  const text = `cfg_if! { if #[cfg(unix)] { pub mod a; pub(crate) use b::{c, d as e}; } else { pub const fn f() { pub fn no() {} } } }
    lazy_static! { pub static ref G: u8 = 1; static ref NO: u8 = 1; }
    bitflags! { #[derive(Debug)] pub struct H: u8 { const NO = 1; } impl H { pub fn no() {} } }`;
  expect((await project.check("src/lib.rs", text))?.match(/(?<=new export )\w+/g)).toEqual([
    "a",
    "c",
    "e",
    "f",
    "G",
    "H",
  ]);
});
