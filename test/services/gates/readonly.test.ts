import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";
import { gated, reasons } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

describe("readonly", () => {
  it("names the rule, the next step and the module's prose", async () => {
    const project = await gated({
      "src/vault/MODULE.md": markdown("readonly: pins.ts", "Signed by ops.\n\nAsk them."),
    });
    expect(await project.check("src/vault/pins.ts")).toBe(
      [
        "gate: Nothing was written, because the change breaks a module contract.",
        '- src/vault/pins.ts: readonly by the entry "pins.ts" of src/vault/MODULE.md',
        "Leave readonly paths as they are, and make the change somewhere else. " +
          "If you cannot comply, rethink the design, or put the trade-off to the user.",
        "",
        "src/vault/MODULE.md says:",
        "> Signed by ops.",
        ">",
        "> Ask them.",
      ].join("\n"),
    );
  });

  it("applies the lists of all ancestors, also below a descriptor that is broken", async () => {
    const project = await gated({
      "src/MODULE.md": markdown('readonly: ["**/*.lock"]'),
      "src/a/MODULE.md": markdown("readonly: [own.txt"),
    });
    expect(await project.check("src/a/b/c.lock")).toContain("of src/MODULE.md");
    expect(await project.check("src/a/own.txt")).toBeUndefined();
    expect(await project.check("src/a/MODULE.md")).toContain("descriptor is readonly");
  });

  it("holds for every name on the way through links", async () => {
    const project = await gated({ "src/a/MODULE.md": markdown("readonly: [vendor, key]"), "/opt/lib/x": "" });
    project.disk.makeLink(project.path("src/a/vendor"), "/opt/lib");
    project.disk.makeLink(project.path("near"), "src/a");
    project.disk.makeLink(project.path("alias"), "src/a/key");
    for (const name of ["src/a/vendor/x", "near/vendor/new", "near/key", "alias"]) {
      expect(await project.check(name), name).toContain("readonly by");
    }
    expect(await project.check("near/other")).toBeUndefined();
  });

  it.each(["darwin", "win32", "linux"] as const)(
    "follows the letter case of the file system on %s",
    async (platform) => {
      const project = await gated({ "src/Module.MD": markdown("readonly: [Gen\\keys.ts]") }, {}, { platform });
      expect(await project.check("src/Gen/keys.ts")).toContain("of src/Module.MD");
      expect((await project.check("SRC/gen/KEYS.ts")) !== undefined).toBe(platform !== "linux");
      expect((await project.shell("echo > Src/GEN/keys.ts")) !== undefined).toBe(platform !== "linux");
    },
  );

  it("does not work out an edit's result, or parse, where the verdict cannot depend on it", async () => {
    for (const [files, name] of [
      [{ "src/a.ts": "" }, "src/a.ts"],
      [{ "src/MODULE.md": markdown("readonly: a.*") }, "src/a.json"],
    ] as const) {
      const project = await gated(files);
      await project.run(
        project.gates.checkWrites([{ target: await project.targetOf(name), result: Effect.die("not needed") }]),
      );
      await project.run(project.gates.start);
      await project.sneak({ "src/a.ts": "export const a = 1;" });
      expect(project.parsed).toEqual([]);
    }
  });

  it("raises a fault where a descriptor cannot be read, and counts the path as covered", async () => {
    const project = await gated({ "src/a/MODULE.md": markdown("visible: []") });
    project.disk.intercept = (operation, path) => {
      if (operation === "read" && path.endsWith("MODULE.md"))
        throw fileError("NoPermission", path, "permission denied");
    };
    await expect(project.check("src/a/x.txt")).rejects.toThrow("permission denied");
    expect(await project.run(project.gates.covers([{ path: project.path("src/a/x.txt") }]))).toBe(true);
    expect(await project.run(project.gates.covers([{ path: project.path("src/x.txt") }]))).toBe(false);
    await project.run(project.gates.start);
    expect(project.warnings).toEqual(["gate: src/a/MODULE.md: permission denied"]);
  });
});

describe("descriptors", () => {
  const root = { "src/MODULE.md": markdown("visible: []", "Old.") };

  it.each([
    ["file", [true, true, true, true]],
    ["frontmatter", [false, true, true, true]],
    ["off", [false, false, false, false]],
  ] as const)("with descriptorReadonly %s", async (descriptorReadonly, refused) => {
    const project = await gated(root, { descriptorReadonly });
    const verdicts = [
      await project.check("src/MODULE.md", markdown("visible: []", "New.").replaceAll("\n", "\r\n")),
      await project.check("src/MODULE.md", markdown("visible: [a]", "Old.")),
      await project.check("src/deep/er/module.md", "Prose alone."),
      await project.check("src/module.md", markdown("visible: [a]")),
    ];
    expect(verdicts.map((verdict) => verdict !== undefined)).toEqual(refused);
  });

  it("does not let the prose grow until the contract is dropped", async () => {
    const project = await gated(root, { descriptorReadonly: "frontmatter" });
    expect(await project.check("src/MODULE.md", markdown("visible: []", "x".repeat(1 << 20)))).toContain("frontmatter");
  });

  it("lets the agent write a first descriptor where no module is", async () => {
    const project = await gated({ "src/a/MODULE.md": markdown("visible: []") });
    expect(await project.write("src/b/MODULE.md", markdown("readonly: x"))).toBeUndefined();
    expect(await project.check("src/b/x")).toContain("readonly");
  });

  it("takes neither documentation nor files in ignored places for descriptors", async () => {
    const locked = markdown("readonly: [a]");
    const project = await gated({
      "MODULE.md": markdown("sealed: []"),
      ".gitignore": "out/\nlib/MODULE.md\n",
      "docs/module.md": "# Modules",
      "out/MODULE.md": locked,
      "node_modules/p/MODULE.md": locked,
      "lib/MODULE.md": locked,
    });
    for (const name of ["docs/module.md", "guide/module.md", "out/a", "out/x/MODULE.md", "node_modules/p/a"]) {
      expect(await project.check(name, name.startsWith("out") ? locked : "# More"), name).toBeUndefined();
    }
    expect(reasons(await project.check("docs/module.md", locked))).toEqual([
      "docs/module.md: descriptors are readonly, and a new one would open the module of MODULE.md",
    ]);
    expect(await project.check("lib/a")).toContain("readonly");
  });

  it("quotes no file that a descriptor must not bring before the model, and keeps its contract", async () => {
    const secret = markdown("readonly: a\nhunter2: 1", "password hunter2");
    const linked = await gated({ "/home/user/.netrc": secret, "src/a": "" });
    linked.disk.makeLink(linked.path("src/MODULE.md"), "/home/user/.netrc");
    const named = await gated({ "src/.env": secret }, { descriptorFileName: ".env" });
    const told = [await linked.check("src/a"), await named.check("src/a"), await linked.sneak({ src: null })];
    expect(told).toEqual(told.map(() => expect.stringContaining("readonly")));
    expect([...told, ...linked.warnings, ...named.warnings].join()).not.toContain("hunter2");
    expect(linked.warnings.slice(0, 1)).toEqual([
      "gate: src/MODULE.md:1: its text is not sent to the model: it leads outside the launch directory",
    ]);
  });

  it("keeps covering the whole project when the agent makes a src directory", async () => {
    const project = await gated({ "lib/MODULE.md": markdown("readonly: [a]") });
    await project.run(project.gates.start);
    await project.write("src/new.txt", "");
    expect(await project.check("lib/a")).toContain("readonly");
  });

  it("covers only the source root, by whole segments", async () => {
    const locked = markdown("readonly: [a]");
    const project = await gated(
      { "MODULE.md": markdown("readonly: [app]"), "app/MODULE.md": locked, "app2/MODULE.md": locked },
      { sourceRoot: "./app/" },
    );
    expect(await project.check("app/a")).toContain("of app/MODULE.md");
    expect(await project.check("app/b")).toBeUndefined();
    expect(await project.check("app2/a")).toBeUndefined();
  });

  it("sees a descriptor come, change and go, also in a large directory", async () => {
    const project = await gated(Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`src/${n}.txt`, ""])));
    const isLocked = async () => (await project.check("src/7.txt")) !== undefined;
    expect(await isLocked()).toBe(false);
    project.put({ "src/MODULE.md": markdown("readonly: 7.txt") });
    expect(await isLocked()).toBe(true);
    project.put({ "src/MODULE.md": markdown("readonly: 8.txt") });
    expect(await isLocked()).toBe(false);
    project.put({ "src/MODULE.md": null });
    expect(await project.check("src/8.txt")).toBeUndefined();
  });

  it("touches the disk as often in a large project as in a small one", async () => {
    const operations = async (size: number) => {
      const others = Array.from({ length: size }, (_, n) => [`src/m${n}/MODULE.md`, markdown("visible: []")]);
      const project = await gated({ ...Object.fromEntries(others), "src/m0/a.ts": "export const a = 1;" });
      const seen: Array<string> = [];
      project.disk.intercept = (operation) => void seen.push(operation);
      expect(await project.check("src/m0/a.ts", 'import "../m1/b.ts";\nexport const a = 2;')).toBeUndefined();
      return seen.length;
    };
    expect(await operations(150)).toBe(await operations(2));
  });
});
