// Diffs, completions and the advice about git, on recorded runs.
import { describe, expect, it, onTestFinished } from "vitest";
import { COMMIT, diskProject, program, started } from "../../support/checkpoints.ts";
import { scratchDirectory } from "../../support/scratch.ts";

const numbered = (count: number, word = "line") =>
  Array.from({ length: count }, (_, n) => `${word} ${n + 1}\n`).join("");
const changed = (lines: ReadonlyArray<string>) => lines.filter((line) => /^[+-](?![+-]{2} )/.test(line));

describe("a diff", () => {
  it("of a range leaves out what came and went, and what the user changed in between", async () => {
    const { project, agent, replace } = started({ a: numbered(30) });
    await agent.run(program(replace("a", "line 2\n", "middle\n")), project.edit("passing", "x"));
    replace("a", "line 15", "mine")();
    await agent.run(
      program(replace("a", "middle", "end")),
      program(() => project.disk.remove(project.path("passing"))),
    );
    expect(changed(await agent.diff("1..2"))).toEqual(["-line 2", "+end"]);
  });

  it("shows each side of a user's change that lies in the way", async () => {
    const { project, agent } = started({ a: "0\n" });
    await agent.run(project.edit("a", "1\n"));
    project.write("a", "mine\n");
    await agent.run(project.edit("a", "2\n"));
    expect(changed(await agent.diff("1..2"))).toEqual(["-0", "+1", "-mine", "+2"]);
  });

  it("shows a rename as one, edited or not, under either name", async () => {
    const { project, agent, disk, path } = started({ a: numbered(9), b: numbered(9, "row"), c: numbered(9, "gone") });
    const remove = program(() => ["a", "b", "c"].forEach((name) => disk.remove(path(name))));
    await agent.run(
      remove,
      project.edit("x", numbered(9)),
      project.edit("y", numbered(10, "row")),
      project.edit("z", "new\n"),
    );
    const diff = await agent.diff("1");
    expect(diff.filter((line) => line.includes("renamed"))).toEqual(["a: renamed to x", "b: renamed to y"]);
    expect(changed(await agent.diff("1", "b"))).toEqual(["+row 10"]);
  });

  it("has one line for a lock file or a large one until it is named, and is bounded even then", async () => {
    const minified = "var a=1;".repeat(100_000);
    const { project, agent } = started({ "min.js": minified, "yarn.lock": "1\n" });
    await agent.run(
      project.edit("min.js", `${minified}END`),
      project.edit("yarn.lock", "2\n"),
      project.edit("z", numbered(6000)),
    );
    const diff = await agent.diff("1");
    expect(diff.slice(1, 3)).toEqual([
      "min.js: large, 781 KB became 781 KB. Name it after -- for its diff.",
      "yarn.lock: lock file, 2 B became 2 B. Name it after -- for its diff.",
    ]);
    expect([diff.length, diff.at(-1)]).toEqual([5001, "Cut at 5000 lines."]);
    const named = (await agent.diff("1", "min.js", "yarn.lock")).join("\n");
    expect(named).toMatch(/^\+….*END$[^]*^\+2$/m);
    expect(named.length).toBeLessThan(1000);
  });
});

describe("the advice about git", () => {
  async function after(setUp: string, ...commands: Array<string>) {
    const project = diskProject(scratchDirectory());
    onTestFinished(project.stopAll);
    project.sh(setUp);
    const agent = project.start();
    for (const command of commands) await agent.run(project.bash(command));
    const advice = async (text = "") => (await agent.undo(text)).lines.filter((line) => line.startsWith("  git "));
    return { ...project, agent, advice };
  }

  it("unstages what was undone, and leaves what the user staged", async () => {
    const { sh, advice } = await after(
      `echo 0 > a; echo 0 > gone; ${COMMIT}; echo 1 > mine; git add mine`,
      'echo 1 > a; echo 1 > "it\'s *"; rm gone; git add -A',
    );
    sh((await advice()).join("\n"));
    expect(sh("git status --porcelain")).toBe("A  mine\n");
  });

  it("unstages before the first commit", async () => {
    const { sh, advice } = await after("git init -q", "seq 30 | xargs touch; git add -A");
    sh((await advice()).join("\n"));
    expect(sh("git status --porcelain")).toBe("");
  });

  it("drops the agent's commits, also those of a prompt that only committed", async () => {
    const { sh, advice } = await after(
      `echo 0 > a; ${COMMIT}`,
      "echo 1 > a; git commit -qam one; echo 2 > a",
      "git commit -qam two",
    );
    await advice();
    sh((await advice()).join("\n"));
    expect(sh("git log --format=%s; git status --porcelain")).toBe("first\n");
  });

  it.for([
    ["the user has committed since", "touch mine; git add mine; git commit -qm mine"],
    ["they were pushed", "git update-ref refs/remotes/origin/main HEAD"],
  ])("never resets where %s", async ([, since]) => {
    const { sh, advice } = await after(`echo 0 > a; ${COMMIT}`, "echo 1 > a; git commit -qam one");
    const commit = sh("git rev-parse HEAD").slice(0, 10);
    sh(since);
    expect(await advice()).toEqual([`  git revert ${commit}`]);
  });

  it("says that installed packages stayed", async () => {
    const { project, agent } = started();
    await agent.run(program(() => project.write("package.json", "{}"), "npm install left-pad"));
    expect((await agent.undo()).lines.at(-1)).toMatch(/^The installed packages stayed/);
  });
});
