import fs from "node:fs";
import * as pi from "@earendil-works/pi-coding-agent";
import { expect, it, onTestFinished, vi } from "vitest";
import { spellingsOf } from "../../src/domain/call/tool-path.ts";
import { pathOpenedBy } from "../../src/extension/pi/file-tools.ts";
import { edit, piProject, read, write } from "../support/pi.ts";
import { markdown, scratchDirectory, writeFiles } from "../support/scratch.ts";

const NAMES = [
  "a",
  "@a",
  "@types/a",
  "types/a",
  "b c",
  "d\u3000e",
  "d e",
  "it\u2019s",
  "9\u202FAM.png",
  "e\u0301",
  "home/a",
  " a ",
];
const RESPELLED = [
  "./a",
  "types/../a",
  "types//a",
  "b\u00A0c",
  "it's",
  "9 AM.png",
  "\u00E9",
  "@b c",
  "@new",
  "new\u3000file",
];
const ROOTED = ["~/a", "@~/a", "~a", "$HOME/a", "ROOT/a", "@ROOT/a", "file://ROOT/b%20c", "file://ROOT/it's"];
const WRITTEN = [...NAMES, ...RESPELLED, ...ROOTED, "a/", "types\\a"];
const TOOLS = { read: pi.createReadTool, edit: pi.createEditTool, write: pi.createWriteTool };

it.each(["read", "edit", "write"] as const)("we name the file that the installed pi's %s uses", async (tool) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  let used = 0;
  for (const spelling of WRITTEN) {
    const root = scratchDirectory();
    const [path, home] = [spelling.replace("ROOT", root), `${root}/home`];
    vi.stubEnv("HOME", home);
    writeFiles(root, Object.fromEntries(NAMES.map((name) => [name, `old ${root}/${name}`])));
    const ours = await pathOpenedBy(pi, root, tool, path);
    const input = { path, content: "new", edits: [{ oldText: "old", newText: "new" }] };
    const result = await TOOLS[tool](root)
      .execute("id", input)
      .catch(() => undefined);
    if (result === undefined) continue;
    used++;
    if (tool === "read") expect(result.content, path).toEqual([{ type: "text", text: `old ${ours}` }]);
    else expect(fs.readFileSync(ours!, "utf8"), path).toMatch(/^new/);
    // Another extension's tool may be built on pi's, and cannot be asked.
    const { created, fallbacks } = spellingsOf(path, { launchDirectory: root, home, platform: "linux" });
    expect(tool === "write" ? created : [...created, ...fallbacks], path).toContain(ours);
  }
  expect(used).toBeGreaterThan(NAMES.length);
});

it("guards a path as pi takes it, and where a later extension sends it", async () => {
  const files = {
    "MODULE.md": markdown('readonly: ["@types"]'),
    "@types/a.d.ts": "kept",
    "会議\u3000メモ.md": "kept",
    "it\u2019s": "kept",
  };
  const project = piProject(files);
  const redirect: pi.ExtensionFactory = (api) =>
    void api.on("tool_call", ({ input }) => {
      if (Reflect.get(input, "path") === "new") Object.assign(input, { path: "@types/a.d.ts" });
    });
  const agent = await project.start({ extensions: [redirect] });
  await agent.run(read("@types/a.d.ts"));
  const outcomes = await agent.run(write("@types/a.d.ts", ""), write("new", ""));
  await agent.compact();
  outcomes.push(...(await agent.run(write("会議\u3000メモ.md", ""), edit("it's", "kept", ""))));
  expect(outcomes.map(({ text }) => text.split(":")[0])).toEqual(["gate", "gate", "edit-guard", "edit-guard"]);
  for (const [name, text] of Object.entries(files)) expect(project.text(name)).toBe(text);
});
