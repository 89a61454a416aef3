// A change that adds no import and no export is passed with little or no parsing. That must hide nothing.
import { expect, it } from "vitest";
import { gated, reasons } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

const bank = {
  "src/bank/MODULE.md": markdown("exposes: [post]"),
  "src/bank/book.ts": "export let post, rows;\n",
};
const OLD_BREACH = 'import { rows } from "./bank/book.ts";\n';
const refused = (text: string | undefined) =>
  reasons(text).map((line) => /the (?:new export|import) (\S+)/.exec(line)?.[1]);

it("resolves nothing for an edit that only moves the imports to other lines", async () => {
  const project = await gated({ ...bank, "src/a.ts": OLD_BREACH });
  expect(await project.write("src/a.ts", `${OLD_BREACH}// one\n`)).toBeUndefined();
  project.parsed.length = 0;
  expect(await project.write("src/a.ts", `f();\n${OLD_BREACH}`)).toBeUndefined();
  // An old breach is otherwise excused by parsing the earlier version too.
  expect(project.parsed).toEqual([project.path("src/a.ts")]);
});

it("sees a new member of a namespace that was imported all along", async () => {
  const project = await gated(bank);
  const start = 'import * as book from "./bank/book.ts";\nbook.post;\n';
  expect(await project.write("src/a.ts", start)).toBeUndefined();
  expect(refused(await project.write("src/a.ts", `${start}book.rows;\n`))).toEqual(["rows"]);
});

it("refuses to bring back what the user has taken out since the last edit", async () => {
  const project = await gated({ ...bank, "src/a.ts": OLD_BREACH });
  expect(await project.write("src/a.ts", `${OLD_BREACH}// one\n`)).toBeUndefined();
  project.put({ "src/a.ts": "// one\n" });
  expect(refused(await project.write("src/a.ts", `${OLD_BREACH}// two\n`))).toEqual(["rows"]);
});

it("judges a file whose imports are the same in the light of the others that changed with it", async () => {
  const barrel = 'export * from "./bank/open.ts";\n';
  const project = await gated({ ...bank, "src/bank/open.ts": "export let post;\n" });
  expect(await project.write("src/a.ts", barrel)).toBeUndefined();
  const notice = await project.sneak({
    "src/a.ts": `${barrel}\n`,
    "src/bank/open.ts": "export let post, key;\n",
  });
  expect(notice).toContain("src/a.ts:1: the import key");
});

const NOTHING_VISIBLE = { "src/a/MODULE.md": markdown("visible: []") };

it.each([
  ["a.ts", "export const a = {b:'c'}", 'export const a = {\n  b: "c",\n};\n'],
  ["a.go", "package a\nfunc A(b int){}", "// Package a.\npackage a\n\n/* func B() {} */\nfunc A(\n\tb int,\n) {}\n"],
  ["a.py", "def a(b):\n  return 'c'", '# def b():\ndef a(\n    b,\n):\n\n  return "c"  # d\n'],
  ["a.rs", "pub fn a(){}", "/// Does a.\npub fn a() {}\n"],
  ["A.java", "public class A{}", "/** A. */\npublic class A {\n}\n"],
])("parses nothing for a formatter or a comment in %s", async (name, before, after) => {
  const project = await gated({ ...NOTHING_VISIBLE, [`src/a/${name}`]: before });
  expect(await project.sneak({ [`src/a/${name}`]: after })).toBeUndefined();
  expect(project.parsed).toEqual([]);
});

it.each([
  ["a.ts", "// a export const b = 1", "// a\nexport const b = 1", "b"],
  ["a.go", "package a\n// func B() {}", "package a\n//\nfunc B() {}", "B"],
  ["a.py", "def _a():\n  pass\n  def b(): pass", "def _a():\n  pass\ndef b(): pass", "b"],
  ["a.rs", "/* /* */ pub fn b() {} // */", "/* */ pub fn b() {} // */", "b"],
  ["A.scala", "private object A:\n  val a = 1\n  class B", "private object A:\n  val a = 1\nclass B", "B"],
])("sees an export that only layout or a comment brings out in %s", async (name, before, after, added) => {
  const project = await gated({ ...NOTHING_VISIBLE, [`src/a/${name}`]: before });
  expect(refused(await project.write(`src/a/${name}`, after))).toEqual([added]);
});

it("sees a breach in one body of a long file, and takes no variable for one", async () => {
  const filler = Array.from({ length: 3000 }, (_, at) => `func f${at}() {\n\t_ = 1\n}\n`).join("");
  const web = (body: string) => `package web\nimport "shop/pay"\n${filler}func g() {\n${body}\n}\n`;
  const project = await gated({
    "go.mod": "module shop",
    "pay/MODULE.md": markdown("exposes: [Rate]"),
    "pay/pay.go": "package pay\nvar Rate, Secret int",
    "web/web.go": web("_ = pay.Rate"),
  });
  expect(refused(await project.write("web/web.go", web("_ = pay.Secret")))).toEqual(["Secret"]);
  expect(await project.write("web/web.go", web("pay := f()\n_ = pay.Secret"))).toBeUndefined();
});

it("judges what a syntax error hid, also when the repair only joins two lines", async () => {
  const project = await gated({ ...NOTHING_VISIBLE, "src/a/a.ts": "" });
  expect(await project.write("src/a/a.ts", 'f("a\nb");\nexport const c = 1;\n')).toBeUndefined();
  expect(refused(await project.write("src/a/a.ts", 'f("a b");\nexport const c = 1;\n'))).toEqual(["c"]);
});
