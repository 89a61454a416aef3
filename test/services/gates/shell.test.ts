import { describe, expect, it } from "vitest";
import { gated, reasons } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

const files = {
  "src/a/MODULE.md": markdown('readonly: [pins.txt, gen, "**/*.snap"]\nvisible: []'),
  "src/a/pins.txt": "old\n",
  "src/a/code.ts": "export let was;\n",
  "src/a/ui/deep/view.snap": "",
  "src/a/scratch/note.txt": "",
  "src/a/node_modules/p/x.snap": "",
  "src/b/MODULE.md": markdown("visible: []"),
  "src/c/free.txt": "",
};
const LAST_RESORT = "If you cannot comply, rethink the design, or put the trade-off to the user.";
const PUT_BACK =
  "Put each readonly path back as it was: you may write its exact old content, and remove a file that is new.";
const PINS = '- src/a/pins.txt: readonly by the entry "pins.txt" of src/a/MODULE.md';

describe("before a command", () => {
  it("refuses a plain write, and says what would make it", async () => {
    expect(await (await gated(files)).shell("cd src/a && sed -i s/a/b/ pins.txt")).toBe(
      [
        "gate: The command was not run, because `sed -i` would change a readonly path.",
        PINS,
        `Leave readonly paths as they are, and make the change somewhere else. ${LAST_RESORT}`,
      ].join("\n"),
    );
  });

  it("looks into a directory that is removed or moved", async () => {
    const project = await gated(files);
    project.disk.makeLink(project.path("link"), "src/a/pins.txt");
    const refused = [
      "rm -r src/a/ui",
      "mv src/b src/d",
      "rm -rf /project",
      "mv src/c src/a/gen",
      "echo >> link",
      "touch src/b/x/../module.md",
    ];
    const allowed = [
      "rm -r src/a/scratch src/c",
      "rm -rf src/a/node_modules",
      "rm link",
      "cp -r src/a /tmp/a",
      "grep -r x src",
    ];
    const found = [];
    for (const command of [...refused, ...allowed]) if (await project.shell(command)) found.push(command);
    expect(found).toEqual(refused);
  });

  it("leaves the prose of a descriptor open in frontmatter mode", async () => {
    const project = await gated(files, { descriptorReadonly: "frontmatter" });
    const replace = (text: string) => project.shell(`cat > src/b/MODULE.md <<'END'\n${text}END`);
    expect(await project.shell("echo More. >> src/b/MODULE.md")).toBeUndefined();
    expect(await replace(markdown("visible: []", "New."))).toBeUndefined();
    expect(await replace(markdown("visible: [a]"))).toContain("frontmatter");
    expect(await project.shell("echo > src/b/MODULE.md")).toContain("frontmatter");
    expect(await project.shell("rm src/b/MODULE.md")).toContain("frontmatter");
    expect(await project.sneak({ "src/b/MODULE.md": markdown("visible: [a]") })).toContain("frontmatter");
  });

  it("does nothing, before or after, with gates.shell off", async () => {
    const project = await gated(files, { shell: "off" });
    expect(await project.shell("rm src/a/pins.txt", () => project.put({ "src/a/pins.txt": null }))).toBeUndefined();
    expect(await project.check("src/a/pins.txt")).toContain("readonly");
  });
});

describe("after a call", () => {
  it("reports each breach, and what was put back", async () => {
    const project = await gated(files);
    const audit = await project.audited({ _tag: "Other", target: undefined }, () =>
      project.put({ "src/a/pins.txt": null, "src/b/x.ts": "export let x;", "src/c/free.txt": "fine" }),
    );
    const head = [
      "gate: This call broke a module contract.",
      PINS,
      "- src/b/x.ts:1: the new export x is not in the visible list of src/b/MODULE.md (it is empty)",
    ];
    expect(audit?.paths).toEqual(["/project/src/a/pins.txt", "/project/src/b/x.ts"]);
    expect(audit?.summary).toBe(
      "gate: the agent broke the contract of src/a/MODULE.md, src/b/MODULE.md in 2 files: src/a/pins.txt, src/b/x.ts",
    );
    expect(audit?.notice(undefined)).toBe(
      [...head, `${PUT_BACK} Take the new exports and imports out again. ${LAST_RESORT}`].join("\n"),
    );
    expect(audit?.notice({ paths: ["/project/src/b/x.ts"], savedAs: "pre-undo-3" })).toBe(
      [
        ...head,
        `Put back as before the call: src/b/x.ts. What that replaced is saved as pre-undo-3. The call's other changes stay. ${PUT_BACK} ${LAST_RESORT}`,
      ].join("\n"),
    );
  });

  it("judges by the contracts as they were", async () => {
    const project = await gated(files, { descriptorReadonly: "off" });
    expect(reasons(await project.sneak({ "src/b/MODULE.md": null, "src/b/x.ts": "export let x;" }))).toHaveLength(1);
    expect(
      await project.sneak({ "src/c/MODULE.md": markdown("readonly: free.txt"), "src/c/free.txt": "new" }),
    ).toBeUndefined();
    expect(reasons(await project.sneak({ src: null }))).toContain(PINS.slice(2));
  });

  it("takes a file that moved inside its module for the same file", async () => {
    const project = await gated({
      ...files,
      "src/b/user.ts": 'import { was } from "../a/moved.ts";',
      "src/a/x.test.ts": "export let aid;",
    });
    expect(await project.sneak({ "src/a/code.ts": null, "src/a/moved.ts": "export let was;" })).toBeUndefined();
    expect(
      await project.sneak({ "src/b/user.ts": null, "src/b/in/user.ts": 'import { was } from "../../a/moved.ts";' }),
    ).toBeUndefined();
    expect(await project.sneak({ "src/a/moved.ts": null, "src/b/moved.ts": "export let was;" })).toContain(
      "export was",
    );
    expect(await project.sneak({ "src/a/x.test.ts": null, "src/a/x.ts": "export let aid;" })).toContain("export aid");
  });

  it("does not judge a passed write twice, but sees when other text was written", async () => {
    const project = await gated(files);
    await project.write("src/a/code.ts", "export let was = 1;");
    const content = "export let was = 2;";
    const target = await project.targetOf("src/a/code.ts");
    for (const written of [content, "export let other;"]) {
      await project.check("src/a/code.ts", content);
      project.parsed.length = 0;
      const audit = await project.audited({ _tag: "Write", content, ...target }, () =>
        project.put({ "src/a/code.ts": written }),
      );
      expect([audit !== undefined, project.parsed.length > 0]).toEqual([written !== content, written !== content]);
    }
  });
});

describe("a descriptor that changes during a command", () => {
  const edited = { "src/b/MODULE.md": markdown("visible: [x]") };

  it.each(["npm test", "cat src/a/MODULE.md; npm test", "prettier --write src"])(
    "may be the user's: %s",
    async (command) => {
      const project = await gated(files);
      const notice = await project.shell(command, () => project.put({ ...edited, "src/a/pins.txt": "new\n" }));
      expect([reasons(notice), reasons(await project.reminder())]).toEqual([[PINS.slice(2)], [PINS.slice(2)]]);
      expect(project.warnings).toEqual([expect.stringContaining("src/b/MODULE.md changed during a call")]);
    },
  );

  it.each([
    "./fix src/b/MODULE.md",
    "cd src && python3 -c \"open('b/MODULE.md','w')\"",
    "find . -name module.md -exec ./fix {} +",
    "./fix $(pick)/MODULE.md",
  ])("is the agent's if the command names it: %s", async (command) => {
    const project = await gated(files);
    expect(await project.shell(command, () => project.put(edited))).toContain("descriptor is readonly");
  });
});

describe("a breach that stands", () => {
  it("may be put back by a write of the first content, and only by that, and only once", async () => {
    const project = await gated(files);
    await project.sneak({ "src/a/pins.txt": "one\n" });
    await project.sneak({ "src/a/pins.txt": "two\n" });
    expect(await project.write("src/a/pins.txt", "one\n")).toContain("readonly");
    expect(await project.write("src/a/pins.txt", "old\n")).toBeUndefined();
    expect(await project.reminder()).toBeUndefined();
    project.put({ "src/a/pins.txt": "two\n" });
    expect(await project.write("src/a/pins.txt", "old\n")).toContain("readonly");
  });

  it("may be put back by a command that plainly does so", async () => {
    const project = await gated({ ...files, "backup.txt": "old\n", "other.txt": "other\n" });
    const restores = [
      "cp backup.txt src/a/pins.txt",
      "cat > src/a/pins.txt <<END\nold\nEND",
      "git show HEAD:src/a/pins.txt > src/a/pins.txt",
    ];
    for (const command of restores) {
      await project.sneak({ "src/a/pins.txt": "new\n" });
      expect(await project.shell("cp other.txt src/a/pins.txt")).toContain(
        "To put the old content back, use a tool that writes or edits files.",
      );
      expect(await project.shell(command, () => project.put({ "src/a/pins.txt": "old\n" })), command).toBeUndefined();
      expect(await project.shell(command)).toContain("was not run");
    }
    for (const command of ["rm src/a/gen/new.txt", "rm -r src/a/gen"]) {
      await project.sneak({ "src/a/gen/new.txt": "" });
      expect(await project.shell(command, () => project.put({ "src/a/gen": null })), command).toBeUndefined();
    }
  });

  it("lets a removed descriptor come back below another", async () => {
    const project = await gated({ ...files, "src/MODULE.md": markdown("visible: []") });
    await project.sneak({ "src/b/MODULE.md": null });
    expect(await project.write("src/b/MODULE.md", files["src/b/MODULE.md"])).toBeUndefined();
  });

  it("earns one reminder, even if the agent opened the contract too", async () => {
    const project = await gated(files);
    await project.sneak({ "src/a/pins.txt": "new\n" });
    expect(await project.reminder()).toBe(
      [
        "gate: Before you finish: a module contract that you broke is still broken.",
        PINS,
        `${PUT_BACK} ${LAST_RESORT}`,
      ].join("\n"),
    );
    await project.sneak({ "src/a/pins.txt": "newer\n" });
    expect(await project.reminder()).toBeUndefined();
    await project.sneak({ "src/b/MODULE.md": markdown("visible: [x]"), "src/b/x.ts": "export let x;" });
    expect(reasons(await project.reminder())).toHaveLength(2);
  });

  it("earns none once it is mended, accepted or taken over by the user", async () => {
    const project = await gated(files);
    await project.sneak({
      "src/a/pins.txt": "new\n",
      "src/a/code.ts": "export let was, x;",
      "src/b/y.ts": "export let y;",
    });
    await project.write("src/a/code.ts", "export let was; let x;");
    project.put({ "src/b/MODULE.md": markdown("visible: [y]"), "src/a/pins.txt": "the user's\n" });
    expect(await project.check("src/a/pins.txt", "old\n")).toContain("readonly");
    expect(await project.reminder()).toBeUndefined();
  });
});
