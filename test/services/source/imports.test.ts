import { describe, expect, test } from "vitest";
import { project } from "./support.ts";

/** Each case is a file, its text and its imports. They hold where letter case is ignored, too. */
function language(name: string, files: Record<string, string>, cases: Array<[string, string, string]>) {
  describe.each(["linux", "win32"] as const)(`${name} on %s`, (platform) => {
    const { imports } = project(files, { platform });
    test.each(cases)("%s: %j", async (file, source, expected) => {
      expect(await imports(file, source)).toBe(expected);
    });
  });
}

language(
  "Rust",
  {
    "Cargo.toml": `[package]\nname = "my-app" # ours\n[dependencies]\nserde = { version = "1", features = ["a"] }\nmoney.workspace = true\n
      [[bin]]\npath = "src/tool/main.rs"\n[workspace]\nmembers = [\n  "crates/*",\n]\n[workspace.dependencies]\nmoney = { path = "libs/cash", package = "cash" }`,
    "src/lib.rs": "mod pay;\nmod shop;",
    "src/pay/mod.rs": "pub mod card;\npub struct Open;\npub struct Card;\npub enum Kind { A }\npub fn charge() {}",
    "src/pay/card.rs": "pub struct Pin;",
    "src/shop.rs": "mod cart;",
    "src/tool/main.rs": "pub struct Args;",
    "src/shop/cart.rs": "pub struct Cart;",
    "libs/cash/Cargo.toml": '[lib]\npath = "cash.rs"',
    "libs/cash/cash.rs": "pub struct Coin;",
    "crates/x/Cargo.toml": '[package]\nname = "the-log"',
    "crates/x/src/lib.rs": "pub fn log() {}",
  },
  [
    [
      "src/u.rs",
      "use crate::pay::{Card as C, card::Pin, Kind::A};",
      "src/pay/mod.rs: Card, Kind; src/pay/card.rs: Pin",
    ],
    [
      "src/u.rs",
      "use crate::pay::{self as p};\nfn f() { p::charge(); p::card::Pin::new(); }",
      "src/pay/mod.rs: charge; src/pay/card.rs: Pin",
    ],
    [
      "src/u.rs",
      'fn f() { crate::pay::Open::new();\nprintln!("{}", crate:: /* c */ pay::charge()); }',
      "src/pay/mod.rs: Open; src/pay/mod.rs: charge",
    ],
    [
      "src/u.rs",
      "use crate::pay::*;\nstruct Card;\nfn f(charge: Card) -> Vec<Open> { charge }",
      "src/pay/mod.rs: Open",
    ],
    ["src/u.rs", "pub use crate::pay::card::*;", "src/pay/card.rs: Pin"],
    ["src/u.rs", "use crate::pay;\nuse pay::Open;", "src/pay/mod.rs; src/pay/mod.rs: Open"],
    ["src/u.rs", "use crate::*;\nfn f(_: pay::Open) {}", "src/pay/mod.rs: Open"],
    ["src/tool/run.rs", "use crate::Args;", "src/tool/main.rs: Args"],
    ["src/shop/cart.rs", "use super::super::pay::Open;", "src/pay/mod.rs: Open"],
    [
      "src/shop.rs",
      "mod cart;\nuse cart::Cart;\nuse self::cart::Cart as C;",
      "src/shop/cart.rs: Cart; src/shop/cart.rs: Cart",
    ],
    ["src/shop.rs", "mod tests { use super::*; use super::super::pay::Open; }", "src/pay/mod.rs: Open"],
    [
      "src/u.rs",
      "use std::{fs, io::Read};\nfn f() { serde::de::Error::x(); u8::MAX; Vec::new(); }",
      "package std::fs; package std::io::Read; package serde::de::Error",
    ],
    [
      "src/u.rs",
      "use money::Coin;\nuse the_log::log;\nuse unknown::X;",
      "libs/cash/cash.rs: Coin; crates/x/src/lib.rs: log; package unknown::X",
    ],
    ["src/bin/tool.rs", "use my_app::pay::Open;\npub(in crate::pay) fn f() {}", "src/pay/mod.rs: Open"],
  ],
);

language(
  "Python",
  {
    "src/app/__init__.py": "",
    "src/app/json.py": "",
    "src/app/pay/__init__.py": "from .charge import charge\nclass Card: ...\nclass Open: ...",
    "src/app/pay/card.py": "class Pin: ...",
    "src/app/pay/charge.py": "def charge(): ...",
    "src/space/inner/mod.py": "x = 1",
    "redis/redis.conf": "",
    "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]',
    "libs/a/src/money/__init__.py": "",
  },
  [
    ["src/app/u.py", "from app.pay import Card as C, charge", "src/app/pay/__init__.py: Card, charge"],
    ["src/app/u.py", "from .pay import card\ncard.Pin.make()", "src/app/pay/card.py: Pin"],
    ["src/app/x/u.py", "from .. import pay\npay.Open", "src/app/pay/__init__.py: Open"],
    ["src/app/pay/u.py", "from . import Open", "src/app/pay/__init__.py: Open"],
    [
      "tools/u.py",
      "import app.pay.card\napp.pay.card.Pin\napp.pay.Open",
      "src/app/pay/card.py: Pin; src/app/pay/__init__.py: Open",
    ],
    [
      "src/app/u.py",
      'import app.pay as p\ndef f(p: p.Open): p.Card\ndef g(): x.p.Card; f"{p.charge}"',
      "src/app/pay/__init__.py: Open, charge",
    ],
    ["src/app/u.py", "from app.pay import *\nprint(Open, Card=1)", "src/app/pay/__init__.py: Open"],
    [
      "src/app/u.py",
      "if t.TYPE_CHECKING:\n    from app.pay import Open\nelse:\n    from app.pay import Card",
      "src/app/pay/__init__.py: type Open; src/app/pay/__init__.py: Card",
    ],
    [
      "src/app/u.py",
      "if new and \\\n    TYPE_CHECKING:\n    from app.pay import Open",
      "src/app/pay/__init__.py: type Open",
    ],
    [
      "src/app/u.py",
      "from space.inner.mod import x\nfrom money import y",
      "src/space/inner/mod.py: x; libs/a/src/money/__init__.py: y",
    ],
    ["src/app/u.py", "import json, redis\nfrom os import path", "package json; package redis; package os.path"],
    ["src/app/u.py", "from app.pay.later import x", "missing src/app/pay/later.py: x"],
  ],
);

language(
  "Go",
  {
    "go.mod": "module x.test/app // ours\nreplace (\n\tx.test/old v1.0.0 => ./third/old\n)",
    "go.work": "use (\n\t.\n\t./tools\n)",
    "tools/go.mod": "module x.test/app/kit",
    "tools/t.go": "package kit\nfunc T() {}",
    "third/old/o.go": "package old\nfunc O() {}",
    "store/a.go": "package store\nfunc New() {}\ntype DB int",
    "store/b.go": "package store\nfunc Hidden() { New() }",
    "v-two/a.go": "package money\nfunc Add() {}",
  },
  [
    [
      "m.go",
      'package m\nimport "x.test/app/store"\nvar a, b = store.New(), store.Hidden()',
      "store/a.go: New; store/b.go: Hidden",
    ],
    [
      "m.go",
      'package m\nimport "x.test/app/store"\nfunc f() { store := store.New(); store.Hidden() }\nfunc g(store store.DB) { store.Hidden() }',
      "store/a.go: DB, New",
    ],
    ["m.go", 'package m\nimport s "x.test/app/store"\nvar a = s.Later + x.s.Hidden', "store/: Later"],
    ["m.go", 'package m\nimport . "x.test/app/store"\nvar a = Own{Hidden: New()}', "store/a.go: New"],
    ["m.go", 'package m\nimport "x.test/app/v-two"\nvar a = money.Add()', "v-two/a.go: Add"],
    [
      "m.go",
      'package m\nimport (\n"x.test/app/kit"\n"x.test/old"\n)\nvar a = kit.T(old.O)',
      "tools/t.go: T; third/old/o.go: O",
    ],
    [
      "m.go",
      'package m\nimport (\n_ "x.test/app/store"\n"net/http"\n"x.test/apple"\n"x.test/app/later"\n)',
      "store/; package net/http; package x.test/apple; missing later",
    ],
  ],
);

const JAVA = "app/src/main/java/com/acme";
const KOTLIN = "app/src/main/kotlin";
const SCALA = "app/src/main/scala/com/acme";
language(
  "Java, Kotlin and Scala",
  {
    "settings.gradle": "include ':app', ':libs:money'",
    [`${JAVA}/pay/Open.java`]: "package com.acme.pay;\npublic class Open {}",
    [`${JAVA}/pay/Card.java`]: "package com.acme.pay;\npublic class Card {}",
    [`${JAVA}/web/Card.java`]: "package com.acme.web;\npublic class Card {}",
    [`${KOTLIN}/shop/things.kt`]: "package com.acme.shop\nclass Cart\nfun total() = 1",
    [`${SCALA}/tax/all.scala`]: "package com.acme\npackage tax\nclass Rate\nobject Vat\ndef due = 1",
    "libs/money/src/main/java/org/money/Coin.java": "package org.money;\npublic class Coin {}",
  },
  [
    [
      `${JAVA}/U.java`,
      "package com.acme;\nimport static com.acme.pay.Open.*;\nimport com.acme.pay.Card.Inner;",
      `${JAVA}/pay/Open.java: Open; ${JAVA}/pay/Card.java: Card`,
    ],
    [
      `${JAVA}/U.java`,
      "package com.acme;\nimport com.acme.pay.*;\nclass U { Open o; String s; class Card {} Card c; }",
      `${JAVA}/pay/Open.java: Open`,
    ],
    [
      `${JAVA}/U.java`,
      "package com.acme;\nclass U { Object o = com.acme.pay.Card.of(a.b.C); java.io.File f; }",
      `${JAVA}/pay/Card.java: Card; package java.io.File`,
    ],
    [
      `${JAVA}/U.java`,
      "package com.acme;\nimport com.acme.lib.Thing;\nimport com.acme.pay.Later;",
      `package com.acme.lib.Thing; missing ${JAVA}/pay/Later: Later`,
    ],
    [`${JAVA}/web/U.java`, "package com.acme.web;\nimport com.acme.pay.*;\nclass U { Card c; }", `${JAVA}/pay/`],
    [
      "app/src/test/java/com/acme/T.java",
      "package com.acme;\nimport com.acme.shop.Cart;\nimport org.money.Coin;",
      `${KOTLIN}/shop/things.kt: Cart; libs/money/src/main/java/org/money/Coin.java: Coin`,
    ],
    [
      `${KOTLIN}/u.kt`,
      "package com.acme\nimport com.acme.shop.total as sum\nimport com.acme.pay.Open",
      `${KOTLIN}/shop/things.kt: total; ${JAVA}/pay/Open.java: Open`,
    ],
    [
      `${KOTLIN}/web/u.kt`,
      "package com.acme.web\nimport com.acme.shop.*\nfun f(total: Int) = Cart(total)",
      `${KOTLIN}/shop/things.kt: Cart`,
    ],
    [`${KOTLIN}/u.kt`, "package com.acme\nval a = com.acme.shop.total().x", `${KOTLIN}/shop/things.kt: total`],
    [
      `${SCALA}/U.scala`,
      "package com.acme\nimport com.acme.tax.{Rate => R, Vat => _, _}\nval a = Vat(due)",
      `${SCALA}/tax/all.scala: Rate, due`,
    ],
    [
      `${SCALA}/U.scala`,
      "package com.acme\nimport tax.Vat.*, _root_.com.acme.pay as p\nval a = p.Open",
      `${SCALA}/tax/all.scala: Vat; ${JAVA}/pay/Open.java: Open`,
    ],
    [
      `${SCALA}/U.scala`,
      "package com.acme\nimport cats.effect.IO\nobject O { def f(ctx: C) = { import ctx._; import O._ } }",
      "package cats.effect.IO",
    ],
  ],
);

language("what every Python module has", { "app/__init__.py": "", "app/pay.py": "__version__ = 1" }, [
  ["app/a.py", "from app import pay\nprint(pay.__file__.strip(), pay.__name__)", "app/pay.py"],
  ["app/a.py", "import app.pay\nprint(app.pay.__doc__, app.pay.__version__)", "app/pay.py: __version__"],
]);

language(
  "extensions",
  {
    "src/text/Text.kt": "package text\nfun String.shout() = 1\nval Int.cents get() = 1\nfun trim() = 1",
    "src/time/Time.scala": "package time\nextension (n: Int) def days = 1\ndef max = 1",
  },
  [
    ["src/app/A.kt", 'package app\nimport text.*\nval a = "".shout()?.cents.trim()', "src/text/Text.kt: cents, shout"],
    ["src/app/A.kt", "package app\nimport text.*\nclass B(val cents: Int)\nval a = B(1).cents", "src/text/"],
    ["src/app/A.scala", "package app\nimport time.*\nval a = 3.days.max(1)", "src/time/Time.scala: days"],
    [
      "src/app/A.java",
      "package app;\nimport text.TextKt;\nclass A { int a = TextKt.trim(); }",
      "src/text/Text.kt: trim",
    ],
  ],
);
