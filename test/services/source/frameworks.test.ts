// What bundlers, frameworks and other runtimes add to JavaScript's imports.
import { describe, expect, test } from "vitest";
import { project } from "./support.ts";

const json = JSON.stringify;
const PAY = "export const a = 1, b = 2;\nexport default function pay() {}";

describe("a component", () => {
  const { exports, imports, resolved } = project({ "m.ts": PAY, "Card.vue": "<template><b /></template>" });

  test.each([
    ["Card.vue", "<template><b /></template>", "=Card"],
    ["Card.vue", '<script lang="ts">\nexport type Size = 1;\nexport default {};\n</script>', "=Card Size"],
    ["Card.svelte", "<script module>export const a = 1;</script>\n<script>export let size;</script>", "=Card a"],
    ["Card.svelte", '\uFEFF<script context="module">\r\nexport const a = 1;\r\n</script>', "=Card a"],
    ["Card.astro", "---\nexport interface Props {}\nexport const a = 1;\nif (a) return go();\n---\n<b />", "=Card a"],
    ["Card.vue", "<script>\nexport const a = 1;", "? =Card a"],
  ])("%s exports: %j", async (file, source, expected) => {
    expect(await exports(file, source)).toBe(expected);
  });

  test.each([
    ["A.vue", '<script setup lang="ts" generic="T extends B<C>">\nimport { a } from "./m";\n</script>', "m.ts: a"],
    ["A.vue", '<template>{{ m.b }}</template>\n<script setup>\nimport * as m from "./m";\n</script>', "m.ts: b"],
    ["A.vue", '<script src="./m.ts"></script>', "m.ts: pay"],
    ["A.vue", '<!-- <script>import "./m";</script> -->\n<script type="application/ld+json">{}</script>', ""],
    ["A.vue", '<docs>\n<script>import { a } from "./m";</script>\n</docs>\n<script>import "./m";</script>', "m.ts"],
    ["A.vue", '<template>\n<p>\n</template>\n<i18n src="a" />\n<script>import "./m"; // </p>\n</script>', "m.ts"],
    ["A.svelte", '<script>import Other from "./Card.vue";</script>', "Card.vue: Card"],
    ["A.astro", '---\nimport { a } from "./m";\n---\n<script>import { b } from "./m";</script>', "m.ts: a; m.ts: b"],
  ])("%s imports: %j", async (file, source, expected) => {
    expect(await imports(file, source)).toBe(expected);
  });

  test("keeps its lines", async () => {
    const found = await resolved("A.vue", '<template>\n<b />\n</template>\n<script>\nimport "./m";\n</script>');
    expect(found.map(({ line }) => line)).toEqual([5]);
  });
});

describe("where an import leads", () => {
  const { imports } = project({
    "package.json": json({
      workspaces: ["packages/*"],
      imports: { "#pay": { browser: "./src/stub.ts", dev: "./src/lib/pay.ts", default: "./src/stub.ts" } },
      dependencies: { old: "npm:lodash@4", "@shop/far": "1" },
    }),
    "tsconfig.json": json({
      extends: "./.svelte-kit/tsconfig.json",
      compilerOptions: { customConditions: ["dev"], moduleSuffixes: [".tv", ""], paths: { "@shop/*": ["shop/*"] } },
    }),
    "src/lib/pay.ts": PAY,
    "src/stub.ts": "",
    "src/view.ios.tsx": "",
    "src/remote.ts": "",
    "src/remote.tv.ts": "",
    "src/pages/one.ts": PAY,
    "src/pages/deep/two.ts": "export const c = 1;",
    "packages/kit/package.json": json({ name: "kit", exports: { ".": { svelte: "./dist/index.js" } } }),
    "packages/kit/src/lib/index.ts": "",
    "edge/deno.json": json({ imports: { "pay/": "../src/lib/", h: "npm:preact@10" } }),
  });

  test.each([
    ['import "$lib/pay.js";', "src/lib/pay.ts"],
    ['import "@/lib/pay";\nimport "~/stub";', "src/lib/pay.ts; src/stub.ts"],
    ['import "#pay";', "src/lib/pay.ts"],
    ['import "./view";', "src/view.ios.tsx"],
    ['import "./remote";', "src/remote.tv.ts"],
    ['import "old/fp";', "package lodash/fp"],
    ['import "@shop/far";', "package @shop/far"],
    ['import "kit";', "packages/kit/src/lib/index.ts"],
    ['import.meta.glob("./pages/*.ts");', "src/pages/one.ts: a, b, pay"],
    ['import.meta.glob("./pages/*.ts", { import: "default" });', "src/pages/one.ts: pay"],
    ['import.meta.glob(["/src/pages/**", "!**/one.ts"]);', "src/pages/deep/two.ts: c"],
    ['require.context("./pages", true, /two/);', "src/pages/deep/two.ts: c"],
    ['process.getBuiltinModule("fs");', "package node:fs"],
    ['const load = m.createRequire(url);\nload("./lib/pay").b;\n(load) => load("x");', "src/lib/pay.ts: b"],
  ])("%j", async (source, expected) => {
    expect(await imports("src/user.ts", source)).toBe(expected);
  });

  test("under Deno's import map", async () => {
    const source = 'import "pay/pay.ts";\nimport "h/hooks";';
    expect(await imports("edge/main.ts", source)).toBe("src/lib/pay.ts; package preact/hooks");
  });
});
