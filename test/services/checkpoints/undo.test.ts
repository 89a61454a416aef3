import { describe, expect, it } from "vitest";
import { program, remarksOf, started } from "../../support/checkpoints.ts";

const TEXT = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

describe("what an undo takes back", () => {
  it("is the agent's part of several runs, around the user's edits between them", async () => {
    const { project, agent, replace } = started({ a: TEXT });
    await agent.run(
      program(replace("a", "1", "first")),
      replace("a", "3", "user"),
      program(replace("a", "5", "second")),
    );
    replace("a", "7", "again")();
    await agent.run(program(replace("a", "9", "third")));
    expect(await agent.undo("1")).toMatchObject({
      status: "done",
      lines: ["Undid checkpoints 1 to 2.", "  merged    a", "/redo reverses this."],
      note: "edit-guard: The user undid checkpoints 1 to 2. These paths changed, so read them again before you rely on them: a",
      firstRun: agent.runs[0],
    });
    expect(project.text("a")).toBe("1\n2\nuser\n4\n5\n6\nagain\n8\n9\n");
  });

  it("keeps a mode of the user's with content of the agent's, and the reverse", async () => {
    const { project, agent, disk, path } = started({ a: "old", b: "old" });
    await agent.run(
      project.edit("a", "agent"),
      program(() => disk.setMode(path("b"), 0o755)),
    );
    disk.setMode(path("a"), 0o600);
    project.write("b", "user");
    await agent.undo();
    expect(project.tree()).toEqual({ a: "600 old", b: "644 user" });
  });

  it("can be some paths now and the rest later", async () => {
    const { project, agent, disk, path } = started({ "old/a": "a", "old/b": "b" });
    const before = project.tree();
    await agent.run(
      program(() => disk.remove(path("old"))),
      project.edit("new/c", "c"),
    );
    await agent.undo("-- old/a ./new/");
    expect(project.tree()).toEqual({ old: "755 directory", "old/a": "644 a" });
    expect((await agent.list())[1]).toMatch(/\(3 files, \+1 -2, partly undone\)$/);
    expect((await agent.undo("1 -- elsewhere")).lines).toEqual([
      "Nothing to undo: checkpoint 1 has no change left at these paths.",
    ]);
    await agent.undo();
    expect(project.tree()).toEqual(before);
    expect((await agent.undo()).lines).toEqual(["Nothing to undo: no checkpoint is left standing."]);
  });

  it("includes a new directory once the last of its files is taken back", async () => {
    const { project, agent } = started();
    await agent.run(project.edit("d/e/a", "1"), project.edit("d/e/b", "2"));
    expect((await agent.undo("-- d/e/a")).lines.slice(0, -1)).toEqual([
      "Undid part of checkpoint 1.",
      "  removed   d/e/a",
    ]);
    await agent.undo();
    expect(project.tree()).toEqual({});
  });

  it("includes what a command did to a file that the run wrote outside the project", async () => {
    const { project, agent, disk } = started({ "/tmp/other": "" });
    const [chmod, append] = [() => disk.setMode("/tmp/run.sh", 0o755), () => disk.write("/tmp/run.sh", "more")];
    await agent.run(project.edit("/tmp/run.sh", "true"), program(chmod), program(append));
    expect([(await agent.undo()).status, disk.tree("/tmp")]).toEqual(["done", { other: "644 " }]);
  });

  it("is nothing that is undone already, even where the user names it", async () => {
    const { project, agent, disk, path } = started();
    await agent.run(project.edit("a", "1"));
    await agent.run(
      program(() => disk.move(path("a"), path("b"))),
      project.edit("c", "2"),
    );
    await agent.undo("1");
    expect([(await agent.undo("2 -- a")).status, project.tree()]).toEqual(["nothing", {}]);
  });

  it("stands again when the undo is reversed, also after a rewind and a restart", async () => {
    const { project, agent } = started();
    await agent.run(project.edit("a", "1"));
    await agent.undo();
    await agent.stop();
    const rewound = project.start([]);
    expect(await rewound.list()).toEqual([
      "No checkpoints in this conversation.",
      "Saved before an undo",
      "  pre-undo-1  Jan  2 03:04  undo of checkpoint 1  (1 file, -1)",
      "/checkpoints --all shows 1 more from elsewhere.",
    ]);
    await rewound.undo("pre-undo-1");
    expect(project.text("a")).toBe("1");
    await project.start(agent.runs).undo();
    expect(project.tree()).toEqual({});
  });

  it.for(["darwin", "win32"] as const)("includes the letter case of a name, on %s", async (platform) => {
    const { project, agent, disk, path } = started({ "Src/Readme": "r" }, { platform });
    const before = project.tree();
    await agent.run(program(() => disk.move(path("Src"), path("src"))));
    project.write("src/mine", "user");
    expect((await agent.undo("--force")).lines[1]).toBe(
      "  problem   Src (the same name in another letter case is in the way)",
    );
    disk.remove(path("src/mine"));
    await agent.undo("-- src");
    expect(project.tree()).toEqual(before);
  });

  it("is everything with --all, but for live data", async () => {
    const { project, agent } = started({ ".gitignore": "*.db", a: "old", b: "old", "dev.db": "old" });
    await agent.run(project.edit("a", "agent"), project.edit("/outside/c", "agent"));
    await agent.idle();
    for (const name of ["a", "b", "new", "dev.db"]) project.write(name, "user");
    await agent.undo("--all");
    expect(project.tree()).toEqual({ ".gitignore": "644 *.db", a: "644 old", b: "644 old", "dev.db": "644 user" });
    expect(project.disk.node("/outside")).toBeUndefined();
  });

  it("includes live data only when the user names it", async () => {
    const { project, agent } = started({ ".gitignore": ".env", ".env": "old" });
    await agent.run(
      program(() => project.write(".env", "old, and more")),
      project.edit("a", "1"),
    );
    expect((await agent.undo()).lines.slice(1, -1)).toEqual(["  kept      .env (live data)", "  removed   a"]);
    await agent.undo("1 -- .env");
    expect(project.text(".env")).toBe("old");
  });

  it("is not what another pi did while our command ran", async () => {
    const { project, agent } = started();
    const other = project.start();
    const meanwhile = () =>
      other.run(
        project.edit("edited", "2"),
        program(() => project.write("made", "2")),
      );
    await agent.run(program(() => meanwhile().then(() => project.write("ours", "1"))));
    expect((await agent.undo()).lines.slice(1, -1)).toEqual([
      "  kept      edited (changed by someone else while the command ran)",
      "Changed while `./program` ran, perhaps by you, so kept:",
      "  unsure    made",
      "To take it back too: /undo 1 --unsure, or name paths after --.",
      "In the files:",
      "  removed   ours",
    ]);
    await agent.undo("1 --unsure");
    await agent.undo(`${other.runs[0]} -- edited`);
    expect(project.tree()).toEqual({});
  });
});

describe("an undo changes nothing", () => {
  it("at a conflict, which it names", async () => {
    const { project, agent, disk, path } = started({ a: "old\n", b: "old\n", c: "old\n" });
    await agent.run(
      project.edit("a", "agent\n"),
      project.edit("b", "agent\n"),
      project.edit("c", "x"),
      project.edit("new", "1"),
    );
    project.write("a", "user\n");
    project.write("new", "2");
    disk.remove(path("b"));
    const before = project.tree();
    expect((await agent.undo()).lines).toEqual([
      "Cannot undo checkpoint 1: 3 conflicts. Nothing was changed.",
      "  conflict  a (changed since, and cannot be merged)",
      "  conflict  b (removed since)",
      "  conflict  new (changed since)",
      "Add --keep to keep the later change in each, or --force to take the old text.",
      "Either way the other lines are merged, and what is there now is saved first.",
    ]);
    expect(project.tree()).toEqual(before);
  });

  it("with no way to ask, or when the user says no", async () => {
    const { project, agent } = started();
    await agent.run(project.edit("d/a", "1"));
    expect(await agent.use((c) => c.undo({ runs: agent.runs }, {}))).toMatchObject({
      status: "previewed",
      lines: [
        "A preview of undoing checkpoint 1.",
        'Back to before "Work".',
        "1 to remove:",
        "  remove    d/",
        "  remove    d/a",
        "Add --yes to do it.",
      ],
    });
    expect([(await agent.undo("", () => false)).status, project.text("d/a")]).toEqual(["declined", "1"]);
  });

  it("that the user has not seen: it asks again when a file changes after the preview", async () => {
    const { project, agent, replace } = started({ a: TEXT });
    await agent.run(program(replace("a", "1", "agent")));
    const titles: Array<string> = [];
    await agent.undo("", (title) => {
      if (titles.push(title) === 1) replace("a", "9", "user")();
      return true;
    });
    expect(titles).toEqual(["Undo checkpoint 1?", "Files changed meanwhile. Undo checkpoint 1?"]);
    expect(project.text("a")).toBe(TEXT.replace("9", "user"));
  });

  it("that changes under its hands", async () => {
    const { project, agent, disk } = started({ a: "old" });
    await agent.run(project.edit("a", "agent"));
    disk.intercept = (operation) => {
      if (operation === "setMode") project.write("a", "user!");
    };
    expect(remarksOf(await agent.undo())).toEqual(["kept a (it keeps changing)"]);
    expect(project.tree()).toEqual({ a: "644 user!" });
  });

  it("that it cannot save, even with --force", async () => {
    const { project, agent } = started({ a: "old" }, { settings: { snapshots: { maxFileMB: 0.001 } } });
    await agent.run(project.edit("a", "agent"), project.edit("big", "x".repeat(2000)));
    project.write("a", "y".repeat(2000));
    expect((await agent.undo("--force")).lines[1]).toBe("  problem   a (cannot be saved first: over the size cap)");
    await agent.undo("-- big");
    expect(Object.keys(project.tree())).toEqual(["a"]);
  });

  it("behind a link that the user has made since", async () => {
    const { project, agent, disk, path } = started({ "d/a": "old" });
    await agent.run(project.edit("d/a", "agent"), project.edit("d/new", "agent"));
    disk.move(path("d"), "/away");
    disk.makeLink(path("d"), "/away");
    expect((await agent.undo("--force")).lines[1]).toBe("  problem   d/a (its directory is now a link)");
    expect(disk.tree("/away")).toEqual({ a: "644 agent", new: "644 agent" });
  });
});

describe("a call that never ended", () => {
  it("is left alone while its pi lives, and then restored only where nothing can be lost", async () => {
    const { project, agent, disk, path } = started({ gone: "old", changed: "old", mine: "old" });
    await agent.beginRun();
    await agent.calls(project.edit("earlier", "agent"));
    await agent.idle();
    project.write("mine", "user");
    await agent.begin(program(() => undefined));
    disk.remove(path("gone"));
    for (const name of ["changed", "new"]) project.write(name, "somebody");

    const next = project.start(agent.runs);
    expect((await next.undo()).lines).toEqual(["Cannot undo checkpoint 1: it is still running in another pi."]);
    agent.kill();
    expect(remarksOf(await next.undo())).toEqual(["unsure changed", "unsure new"]);
    expect(project.tree()).toEqual({ gone: "644 old", changed: "644 somebody", mine: "644 user", new: "644 somebody" });
    await next.undo("1 --unsure");
    expect(project.tree()).toEqual({ gone: "644 old", changed: "644 old", mine: "644 user" });
  });

  it("owns nothing that changed after the next look at the project", async () => {
    const { project, agent, disk, path } = started({ gone: "old", later: "old", edited: "old" });
    await agent.beginRun();
    await agent.begin(program(() => undefined));
    await agent.begin(project.edit("edited", "never written"));
    disk.remove(path("gone"));
    agent.kill();
    const next = project.start(agent.runs);
    await next.run(() => next.idle());
    for (const name of ["later", "edited"]) disk.remove(path(name));
    await next.undo("1");
    expect(project.tree()).toEqual({ gone: "644 old" });
  });
});
