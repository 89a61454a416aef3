// Valid code that a grammar rejects is read in full, unless the stumble could hide an export or an import.
import { expect, test } from "vitest";
import { project } from "./support.ts";

const { exports, imports } = project({
  "Cargo.toml": '[package]\nname = "app"',
  "src/lib.rs": "mod pay;",
  "src/pay.rs": "pub fn secret() {}",
  "jvm/pay/Pay.kt": "package pay\nclass Secret\nfun String.hush() = 1",
});

test.each([
  ["a.rs", 'pub fn a() -> usize { r"".len() }\npub fn b() -> &str { "" }', "a b"],
  [
    "a.rs",
    "pub fn a(\n    /// Doc.\n    #[named]\n    #[default]\n    x: u8,\n) {}\npub(crate) struct B(u8);",
    "a B@pub(crate)",
  ],
  [
    "a.rs",
    'impl A {\n    pub fn b() { match x { ..=5 => r#"}"#, _ => "\n}" } }\n}\npub use E::*;\npub enum E { F }',
    "F E",
  ],
  ["a.kt", "fun a(block: Outer.Builder.() -> Unit) {\n}\nval b = (1 + 2)", "a b"],
  ["a.kt", 'fun a() {\n  all().data[1] = 0b0010\n  val b = "${c("}")}"\n}\nclass D', "a D"],
  ["a.kts", 'project(":a").name = "b"\nval c = 1', "c"],
  ["a.kt", "fun a() = list {\n  add(1)\n  inline = true\n}\nprivate fun b() {}", "a"],
  ["a.kt", "class A\n  @Throws(B::class)\n  internal constructor() : C {\n  fun d() {}\n}", "A"],
  ["a.scala", "def a(x: Any) = x match\n  case _: Int => 2\n  case () => 1\nval (b, c) = pair", "a b c"],
  ["a.scala", "object A:\n  def b(x: Any) = x match\n    case _: Int => 2\n    case () => 1\nenum C:\n  case D", "A C"],
  ["a.scala", "extension (x: Any)\n  def a = x match\n    case _: Int => 2\n    case () => 1\n  def b = 1", "a b"],
])("%s: %j", async (file, source, expected) => {
  expect(await exports(file, source)).toBe(expected);
});

test.each([
  ["src/a.rs", "fn a() {\n    match x { ..=5 => crate::pay::secret() }\n}", "src/pay.rs: secret"],
  ["src/a.rs", "fn a() {\n    match x { ..=5 => 1 };\n    use crate::pay::secret;\n}", "src/pay.rs: secret"],
  ["jvm/a/A.kt", "package a\nimport pay.*\nfun a(b: Secret.Builder.() -> Unit) {}", "jvm/pay/Pay.kt: Secret"],
  ["jvm/a/A.kt", 'package a\nimport pay.*\nfun a() {\n  all().data[1] = "".hush()\n}', "jvm/pay/Pay.kt: hush"],
  ["jvm/a/A.kt", "package a\nimport pay.*\nclass A {\n  ) Secret, (\n}", "jvm/pay/Pay.kt: Secret"],
])("what %s takes is seen through a stumble: %j", async (file, source, expected) => {
  expect(await exports(file, source)).not.toContain("?");
  expect(await imports(file, source)).toBe(expected);
});

test.each([
  ["a.rs", "pub fn a() {\npub fn b() {}"],
  ["a.rs", "pub fn a() {}\npub struct = B;"],
  ["a.rs", "fn a() {\n    use crate::pay::{secret,, as};\n}"],
  ["a.rs", "fn a() {\n    let b = c.\n    use crate::pay::*;\n}"],
  ["a.kt", "class A { }\n}\nfun b() {}"],
  ["a.scala", "def a(x: Int = 1\nclass B"],
])("%s is not vouched for where a name may be lost: %j", async (file, source) => {
  expect(await exports(file, source)).toMatch(/^\?/);
});
