import { describe, expect, it } from "vitest";
import { FileError } from "../../../src/services/ports/files.ts";
import { memoryProject, program, started } from "../../support/checkpoints.ts";

describe("launched in a subdirectory", () => {
  const options = { files: { ".git/HEAD": "", top: "old", "app/src/a": "a" }, launchDirectory: "/project/app" };

  it("covers the repository, and finds its checkpoints again whatever became of src", async () => {
    const project = memoryProject(options);
    const [before, first] = [project.disk.tree("/project"), project.start()];
    await first.run(program(() => ["/project/app/src", "/project/top"].forEach((path) => project.disk.remove(path))));
    await first.stop();
    await project.start(first.runs).undo();
    expect(project.disk.tree("/project")).toEqual(before);
  });

  it("covers no more than a directory with settings of its own", async () => {
    const { project, agent } = started({}, { ...options, files: { ...options.files, "app/.pi/settings.json": "{}" } });
    await agent.run(program(() => project.write("/project/top", "new")));
    expect((await agent.undo()).status).toBe("nothing");
  });

  it("takes a path as the report shows it, unless it also names something here", async () => {
    const { project, agent } = started({ ".git/HEAD": "", "app/b": "mine" }, { launchDirectory: "/project/app" });
    await agent.run(project.edit("/project/a", "1"), project.edit("/project/b", "2"));
    expect((await agent.undo("-- a b")).lines.slice(1, -1)).toEqual(["  removed   a"]);
  });
});

describe("two commands of two processes that overlap", () => {
  async function overlap(ourCommand: string, theirCommand: string, hasEnded = true) {
    const { project, agent } = started();
    const other = project.start();
    for (const each of [agent, other]) await each.beginRun();
    const endOurs = await agent.begin({ command: ourCommand, act: () => {} });
    const endTheirs = await other.begin({ command: theirCommand, act: () => {} });
    for (const name of ["ours", "theirs"]) project.write(name, "");
    await endOurs();
    if (hasEnded) await endTheirs();
    return (await agent.undo()).lines.filter((line) => line.startsWith(" "));
  }

  it.for([true, false])("are told apart by what they name (both have ended: %s)", async (hasEnded) => {
    expect(await overlap("touch ours", "touch theirs", hasEnded)).toEqual(["  removed   ours"]);
  });

  it("keep what either may have made", async () => {
    expect(await overlap("touch ours; ./ours", "./program")).toEqual(["  unsure    theirs", "  removed   ours"]);
  });
});

it.for([
  [`python3 -c "open('conf/.env', 'w')"`, "old"],
  [`cd conf && node -e "save(\\"./.env\\")"`, "old"],
  [`python3 - <<END\nopen("/project/conf/.env", "w")\nEND`, "old"],
  [`python3 -c "open('.env', 'w')"`, "new"],
  [`./program "leave conf/.env alone"`, "new"],
])("after a slow %j and an undo, the ignored file is %s", async ([command, expected]) => {
  const { project, agent } = started({ ".gitignore": ".env", "conf/.env": "old" });
  await agent.run(project.slow(() => project.write("conf/.env", "new"), command));
  await agent.undo();
  expect(project.text("conf/.env")).toBe(expected);
});

it("restores with --all a named path that only the user changed", async () => {
  const { project, agent } = started({ a: "old", b: "old" });
  await agent.run(program(() => project.write("a", "agent")));
  project.write("b", "user");
  await agent.undo("--all -- b");
  expect(project.tree()).toEqual({ a: "644 agent", b: "644 old" });
});

it("restores a file that outgrew the cap, once the user has moved it away", async () => {
  const { project, agent, disk, path } = started({ a: "old" }, { settings: { snapshots: { maxFileMB: 0.001 } } });
  await agent.run(program(() => project.write("a", "x".repeat(2000))));
  await agent.undo();
  disk.remove(path("a"));
  await agent.undo("1 -- a");
  expect(project.text("a")).toBe("old");
});

it("makes room on a disk that the agent filled", async () => {
  const { project, agent, disk, path } = started({ a: "old" });
  await agent.run(project.edit("a", ""), project.edit("junk", "a lot"));
  disk.intercept = (operation, at) => {
    if (operation === "write" && at.startsWith(project.root) && disk.node(path("junk")) !== undefined)
      throw new FileError({ reason: "NoSpace", path: at, message: "full" });
  };
  expect([(await agent.undo()).status, project.tree()]).toEqual(["done", { a: "644 old" }]);
});

it("says that a later run was not captured when it takes back an earlier one", async () => {
  const { project, agent } = started({}, { settings: { snapshots: { maxFiles: 1 } } });
  await agent.run(project.edit("a", ""));
  await agent.run(program(() => project.write("b", "")));
  expect((await agent.undo()).lines.at(-1)).toBe("What shell commands changed was not captured, and stays.");
});

it("says that checkpoints are off, where that is why a run is missing", async () => {
  const { project, agent } = started();
  await agent.switch(false);
  await agent.run(project.edit("a", ""));
  const off = "Checkpoints are off, so new changes are not recorded. /guard on checkpoints resumes them.";
  expect([(await agent.undo()).lines.at(-1), (await agent.list()).at(-1)]).toEqual([off, off]);
});
