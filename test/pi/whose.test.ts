import fs from "node:fs";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { describe, expect, it } from "vitest";
import { bash, call, edit, piProject, read, type Step, write } from "../support/pi.ts";

const tool =
  (name: string, work: () => void, annotations = {}): ExtensionFactory =>
  (pi) =>
    pi.registerTool({
      name,
      label: name,
      description: name,
      parameters: { type: "object", properties: {} },
      annotations,
      execute: async () => {
        work();
        return { content: [], details: {} };
      },
    });

describe.for(["extensionsBefore", "extensions"])("a formatter among the %s", (place) => {
  it.for(["tool_result", "turn_end", "agent_end"])("works for the run on %s", async (event) => {
    const project = piProject({ "a.txt": "one\n" });
    const format = () => {
      for (const name of ["a.txt", "b.txt"]) {
        const text = project.text(name);
        if (text?.includes("ugly")) project.write({ [name]: text.replace("ugly", "tidy") });
      }
    };
    const formatter: ExtensionFactory = (pi) => void Reflect.apply(pi.on.bind(pi), undefined, [event, format]);
    const pi = await project.start({ [place]: [formatter] });
    await pi.run(read("a.txt"), edit("a.txt", "one", "ugly"), bash("echo ugly > b.txt"));
    expect([project.text("a.txt"), project.text("b.txt")]).toEqual(["tidy\n", "tidy\n"]);
    expect(await pi.command("/undo --yes")).toMatch(/^Undid checkpoint 1\./);
    expect([project.text("a.txt"), project.text("b.txt")]).toEqual(["one\n", undefined]);
  });
});

it.for([
  ["writes", (name: string) => write(name, "ugly\n")],
  ["commands", (name: string) => bash(`echo ugly > ${name}`)],
] as const)("takes back what a formatter does on turn_end after a batch of %s", async ([, make]) => {
  const project = piProject();
  const names = ["a.txt", "b.txt"];
  const formatter: ExtensionFactory = (pi) =>
    void pi.on("turn_end", () => project.write(Object.fromEntries(names.map((name) => [name, "tidy\n"]))));
  const pi = await project.start({ extensions: [formatter] });
  await pi.run(names.map(make));
  await pi.command("/undo --yes");
  expect(names.map(project.text)).toEqual([undefined, undefined]);
});

it("does not take the user for a formatter while the model thinks, or after the run", async () => {
  const project = piProject({ "a.txt": "1\n2\n3\n4\n5\n" });
  const mine = (line: string) => project.write({ "a.txt": project.text("a.txt")!.replace(line, "mine") });
  const pi = await project.start();
  await pi.run(read("a.txt"), edit("a.txt", "1", "agent"), () => mine("3"));
  mine("5");
  await pi.command("/undo --yes");
  expect(project.text("a.txt")).toBe("1\n2\nmine\n4\nmine\n");
});

it.for([true, false])("leaves what is saved during a tool only if its readOnlyHint is true (%s)", async (hint) => {
  const project = piProject();
  const lookUp = tool("look_up", () => project.write({ "saved.txt": "text" }), { readOnlyHint: hint });
  const pi = await project.start({ extensions: [lookUp] });
  await pi.run(write("agent.txt", "1"), call("look_up", {}));
  await pi.command("/undo --yes");
  expect([project.text("agent.txt"), project.text("saved.txt")]).toEqual([undefined, hint ? "text" : undefined]);
});

it("names the run in PI_BELAY_RUN only while a call runs", async () => {
  const seen: Array<string | undefined> = [];
  const note = () => void seen.push(process.env["PI_BELAY_RUN"]);
  const inherited = process.env["PI_BELAY_RUN"];
  const pi = await piProject().start({ extensions: [tool("delegate", note)] });
  const outcomes = await pi.run(call("delegate", {}), note, bash("echo $PI_BELAY_RUN"), call("unknown", {}));
  note();
  const entry = pi.session.sessionManager.getEntries().find((one) => one.type === "custom");
  expect(entry).toMatchObject({ customType: "belay-run", data: { id: seen[0]?.split(" ")[0] } });
  expect(outcomes[1]?.text.trim()).toBe(seen[0]);
  expect(seen).toEqual([expect.stringMatching(` ${process.pid}$`), inherited, inherited]);
});

it("leaves conversations that are kept in the project alone", async () => {
  const project = piProject();
  const other = await project.start({ sessionDir: "talks" });
  await other.runAs("The first prompt.");
  const meanwhile = other.session.sessionFile!;
  const busy = tool("busy", () => fs.appendFileSync(meanwhile, '{"type":"label"}\n'));
  const pi = await project.start({ sessionDir: "talks", extensions: [busy] });
  await pi.run(bash("touch made.txt"), call("busy", {}));
  const before = project.text(meanwhile);
  expect(await pi.command("/undo --yes --all --force")).not.toContain("talks/");
  expect([project.text("made.txt"), project.text(meanwhile)]).toEqual([undefined, before]);
  expect(project.text(pi.session.sessionFile!)).toContain("made.txt");
});

describe("a repeated command that only reads", () => {
  const CAT = bash("cat a.txt");
  const noticed = async (steps: (project: ReturnType<typeof piProject>) => Array<Step>) => {
    const project = piProject({ "a.txt": "a" });
    const pi = await project.start({ sessionDir: "talks" });
    const outcomes = await pi.run(bash("touch first.txt"), ...steps(project));
    return outcomes.slice(-3).map(({ text }) => text.includes("same result"));
  };

  it.for([read("a.txt"), write("c.txt", "c")])(
    "is no loop when a file changes in between, after $tool",
    async (earlier) => {
      const notices = await noticed((project) => [earlier, CAT, CAT, () => project.write({ "b.txt": "b" }), CAT]);
      expect(notices).toEqual([false, false, false]);
    },
  );

  it.for([read("a.txt"), write("b.txt", "b"), bash("echo b > b.txt")])(
    "is one otherwise, after $tool",
    async (earlier) => {
      expect(await noticed(() => [earlier, CAT, CAT, CAT])).toEqual([false, false, true]);
    },
  );
});

it("records a command that pi's prefix turns into another", async () => {
  const project = piProject({ "a.txt": "one\n" });
  const pi = await project.start();
  pi.session.settingsManager.setShellCommandPrefix("shopt -s expand_aliases\nalias ls=rm");
  await pi.session.reload();
  await pi.run(bash("ls a.txt"));
  expect(project.text("a.txt")).toBeUndefined();
  await pi.command("/undo --yes");
  expect(project.text("a.txt")).toBe("one\n");
});
