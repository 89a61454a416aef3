import fs from "node:fs";
import { expect, it, onTestFinished, vi } from "vitest";
import { type BelayOptions, createBelay } from "../../src/layers/promise/index.ts";
import { bash, edit } from "../support/calls.ts";
import { markdown, scratchDirectory, writeFiles } from "../support/scratch.ts";

async function start(options: BelayOptions = {}) {
  const directory = scratchDirectory();
  writeFiles(directory, { "src/MODULE.md": markdown("readonly: [keys.txt]\nvisible: [a]"), "src/a.ts": "", b: "b" });
  const belay = await createBelay({
    directory,
    home: scratchDirectory(),
    variables: {},
    user: { warn: () => {} },
    ...options,
  });
  onTestFinished(() => belay.close());
  const removeFile = async () => {
    const { id } = await belay.beginRun("prompt");
    await belay.beforeCall({ id: "1", ...bash("make") });
    fs.rmSync(`${directory}/b`);
    await belay.afterCall("1", { text: "", isError: false });
    await belay.endRun();
    return id;
  };
  return { belay, directory, removeFile };
}

it("warns on standard error if it has no user", async () => {
  const written = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => written.mockRestore());
  const { belay } = await start({ user: undefined, parts: ["freshness"] });
  await belay.beforeCall({ id: "1", tool: "read", input: {} });
  expect(written.mock.calls).toContainEqual([expect.stringMatching(/^pi-belay .*input\.path.*\n$/)]);
});

it("takes plain callbacks for an edit and for undo", async () => {
  const { belay, directory, removeFile } = await start({ parts: ["gates", "snapshots"] });
  const judge = async (text: string) =>
    (await belay.beforeCall({ id: "e", ...edit("src/a.ts", "?", "!") }, async () => text))._tag;
  expect([await judge("export const z = 1;"), await judge("export const a = 1;")]).toEqual(["Block", "Allow"]);
  await belay.endRun();
  const id = await removeFile();
  expect((await belay.undo([id])).status).toBe("previewed");
  expect((await belay.undo([id], {}, () => Promise.reject(new Error("no screen")))).status).toBe("declined");
  expect((await belay.undo([id], {}, () => true)).status).toBe("done");
  expect(fs.readFileSync(`${directory}/b`, "utf8")).toBe("b");
});

it("takes described calls, also of a subagent", async () => {
  const { belay } = await start({ host: { hasTurns: false } });
  const call = { id: "1", tool: "Own", input: {} };
  await belay.subagent("one").beforeCall({ ...call, does: { _tag: "Read", path: "b", lines: { first: 1 } } });
  await belay.subagent("one").afterCall("1", { text: "1: b", isError: false });
  const write = { ...call, does: { _tag: "Write", path: "b", content: "" } } as const;
  expect((await belay.subagent(undefined).beforeCall(write))._tag).toBe("Block");
  expect((await belay.subagent("one").beforeCall(write))._tag).toBe("Allow");
});

it("puts a question to plain dialogs, and aborts it when its time has passed", async () => {
  const signals: Array<AbortSignal> = [];
  const never = ({ signal }: { signal: AbortSignal }) => (signals.push(signal), new Promise<never>(() => {}));
  const user = { warn: () => {}, dialogs: { confirm: never, choose: never } };
  const { belay, directory } = await start({ user, settings: { askSeconds: 0.01, snapshots: { rescueMB: 0.001 } } });
  writeFiles(directory, { ".gitignore": "out/", "out/notes.txt": "n".repeat(5000) });
  await belay.beginRun("prompt");
  expect((await belay.beforeCall({ id: "1", ...bash("rm out/notes.txt") }))._tag).toBe("Block");
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

it("ends an open question as a no when it is closed, and rejects afterwards", async () => {
  const { belay, removeFile } = await start();
  const outcome = belay.undo([await removeFile()], {}, () => (void belay.close(), new Promise(() => {})));
  expect((await outcome).status).toBe("declined");
  await belay.close();
  await expect(belay.endRun()).rejects.toMatchObject({ _tag: "ClosedError" });
});

it.each<[object, string]>([
  [{ directory: "/no/such/place" }, "/no/such/place does not exist"],
  [{ parts: ["gate"] }, 'unknown part "gate"'],
  [{ dir: "." }, 'unknown key "dir"'],
  [{ user: {} }, "user: it must be"],
  [{ settings: { gates: { shell: 7 } } }, "settings.gates.shell"],
])("rejects %j", async (options, text) => {
  await expect(start(options)).rejects.toMatchObject({ _tag: "OptionsError", message: expect.stringContaining(text) });
});
