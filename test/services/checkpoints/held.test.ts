// Windows lets nobody replace or remove a file that another program holds open.
import { expect, it } from "vitest";
import { FileError } from "../../../src/services/ports/files.ts";
import { memoryProject, program } from "../../support/checkpoints.ts";

type Project = ReturnType<typeof memoryProject>;

/** Gives the count of refusals so far. `onRefusal` may end the hold by giving `true`. */
function hold(project: Project, names: Array<string>, onRefusal = (_count: number): unknown => false) {
  let count = 0;
  project.disk.intercept = (operation, path) => {
    if (!["rename", "remove", "write"].includes(operation) || !names.map(project.path).includes(path)) return;
    if (onRefusal(++count) === true) project.disk.intercept = undefined;
    throw new FileError({ reason: "NoPermission", path, message: `${path}: operation not permitted`, isHeld: true });
  };
  return () => count;
}

async function afterRun(files: Record<string, string>, now: Record<string, string | undefined>) {
  const project = memoryProject({ files });
  const original = project.tree();
  const agent = project.start();
  await agent.run(
    program(() => {
      for (const [name, text] of Object.entries(now)) {
        if (text === undefined) project.disk.remove(project.path(name));
        else project.write(name, text);
      }
    }),
  );
  /** Lets go of all files. */
  const finishes = async () => {
    project.disk.intercept = undefined;
    expect([(await agent.undo()).status, project.tree()]).toEqual(["done", original]);
  };
  return { project, agent, original, finishes };
}

it("waits for a file that is held for a moment", async () => {
  const { project, agent, original } = await afterRun({ a: "1" }, { a: "2", b: "new" });
  hold(project, ["a"], (count) => count === 4);
  expect([(await agent.undo()).status, project.tree()]).toEqual(["done", original]);
});

it("keeps what the holder wrote while the undo waited", async () => {
  const { project, agent } = await afterRun({ a: "1" }, { a: "2" });
  hold(project, ["a"], () => (project.write("a", "saved by the editor"), true));
  expect([(await agent.undo()).status, project.text("a")]).toEqual(["done", "saved by the editor"]);
});

it("names the files that stay held, restores the rest, and finishes later", async () => {
  const { project, agent, finishes } = await afterRun(
    { a: "1", z: "z1" },
    { a: "2", "new/held": "3", "new/free": "4", b: "5", z: "z2" },
  );
  hold(project, ["a", "new/held"]);
  const { status, lines } = await agent.undo();
  expect([status, Object.keys(project.tree()), project.text("z")]).toEqual([
    "failed",
    ["a", "new", "new/held", "z"],
    "z1",
  ]);
  expect(lines.slice(0, 2)).toEqual([
    expect.stringContaining("another program holds /project/a and 1 more open"),
    "Not restored: a, new, new/held",
  ]);
  await finishes();
});

it("does not wait for each of many held files", async () => {
  const names = Array.from({ length: 50 }, (_, index) => `f${index}`);
  const { project, agent } = await afterRun({}, Object.fromEntries(names.map((name) => [name, name])));
  const refusals = hold(project, names);
  await agent.undo();
  expect(refusals()).toBe(50 + 3 * 10);
});

it("builds nothing where a held file is in the way", async () => {
  const { project, agent, finishes } = await afterRun(
    { "a/b": "1", z: "z1" },
    { a: undefined, "./a": "file", z: "z2" },
  );
  hold(project, ["a"]);
  await agent.undo();
  expect([project.text("a"), project.text("z")]).toEqual(["file", "z1"]);
  await finishes();
});

it("keeps a moved file until it is back under its old name", async () => {
  const { project, agent, finishes } = await afterRun({ a: "mine" }, { a: "other", "a.old": "mine" });
  hold(project, ["a"]);
  await agent.undo();
  expect(project.text("a.old")).toBe("mine");
  await finishes();
});

it.for(["db", "db-shm", "db-wal"])("leaves a database whole while %s is held", async (name) => {
  const now = { db: "main 2", "db-shm": "index 2", "db-wal": "log 2" };
  const { project, agent, finishes } = await afterRun({ db: "main 1", "db-shm": "index 1" }, now);
  const before = project.tree();
  hold(project, [name]);
  expect([(await agent.undo()).status, project.tree()]).toEqual(["failed", before]);
  await finishes();
});
