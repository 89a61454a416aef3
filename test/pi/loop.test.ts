import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { expect, it } from "vitest";
import { bash, call, piProject, read, type Step, write } from "../support/pi.ts";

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

it("can be switched off", async () => {
  const pi = await piProject({ a: "1" }).start();
  expect(await pi.command("/guard loop off")).toBe("loop: off for this session.");
  expect(await pi.run(...times(9, read("a")))).toEqual(times(9, () => {}).map(() => ({ isError: false, text: "1" })));
});
