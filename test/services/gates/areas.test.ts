import { describe, expect, it } from "vitest";
import { gated } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

describe("a working tree inside the project", () => {
  const tree = (top: string) => ({
    [`${top}/.git`]: "gitdir: elsewhere",
    [`${top}/.gitignore`]: "built",
    [`${top}/src/pay/MODULE.md`]: markdown("readonly: rates\nexposes: []"),
    [`${top}/src/pay/rates`]: "1",
    [`${top}/src/pay/card.ts`]: "export let a;",
    [`${top}/src/built/MODULE.md`]: markdown("readonly: ."),
  });

  it.each(["ignored/test", "open/a", "src/ignored/a"])("has its own contracts in %s", async (top) => {
    const project = await gated({ ".gitignore": "ignored", "src/a.ts": "", ...tree(top) }, { exempt: ["e2e"] });
    const taking = (from: string) => `import { a } from "${from}/pay/card.ts";`;
    expect(await project.write(`${top}/src/pay/rates`, "2")).toContain("readonly");
    expect(await project.write(`${top}/src/pay/sub/MODULE.md`, markdown("visible: []"))).toContain("new one");
    expect(await project.write(`${top}/src/b.ts`, taking("."))).toContain("exposes list");
    expect(await project.shell(`rm -r ${top}/src`)).toContain("readonly");
    expect(await project.write(`${top}/e2e/b.ts`, taking("../src"))).toBeUndefined();
    expect(await project.write(`${top}/src/built/a`, "")).toBeUndefined();
    expect(await project.shell(`rm -r ${top}`)).toBeUndefined();
    expect((await project.run(project.inspector.check())).findings).toEqual([]);
  });

  it("has its own source root, under the contracts above it", async () => {
    const project = await gated({
      ".gitignore": "w",
      "MODULE.md": markdown('readonly: "**/*.lock"'),
      "w/lib/MODULE.md": markdown("readonly: ."),
      ...tree("w"),
    });
    expect(await project.write("w/src/a.lock", "")).toContain("readonly");
    expect(await project.write("w/lib/a", "")).toContain("readonly");
    const narrow = await gated({ "w/lib/MODULE.md": markdown("readonly: ."), ...tree("w") }, { sourceRoot: "src" });
    expect(await narrow.write("w/src/pay/rates", "")).toContain("readonly");
    expect(await narrow.write("w/lib/a", "")).toBeUndefined();
  });

  it("is told from a mere copy by its .git", async () => {
    const project = await gated({ ".gitignore": "w", ...tree("w") });
    project.put({ "w/.git": null });
    expect(await project.write("w/src/pay/rates", "2")).toBeUndefined();
  });
});

describe("an implied interface", () => {
  const files = {
    "src/pay/MODULE.md": markdown("visible: [a]"),
    "src/pay/index.ts": 'export { a } from "./card.ts";',
    "src/pay/card.ts": "export let a;",
    "src/pay/look.css": "",
    "src/tax/MODULE.md": "",
    "src/tax/mod.rs": "pub mod rate;\npub use rate::a;",
    "src/tax/rate.rs": "pub fn a() {}",
  };
  const deep = 'import { a } from "./pay/card.ts";';

  it("leads outsiders through index.ts or mod.rs, and frees no export", async () => {
    const project = await gated(files, { impliedInterface: true });
    expect(await project.write("src/a.ts", deep)).toContain("goes round src/pay/index.ts");
    expect(await project.write("src/lib.rs", "use crate::tax::rate::a;")).toContain("goes round src/tax/mod.rs");
    expect(await project.write("src/a.ts", 'import { a } from "./pay";\nimport "./pay/look.css";')).toBeUndefined();
    expect(await project.write("src/lib.rs", "use crate::tax::a;")).toBeUndefined();
    expect(await project.write("src/pay/fee.ts", "export let fee;")).toContain("visible list");
    expect(await project.run(project.gates.report())).toContain("  interface  index.ts (implied)");
  });

  it.each([
    [{}, false],
    [{ disableModuleInterfaceImportGate: true }, false],
    [{ disableModuleInterfaceImportGate: false }, true],
  ])("follows the older settings %o", async (older, isOn) => {
    const project = await gated({ ...files, ".pi/settings.json": JSON.stringify({ "module-gates": older }) });
    expect((await project.write("src/a.ts", deep)) !== undefined).toBe(isOn);
  });
});
