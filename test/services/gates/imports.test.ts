import * as TestClock from "effect/testing/TestClock";
import { describe, expect, it } from "vitest";
import { gated, reasons } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

const bank = {
  "src/bank/MODULE.md": markdown("visible: [ledger/post]"),
  "src/bank/ledger/MODULE.md": markdown("visible: [audit]"),
  "src/bank/ledger/book.ts": "export let post, audit, rows;\nexport type Row = 1;",
};
const uses = (name: string, from: string) => `import { ${name} } from "${from}";\n`;

describe("the import gate", () => {
  it("blames the outermost module that does not list the name, from anywhere in the project", async () => {
    const project = await gated(bank);
    expect(await project.check("tools/run.ts", uses("post,\naudit", "../src/bank/ledger/book.js"))).toBe(
      [
        "gate: Nothing was written, because the change breaks a module contract.",
        "- tools/run.ts:2: the import audit is not in the visible list of src/bank/MODULE.md (post)",
        "Use only the names that the module lists. If you cannot comply, rethink the design, or put the trade-off to the user.",
      ].join("\n"),
    );
    expect(reasons(await project.check("src/bank/a.ts", uses("post, audit, rows", "./ledger/book")))).toEqual([
      "src/bank/a.ts:1: the import rows is not in the visible list of src/bank/ledger/MODULE.md (audit, post)",
    ]);
    expect(await project.check("/elsewhere/a.ts", uses("rows", "../project/src/bank/ledger/book"))).toBeUndefined();
  });

  it("judges an import of a file that is not written yet", async () => {
    const project = await gated({ ...bank, "src/shop/MODULE.md": markdown("interface: index.ts") });
    expect(await project.check("src/a.ts", uses("rows", "./bank/later"))).toContain("the import rows");
    expect(await project.check("src/a.ts", uses("x", "./shop/later"))).toContain("goes round src/shop/index.ts");
    for (const door of ["./shop", "./shop/index.js"])
      expect(await project.check("src/a.ts", uses("x", door))).toBeUndefined();
  });

  it("lets an old violation move and be spelled anew", async () => {
    const project = await gated({ ...bank, "src/a.ts": uses("rows", "./bank/ledger/book") });
    expect(
      await project.check("src/a.ts", 'let x;\nimport * as b from "./bank/ledger/book.ts";\nb.rows;'),
    ).toBeUndefined();
  });

  it("follows gates.imports and gates.typeImports", async () => {
    const source = uses("type Row, rows", "./bank/ledger/book");
    const found = async (settings: Parameters<typeof gated>[1]) =>
      reasons(await (await gated(bank, settings)).check("src/a.ts", source)).length;
    expect([await found({}), await found({ typeImports: "ignore" }), await found({ imports: "off" })]).toEqual([
      2, 1, 0,
    ]);
  });

  it("shuts every file but the interface, for side effects and for Go's packages too", async () => {
    const project = await gated({
      "go.mod": "module example.test/m\n",
      "src/db/MODULE.md": markdown("interface: ./api.go"),
      "src/db/api.go": "package db\nfunc Open() {}",
      "src/db/pool.go": "package db\nfunc Drain() {}",
      "src/ui/MODULE.md": markdown("interface: index.ts"),
      "src/ui/setup.ts": "",
    });
    const main = (name: string) => `package main\nimport "example.test/m/src/db"\nfunc main() { db.${name}() }`;
    expect(await project.check("src/main.go", main("Open"))).toBeUndefined();
    expect(reasons(await project.check("src/main.go", main("Drain")))).toEqual([
      "src/main.go:3: the import Drain goes round src/db/api.go, the interface set by src/db/MODULE.md",
    ]);
    expect(await project.check("src/a.ts", 'import "./ui/setup.ts";')).toContain("the import ./ui/setup.ts goes round");
  });

  it.each([
    [
      "mod.rs",
      "pub mod inner;\npub use inner::Open;",
      "inner.rs",
      "pub struct Open;",
      "src/user.rs",
      "use crate::db::Open;",
      "use crate::db::inner::Open;",
    ],
    [
      "__init__.py",
      "from .inner import Open",
      "inner.py",
      "class Open: ...",
      "src/user.py",
      "from db import Open",
      "from db import inner\ninner.Open()",
    ],
    [
      "api.py",
      "class Open: ...",
      "inner.py",
      "class Open: ...",
      "src/user.py",
      "from db import api\napi.Open()",
      "import db.inner",
    ],
    [
      "Open.java",
      "package db;\npublic class Open {}",
      "Inner.java",
      "package db;\npublic class Inner {}",
      "src/User.java",
      "import db.*;\nclass User { Open a; }",
      "import db.*;\nclass User { Inner a; }",
    ],
    [
      "Api.kt",
      "package db\nfun open() = 1\n",
      "Inner.kt",
      "package db\nfun shut() = 1\n",
      "src/User.kt",
      "import db.open",
      "import db.shut",
    ],
  ])("takes %s for an interface", async (door, doorText, inner, innerText, user, through, around) => {
    const project = await gated({
      "Cargo.toml": '[package]\nname = "app"\n',
      "src/lib.rs": "mod db;\nmod user;",
      "src/db/MODULE.md": markdown(`interface: ${door}`),
      [`src/db/${door}`]: doorText,
      [`src/db/${inner}`]: innerText,
    });
    expect(await project.check(user, through)).toBeUndefined();
    expect(await project.check(user, around)).toContain(`goes round src/db/${door}`);
  });

  it("learns of a project's first contract at once, or in a large project by the next prompt or minute", async () => {
    const { "src/bank/ledger/book.ts": book, ...contracts } = bank;
    const start = async (size: number) => {
      const filler = Array.from({ length: size }, (_, n) => [`src/docs/${n}.txt`, ""]);
      const project = await gated({ ...Object.fromEntries(filler), "src/bank/ledger/book.ts": book });
      const isRefused = async () => (await project.check("src/a.ts", uses("rows", "./bank/ledger/book"))) !== undefined;
      expect(await isRefused()).toBe(false);
      project.put(contracts);
      return { ...project, isRefused };
    };
    expect(await (await start(10)).isRefused()).toBe(true);
    const prompted = await start(400);
    expect(await prompted.run(prompted.gates.promptSection)).toContain("MODULE.md");
    expect(await prompted.isRefused()).toBe(true);
    const drafted = await start(400);
    await drafted.write("src/new/MODULE.md", "Prose.");
    expect(await drafted.isRefused()).toBe(true);
    const waited = await start(400);
    await waited.run(TestClock.adjust("61 seconds"));
    await expect.poll(waited.isRefused).toBe(true);
  });
});

describe("imports.allow and imports.deny", () => {
  const shared = {
    "tsconfig.json": '{ "compilerOptions": { "paths": { "~/*": ["./src/*"] } } }',
    "Cargo.toml": '[package]\nname = "app"\n',
    "src/lib.rs": "mod core;",
    "src/util/money.ts": "",
    "src/utility/x.ts": "",
    "src/core/own.ts": "",
  };

  it.each([
    [
      "allow: [lodash]",
      "a.ts",
      ['import "lodash/fp"', 'import "./own"', 'import "~/core/own"'],
      ['import "lodash.merge"', 'import "lodash-es"'],
    ],
    ['allow: ["@acme/*"]', "a.ts", ['import "@acme/ui/button"'], ['import "@acmes/ui"']],
    ["deny: [fs]", "a.ts", ['import "fs-extra"'], ['import "node:fs"', 'require("fs/promises")']],
    ['deny: ["node:*"]', "deep/a.ts", ['import "yaml"'], ['import "path"', 'await import("node:test")']],
    ['allow: ["*"]', "a.ts", ['import "yaml"'], ['import "../util/money"', 'import "~/util/money"']],
    ["allow: [../util/]", "a.ts", ['import "~/util/money"', 'import "../util/later"'], ['import "../utility/x"']],
    ["allow: [../util/money.js]", "a.ts", ['import "../util/money"'], ['import "../util/other"']],
    ['{ allow: [..], deny: ["../*/x.ts"] }', "a.ts", ['import "../util/money"'], ['import "../utility/x"']],
    ["allow: []", "a.ts", ['import "./own"'], ['import "yaml"']],
    [
      "deny: [os.path, requests]",
      "a.py",
      ["from os import sep", "import requests_mock"],
      ["from os import path", "import requests.auth"],
    ],
    [
      "deny: [std::fs, serde-json]",
      "mod.rs",
      ["use std::fmt;"],
      ["use std::fs;", "use std::{fmt, fs::File};", "use serde_json::Value;"],
    ],
    ["allow: [java.util]", "A.java", ["import java.util.List;"], ["import java.io.File;"]],
    [
      "deny: [net/...]",
      "a.go",
      ['package core\nimport "network"'],
      ['package core\nimport "net"', 'package core\nimport "net/http"'],
    ],
    ["deny: [../util/...]", "a.ts", ['import "../utility/x"'], ['import "../util/money"']],
    [
      "deny: [java.sql.., ..internal.., com.acme..impl]",
      "A.java",
      ["import java.sqlx.A;", "import a.internals.A;", "import com.acme.simpl.A;"],
      ["import java.sql.Date;", "import a.internal.b.A;", "import com.acme.impl.A;", "import com.acme.a.b.impl.A;"],
    ],
    ["deny: [java.util.*]", "A.java", ["import java.io.*;"], ["import java.util.*;", "import java.util.List;"]],
    [
      "{ deny: [math/rand], allow: [math/rand/v2] }",
      "a.go",
      ['package core\nimport "math/rand/v2"'],
      ['package core\nimport "math/rand"'],
    ],
    ["{ deny: [fs], allow: [fs] }", "a.ts", [], ['import "fs"']],
    [
      '{ deny: ["*", child_process], allow: ["node:*"] }',
      "a.ts",
      ['import "fs"'],
      ['import "yaml"', 'import "node:child_process"'],
    ],
    [
      '{ deny: ["*/internal"], allow: [long-name-of-a-package] }',
      "a.ts",
      ['import "long-name-of-a-package"'],
      ['import "long-name-of-a-package/internal"'],
    ],
    ['{ deny: ["../*"], allow: [../util] }', "a.ts", ['import "../util/money"'], ['import "../utility/x"']],
    ["{ deny: [os], allow: [os.path] }", "a.py", ["import os\nos.path.join()"], ["import os\nos.path, os.system"]],
    [
      'deny: [../util, "!../util/money.ts"]',
      "a.ts",
      ['import "../util/money"', 'import "yaml"'],
      ['import "../util/other"'],
    ],
    ["deny: [src.util]", "a.py", ["from ..utility import x"], ["from ..util import x", "from src.util import x"]],
    ["deny: [crate::util]", "mod.rs", ["use super::utility::x;"], ["use super::util::x;", "use crate::util::x;"]],
    ["deny: [net]", "a.go", ['package core\nimport "fmt"'], ['package core\nimport "net/http"']],
  ])("%s in %s", async (rule, file, allowed, refused) => {
    const project = await gated({
      ...shared,
      "src/core/MODULE.md": markdown(`imports:\n  ${rule}`),
      "src/core/deep/MODULE.md": "Prose.",
    });
    const found = [];
    for (const source of [...allowed, ...refused])
      if (await project.check(`src/core/${file}`, source)) found.push(source);
    expect(found).toEqual(refused);
  });

  it("says which entry refuses", async () => {
    const project = await gated({ "src/MODULE.md": markdown("imports: { allow: [a, b], deny: b/c }") });
    expect(reasons(await project.check("src/x.ts", 'import "b/c/d";\nimport "e";'))).toEqual([
      'src/x.ts:1: the import b/c/d is refused by "b/c" in imports.deny of src/MODULE.md',
      "src/x.ts:2: the import e is not in imports.allow of src/MODULE.md (a, b)",
    ]);
  });
});

it("takes an interface that is typed without its extension, and entries on lines of their own", async () => {
  const { check } = await gated({
    "src/pay/MODULE.md": markdown("interface: index\nvisible: |\n  charge\n  refund"),
    "src/pay/index.ts": "export let charge, refund;\n",
    "src/pay/card.ts": "export let charge;\n",
  });
  expect(await check("src/a.ts", 'import { charge, refund } from "./pay";')).toBeUndefined();
  expect(reasons(await check("src/a.ts", 'import { charge } from "./pay/card.ts";'))).toEqual([
    "src/a.ts:1: the import charge goes round src/pay/index, the interface set by src/pay/MODULE.md",
  ]);
});
