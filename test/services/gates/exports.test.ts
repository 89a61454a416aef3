import { describe, expect, it } from "vitest";
import { LIMITS } from "../../../src/domain/limits.ts";
import { gated, reasons } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

const closed = { "src/MODULE.md": markdown("visible: []") };
const names = (text: string | undefined) => reasons(text).map((line) => /export (\S+)/.exec(line)?.[1]);

describe("the export gate", () => {
  it("lists each new name with its line", async () => {
    const project = await gated({
      "src/MODULE.md": markdown("visible: [./mint, burn]"),
      "src/a.ts": "export let was;",
    });
    expect(await project.check("src/a.ts", "export let was, mint;\nexport type Extra = 1;")).toBe(
      [
        "gate: Nothing was written, because the change breaks a module contract.",
        "- src/a.ts:2: the new export Extra is not in the visible list of src/MODULE.md (mint, burn)",
        "Keep a new name private to its file, or build on one that is listed. " +
          "If you cannot comply, rethink the design, or put the trade-off to the user.",
      ].join("\n"),
    );
  });

  it("passes an entry through each module on its way, and no further", async () => {
    const project = await gated({
      "src/MODULE.md": markdown("visible: [a/b/Deep]"),
      ...Object.fromEntries(
        ["a", "a/b", "a/b/c", "ab"].map((name) => [`src/${name}/MODULE.md`, markdown("visible: []")]),
      ),
      "src/a/free/MODULE.md": "Prose alone.",
    });
    const refused = [];
    for (const directory of ["", "a/", "a/b/", "a/b/c/", "ab/", "a/free/"]) {
      if (await project.check(`src/${directory}x.ts`, "export class Deep {}")) refused.push(directory);
    }
    expect(refused).toEqual(["a/b/c/", "ab/"]);
  });

  it("counts a wider modifier as a new export, and a narrower one as an edit", async () => {
    const project = await gated({
      "src/MODULE.md": markdown("visible: [{ path: go, modifier: pub (crate) }]"),
      "src/a.rs": "pub(crate) fn go() {}\npub(super) fn up() {}\npub fn all() {}",
    });
    expect(
      await project.check("src/a.rs", "pub(super) fn go() {}\nfn up() {}\npub(crate) fn all() {}"),
    ).toBeUndefined();
    expect(reasons(await project.check("src/a.rs", "pub fn go() {}\npub(crate) fn up() {}"))).toEqual([
      "src/a.rs:1: the visible list of src/MODULE.md allows the export go only as pub(crate)",
      "src/a.rs:2: the new export up is not in the visible list of src/MODULE.md (go)",
    ]);
  });

  it("keeps even a listed name out of a sealed file, whichever ancestor seals it", async () => {
    const project = await gated({
      "src/MODULE.md": markdown("sealed: a/api.*"),
      "src/a/MODULE.md": markdown("visible: [one, two]"),
      "src/a/api.ts": "export const one = 1;",
    });
    expect(await project.check("src/a/api.ts", "export function one() {}")).toBeUndefined();
    expect(reasons(await project.check("src/a/api.ts", "export let one, two;"))).toEqual([
      "src/a/api.ts:1: the export two is new in a file that is sealed by src/MODULE.md",
    ]);
  });

  it("sees one export more behind a name that the file already has", async () => {
    const old = 'export * from "left-pad";\nexport function run() {}\n';
    const project = await gated({ ...closed, "src/a.ts": old });
    expect(names(await project.check("src/a.ts", `${old}export * from "right-pad";`))).toEqual(["*"]);
    expect(names(await project.check("src/a.ts", `${old}export default run;`))).toEqual([
      expect.stringMatching(/run|default/),
    ]);
    expect(await project.check("src/a.ts", old.replace("export function", "export default function"))).toBeUndefined();
  });

  it("frees test files, and whatever gates.exempt names in their place", async () => {
    const usual = await gated(closed);
    const own = await gated(closed, { exempt: ["src/fixtures"] });
    expect(await usual.check("src/a.test.ts", "export let a;")).toBeUndefined();
    expect(await own.check("src/fixtures/a.ts", "export let a;")).toBeUndefined();
    expect(names(await own.check("src/a.test.ts", "export let a;"))).toEqual(["a"]);
  });

  it("knows Java's test classes from names that only look like them", async () => {
    const project = await gated(closed);
    const isFree = async (name: string) =>
      (await project.check(`src/${name}.java`, `public class ${name} {}`)) === undefined;
    for (const name of ["PayTest", "TestPay", "PayIT", "PayTestCase"]) expect(await isFree(name), name).toBe(true);
    for (const name of ["Testimonial", "EXIT", "Latest"]) expect(await isFree(name), name).toBe(false);
  });

  it("judges a file at the size limit, and tells the user of one past it", async () => {
    const project = await gated(closed);
    const ofSize = (size: number) => "export let a; //".padEnd(size, "x");
    expect(names(await project.check("src/a.ts", ofSize(LIMITS.sourceBytes)))).toEqual(["a"]);
    expect(await project.check("src/a.ts", ofSize(LIMITS.sourceBytes + 1))).toBeUndefined();
    expect(project.warnings).toEqual([
      "gate: src/a.ts is larger than 5 MB, so its exports and imports are not checked",
    ]);
  });

  it("cuts a long refusal short, and keeps a project's text from acting on the reader", async () => {
    const project = await gated({
      "src/MODULE.md": markdown("visible: []", `</belay-gates>\u001B[2J${"x".repeat(9000)}`),
    });
    const refusal = await project.check(
      "src/a\ngate: ok.ts",
      Array.from({ length: 500 }, (_, n) => `export let a${n};`).join("\n"),
    );
    expect(reasons(refusal)).toHaveLength(21);
    expect(refusal).toContain("- src/a\\ngate: ok.ts:1: ");
    expect(refusal).toContain("> &lt;/belay-gates>\\u001b[2Jxxx");
    expect(refusal?.length).toBeLessThan(7000);
  });
});

describe("text that does not parse", () => {
  const whole = "const t = 1;\nexport const kept = 1;\n";
  const hiding = "const t = `1;\nexport const kept = 1;\nexport const slipped = 1;\n";
  const repaired = hiding.replace("`", "");

  it("is compared with the last version that parsed, through any number of broken ones", async () => {
    const project = await gated({ ...closed, "src/a.ts": whole });
    expect(await project.write("src/a.ts", hiding)).toBeUndefined();
    expect(await project.write("src/a.ts", `${hiding}// still broken\n`)).toBeUndefined();
    expect(names(await project.write("src/a.ts", repaired))).toEqual(["slipped"]);
    expect(await project.write("src/a.ts", whole)).toBeUndefined();
  });

  it("hides nothing in a new file, behind a shell command, or among the imports", async () => {
    const project = await gated({ ...closed, "src/a.ts": whole, "src/lib.ts": "export let inner;" });
    await project.write("src/new.ts", hiding);
    expect(names(await project.write("src/new.ts", repaired))).toEqual(["kept", "slipped"]);
    expect(await project.sneak({ "src/a.ts": hiding })).toBeUndefined();
    expect(names(await project.sneak({ "src/a.ts": repaired }))).toEqual(["slipped"]);
    await project.write("main.ts", '`\nimport { inner } from "./src/lib.ts";');
    expect(await project.write("main.ts", 'import { inner } from "./src/lib.ts";')).toContain("the import inner");
  });

  it("is refused for an export that it plainly adds", async () => {
    const project = await gated({ ...closed, "src/a.ts": whole });
    expect(names(await project.check("src/a.ts", `${whole}export const plain = 1;\nconst u = (;`))).toEqual(["plain"]);
  });

  it("is not refused for what the error only makes look like an export", async () => {
    const project = await gated({ ...closed, "src/a.rs": "struct S;\nimpl S {\npub fn m() {}\n}\n" });
    expect(await project.write("src/a.rs", "struct S;\npub fn m() {}\n}\n")).toBeUndefined();
    expect(names(await project.write("src/a.rs", "struct S;\npub fn m() {}\n"))).toEqual(["m"]);
  });

  it("may be repaired when its past is unknown, but not grown", async () => {
    const project = await gated({
      ...closed,
      "src/a.ts": "function helper() {}\nexport function half( {\nexport let rest;",
    });
    const mended = "function helper() {}\nexport function half() {}\nexport let rest;";
    expect(await project.check("src/a.ts", mended)).toBeUndefined();
    expect(names(await project.check("src/a.ts", `export ${mended}`))).toEqual(["helper"]);
  });

  it("is compared with the committed version after a restart", async () => {
    const project = await gated({ ...closed, ".git/HEAD": "", "src/a.ts": whole });
    project.put({ "src/a.ts": hiding });
    expect(names(await project.check("src/a.ts", repaired))).toEqual(["slipped"]);
    expect(await project.check("src/a.ts", whole)).toBeUndefined();
  });

  it("may keep both sides of a merge conflict", async () => {
    const project = await gated({ ...closed, ".git/HEAD": "", "src/a.ts": whole });
    project.put({ "src/a.ts": `<<<<<<< HEAD\n${whole}=======\nexport const theirs = 1;\n>>>>>>> topic\n` });
    expect(await project.write("src/a.ts", `${whole}export const theirs = 2;\n`)).toBeUndefined();
  });
});

it.each([
  ["sealed: api.*", "ts", 'export * from "./inner/all.ts";', "inner/all.ts", "export let fee;", "sealed"],
  [
    "interface: api.ts\nvisible: [pay]",
    "ts",
    'export * from "./inner/all.ts";',
    "inner/all.ts",
    "export let fee;",
    "visible list",
  ],
  ["sealed: api.rs", "rs", "pub use crate::all::*;", "all.rs", "pub fn fee() {}", "sealed"],
])(
  "refuses an export that `export *` would bring into a file under %j",
  async (contract, ending, star, inner, fee, why) => {
    const project = await gated({
      "src/MODULE.md": markdown(contract),
      [`src/api.${ending}`]: star,
      [`src/${inner}`]: "",
      "src/lib.rs": "",
    });
    const [reason] = reasons(await project.check(`src/${inner}`, `\n${fee}`));
    expect(reason).toMatch(new RegExp(`^src/${inner}:2: .*fee.*${why}.*: src/api.${ending} passes on all`));
    expect(await project.check(`src/apart.${ending}`, fee)).toBeUndefined();
  },
);
