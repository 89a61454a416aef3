import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { expect, it } from "vitest";
import { bash, call, piProject, read, script, type Step, write } from "../support/pi.ts";

const times = (count: number, step: Step) => Array.from({ length: count }, () => step);
const refuser: ExtensionFactory = (pi) =>
  void pi.on("tool_call", ({ toolName }) => (toolName === "bash" ? { block: true, reason: "no" } : undefined));

it.each([
  ["invalid arguments", call("read", {}), [], 6],
  ["an unknown tool", call("nothing", { a: 1 }), [], 6],
  ["another extension's refusal", bash("true"), [refuser], 6],
  ["a refusal beside a call that runs", [write("a", "2"), call("ls", {})], [], 6],
  ["a command that gives the same result", bash("echo same"), [], 20],
])("ends a run of %s", async (_, step, extensions, requests) => {
  const pi = await piProject({ a: "1" }).start({ extensions, tools: ["ls"] });
  await pi.run(...times(40, step));
  expect(pi.requests).toHaveLength(requests);
  expect(pi.shown).toEqual([expect.stringContaining("in a loop")]);
  expect((await pi.run(read("a")))[0]).toEqual({ isError: false, text: "1" });
});

it("says nothing of waiting, appending or batch work", async () => {
  const pi = await piProject().start();
  const outcomes = await pi.run(
    ...times(4, bash("sleep 0; echo pending")),
    ...times(4, bash("echo x >> log")),
    ...["a", "b", "c"].map((name) => write(name, "same")),
  );
  expect(outcomes.filter(({ text }) => text.includes("edit-guard"))).toEqual([]);
});

it("sees a loop although pi writes its session into the project", async () => {
  const pi = await piProject().start({ sessionDir: "sessions" });
  const outcomes = await pi.run(...times(40, bash("expr 1 + 1")));
  expect(outcomes[2]?.text).toContain("same result 3 times");
  expect([pi.requests.length, pi.shown]).toEqual([20, [expect.stringContaining("in a loop")]]);
});

it("tells results apart by their pictures", async () => {
  const frames = ["AAAA", "BBBB", "CCCC", "CCCC", "CCCC"];
  const camera: ExtensionFactory = (api) =>
    api.registerTool({
      name: "shot",
      label: "shot",
      description: "shot",
      parameters: { type: "object", properties: {} },
      execute: async () => ({
        content: [{ type: "image", data: frames.shift()!, mimeType: "image/png" }],
        details: {},
      }),
    });
  const pi = await piProject().start({ extensions: [camera] });
  const outcomes = await pi.run(...times(5, call("shot", {})));
  expect(outcomes.map(({ text }) => text.includes("edit-guard"))).toEqual([false, false, false, false, true]);
});

it("can be switched off", async () => {
  const pi = await piProject({ a: "1" }).start();
  expect(await pi.command("/guard loop off")).toBe("loop: off for this session.");
  expect(await pi.run(...times(9, read("a")))).toEqual(times(9, () => {}).map(() => ({ isError: false, text: "1" })));
});

it("sees a repeat through what pi adds to a long output and to a script's", async () => {
  const pi = await piProject().start({ tools: ["codemode"] });
  const outcomes = await pi.run(...times(3, bash("seq 2500")), ...times(3, script("return 7")));
  expect(outcomes.map(({ text }) => text.includes("same result 3 times"))).toEqual([
    false,
    false,
    true,
    false,
    false,
    true,
  ]);
});

it("notices a file that goes back and forth by redirections or scripts, but not a program's log", async () => {
  const pi = await piProject().start({ tools: ["codemode"] });
  const flips = async (step: (word: string) => Step) =>
    (await pi.run(...["on", "off", "on", "off", "on"].map(step))).map(({ text }) => text.includes("back to the same"));
  const atLast = [false, false, false, false, true];
  expect(await flips((word) => bash(`echo ${word} > a`))).toEqual(atLast);
  expect(await flips((word) => script(`await tools.bash({ command: "echo ${word} > b" })`))).toEqual(atLast);
  expect(await flips((word) => bash(`basename ${word} > log`))).not.toContain(true);
});

it.each([
  ["a tool that waits", call("wait_agent", {}), false],
  ["a poll of a terminal", call("write_stdin", {}), false],
  ["an interpreter's sleep", bash("node -e 'setTimeout(() => {}, 1)'"), false],
  ["a tool with a like name", call("waiter", {}), true],
  ["a mention of sleep", bash("echo 'sleep(1)'"), true],
])("knows whether %s lets time pass", async (_, between, isLoop) => {
  const tools: ExtensionFactory = (api) => {
    const execute = async () => ({ content: [], details: {} });
    const parameters = { type: "object", properties: {} };
    for (const name of ["wait_agent", "write_stdin", "waiter"]) {
      api.registerTool({ name, label: name, description: name, parameters, execute });
    }
  };
  const pi = await piProject().start({ extensions: [tools] });
  const outcomes = await pi.run(bash("echo busy"), bash("echo busy"), between, bash("echo busy"));
  expect(outcomes[3]?.text.includes("edit-guard")).toBe(isLoop);
});

it("does not end a run whose refused write meets another content each time", async () => {
  const project = piProject({ a: "" });
  const pi = await project.start();
  const rounds = Array.from({ length: 7 }, (_, n) => [() => project.write({ a: `${n}` }), write("a", "mine")]);
  const outcomes = await pi.run(...rounds.flat(), read("a"));
  expect([outcomes.at(-1), pi.shown]).toEqual([{ isError: false, text: "6" }, []]);
});
