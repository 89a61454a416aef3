// Checks that stand between an undo and the user's work. Each test fails when its check is taken out.
import { expect, it } from "vitest";
import { program, started } from "../../support/checkpoints.ts";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";

/** The user acts once an undo has saved its plan, just before it carries it out. */
function afterThePlan({ disk, store }: ReturnType<typeof started>["project"], act: () => void) {
  disk.intercept = () => {
    if (!Object.values(disk.tree(`${store}/journals`)).some((text) => text.includes('"t":"undo"'))) return;
    disk.intercept = undefined;
    act();
  };
}

it("keeps a new file that the user rewrites between the plan and its removal", async () => {
  const { project, agent } = started();
  await agent.run(project.edit("new", "the agent's"));
  await agent.idle();
  afterThePlan(project, () => project.write("new", "by the user"));
  const { status, lines } = await agent.undo();
  expect([status, project.text("new")]).toEqual(["done", "by the user"]);
  expect(lines.join("\n")).toContain("kept      new (it keeps changing)");
});

it("writes nothing through a directory that becomes a link during the undo", async () => {
  const { project, agent, disk, path } = started({ "d/a": "1", "/elsewhere/other": "2" });
  await agent.run(program(() => disk.remove(path("d/a"))));
  await agent.idle();
  afterThePlan(project, () => {
    disk.remove(path("d"));
    disk.makeLink(path("d"), "/elsewhere");
  });
  const { status, lines } = await agent.undo();
  expect([status, disk.tree("/elsewhere")]).toEqual(["failed", { other: "644 2" }]);
  expect(lines.join("\n")).toContain("now lies behind a link");
});

it("changes nothing while a call runs", async () => {
  const { project, agent } = started({ a: "1", b: "1" });
  await agent.run(project.edit("a", "2"));
  await agent.beginRun();
  const end = await agent.begin(project.edit("b", "2"));
  const { status, lines } = await agent.undo("1");
  expect([status, lines, project.text("a")]).toEqual(["failed", ["Cannot undo while a tool call is running."], "2"]);
  await end();
  expect([(await agent.undo("1")).status, project.text("a")]).toEqual(["done", "1"]);
});

it("puts back the content of a hard-linked file whose write fails half way", async () => {
  const { project, agent, disk, path } = started({ a: "old\n" });
  disk.node(path("a"))!.links = 2;
  await agent.run(project.edit("a", "the agent's\n"));
  await agent.idle();
  disk.intercept = (operation, file) => {
    if (operation !== "write" || file !== path("a")) return;
    disk.intercept = undefined;
    disk.write(file, "o");
    throw fileError("Other", file, "input/output error");
  };
  expect([(await agent.undo()).status, project.text("a")]).toEqual(["failed", "the agent's\n"]);
});

it.for([
  { by: "its name", name: "app.db", content: "new" },
  { by: "its first bytes", name: "data", content: "SQLite format 3\0new" },
])("leaves a database, known by $by, that a process has open only to read", async ({ name, content }) => {
  const { project, agent, path } = started({ [name]: "old" });
  await agent.run(project.edit(name, content));
  project.holders.push({ path: path(name), pid: "7", program: "viewer", isWriting: false });
  const { lines } = await agent.undo();
  expect([project.text(name), lines.join("\n")]).toEqual([content, expect.stringContaining("open in viewer")]);
});

it("does not clear the log of a database that a process has open, even by force", async () => {
  const { project, agent, path } = started({ "app.db": "1" });
  // The main file ends in a state that it once had with no log beside it, which --force would otherwise go back to.
  await agent.run(project.edit("app.db", "2"), project.edit("app.db", "3"), project.edit("app.db", "2"));
  project.write("app.db-wal", "the user's rows");
  project.holders.push({ path: path("app.db"), pid: "7", program: "server", isWriting: true });
  await agent.undo("--force");
  expect(project.tree()).toEqual({ "app.db": "644 2", "app.db-wal": "644 the user's rows" });
});
