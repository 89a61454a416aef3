import * as Effect from "effect/Effect";
import { describe, expect, test } from "vitest";
import { project } from "./support.ts";

const json = JSON.stringify;

describe("the names that an import takes", () => {
  const { imports } = project({
    "m.ts": "export const a = 1, b = 2;\nexport default class Main {}",
    "plain.cjs": "module.exports = { a, b };",
    "value.cjs": "module.exports = class Pay {};\nmodule.exports.extra = 1;",
    "via.cjs": 'module.exports = require("./value.cjs");',
  });
  test.each([
    ['import X, { a as c, type b } from "./m";\nX.member;', "m.ts: Main, a, type b"],
    ['import "./m";', "m.ts"],
    ['import * as m from "./m";\nlet n = m, o = n;\nn = o;\no.a;\nfunction f({ b } = m) {}', "m.ts: a, b"],
    ['import * as m from "./m";\ntype T = (typeof m)["a"];\nclass m2 { m = 1 }\nlet u: x.m;', "m.ts: type a"],
    ['import * as m from "./m";\nexport { m };', "m.ts: a, b"],
    ['import * as m from "./m";\nexport { m } from "x";', "m.ts; package x"],
    ['const later = import("./m");\n(await later).a;\nlater.then(({ b }) => b);', "m.ts: a, b"],
    ['import * as m from "./m";\nm?.a; m["b"]; m[c]; (m as any).default; let t: m.T;', "m.ts: Main, a, b, type T"],
    ['import * as m from "./m";\nconst { a, ...rest } = m;\n<m.B />;', "m.ts: B, a"],
    ['import * as m from "./m";\nfunction f(m: m.T) { m.a }\n{ const m = 1; m.b }\nx.m.c;', "m.ts: type T"],
    ['export * from "./m";', "m.ts: a, b"],
    ['export type * as m from "./m";', "m.ts: type a, type b"],
    ['export { default as c, a } from "./m";', "m.ts: Main, a"],
    ['import m = require("./m");\nm.a;', "m.ts: a"],
    ['type T = import("./m").A.B;\ntype U = (typeof import("./m"))["b"];', "m.ts: type A; m.ts: type b"],
    ['import("./m").then(({ a }) => a);\nimport(`./m`).then((m) => m.b);\nimport(name);', "m.ts: a; m.ts: b"],
    ['async function f() { const m = await import("./m"); m.a; }\nm.b;', "m.ts: a"],
    ['const [{ a }, m] = await Promise.all([import("./m"), import("./plain.cjs")]);\nm.b;', "m.ts: a; plain.cjs: b"],
    ['require("./m").a;\nconst m = __importStar(require("./m"));\nm.b;', "m.ts: a; m.ts: b"],
    ['import plain from "./plain.cjs";\nplain.a;', "plain.cjs: a"],
    ['const Pay = require("./value.cjs");\nPay.create(); Pay.extra;', "value.cjs: Pay, extra"],
    ['new (require("./via.cjs"))();', "via.cjs: Pay"],
    ['module.exports = { ...require("./plain.cjs") };', "plain.cjs: a, b"],
  ])("%j", async (source, expected) => {
    expect(await imports("user.tsx", source)).toBe(expected);
  });

  test("each has the line on which it stands", async () => {
    const [found] = await project().resolved("a.ts", '// é😀\r\nimport {\r\n  a,\r\n  b } from "x";');
    expect([found?.line, found?.names.map(({ line }) => line)]).toEqual([2, [3, 4]]);
  });
});

describe.each(["linux", "win32"] as const)("where a specifier leads on %s", (platform) => {
  const { imports, disk, path } = project(
    {
      "package.json": json({
        name: "app",
        workspaces: ["packages/*"],
        imports: { "#u/*": "./dist/u/*.js", "#fs": "fs" },
        dependencies: { near: "file:vendor/near" },
      }),
      "pnpm-workspace.yaml": "packages:\n  - 'libs/**' # all\nother:\n  - x",
      "tsconfig.json": json({ files: [], references: [{ path: "./tsconfig.app.json" }] }),
      "tsconfig.app.json": '{ /* a */ "extends": ["shared/base", "./config/paths"], "include": ["src/**/*"], }',
      "config/paths.json": json({
        extends: "../tsconfig.app.json",
        compilerOptions: { paths: { "@/*": ["none/*", "*"], "@/u/*": ["u/*.ts"], "*": ["types/*"] } },
      }),
      "node_modules/shared/base.json": json({ compilerOptions: { baseUrl: "${configDir}/src" } }),
      "node_modules/dep/index.js": "",
      "src/a.ts": "",
      "src/a.config.mts": "",
      "src/style.css": "",
      "src/u/index.tsx": "",
      "src/u/x.ts": "",
      "packages/one/package.json": json({ name: "@acme/first", main: "dist/main.js" }),
      "packages/one/dist/main.js": "",
      "packages/one/src/main.ts": "",
      "libs/deep/two/package.json": json({ name: "two", exports: { "./f/*": { types: "./out/*.d.ts" } } }),
      "libs/deep/two/tsconfig.json": json({ compilerOptions: { outDir: "out", rootDir: "code" } }),
      "libs/deep/two/code/x.ts": "",
      "vendor/near/index.js": "",
      "elsewhere/package.json": json({ exports: "./e.js" }),
      "elsewhere/e.ts": "",
      "../outside.ts": "",
    },
    { platform },
  );
  disk.makeLink(path("node_modules/linked"), path("elsewhere"));
  test.each([
    ["./a.js", "src/a.ts"],
    ["./a.config", "src/a.config.mts"],
    ["./a.config.mjs", "src/a.config.mts"],
    ["./style.css?inline", "src/style.css"],
    ["./u", "src/u/index.tsx"],
    ["./later", "missing src/later"],
    ["@/a", "src/a.ts"],
    ["@/u/x", "src/u/x.ts"],
    ["@/u/later", "missing src/u/later.ts"],
    ["u/x", "src/u/x.ts"],
    ["#u/x", "src/u/x.ts"],
    ["#fs", "package node:fs"],
    ["~/a", "src/a.ts"],
    ["~/later", "missing ?"],
    ["fs/promises", "package node:fs/promises"],
    ["dep/sub", "package dep/sub"],
    ["@not/installed/sub", "package @not/installed/sub"],
    ["../node_modules/dep/index.js", "package dep/index.js"],
    ["../../outside", "package ../../outside"],
    ["@acme/first", "packages/one/src/main.ts"],
    ["two/f/x", "libs/deep/two/code/x.ts"],
    ["near", "vendor/near/index.js"],
    ["linked", "elsewhere/e.ts"],
    ["app/a", "src/a.ts"],
  ])("%s", async (specifier, expected) => {
    expect(await imports("src/user.ts", `import "${specifier}";`)).toBe(expected);
  });
});

test("a target is named in the disk's own letter case", async () => {
  expect(await project({ "Pay/a.ts": "" }, { platform: "darwin" }).imports("b.ts", 'import "./pay/A";')).toBe(
    "Pay/a.ts",
  );
});

test("export * follows chains and cycles, and leaves the default behind", async () => {
  const { exports } = project({
    "a.ts": 'export * from "./b";\nexport const a = 1;',
    "b.ts": 'export * from "./a";\nexport default 1;\nexport type B = 1;',
    "broken.ts": "const s = `",
  });
  expect(await exports("index.ts", 'export * from "./a.js";')).toBe("a B");
  expect(await exports("index.ts", 'export * from "./broken";')).toBe("*");
});

test("an overlay adds, changes and hides files", async () => {
  const { exports, imports, path } = project({ "a.ts": "export const old = 1;", "gone.ts": "" });
  const texts = new Map([
    [path("a.ts"), 'export * from "./new/b";'],
    [path("new/b.ts"), "export const b = 1;"],
    [path("gone.ts"), null],
  ]);
  const overlay = (file: string) => Effect.succeed(texts.get(file));
  expect(await exports("i.ts", 'export * from "./a";', overlay)).toBe("b");
  expect(await exports("i.ts", 'export * from "./a";')).toBe("old");
  expect(await imports("i.ts", 'import "./gone";', overlay)).toBe("missing gone");
});

test("a new file and a new tsconfig are seen after a refresh", async () => {
  const { imports, disk, path, sources } = project();
  const source = 'import "./a";\nimport "alias";';
  expect(await imports("b.ts", source)).toBe("missing a; package alias");
  disk.write(path("a.ts"), "");
  disk.write(path("tsconfig.json"), json({ compilerOptions: { paths: { alias: ["./a.ts"] } } }));
  Effect.runSync(sources.refresh);
  expect(await imports("b.ts", source)).toBe("a.ts; a.ts");
});

test.each([
  ["a space in a name", 'packages:\n  - "my libs/*"', "my libs"],
  ["a quoted key", '"packages": [libs/*]', "libs"],
  ["an alias", "all: &all [libs/*]\npackages: *all", "libs"],
  ["a half-edited file", "packages:\n  - libs/*\ncatalog: [", "libs"],
])("pnpm-workspace.yaml with %s", async (_, text, folder) => {
  const { imports } = project({
    "pnpm-workspace.yaml": text,
    [`${folder}/ui/package.json`]: json({ name: "ui" }),
    [`${folder}/ui/index.ts`]: "",
  });
  expect(await imports("a.ts", 'import "ui";')).toBe(`${folder}/ui/index.ts`);
});
