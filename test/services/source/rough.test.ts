// A rough outline skips the bodies of functions. It may add a name, and must never lack one.
import * as Effect from "effect/Effect";
import { describe, expect, test } from "vitest";
import { compareReadings } from "../../support/outlines.ts";
import { project } from "./support.ts";

const { sources, path } = project({
  "go.mod": "module shop",
  "pay/pay.go": "package pay\nvar Rate, Secret int",
  "pay/__init__.py": "rate = secret = 1",
  "pay/Card.java": "package pay;\npublic class Card {}",
  "web/Page.java": "package web;\npublic class Page {}",
  "Cargo.toml": '[package]\nname = "shop"',
  "src/lib.rs": "mod pay; mod web;",
  "src/pay.rs": "pub fn rate() {}\npub fn secret() {}",
});

const LANGUAGES = {
  "web/a.go": {
    around: (body: string) => `package web\nimport "shop/pay"\nfunc A() {\n${body}\n}\nfunc B() { _ = pay.Rate }`,
    bodies: [
      "_ = pay.Secret",
      "_ = pay.\n\tSecret",
      "_ = pay /* é */ .Secret",
      "_ = \"}\"; _ = '}'; _ = `\n}\n`; _ = pay.Secret",
      '_ = "// 😀"; _ = pay.Secret',
      "_ = T{pay: pay.Secret}",
      "_ = func() { _ = pay.Secret }",
    ],
    harmless: ['_ = "pay.Secret" // pay.Secret', "pay := f(); _ = pay.Secret", "_ = a.pay.Secret"],
  },
  "web/a.py": {
    around: (body: string) => `import pay\ndef a():\n    ${body}\ndef b(): return pay.rate`,
    bodies: [
      "return pay.secret",
      "return pay \\\n.secret",
      "return (\n1, pay.secret)",
      'return f"{pay.secret}"',
      'return f"{row["id"] + pay.secret}"',
      "return 1\nimport pay as 支付\ndef c(): return 支付.secret",
      'x: "pay.secret" = 1',
      'x = """\n# 😀""", pay.secret',
      "x = 1\n# no end of the body\n    return pay.secret",
      "from pay import secret",
      'return getattr(pay, "secret")',
      "return __import__('pay').secret",
    ],
    harmless: ['return "see pay.secret!"  # pay.secret', "pay = f(); return pay.secret", "return a.pay.secret"],
  },
  "web/A.java": {
    around: (body: string) => `package web;\npublic class A {\nvoid a() {\n${body}\n}\npublic void b() {}\n}`,
    bodies: [
      "new pay.Card();",
      "new pay\n.Card();",
      "Page.show();",
      'f("}", \'}\', """\n}""", pay.Card.class);',
      "class Local extends pay.Card {}",
    ],
    harmless: ['f("pay.Card"); /* Page */', "f(a.Page);"],
  },
  "src/web.rs": {
    around: (body: string) => `use crate::pay;\npub fn a<'x>() {\n${body}\n}\npub fn b() { pay::rate() }`,
    bodies: [
      "pay::secret();",
      "crate::pay::secret();",
      "super::pay\n::secret();",
      "use crate::pay::secret;",
      "f(r#\"}\"}\"#, '}', b'\"', pay::secret);",
      "let a: &'x str = pay::secret(); let b: &'x str;",
      'println!("{}", pay::secret());',
      "/* /* } */ } */ pay::secret();",
    ],
    harmless: ['f("pay::secret"); // pay::secret'],
  },
};

describe.each(Object.entries(LANGUAGES))("%s", (file, { around, bodies, harmless }) => {
  /** A short file is always read exactly. */
  const compare = (body: string) =>
    Effect.runPromise(
      compareReadings(sources, path(file), `${file.endsWith(".py") ? "#" : "//"}${"é".repeat(1500)}\n${around(body)}`),
    );

  test("is read roughly", async () => {
    expect(await compare(bodies[0]!)).toEqual({ isRough: true, missing: [], excess: [] });
  });

  test.each(bodies)("lacks nothing for %s", async (body) => {
    expect((await compare(body)).missing).toEqual([]);
  });

  test.each(harmless)("adds nothing for %s", async (body) => {
    expect((await compare(body)).excess).toEqual([]);
  });
});
