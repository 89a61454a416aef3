import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createEditToolDefinition, type ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { describe, expect, it } from "vitest";
import { PI, scratchEnvironment, CHECKOUT } from "../support/pi-process.ts";
import { bash, edit, piProject, read, write } from "../support/pi.ts";
import { runsIn } from "../../src/extension/pi/conversation.ts";
import { markdown } from "../support/scratch.ts";

describe("in pi", () => {
  it("a project with nothing to guard stays silent, and keeps its tools", async () => {
    const project = piProject({ a: "1\n" });
    const pi = await project.start();
    await pi.run(read("a"), bash("echo hi"));
    expect([pi.shown, fs.readdirSync(project.root)]).toEqual([[], ["a"]]);
    expect(pi.session.getActiveToolNames().sort()).toEqual(["bash", "edit", "read", "write"]);
  });

  it("/guard reports all six parts within 80 columns, and a wrong argument gives the usage", async () => {
    const pi = await piProject({ a: "1\n" }).start();
    await pi.run(write("a", "2\n"));
    const report = await pi.command("/guard");
    expect(report).toMatch(
      /gates +on[^]*rules +on[^]*rtk[^]*freshness +on +1 checked, 1 blocked[^]*checkpoints +on[^]*loop +on/,
    );
    for (const command of [
      "/guard sideways",
      "/rules x",
      "/rtk x",
      "/list-context x",
      "/checkpoints a b",
      "/undo --what",
    ]) {
      expect(await pi.command(command)).toContain(`Usage: ${command.split(" ")[0]}`);
    }
  });

  it.each([
    [{}, "off"],
    [{ trusted: false }, "on"],
    [{ launchDirectory: "deep" }, "on"],
  ])("the project's settings beyond its gates need pi's trust in that directory: %j", async (options, loop) => {
    const settings = JSON.stringify({ belay: { gates: { enabled: false }, loop: { enabled: false } } });
    const pi = await piProject({ ".git/HEAD": "", ".pi/settings.json": settings, "deep/a": "" }).start(options);
    expect(await pi.command("/guard")).toMatch(new RegExp(`gates +off[^]*loop +${loop} `));
  });

  it("a session file of format 1 still tells what was read, what was delivered and which runs there were", async () => {
    const project = piProject({
      "a.txt": "one\nTWO\nthree\n",
      ".pi/rules/text.md": markdown("globs: '*.txt'", "Be brief."),
    });
    const stored = fs.readFileSync(new URL("../fixtures/session-v1.jsonl", import.meta.url), "utf8");
    project.write({ [`${project.agentDirectory}/sessions/old.jsonl`]: stored.replaceAll("/project", project.root) });
    const pi = await project.start({ resume: true });
    expect(runsIn(pi.session.sessionManager.getBranch())).toHaveLength(1);
    const [rewrite, change] = await pi.run(write("a.txt", ""), edit("a.txt", "one", "ONE"));
    expect(rewrite.text).toContain("Lines still unread: 3.");
    expect(change).toEqual({ isError: false, text: "Successfully replaced 1 block(s) in a.txt." });
  });

  it("arguments complete", async () => {
    const pi = await piProject({ "src/a.ts": "" }).start();
    await pi.run(write("b", ""));
    const offers = async (name: string, text: string) =>
      (await pi.session.extensionRunner.getCommand(name)?.getArgumentCompletions?.(text))?.map(({ value }) => value);
    expect(await offers("undo", "")).toEqual(["1"]);
    expect(await offers("undo", "1 --o")).toEqual(["1 --only"]);
    expect(await offers("undo", "1 -- ")).toEqual(["1 -- b"]);
    expect(await offers("gates", "s")).toEqual(["src/"]);
    expect(await offers("rules", "r")).toEqual(["reload"]);
  });

  it("the gates hold when another extension owns edit and runs a message's calls at once", async () => {
    const project = piProject({ "src/MODULE.md": markdown("visible: [ok]"), "src/a.ts": "const one = 1;\r\n" });
    const owner: ExtensionFactory = (api) => api.registerTool(createEditToolDefinition(project.root));
    const pi = await project.start({ extensions: [owner] });
    await pi.run(read("src/a.ts"), [
      edit("src/a.ts", "const one", "export const ok"),
      edit("src/a.ts", "ok = 1;\n", "leak = 1;\n"),
    ]);
    expect(project.text("src/a.ts")).toBe("export const ok = 1;\r\n");
  });

  it("a prompt queued behind the answer is a checkpoint of its own, and one that steers is not", async () => {
    const project = piProject();
    const pi = await project.start();
    await pi.runAs("First", write("1", ""), () => pi.session.steer("Steer"), write("2", ""), write("3", ""));
    await pi.runAs("Second", write("4", ""), () => pi.session.followUp("Third"), "answer", write("5", ""));
    expect(await pi.command("/checkpoints")).toMatch(/1 .*First.*3 files[^]*2 .*Second.*1 file[^]*3 .*Third.*1 file/);
    await pi.command("/undo --yes --rewind");
    await pi.runAs("Next");
    expect([
      fs.readdirSync(project.root),
      pi.seen.conversation.includes("Second"),
      pi.seen.conversation.includes("Third"),
    ]).toEqual([["1", "2", "3", "4"], true, false]);
  });

  it("Escape is no fault, and what the cancelled command changed can be undone", async () => {
    const project = piProject({ a: "1\n" });
    const escape: ExtensionFactory = (api) =>
      void api.on("tool_execution_update", ({ partialResult }, ctx) => {
        if (JSON.stringify(partialResult).includes("removed")) ctx.abort();
      });
    const pi = await project.start({ extensions: [escape] });
    await pi.run(bash("rm a; echo removed; tail -f /dev/null"));
    expect([pi.shown, project.text("a")]).toEqual([[], undefined]);
    await pi.command("/undo --yes");
    expect(project.text("a")).toBe("1\n");
  });

  it("says once that a replaced extension is loaded, and once ever that pi-edit-guard's files are not read", async () => {
    const project = piProject();
    project.write({
      [`${project.agentDirectory}/extensions/pi-rtk.js`]: "export default () => {};",
      [`${project.agentDirectory}/pi-edit-guard/config.json`]: "{}",
    });
    const replaced = expect.stringMatching(/^pi-rtk is loaded too/);
    // It comes unprompted, though pi's start does not wait for it.
    const first = await project.start();
    await expect
      .poll(() => first.shown, { timeout: 10_000 })
      .toEqual([replaced, expect.stringContaining("pi-edit-guard's config.json")]);
    const second = await project.start();
    await second.run([]);
    expect(second.shown).toEqual([replaced]);
  });

  it("in print mode, warnings and reports go to standard error", () => {
    const project = piProject({ ".pi/settings.json": '{ "belay": { "lop": {} } }' });
    const args = [PI, "--approve", "-e", CHECKOUT, "-p", "/guard"];
    const output = execFileSync("bash", ["-c", '"$@" 2>&1 >/dev/null </dev/null', "-", process.execPath, ...args], {
      cwd: project.root,
      env: scratchEnvironment(project.home),
      encoding: "utf8",
    });
    expect(output).toMatch(/unknown key "lop"; did you mean "loop"\?[^]*checkpoints +on/);
  });
});

it("ends its work when a program that embeds pi disposes of the session", async () => {
  const pi = await piProject({ a: "" }).start();
  const threads = () => Reflect.get(process.report.getReport(), "workers").length;
  const before = threads();
  await pi.run(bash("touch b"));
  expect(threads()).toBeGreaterThan(before);
  pi.session.dispose();
  await expect.poll(threads, { timeout: 20_000 }).toBeLessThanOrEqual(before);
});
