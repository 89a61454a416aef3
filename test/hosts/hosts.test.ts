// The real programs, guarded by the packed package.
import { execSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import type { HostName } from "../../src/extension/child/protocol.ts";
import { CHECKOUT, startPiProcess } from "../support/pi-process.ts";
import { markdown, scratchDirectory } from "../support/scratch.ts";
import { placeFor } from "./programs.ts";

const PROJECT = {
  "src/pay/MODULE.md": markdown("readonly: [rates]\nvisible: [charge]"),
  "src/pay/a.ts": "export const charge = 1;\n",
  "notes.txt": "one\ntwo\nthree\nfour\nfive\nsix\nseven\n",
  ".gitignore": ".env\n",
  ".env": "KEY=1\n",
};

function guarded(host: HostName, files: Record<string, string> = {}) {
  const place = placeFor(host, scratchDirectory(), { ...PROJECT, ...files });
  place.belay("install", host);
  return place;
}

const times = (text: string, word: string) => text.split(word).length - 1;

describe.each(["claude", "opencode"] as const)("%s", (host) => {
  it("refuses a write, reports a command's breach, and refuses an unread and a stale file", async () => {
    const { prompt, read, write, edit, shell, put, textOf } = guarded(host);
    const { main } = await prompt([
      write("src/pay/rates/eu.txt", "1\n"),
      shell(`sh -c "$(echo 'echo export const leak = 1 > src/pay/b.ts')"`),
      write("notes.txt", "blind\n"),
      [read("notes.txt"), read("src/pay/a.ts"), shell("sleep 0.2"), shell("true")],
      edit("src/pay/a.ts", "export const charge = 1;", "export const charge = 1, fee = 2;"),
      edit("src/pay/a.ts", "= 1", "= 2"),
      () => (put("notes.txt", "the user's\n"), write("notes.txt", "stale\n")),
    ]);
    expect(main[0].all).toContain("<belay-gates>");
    expect(main[1].news).toMatch(/gate: .*readonly/);
    expect(main[2].news).toMatch(/gate: .*leak/);
    expect(main[3].news).toContain("edit-guard:");
    expect(main[5].news).toMatch(/gate: .*fee/);
    expect(main[7].news).toContain(host === "claude" ? "modified since read" : "edit-guard:");
    expect(["src/pay/rates/eu.txt", "src/pay/a.ts", "notes.txt"].map(textOf)).toEqual([
      undefined,
      "export const charge = 2;\n",
      "the user's\n",
    ]);
  });

  it("delivers each rule and context file once, whoever loads it", async () => {
    const { prompt, read } = guarded(host, {
      ".cursor/rules/money.mdc": "---\nglobs: src/**/*.ts\n---\nCURSOR_RULE\n",
      ".claude/rules/cents.md": "---\npaths: [src/**/*.ts]\n---\nCLAUDE_RULE\n",
      ".cursor/rules/cents.mdc": "---\nglobs: src/**/*.ts\n---\nCLAUDE_RULE\n",
      ".cursor/rules/always.mdc": "---\nalwaysApply: true\n---\nSTANDING_RULE\n",
      "AGENTS.md": "TOP_CONTEXT\n",
      "src/pay/AGENTS.md": "PAY_CONTEXT\n",
      "src/pay/c.ts": "const c = 1;\n",
    });
    const { main } = await prompt([read("src/pay/a.ts"), read("src/pay/c.ts")]);
    const words = ["CURSOR_RULE", "CLAUDE_RULE", "STANDING_RULE", "TOP_CONTEXT", "PAY_CONTEXT"];
    expect(words.map((word) => `${word} ${times(main[2].all, word)}`)).toEqual(words.map((word) => `${word} 1`));
  });

  it("guards a subagent, and its own undo takes all back around the user's edit", async () => {
    const { prompt, read, write, edit, shell, delegate, put, textOf } = guarded(host);
    const errandDone = Promise.withResolvers<void>();
    const { sub } = await prompt(
      [read("notes.txt"), edit("notes.txt", "one", "ONE"), shell("rm .env"), delegate, () => errandDone.promise],
      {
        errand: [
          write("notes.txt", "blind\n"),
          write("src/pay/rates/us.txt", "1\n"),
          write("made.txt", "1\n"),
          () => errandDone.resolve(),
        ],
      },
    );
    expect(sub[0].all).toContain("<belay-gates>");
    expect(sub[1].news).toContain("edit-guard:");
    expect(sub[2].news).toMatch(/gate: .*readonly/);
    expect([".env", "made.txt"].map(textOf)).toEqual([undefined, "1\n"]);
    put("notes.txt", textOf("notes.txt")!.replace("seven", "the user's"));

    const undone = await prompt([], { text: "/belay-undo --yes", resumes: true });
    expect(undone.main).toEqual([]);
    expect(undone.shown).toContain("made.txt");
    expect([".env", "made.txt", "notes.txt"].map(textOf)).toEqual([
      "KEY=1\n",
      undefined,
      PROJECT["notes.txt"].replace("seven", "the user's"),
    ]);
    expect(times((await prompt([], { resumes: true })).main[0].all, "The user undid")).toBe(1);
  });

  it("tells the model of a belay undo, in a running host and after a restart", async () => {
    const { prompt, write, shell, belay, textOf } = guarded(host);
    await prompt([write("a.txt", "1\n"), write("b.txt", "1\n")]);
    belay("undo", "--yes", "--", "a.txt");
    const undoB = () => (belay("undo", "--yes", "--", "b.txt"), shell("true"));
    const { main } = await prompt([undoB, shell("ls")], { resumes: true });
    expect(["a.txt", "b.txt"].map(textOf)).toEqual([undefined, undefined]);
    expect(main.map(({ all }) => times(all, "The user undid"))).toEqual([1, 2, 2]);
  });

  it("has one store with pi, so that each takes back the other's run", async () => {
    const { prompt, write, belay, home, at, textOf } = guarded(host);
    const latest = () => /^ +(\w+)/m.exec(belay("checkpoints"))?.[1];
    await prompt([write("by-host.txt", "1\n")]);
    const pi = await startPiProcess({ directory: at("."), home, extensions: [CHECKOUT] });
    onTestFinished(() => pi.stop());
    expect(textOf("by-host.txt")).toBe("1\n");
    await pi.command(`/undo ${latest()} --yes`);
    await pi.run("Work.", [{ tool: "write", input: { path: "by-pi.txt", content: "1\n" } }]);
    expect(["by-host.txt", "by-pi.txt"].map(textOf)).toEqual([undefined, "1\n"]);
    await prompt([], { text: `/belay-undo ${latest()} --yes`, resumes: true });
    expect(textOf("by-pi.txt")).toBeUndefined();
  });

  it("guards once in a directory that is set up, below another that is", async () => {
    const { prompt, shell, belayIn, textOf } = guarded(host);
    belayIn("src", "install", host);
    const { main, shown } = await prompt([shell("echo 1 > made.txt")], { directory: "src" });
    expect([times(main[0].all, "<belay-gates>"), times(shown, "has not loaded")]).toEqual([1, 0]);
    expect(textOf("src/made.txt")).toBe("1\n");
    await prompt([], { text: "/belay-undo --yes", resumes: true, directory: "src" });
    expect(textOf("src/made.txt")).toBeUndefined();
  });

  it("lets rtk rewrite a command only where no permission rule could tell", async () => {
    const { prompt, shell, put, at } = guarded(host);
    put(
      "../bin/rtk",
      '#!/bin/sh\ncase $1 in --version) echo rtk 0.40.0;; rewrite) echo "rtk $3";; *) echo BY_RTK;; esac\n',
    );
    fs.chmodSync(at("../bin/rtk"), 0o755);
    const { main } = await prompt([shell("ls src"), shell("ls /usr")]);
    expect(main.slice(1).map(({ news }) => news.includes("BY_RTK"))).toEqual([host === "opencode", false]);
    put("opencode.json", JSON.stringify({ permission: { bash: { "rm *": "deny" } } }));
    expect((await prompt([shell("ls src")])).main[1].news).toContain("pay");
  });

  it("ends a loop", async () => {
    const { prompt, write, shell } = guarded(host);
    const refused = Array.from({ length: 10 }, () => write("src/pay/rates/eu.txt", "1\n"));
    const { main } = await prompt([shell("ls missing"), shell("ls missing"), shell("ls missing"), ...refused]);
    expect(main[3].news).toContain("edit-guard:");
    expect(main).toHaveLength(9);
  });

  it("tells of a killed child and guards on, and no child outlives a killed host", async () => {
    const { prompt, write, guards, textOf } = guarded(host);
    let pid = 0;
    let before: ReadonlyArray<number> = [];
    const { main, shown } = await prompt(
      [
        write("a.txt", "1\n"),
        () => (process.kill(guards()[0], "SIGKILL"), write("src/pay/rates/eu.txt", "1\n")),
        write("b.txt", "1\n"),
        () => ((before = guards()), void process.kill(pid, "SIGKILL")),
      ],
      { onStart: (started) => (pid = started) },
    );
    expect(shown).toContain("the guard had died");
    expect(main[2].news).toMatch(/gate: .*readonly/);
    expect(textOf("b.txt")).toBe("1\n");
    expect(before).toHaveLength(1);
    await expect.poll(guards, { timeout: 30_000 }).toEqual([]);
  });

  it("guards a worktree that is made after the install", async () => {
    const { prompt, write, textOf, at, home } = guarded(host);
    const commit = "git -c user.name=u -c user.email=u@example.invalid commit -qm start";
    execSync(`git add src && ${commit} && git worktree add -q ../fix`, {
      cwd: at("."),
      env: { ...process.env, HOME: home },
    });
    const { main } = await prompt([write("../fix/src/pay/rates/eu.txt", "1\n")], { directory: "../fix" });
    expect(main[1].news).toMatch(/gate: .*readonly/);
    expect(textOf("../fix/src/pay/rates/eu.txt")).toBeUndefined();
  });

  it.each([
    ["Node", process.execPath],
    ["the package", "/node_modules/pi-belay"],
  ])("refuses calls, and says why, when %s is gone", async (_, path) => {
    const { prompt, write, home, at, textOf } = guarded(host);
    const [file] = fs.globSync([`${home}/.claude/skills/*/hooks/register.js`, at(".opencode/plugins/*.js")]);
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replaceAll(path, "/gone"));
    const { main, shown } = await prompt([write("a.txt", "1\n")]);
    for (const text of [shown, main[1].news]) expect(text).toMatch(/the guard cannot run \([^"]*\/gone/);
    expect(textOf("a.txt")).toBeUndefined();
  });
});

it("opencode: judges a patch as a whole", async () => {
  const { prompt, textOf } = guarded("opencode");
  const patch = (...files: Array<string>) => ({
    name: "apply_patch",
    input: {
      patchText: `*** Begin Patch\n${files.map((file) => `*** Add File: ${file}\n+1\n`).join("")}*** End Patch`,
    },
  });
  const { main } = await prompt([patch("a.txt", "src/pay/rates/eu.txt"), patch("b.txt")], { model: "gpt-5" });
  expect(main[1].news).toMatch(/gate: .*readonly/);
  expect(["a.txt", "b.txt"].map(textOf)).toEqual([undefined, "1\n"]);
});

it("claude: knows a file that the prompt names, and undoes the work of the project's formatter", async () => {
  const hooks = {
    PostToolUse: [{ matcher: "Edit", hooks: [{ type: "command", command: "sed -i s/ONE/One/ notes.txt" }] }],
  };
  const { prompt, edit, textOf } = guarded("claude", { ".claude/settings.json": JSON.stringify({ hooks }) });
  await prompt([edit("notes.txt", "one", "ONE")], { text: "Change @notes.txt" });
  expect(textOf("notes.txt")).toMatch(/^One/);
  await prompt([], { text: "/belay-undo --yes", resumes: true });
  expect(textOf("notes.txt")).toBe(PROJECT["notes.txt"]);
});

it("claude: belay hook claude refuses a write without the mod", async () => {
  const { prompt, write, put, textOf, command } = placeFor("claude", scratchDirectory(), PROJECT);
  const hook = { type: "command", command: `"${process.execPath}" "${command}" hook claude` };
  put(".claude/settings.json", JSON.stringify({ hooks: { PreToolUse: [{ matcher: "Write", hooks: [hook] }] } }));
  const { main } = await prompt([write("src/pay/rates/eu.txt", "1\n"), write("a.txt", "1\n")]);
  expect(main[1].news).toMatch(/gate: .*readonly/);
  expect(["src/pay/rates/eu.txt", "a.txt"].map(textOf)).toEqual([undefined, "1\n"]);
});

it("claude: says so when the mod has not loaded, and only then", async () => {
  const { prompt, home } = guarded("claude");
  expect((await prompt([])).main[0].all).not.toContain("has not loaded");
  fs.rmSync(`${home}/.claude/skills`, { recursive: true });
  const { main, shown } = await prompt([]);
  for (const text of [shown, main[0].all]) expect(text).toContain("has not loaded");
});
