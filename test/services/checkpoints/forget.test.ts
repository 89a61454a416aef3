import fs from "node:fs";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { nodeFiles } from "../../../src/layers/node/files.ts";
import { COMMIT, diskProject, program, remarksOf, started } from "../../support/checkpoints.ts";
import { scratchDirectory } from "../../support/scratch.ts";

const SECRET = "KEY=hunter2\n";
const EXCLUDES = { settings: { snapshots: { exclude: [".env", "keys/"] } } };

/** Enough files for the first snapshot to be a pack. git is the witness of what the store holds. */
function onDisk(setUp = "") {
  const project = diskProject(scratchDirectory());
  project.sh(`echo .env > .gitignore; printf '${SECRET}' > .env; echo a > a; mkdir web many
    for n in $(seq 300); do echo $n > many/$n; done; echo w > web/w; ${setUp}
    ${COMMIT}`);
  const holds = (text: string) =>
    project.sh(`git --git-dir ${project.store} cat-file --batch-all-objects --batch`).includes(text);
  const { bash, edit, sh, text, root, agentDirectory } = project;
  return { project, holds, bash, edit, sh, text, root, agentDirectory };
}

describe.for([
  ["on Node", undefined],
  ["through Files", nodeFiles],
] as const)("forget, %s", ([, files]) => {
  it("removes every copy of a path, and the checkpoints go on working without it", async () => {
    const { project, bash, edit, holds, text } = onDisk();
    const first = project.start();
    await first.run(bash("echo KEY=second > .env; echo b >> a"), edit(".env", "KEY=third\n"));
    await first.stop();
    const agent = project.start({}, first.runs, files);
    expect((await agent.use((c) => c.forget({ paths: [".env"] }))).status).toBe("previewed");
    expect((await agent.use((c) => c.forget({ paths: [".env"] }, () => Effect.succeed(false)))).status).toBe(
      "declined",
    );
    expect(holds(SECRET)).toBe(true);

    const { lines } = await agent.use((c) => c.forget({ paths: [".env"], yes: true }));
    expect([lines[0], holds("KEY="), holds("299\n")]).toEqual(["Removed 3 copies of .env.", false, true]);
    for (const flag of ["", "1 --all"]) {
      expect(remarksOf(await agent.undo(flag)).join()).toMatch(/\.env .*removed from the store at your wish/);
      expect([text("a"), text(".env")]).toEqual(["a\n", "KEY=third\n"]);
    }
    await project.stopAll();
  });
});

it("keeps the copy of another file with the same content, and names it", async () => {
  const { project, agent, disk, path } = started({ ".env": SECRET, backup: SECRET });
  await agent.run(program(() => disk.remove(path("backup"))));
  const outcome = await agent.use((c) => c.forget({ paths: [".env"], yes: true }));
  expect(outcome).toEqual({ status: "nothing", lines: [expect.stringContaining("stored as backup")] });
  await agent.undo();
  expect(project.text("backup")).toBe(SECRET);
});

it("saves a forgotten file again in the next run, which can be undone", async () => {
  const { project, agent } = started({ ".env": SECRET });
  await agent.run(project.edit("a", "1"), () => agent.idle());
  expect((await agent.use((c) => c.forget({ paths: ["."], yes: true }))).status).toBe("done");
  await agent.run(program(() => project.write(".env", "")));
  await agent.undo();
  expect(project.text(".env")).toBe(SECRET);
});

it("removes the whole store, with those that were set aside, and no other", async () => {
  const { project, bash, agentDirectory } = onDisk();
  const agent = project.start();
  await agent.run(bash("echo b >> a"));
  const other = `${agentDirectory}/pi-belay/other-0123456789abcdef`;
  project.sh(`cp -r ${project.store} ${project.store}.damaged-17; cp -r ${project.store} ${other}`);
  await agent.use((c) => c.forget({ paths: [], yes: true }));
  await agent.idle();
  await agent.stop();
  const left = fs.readdirSync(`${agentDirectory}/pi-belay`).filter((name) => name.includes("-"));
  expect([left, agent.warnings]).toEqual([["other-0123456789abcdef"], []]);
});

describe("exclude", () => {
  it("sweeps out what the user's list gains, but not what an edit saves afterwards", async () => {
    const { project, bash, edit, holds, text } = onDisk("mkdir -p keys/deep; echo PRIVATE > keys/deep/id");
    const first = project.start();
    await first.run(bash("echo b >> a"));
    await first.stop();
    for (const content of ["KEY=second\n", "KEY=third\n"]) {
      const agent = project.start(EXCLUDES, first.runs);
      if (content.includes("second")) await agent.run(bash("echo c >> a"), () => agent.idle());
      if (content.includes("second")) expect([holds(SECRET), holds("PRIVATE")]).toEqual([false, false]);
      await agent.run(edit(".env", content));
      await agent.idle();
      await agent.stop();
    }
    await project.start(EXCLUDES, first.runs).undo("1");
    expect([text("a"), text(".env")]).toEqual(["a\n", SECRET]);
    await project.stopAll();
  });

  it("destroys no checkpoint when it is the project's list that gains", async () => {
    const { project, bash, sh, text } = onDisk();
    const first = project.start();
    await first.run(bash("echo b >> a"));
    await first.stop();
    sh(`mkdir .pi; echo '{"belay":{"snapshots":{"exclude":["/a"]}}}' > .pi/settings.json`);
    const agent = project.start({ trusted: true }, first.runs);
    await agent.run(bash("true > b"), () => agent.idle());
    await agent.run();
    await agent.idle();
    await agent.undo("1");
    expect([text("a"), agent.warnings]).toEqual(["a\n", [expect.stringContaining("leaves out 1 tracked file: a.")]]);
    await project.stopAll();
  });

  it.for(["", "mkdir web/.pi; echo {} > web/.pi/settings.json"])(
    "of an untrusted project adds to the user's, from a subfolder too: %s",
    async (nested) => {
      const { project, holds, root } = onDisk(`mkdir .pi; echo MINE > web/mine; echo THEIRS > web/theirs; ${nested}
        echo '{"belay":{"snapshots":{"exclude":["/web/theirs", "!mine"]}}}' > .pi/settings.json`);
      const settings = { snapshots: { exclude: ["mine"] } };
      const agent = project.start({ directory: `${root}/web`, trusted: false, settings });
      await agent.run(program(() => undefined));
      expect([holds("MINE"), holds("THEIRS"), holds("w\n")]).toEqual([false, false, true]);
      await project.stopAll();
    },
  );
});

it("keeps the store out of a repository of dot files, and marks it as a cache", async () => {
  const { project, bash, sh } = onDisk();
  await project.start().run(bash("echo b >> a"));
  await project.stopAll();
  expect(sh("cd ~/.pi; git init -q; git add -A; git ls-files")).toBe("");
  expect(fs.readFileSync(`${project.store}/CACHEDIR.TAG`, "utf8")).toMatch(
    /^Signature: 8a477f597d28d172789f06886806bc55/,
  );
});

it("copies no key whose mode alone a command changes", async () => {
  const { project, bash, sh, holds } = onDisk("mkdir ~/.ssh; echo PRIVATE > ~/.ssh/id");
  const agent = project.start();
  await agent.run(bash("chmod 600 ~/.ssh/id"), () => agent.use((c) => c.expectFormatters("run")));
  await agent.undo();
  expect([holds("PRIVATE"), sh("stat -c %a ~/.ssh/id")]).toEqual([false, "644\n"]);
  await project.stopAll();
});
