// The answers of the table "whose change", each as a user meets it.
import { describe, expect, it } from "vitest";
import { Shell } from "../../../src/services/shell/shell.ts";
import { program, remarksOf, started } from "../../support/checkpoints.ts";

const numbered = (...changed: Array<[number, string]>) =>
  Array.from({ length: 12 }, (_, n) => `${new Map(changed).get(n) ?? n}\n`).join("");

describe("a change during a slow command", () => {
  it.for(["--unsure", "-- mine"])("stays, until it is picked by %s", async (pick) => {
    const { project, agent } = started({ mine: "old" });
    await agent.run(
      project.edit("a", "1"),
      project.slow(() => project.write("mine", "saved"), "npm test"),
    );
    expect((await agent.undo("--force")).lines).toContain("Changed while `npm test` ran, perhaps by you, so kept:");
    expect(project.tree()).toEqual({ mine: "644 saved" });
    await agent.undo(`1 ${pick}`);
    expect(project.tree()).toEqual({ mine: "644 old" });
  });

  it.for([
    ["a removal", "./run", { f: undefined }],
    ["a change of layout", "./run", { f: "f(a,\n  b)\n" }],
    ["a file that inline code names", `python3 -c "open('f', 'w')"`, { f: "new" }],
    ["one of ten at once", "./run", Object.fromEntries("fghijklmno".split("").map((name) => [name, "new"]))],
  ] as const)("is the agent's if it is %s", async ([, command, changes]) => {
    const { project, agent, disk, path } = started({ f: "f(a, b)\n" });
    const act = () => {
      for (const [name, text] of Object.entries(changes))
        if (text === undefined) disk.remove(path(name));
        else project.write(name, text);
    };
    await agent.run(project.slow(act, command));
    await agent.undo();
    expect(project.tree()).toEqual({ f: "644 f(a, b)\n" });
  });

  it("is the user's if a ! command of theirs writes it, however quick the agent's is", async () => {
    const { project, agent } = started({ mine: "old" });
    const script = await agent.runtime.runPromise(Shell.use((shell) => shell.read("echo new > mine", project.root)));
    const act = async () => {
      await agent.use((c) => c.noteUsersCommand(script));
      for (const name of ["mine", "a"]) project.write(name, "new");
    };
    await agent.run(program(act));
    await agent.undo("--unsure");
    expect(project.tree()).toEqual({ mine: "644 new" });
  });
});

it("gives a background job what it plainly writes, and is unsure of the rest", async () => {
  const { project, agent } = started({ mine: "old" });
  await agent.run(
    program(() => undefined, "(sleep 1; ./generate > made) &"),
    () => ["made", "mine"].forEach((name) => project.write(name, "new")),
  );
  expect(remarksOf(await agent.undo())).toEqual(["unsure mine"]);
  expect(project.tree()).toEqual({ mine: "644 new" });
});

describe("an ignored file that a command rewrites", () => {
  const files = { ".gitignore": "report\n", report: "first" };
  it("is its own output from the second time on, in a later process too, and makes no checkpoint", async () => {
    const { project, agent } = started(files);
    await agent.run(program(() => project.write("report", "2"), "npm test"));
    await agent.stop();
    const next = project.start();
    await next.runAs(
      "Test again",
      program(() => project.write("report", "3"), "npm test"),
    );
    expect((await next.undo()).status).toBe("nothing");
  });

  it("is the agent's again once the user has changed it, or another command does", async () => {
    const { project, agent } = started(files);
    await agent.run(program(() => project.write("report", "2"), "npm test"));
    project.write("report", "the user's notes");
    await agent.run(program(() => project.write("report", "3"), "npm test"));
    await agent.undo();
    expect(project.text("report")).toBe("the user's notes");
  });
});

it("covers ignored directories whole or not at all, the smallest first, and names the others", async () => {
  const big = "x".repeat(700);
  const { project, agent, disk, path } = started(
    { ".gitignore": "big/\nsmall/\n", "big/a": big, "big/b": big, "small/a": "kept" },
    { settings: { snapshots: { rescueMB: 1000 / 2 ** 20 } } },
  );
  await agent.run(program(() => ["big/a", "small/a"].forEach((name) => disk.remove(path(name)))));
  expect((await agent.summary()).join()).toContain("big/ (ignored, and over checkpoints.rescueMB)");
  expect(remarksOf(await agent.undo())).toEqual([expect.stringMatching(/^missing big\/a/)]);
  expect(project.text("small/a")).toBe("kept");
});

it("replaces no file that another process holds open for writing, even by force", async () => {
  const { project, agent, path } = started({ db: "old" });
  await agent.run(project.edit("db", "new"), project.edit("a", "1"));
  project.holders.push({ path: path("db"), pid: "7", program: "server", isWriting: true });
  expect((await agent.undo("--force")).lines.join("\n")).toMatch(/db .*server, process 7; stop that and undo again/);
  expect(project.tree()).toEqual({ db: "644 new" });
  project.holders.length = 0;
  await agent.undo();
  expect(project.tree()).toEqual({ db: "644 old" });
});

it.for([
  ["by its name", "app.db", {}],
  ["by its log", "app", { "app-wal": "" }],
  ["by being ignored", "app", { ".gitignore": "app\n" }],
] as const)("keeps what a container wrote during a call to a database, known %s", async ([, name, others]) => {
  const { project, agent, path } = started({ [name]: "old", ...others });
  project.lockers.push({ path: path(name), pid: "7", program: "server", isWriting: true });
  await agent.run(
    project.edit("a", "1"),
    program(() => project.write(name, "new")),
  );
  project.lockers.length = 0;
  await agent.undo();
  expect([project.text(name), "a" in project.tree()]).toEqual(["new", false]);
});

it("replaces no file that another user's process has locked, whatever its name", async () => {
  const { project, agent, path } = started({ notes: "old" });
  await agent.run(project.edit("notes", "new"));
  project.lockers.push({ path: path("notes"), pid: "7", program: "server", isWriting: true });
  await agent.undo("--force");
  expect(project.text("notes")).toBe("new");
});

it.for([
  ["--keep", numbered([1, "user"], [11, "user's function"])],
  ["--force", numbered([11, "user's function"])],
] as const)("%s settles the clashing line alone", async ([flag, expected]) => {
  const { project, agent } = started({ f: numbered() });
  await agent.run(project.edit("f", numbered([1, "agent"], [6, "agent"])));
  project.write("f", numbered([1, "user"], [6, "agent"], [11, "user's function"]));
  expect([(await agent.undo()).status, (await agent.undo(flag)).status]).toEqual(["conflict", "done"]);
  expect(project.text("f")).toBe(expected);
});

it("remembers an undo of one path when a later undo is reversed", async () => {
  const { project, agent } = started();
  await agent.run(project.edit("a", "1"), project.edit("b", "1"));
  await agent.undo("-- b");
  await agent.undo();
  await agent.redo();
  project.write("b", "1");
  await agent.undo();
  expect(project.tree()).toEqual({ b: "644 1" });
});
