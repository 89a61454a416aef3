import { describe, expect, test } from "vitest";
import { seeded } from "../../support/random.ts";
import { project } from "./support.ts";

/** By extension: a source, and its exports. `=` marks a default export and `?` a parse error. */
const CASES: Record<string, Array<[string, string]>> = {
  ts: [
    ["export const a = 1, { b, c: [d = 1, ...e], ...f } = x;", "a b d e f"],
    ["export function f(a: 1): void;\nexport function f() {}\nexport declare const enum E {}", "f E"],
    ["export namespace A.B { export const c = 1 }\nexport interface I {}\nexport type T = 1;", "A I T"],
    ['const a = 1;\nexport { a as "b c", a as default };', "b c =a"],
    ["export default class Pay {}", "=Pay"],
    ["export default async () => 1;", "=default"],
    ["const pay = 1;\nexport default pay as number;", "=pay"],
    ['export { default } from "x";\nexport * as ns from "x";\nexport * from "x";', "=default ns *"],
    ["export @dec class A { @dec m(@dec p: 1) {} }\nexport import B = N.M;", "A B"],
    ['declare module "x" { export const a: 1 }\ndeclare global { var b: 1 }\nexport {};', ""],
    ["class Pay {}\nexport = Pay;", "=Pay"],
    ["export = { a, b: <T>c };", "a b"],
    ["\uFEFF#!/usr/bin/env node\r\nexport const é = 1;\r\n", "é"],
    ["export const a = 1;\nconst s = `1;\nexport const b = 1;", "? a"],
    ["export const a = 1;\nfunction f() {\n  if (\n}\nexport const b = 1;", "? a"],
  ],
  "d.ts": [["export const a: number;\nexport function f(): void;", "a f"]],
  tsx: [["export const A = <T,>(p: T) => <a>export const b = 1</a>;", "A"]],
  js: [
    ["this.a = 1;\nfunction F() { this.b = 1; }", "a"],
    ["export const a = 1;\nthis.b = 1;", "a"],
    ["({ x: exports.a } = o);\n[module.exports.b] = l;\nReflect.set(exports, 'c', 1);", "a b c"],
    ["module.exports = isWeb ? { a } : Object.seal({ b });", "a b"],
    ["const exports = {};\nexports.a = 1;\nexport const b = exports;", "b"],
    ["var exports = exports || {};\nexports.a = 1;", "a"],
    ["export const A = () => <></>;\nawait 1;", "A"],
    ["// @flow\nexport function f(a: number): string {}", "f"],
    ['exports.a = module.exports.b = exports["c"] = 1;\nexports[d] = 1;\nif (x) return;', "a b c"],
    ['Object.defineProperty(exports, "__esModule", {});\nObject.defineProperty(exports, "a", {});', "a"],
    ["Object.assign(module.exports, { a }, { b() {} });", "a b"],
    ['exports = module.exports = Object.freeze({ a, "b": 1, get c() {}, ...require("x") });', "a b c *"],
    ["module.exports = function pay() {};\nmodule.exports.extra = 1;", "=pay extra"],
    ["const api = { a };\napi.b = 1;\nmodule.exports = api;", "a b"],
    ["const api = (module.exports = {});\napi.a = 1;", "a"],
    ["exports.default = void 0;\nexports.default = pay;\n__exportStar(require('x'), exports);", "=pay *"],
    ["function f(exports, module) { exports.a = 1; module.exports = { b }; }", ""],
    ["(function (root, make) { make(exports); })(this, function (exports) { exports.a = 1; });", "a"],
  ],
  rs: [
    ["mod inner {\n#[macro_export]\nmacro_rules! a { () => {} }\nmacro_rules! b { () => {} }\n}", "a"],
    ["pub struct A<const N: usize = 3>;\npub auto trait B {}\npub fn c() { let f = async || &raw const X; }", "A B c"],
    [
      "pub(crate) fn a() {}\npub(in crate::x) struct B;\npub (super) mod c { pub fn d() {} }",
      "a@pub(crate) B@pub(incrate::x) c@pub(super)",
    ],
    ["pub union U { a: u8 }\npub trait T { fn f(); }\npub type A = u8;\npub fn r#type() {}", "U T A type"],
    ["pub use a::{self, b::{C, D as E}, F as _};\npub extern crate g as h;\nuse i::J;", "a C E h"],
    [
      "pub use other::*;\nenum E { A, B(u8) }\npub use self::E::*;\nmod m { pub fn f() {} fn g() {} }\npub use m::*;",
      "* A B f",
    ],
    [
      "#[macro_export]\n/// Doc.\n#[doc(hidden)]\nmacro_rules! a { () => { pub fn x() {} } }\nmacro_rules! b { () => {} }",
      "a",
    ],
    ['unsafe extern "C" { pub safe fn a(); pub static B: u8; fn c(); }', "a B"],
    ["pub fn a<'a>() -> impl 'a + Send { let box X { b } = c; }", "a"],
    ["pub fn a() {}\nfn b( {", "? a"],
  ],
  go: [
    ["package p\nvar A = new(f(1))\nvar B = new(1 + 2)", "A B"],
    ["package p\nvar (\n\tA, b = 1, 2\n\tÉ int\n)\ntype (\n\tT = int\n\tU[K any] struct{ F int }\n)", "A É T U"],
    ["package p\nfunc (t T) M() {}\nfunc F() { const C = 1; type L int }\nconst S = ``", "F S"],
  ],
  py: [
    [
      '__all__ = ["a"]\n__all__ = [*__all__, *["b"]]\n__all__ = __all__ + ["c"]\n__all__.insert(0, "d")\ne = 1',
      "a b c d",
    ],
    ['__all__ = [f"a{x}"]\nb = 1', "b"],
    ["lazy import json\nclass A[T = int]: ...\ntype B[K: str = str] = list[K]", "A B"],
    ["a, (b, *c) = d = 1\ne: int = 1\n_f = g.h = i[0] = 1\ntype T[K] = int", "a b c d e T"],
    ["try:\n    a = 1\nexcept E:\n    def b(): c = 1\nif x:\n    class D: e = 1", "a b D"],
    ['if __name__ == "__main__":\n    args = 1\nfor i in x: pass', ""],
    [
      '__all__: list = ["a", "b" "c"] + ["d"]\n__all__ += ("e",)\n__all__.append("f")\n__all__.remove("a")\ng = 1',
      "bc d e f",
    ],
    ['__all__ = ["a"] + other.__all__\nb = 1', "a b"],
    ["__all__ = []\na = 1", ""],
  ],
  java: [
    ["import module java.base;\npublic class A {}", "A"],
    [
      "public sealed interface A permits B {}\n@X(1) public @interface C {}\npublic enum D {}\nfinal class B {}",
      "A C D",
    ],
  ],
  kt: [
    ["class A { companion object { fun b() {} } }", "A"],
    ['class A {\n  fun b() { ) ( }\n  val c = "}"\n}\nprivate class D { ] }\nobject E', "A E"],
    [
      "internal fun <T> List<T>.a() = 1\nval X.b get() = 1\nprivate val c = 1\nvar d = 1\n    private set",
      "a@internal b d",
    ],
    ["fun interface A {\n    fun f()\n}\ntypealias B = A\nobject C\nenum class D { E }\nfun `e f`() {}", "A B C D e f"],
    ["data object A\n@JvmInline value class B(val c: Int)\nfun d() = 0..<1", "A B d"],
    [
      '@Api\n@Since("1.3")\ninternal fun a() { throw B("c") }\n\n@Target(TYPE)\n@Kept(BINARY)\nannotation class D\n\nclass E',
      "a@internal D E",
    ],
    ["class A\n@Inject\nconstructor(val b: B)\nclass C", "A C"],
    ["class A { fun f() = 1 }\ninterface B { val c: Int }\nobject C { const val D = 1 }", "A B C"],
    ["context(Log)\nfun <T> a(t: T & Any) = when (t) {\n    1 -> if (b) c()\n    else -> d()\n}", "a"],
  ],
  scala: [
    [
      "package shop.pay\nprivate[shop] class A\nprivate[pay] class B\nprivate[this] val c = 1\nprivate enum D { case E }\nprivate[shop] enum F { case G }",
      "A@private[shop] F@private[shop]",
    ],
    [
      "given a: [T: Ord] => Ord[List[T]] = ???\ngiven [T](using Ord[T]): x.Show[List[T]] = ???\nprivate given Eq[Int] = ???",
      "a given_Show_List",
    ],
    [
      "package a\nval (b, Some(c)) = x\nval d, e = 1\nprivate[a] class F\nopaque type G = Int\nenum H { case I }",
      "b c d e G H",
    ],
    [
      "given a: Int = 1\ngiven Ord[Int] with {}\nextension (x: Int) def b = 1\nexport c.{d, e as f}",
      "a given_Ord_Int b d f",
    ],
    ["package object a { def b = 1 }\npackage c { trait D { def e: Int } }", "b D"],
    ["object A:\n  def b = 1\n\n@main def c() = run { () => }", "A c"],
  ],
};

const { exports, outline } = project();

describe.each(Object.entries(CASES))(".%s", (extension, cases) => {
  test.each(cases)("%j", async (source, expected) => {
    expect(await exports(`src/a.${extension}`, source)).toBe(expected);
  });
});

/** A valid file, cut wherever a comment and a statement with a string may go. */
const SAMPLES: Record<string, { parts: Array<string>; comment: string; string: string }> = {
  ts: {
    parts: ['import * as a from "./a";', "export const b = a.c;", "function f() {}"],
    comment: "// %",
    string: "void `%`;",
  },
  cjs: { parts: ['const a = require("./a");', "exports.b = a.c;"], comment: "/* % */", string: "void `%`;" },
  rs: {
    parts: ["use crate::a;", "#[macro_export] macro_rules! m { () => {} }", "pub fn b() { a::c(); }"],
    comment: "/* % */",
    string: 'const _: &str = r#"%"#;',
  },
  go: { parts: ['package p; import "x/a"', "func B() { a.C() }"], comment: "// %", string: "var _ = `%`" },
  py: { parts: ["import a", "from d import *", "def b(): return a.c"], comment: "# %", string: "'''%'''" },
  java: {
    parts: ["package p; import a.*;", "public class B { a.b.C c; }"],
    comment: "/** % */",
    string: 'class S { String s = """\n%"""; }',
  },
  kt: { parts: ["package p\nimport a.*", "fun b() = a.b.C()"], comment: "// %", string: 'private val s = """% """' },
  scala: {
    parts: ["package p\nimport a._", "def b = a.b.C()"],
    comment: "/* % */",
    string: 'private val s = """% """',
  },
};
const LOOKALIKES = [
  'export const leak = require("./z").leak;',
  "exports.leak = a.leak;",
  "pub fn leak() { crate::z::Leak; a::leak() }",
  "func Leak() { a.Leak() }",
  "from z import leak; __all__ = [leak]",
  "import z.y.Leak; public class Leak { z.y.Leak a; }",
  "{{ (( [",
];

test.each(Object.entries(SAMPLES))(
  "comments and strings never change the outline of .%s",
  async (extension, sample) => {
    const random = seeded(7);
    const read = async (parts: Array<string>) => {
      const { exports, imports, complete } = await outline(`a.${extension}`, parts.join("\n"));
      return {
        complete,
        exports: exports.map(({ name }) => name),
        imports: imports.map(({ specifier, names }) => [specifier, names.map(({ name }) => name)]),
      };
    };
    const plain = await read(sample.parts);
    expect(plain.complete && plain.exports.length > 0 && plain.imports.length > 0).toBe(true);
    const noise = () => random.pick([sample.comment, sample.string]).replace("%", random.pick(LOOKALIKES));
    for (let run = 0; run < 25; run++) {
      expect(await read(sample.parts.flatMap((part) => [part, ...random.many(3, noise)]))).toEqual(plain);
    }
  },
);

test.each(Object.keys(CASES))("mangled .%s is read and resolved without a fault", async (extension) => {
  const random = seeded(11);
  const { imports } = project({ "a/b/C.kt": "package a.b\nclass C", "go.mod": "module x", "a/a.go": "package a" });
  const whole = [...(SAMPLES[extension]?.parts ?? []), ...CASES[extension]!.map(([source]) => source)].join("\n");
  for (let run = 0; run < 25; run++) {
    const text = whole.replace(/\w+|\W/g, (token) =>
      random.chance(0.08) ? random.pick(["", ".", "(", "{", "*", token + token]) : token,
    );
    await expect(imports(`p/f.${extension}`, text)).resolves.toBeTypeOf("string");
  }
});
