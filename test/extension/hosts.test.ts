// The mod and the plugin as belay install leaves them, with the real child. The test plays each host's part.
import { execSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import type { KeptPast } from "../../src/extension/child/protocol.ts";
import type { CallEvent, Engine, Events, Hook, On } from "../../src/extension/claude/api.ts";
import type { Hooks, OpencodeMessage, Output, MessagePart } from "../../src/extension/opencode/api.ts";
import { type Child, pipesTo } from "../../src/extension/opencode/pipes.ts";
import { BELAY } from "../support/command.ts";
import { CHECKOUT } from "../support/pi-process.ts";
import { markdown, scratchDirectory, writeFiles } from "../support/scratch.ts";

const belayIn = (cwd: string, ...args: Array<string>) =>
  spawnSync(process.execPath, [BELAY, ...args], { cwd, encoding: "utf8" });

function project(files: Record<string, string> = {}) {
  const [home, root] = [scratchDirectory(), scratchDirectory()];
  writeFiles(root, { "src/MODULE.md": markdown("readonly: [fixed]"), "a.txt": "1\n2\n3\n", ...files });
  const variables = {
    HOME: home,
    CLAUDE_CONFIG_DIR: "",
    XDG_CONFIG_HOME: "",
    PI_CODING_AGENT_DIR: `${home}/agent`,
    NODE_COMPILE_CACHE: `${CHECKOUT}/node_modules/.cache/node`,
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const at = (name: string) => path.join(root, name);
  return {
    home,
    root,
    at,
    textOf: (name: string) => (fs.existsSync(at(name)) ? fs.readFileSync(at(name), "utf8") : undefined),
    tree: () => [home, root].flatMap((top) => fs.readdirSync(top, { recursive: true, encoding: "utf8" }).sort()),
    belay: (...args: Array<string>) => belayIn(root, ...args),
  };
}

it("uninstall leaves what was there, and install overwrites nothing of the user's", () => {
  const settings = ".claude/settings.local.json";
  const { belay, tree, textOf, root } = project({ [settings]: '{\n\t"model": "mine"\n}\n' });
  const before = [tree(), textOf(settings)];
  for (const host of ["claude", "opencode"]) expect(belay("install", host).stdout).toContain("Do not commit");
  expect(belay("uninstall").status).toBe(0);
  expect([tree(), textOf(settings)]).toEqual(before);

  const theirs = { [settings]: "{ // mine\n}", ".opencode/plugins/pi-belay.js": "// mine" };
  writeFiles(root, theirs);
  expect(belay("install", "claude")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`${settings}: it is not JSON`),
  });
  expect(belay("install", "opencode")).toMatchObject({ status: 2, stderr: expect.stringContaining("not written by") });
  expect(belay("uninstall", "opencode").stdout).toContain("Nothing is installed");
  expect(Object.keys(theirs).map(textOf)).toEqual(Object.values(theirs));
});

it("install keeps a settings file's encoding, mode and link, and refuses bytes that it would change", () => {
  const { belay, at } = project();
  const [link, file] = [at(".claude/settings.local.json"), at("mine.json")];
  fs.mkdirSync(at(".claude"));
  fs.symlinkSync(file, link);
  belay("install", "claude");
  expect(fs.readFileSync(file, "utf8")).toContain("enabledPlugins");

  const saved = Buffer.from('\uFEFF{ "model": "é" }\r\n', "utf-16le");
  fs.writeFileSync(file, saved);
  fs.chmodSync(file, 0o660);
  const { mode } = fs.statSync(file);
  belay("install", "claude");
  expect(fs.readFileSync(file, "utf-16le")).toContain("enabledPlugins");
  belay("uninstall");
  expect([fs.readFileSync(file), fs.statSync(file).mode, fs.readlinkSync(link)]).toEqual([saved, mode, file]);

  fs.writeFileSync(file, '{ "model": "é" }', "latin1");
  expect(belay("install", "claude")).toMatchObject({ status: 2, stderr: expect.stringContaining("UTF-8") });
  expect(fs.readFileSync(file, "latin1")).toBe('{ "model": "é" }');
});

async function claudeIn(root: string, home: string, mod = 0, variables = new Map<string, string>()) {
  const hooks = new Map<string, unknown>();
  const on: On = (name, hook) => (hooks.set(name, hook), { catch: () => {} });
  (await import(fs.globSync(`${home}/.claude/skills/*/hooks/register.js`)[mod])).register(on);
  const pipes = pipesTo([]);
  const store = new Map<string, KeptPast>();
  let child: Child;
  const $: Engine = {
    command: { register: async () => {} },
    env: { get: async (name) => variables.get(name), set: async (name, value) => variables.set(name, value) },
    process: {
      open: async ({ argv }) => {
        child = await pipesTo(argv).open();
        onTestFinished(() => pipes.close(child).then(() => {}));
        return { token: "" };
      },
      send: ({ text }) => pipes.send(child, text),
      read: () => pipes.read(child).then((piece) => ("ended" in piece ? { exit: { code: 1, signal: null } } : piece)),
      close: () => pipes.close(child),
    },
    session: { id: async () => "s", root: async () => root, cwd: async () => `${root}/src`, append: async () => {} },
    store: {
      get: async (key) => store.get(key),
      set: async (key, value) => store.set(key, value),
      delete: async (key) => store.delete(key),
      keys: async () => [...store.keys()],
    },
    ui: { log: () => {}, status: () => {}, ask: async () => "Yes" },
  };
  const raise = async <Name extends keyof Events>(
    name: Name,
    event: Events[Name][0],
    beneath = async (): Promise<Events[Name][1]> => ({}),
  ) => (hooks.get(name) as Hook<Name>)($, event, Object.assign(beneath, { signal: { aborted: false } }));
  const call = (tool: string, input: object, work: () => unknown = () => {}, asking = () => {}) => {
    const event: CallEvent = { tool, tool_use_id: crypto.randomUUID(), ...input };
    return raise(
      "tool.call",
      event,
      () => (asking(), raise("tool.run", event, async () => (await work(), { text: "" }))),
    );
  };
  return { raise, call };
}

it("the mod refuses, and its undo spares what the user wrote while asked for permission", async () => {
  const { belay, root, home, at, textOf } = project();
  belay("install", "claude");
  const { raise, call } = await claudeIn(root, home);
  await raise("session.start", { isInteractive: true });
  const { additionalContext } = await raise("classic.UserPromptSubmit", { prompt: "Work." });
  expect(additionalContext).toEqual([expect.stringContaining("<belay-gates>")]);
  expect((await call("Bash", { command: "touch fixed/x" })).deny).toContain("readonly");
  expect((await call("Write", { file_path: at("a.txt"), content: "" })).deny).toContain("edit-guard:");
  await call(
    "Bash",
    { command: "./make" },
    () => writeFiles(root, { "made.txt": "" }),
    () => writeFiles(root, { "mine.txt": "mine" }),
  );

  // A subagent's command outlasts the main agent's turn.
  await call("Bash", { command: "./slow", agentId: "helper" }, async () => {
    await raise("turn.complete", {});
    expect((await raise("command.run", { command: "belay-undo", args: "" })).text).toContain("still at work");
    writeFiles(root, { "late.txt": "" });
  });
  await raise("turn.complete", { agentId: "helper" });

  const undone = await raise("command.run", { command: "belay-undo", args: "" });
  expect(undone).toMatchObject({
    text: expect.stringContaining("/belay-redo"),
    context: [expect.stringContaining("made.txt")],
  });
  expect(["made.txt", "late.txt", "mine.txt"].map(textOf)).toEqual([undefined, undefined, "mine"]);
  await raise("command.run", { command: "belay-redo", args: "" });
  expect(textOf("made.txt")).toBe("");
});

it("of two mods in one session the first guards, and so does one in a session that this has started", async () => {
  const { belay, root, home, at } = project();
  belay("install", "claude");
  belayIn(at("src"), "install", "claude");
  const variables = new Map([["PI_BELAY_MOD", "outer pi-belay-0123abcd"]]);
  const refusals: Array<string | undefined> = [];
  for (const mod of [0, 1]) {
    const { raise, call } = await claudeIn(root, home, mod, variables);
    await raise("session.start", { isInteractive: false });
    refusals.push((await call("Bash", { command: "touch fixed/x" })).deny);
  }
  expect(refusals).toEqual([expect.stringContaining("readonly"), undefined]);
});

it("the user's plugin guards a new worktree of the project, and no other directory", async () => {
  const { belay, root, home } = project();
  const [worktree, other] = [`${scratchDirectory()}/fix`, scratchDirectory()];
  const commit = "git -c user.name=u -c user.email=u@example.invalid commit -qm start --allow-empty";
  execSync(`git init -q && ${commit}`, { cwd: root });
  belay("install", "opencode");
  execSync(`git worktree add -q ${worktree}`, { cwd: root });
  execSync(`git init -q && ${commit} && git worktree add -q fix`, { cwd: other });
  const { PiBelay } = await import(fs.globSync(`${home}/.config/opencode/plugins/*.js`)[0]);
  const isGuarded = async (top: string) => "tool.execute.before" in (await PiBelay({ directory: top, worktree: top }));
  expect(await Promise.all([worktree, other, `${other}/fix`].map(isGuarded))).toEqual([true, false, false]);
});

it("the plugin knows what the model has by the stored results, and undoes without a request", async () => {
  const { belay, root, at, textOf } = project();
  belay("install", "opencode");
  const parts: Array<MessagePart> = [];
  const messages: Array<OpencodeMessage> = [
    { info: { id: "m", sessionID: "s", role: "user", time: { created: 0 } }, parts },
  ];
  const prompts: Array<unknown> = [];
  const session = {
    get: async ({ path: { id } }: { path: { id: string } }) => ({
      data: { id, parentID: id === "s" ? undefined : "s" },
    }),
    messages: async () => ({ data: messages }),
    prompt: async ({ body }: { body: unknown }) => prompts.push(body),
  };
  const { PiBelay } = await import(at(".opencode/plugins/pi-belay.js"));
  const input = { directory: root, client: { session, tui: { showToast: async () => {} } } };
  const hooks: Hooks = await PiBelay(input);
  onTestFinished(() => hooks.dispose());
  expect(await PiBelay(input), "a second copy, from a directory above").toEqual({});
  const call = async (tool: string, args: Record<string, unknown>, work = (): Output => ({}), sessionID = "s") => {
    await hooks["experimental.chat.messages.transform"]({}, { messages });
    const event = { tool, sessionID, callID: crypto.randomUUID() };
    await hooks["tool.execute.before"](event, { args });
    const output = { output: "", ...work() };
    await hooks["tool.execute.after"](event, output);
    parts.push({ ...event, id: event.callID, type: "tool", state: { status: "completed", ...output } });
  };
  const overwrite = (sessionID?: string) =>
    call("write", { filePath: "a.txt", content: "new" }, () => (writeFiles(root, { "a.txt": "new" }), {}), sessionID);

  await hooks["chat.message"]({ sessionID: "s" }, { parts: [] });
  await call("read", { filePath: "a.txt" }, () => ({ metadata: { display: { lineStart: 1, lineEnd: 1 } } }));
  await expect(overwrite()).rejects.toThrow("only part of it");
  await call("read", { filePath: "a.txt" });
  await expect(overwrite("child")).rejects.toThrow("was not read");
  await overwrite();
  for (const { state } of parts) Object.assign(state!, { time: { compacted: 1 } });
  await expect(overwrite()).rejects.toThrow("edit-guard:");
  await hooks.event({ event: { type: "session.idle", properties: { sessionID: "s" } } });

  const undo = (typed: string) =>
    hooks["command.execute.before"]({ command: "belay-undo", sessionID: "s", arguments: typed });
  const shown = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => shown.mockRestore());
  await expect(undo("")).rejects.toThrow("has run");
  expect(shown).toHaveBeenCalledWith(expect.stringContaining("Add --yes"));
  expect(textOf("a.txt")).toBe("new");
  await expect(undo("--yes")).rejects.toThrow("has run");
  expect(textOf("a.txt")).toBe("1\n2\n3\n");
  expect(prompts[1]).toMatchObject({
    noReply: true,
    parts: [{ ignored: true }, { text: expect.stringContaining("a.txt") }],
  });
});
