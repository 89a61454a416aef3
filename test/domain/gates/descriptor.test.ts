import { describe, expect, it } from "@effect/vitest";
import * as Arbitrary from "effect/Arbitrary";
import { readDescriptor } from "../../../src/domain/gates/descriptor.ts";
import { draftDescriptor } from "../../../src/domain/gates/draft.ts";
import { LIMITS } from "../../../src/domain/limits.ts";
import { toBytes } from "../../../src/domain/text/text.ts";
import { below, many, pick, runs } from "../../support/arbitrary.ts";
import { markdown } from "../../support/scratch.ts";

const read = (frontmatter: string) => readDescriptor(toBytes(markdown(frontmatter)));
const flaws = (frontmatter: string) =>
  read(frontmatter).flaws.map((flaw) => `${flaw.isError ? "error" : "warning"} ${flaw.line}: ${flaw.message}`);
const visible = (frontmatter: string) =>
  read(frontmatter).contract.visible?.map(({ via, name, modifier }) => [via, name, modifier].filter(Boolean).join(" "));

describe("a descriptor", () => {
  const sample = markdown("readonly: [é.ts]\nvisible: [a]\ninterface: ./i.ts\nimports:\n  deny: [fs]", "Prose.");
  const gist = (bytes: Uint8Array) => {
    const { contract, prose, flaws } = readDescriptor(bytes);
    return [
      contract.readonly[0]?.text,
      contract.visible?.[0]?.name,
      contract.interfaceFile?.path,
      contract.deny.map(({ text }) => text),
      prose,
      flaws,
    ];
  };

  it.each(
    Object.entries({
      "as it is": toBytes(sample),
      "with a BOM and CRLF": toBytes(`\uFEFF${sample.replaceAll("\n", "\r\n")}`),
      "in UTF-16": Buffer.from(`\uFEFF${sample}`, "utf16le"),
      "in big-endian UTF-16": Buffer.from(`\uFEFF${sample}`, "utf16le").swap16(),
      "after blank lines": toBytes(` \n\n${sample}`),
      "with keys in capitals": toBytes(sample.replace(/\w+:/g, (key) => key.toUpperCase())),
      "with single values": toBytes(sample.replace(/[[\]]/g, "")),
    }),
  )("reads the same %s", (_, bytes) => {
    expect(gist(bytes)).toEqual(["é.ts", "a", "i.ts", ["fs"], "Prose.", []]);
  });

  it("reads each form of a visible entry", () => {
    expect(visible("visible: [./a, s/t/B, s\\C, { Path: s/d, MODIFIER: pub(crate) }, { path: e, modifier: }]")).toEqual(
      ["a", "s/t B", "s C", "s d pub(crate)", "e"],
    );
    expect(visible("visible: a, b")).toEqual(["a", "b"]);
    expect(visible("visible: { path: a }")).toEqual(["a"]);
    expect(visible("visible: []")).toEqual([]);
    expect(visible("sealed: a")).toBeUndefined();
  });

  it("keeps what YAML would turn into something else", () => {
    expect(visible("visible: [True, NULL, Infinity]")).toEqual(["True", "NULL", "Infinity"]);
    expect(read("readonly: [007, 1.10]\nsealed: a.{b,c}, d").contract).toMatchObject({
      readonly: [{ text: "007" }, { text: "1.10" }],
      sealed: [{ text: "a.{b,c}" }, { text: "d" }],
    });
  });

  it.each([
    ["sealed: []\nreadOnIy: a", 'warning 3: unknown key "readOnIy"; the nearest valid one is "readonly"'],
    ["imports: { alow: a }", 'warning 2: unknown key "alow"; the nearest valid one is "allow"'],
    ["visible:", "warning 2: visible has no value and limits nothing; [] allows none"],
    ["visible: a\nVisible: b", "warning 3: visible stands twice; both apply"],
    ["readonly: a/../../b", 'warning 2: "a/../../b" in readonly lies outside this module, so it has no effect'],
    ["readonly: [{ a: 1 }]", "error 2: an entry of readonly is not a name or a path, and is not used"],
    ...["/src/pay", "pg@8", "std::{fs,net}", "java.sql.", "a b"].map((entry) => [
      `imports: { deny: ["${entry}"] }`,
      `warning 2: "${entry}" in imports.deny can match nothing: it is no package's name, and a path starts with a dot`,
    ]),
    [
      'imports: { allow: ["!a"] }',
      'warning 2: "!a" in imports.allow can match nothing: only deny takes an exception with !',
    ],
    ["interface: [{ path: a.ts }]", "error 2: interface names no file"],
    [
      "visible: [a,\n<<<<<<< HEAD\n b\n=======\n>>>>>>> x\n ]",
      "error 3: the frontmatter holds a merge conflict; this module is not guarded",
    ],
    ["imports: [effect]", "error 2: imports takes the keys allow and deny"],
    ["interface: [a, b]", 'error 2: interface takes one file; only "a" is used'],
    ["sealed: []\nreadonly: [*.snap]", "error 3: a value that starts with * needs quotes; this module is not guarded"],
  ])("says what is wrong with %j", (frontmatter, flaw) => {
    expect(flaws(frontmatter)).toEqual([flaw]);
  });

  it("points out a contract that is not frontmatter, unless it is an example", () => {
    const lines = (text: string) => readDescriptor(toBytes(text)).flaws.map(({ line }) => line);
    expect(lines("# Title\n---\nvisible: []\n---\n")).toEqual([3]);
    expect(lines("# Title\n```yaml\nvisible: []\n```\n")).toEqual([]);
  });

  it("holds up to each limit, and gives one error past it", () => {
    const padded = (size: number) => toBytes(markdown("readonly: a").padEnd(size, "x"));
    const cases = {
      "larger than 1 MB": [(n: number) => readDescriptor(padded(n)), LIMITS.documentBytes],
      "larger than 64 KB": [(n: number) => read("readonly: a #".padEnd(n - 1, "x")), LIMITS.frontmatterBytes],
      "100 YAML aliases": [(n: number) => read(`readonly: [&a a${", *a".repeat(n)}]`), LIMITS.yamlAliases],
      "1000 patterns": [
        (n: number) => read(`readonly: "{${Array.from({ length: n }, (_, i) => i % 10).join()}}"`),
        LIMITS.globExpansions,
      ],
    } as const;
    for (const [cause, [make, limit]] of Object.entries(cases)) {
      expect(make(limit).flaws, cause).toEqual([]);
      expect(make(limit).contract.readonly).not.toEqual([]);
      for (const size of [limit + 1, limit * 15]) {
        expect(make(size).flaws).toMatchObject([{ isError: true, message: expect.stringContaining(cause) }]);
        expect(make(size).contract.readonly).toEqual([]);
      }
    }
    expect(flaws(`readonly: "${"{a,b}".repeat(200)}"`)).toEqual([expect.stringContaining("1000 patterns")]);
    expect(flaws(`visible: ${"[".repeat(5000)}`)).toEqual([expect.stringMatching(/^error/)]);
  });

  const pieces = [
    ..."[]{}:,*&!|>'\"#-?\\/\t\n\r\0 ".split(""),
    "---\n",
    "visible: ",
    "imports:",
    "path: ",
    "&a ",
    "*a",
    "!!set ",
    "!!binary ",
    "<<: ",
    "__proto__: ",
    "..",
    "**",
    "\uD800",
  ];
  const splices = many(6, Arbitrary.all({ piece: pick(pieces), at: below(sample.length + 20), removed: below(3) }));

  it.prop(
    "never throws on mangled text, and keeps its flaws in the file",
    { splices },
    ({ splices }) => {
      let text = sample;
      for (const { piece, at, removed } of splices) {
        const start = at % text.length;
        text = text.slice(0, start) + piece + text.slice(start + removed);
      }
      const { contract, flaws } = readDescriptor(toBytes(text));
      for (const pattern of contract.readonly) pattern.matches("a/b.ts");
      const lines = text.split(/\r\n?|\n/).length;
      expect(
        flaws.filter(({ line }) => !(line >= 1 && line <= lines)),
        JSON.stringify(text),
      ).toEqual([]);
    },
    runs(3000),
  );

  it("keeps its flaws few", () => {
    expect(flaws(Array.from({ length: 5000 }, (_, n) => `k${n}: 1`).join("\n"))).toHaveLength(20);
  });

  it("reads back every name of a draft", () => {
    const names = ["*", "$", "False", "null", "a", "default", "yes", "ß", "+:", "a, b"].sort();
    const { contract, flaws } = readDescriptor(
      toBytes(draftDescriptor({ limit: { key: "visible", names }, deny: [] })),
    );
    expect([contract.visible?.map(({ name }) => name), flaws]).toEqual([names, []]);
    expect(
      readDescriptor(toBytes(draftDescriptor({ limit: { key: "exposes", names: [] }, deny: [] }))).contract.exposes,
    ).toEqual([]);
  });
});

describe("a readonly entry", () => {
  it.each([
    ["gen", ["gen", "gen/a/b"], ["gen.ts", "a/gen"]],
    ["/gen/", ["gen/a"], ["generic"]],
    [".", ["a", "b/c"], []],
    ["api*", ["api", "api.v1.ts", "apis/a/b"], ["a/api", "ap"]],
    ["db/*", ["db/a", "db/a/b"], ["db2/a"]],
    ["*.sql", ["a.sql", ".b.sql"], ["db/a.sql"]],
    ["**/fixtures", ["fixtures/a", "a/b/fixtures/c/d"], ["a/fixtures2"]],
    ["[id]/page.tsx", ["[id]/page.tsx"], ["x/page.tsx"]],
    ["(shop)/{a,b}.ts", ["(shop)/b.ts"], ["shop/b.ts"]],
    ["caf\u00E9", ["cafe\u0301/a"], ["cafe"]],
  ])("%s", (entry, matched, others) => {
    const [pattern] = read(`readonly: ["${entry}"]`).contract.readonly;
    expect([...matched, ...others].filter((path) => pattern?.matches(path))).toEqual(matched);
  });
});

it.each(["{a,b,c,d,e,f,g,h,i,j}".repeat(3), "{1..999}"])(
  "shares one budget among globs like %s, and complains once",
  (braces) => {
    const entries = Array.from({ length: 800 }, (_, n) => `  - "${braces}${n}*"`);
    const { contract, flaws } = readDescriptor(toBytes(markdown(`readonly:\n${entries.join("\n")}`)));
    expect(contract.readonly.length).toBeLessThan(20);
    expect(flaws).toMatchObject([{ isError: true, message: expect.stringContaining("too many patterns") }]);
  },
);

it("earns at most 20 complaints, among which an error always stands", () => {
  const unknown = Array.from({ length: 50 }, (_, n) => `k${n}: 1`);
  const { flaws } = readDescriptor(toBytes(markdown(`${unknown.join("\n")}\nimports: [a]`)));
  expect([flaws.length, flaws.filter(({ isError }) => isError).length]).toEqual([20, 1]);
});
