// What a command plainly destroys is saved first, wherever it lies. On the real disk.
import fs from "node:fs";
import * as Effect from "effect/Effect";
import { beforeEach, describe, expect, it } from "vitest";
import { AGREES, COMMIT, diskProject, memoryProject, remarksOf, started, treeOf } from "../../support/checkpoints.ts";
import { scratchDirectory } from "../../support/scratch.ts";
import { sharedProject } from "../../support/shared-project.ts";
import type { Question } from "../../../src/services/ports/user.ts";

const DATA =
  "printf 'data/\\nnode_modules/\\n' > .gitignore; mkdir -p data/raw; echo 1 > data/a; echo 2 > data/raw/b; ln -s a data/l";
const BIG = "head -c 300000 /dev/urandom";

describe.for([
  ["with the watcher", {}],
  ["by walking", { PI_BELAY_WATCH: "0" }],
] as const)("rescue, %s", ([, variables]) => {
  const settings = { snapshots: { maxFileMB: 0.1, rescueMB: 1, exclude: ["*.key"] } };
  const questions: Array<string> = [];
  const dialogs = { ...AGREES, confirm: ({ lines }: Question) => Effect.sync(() => questions.push(lines[1]!) > 0) };
  const { agent, reset, both, bash, sh, path, text } = sharedProject({ variables, settings, user: { dialogs } });
  beforeEach(() => void (questions.length = 0));

  it.for([
    ["an ignored directory", DATA, "rm -rf data"],
    ["one file of it", DATA, "cd data/raw && rm b"],
    ["its content, made anew", DATA, "rm -r data; mkdir data; echo 3 > data/a; echo 4 > data/c"],
    ["a rewrite in it", DATA, "sed -i s/1/x/ data/a; echo y >> data/raw/b; mkdir -p data/x/y; echo z > data/x/y/z"],
    ["a link in its place", `${DATA}; echo theirs > ../away/a`, "rm -r data; ln -s ../away data"],
    ["a move into the project", DATA, "mv data kept"],
    ["a move within it", DATA, "mv data/raw data/cooked"],
    ["a move out of the project", `${DATA}; mkdir src; echo s > src/s`, "mv data src ../away/"],
    ["a directory that holds one", "mkdir -p a/out; echo out > .gitignore; echo 1 | tee a/x a/out/y", "rm -r a"],
    ["a move of that", "mkdir -p a/out; echo out > .gitignore; echo 1 | tee a/x a/out/y", "mv a b"],
    ["files outside", "mkdir ../away/d; echo 1 | tee ../away/d/a ../away/b", "rm -r ../away/d; echo 2 > ../away/b"],
    ["a file behind a link", "echo 1 > ../away/a; ln -s ../away l; ln -s ../away/a m", "echo 2 > m; rm l/a"],
    ["what lies behind a link with a slash", "echo 1 > ../away/a; ln -s ../away l", "rm -rf l/ || true"],
    [
      "a folder with a cache's name",
      "mkdir -p ../away/c/test-results; echo 1 > ../away/c/test-results/a",
      "rm -r ../away/c",
    ],
    ["a change of mode outside", "echo 1 > ../away/key", "chmod 600 ../away/key"],
    ["a file over the cap", `${BIG} > big`, "rm big"],
    ["a move of that", `${BIG} > big`, "mv big other"],
    ["git clean", `${DATA}; ${COMMIT}`, "git clean -fdxq"],
    ["find -delete", DATA, "find data -type f -delete"],
    ["a filtered find", DATA, "find . -name b -delete"],
    ["a directory of data called target", `${DATA}; mkdir data/target; echo t > data/target/t`, "rm -r data/target"],
  ] as const)("takes back %s", async ([, setUp, command]) => {
    await reset(setUp);
    const before = both();
    await agent.run(bash(command));
    const after = both();
    const undone = await agent.undo();
    expect([undone.status, remarksOf(undone), both(), questions]).toEqual(["done", [], before, []]);
    await agent.undo(undone.savedAs);
    expect(both()).toEqual(after);
  });

  it("follows what one call of a batch rescued while the other ends", async () => {
    await reset(DATA);
    const before = both();
    await agent.run([bash("./other || true"), bash("rm -r data")]);
    expect([remarksOf(await agent.undo()), both()]).toEqual([[], before]);
  });

  it("saves nothing that can be built again or is excluded, and misses none of it", async () => {
    await reset(`printf 'node_modules\\ndist\\nenv\\ndata\\n' > .gitignore; mkdir node_modules dist env data; touch env/pyvenv.cfg package.json
      for f in node_modules/a dist/a env/a data/my.key; do head -c 2000000 /dev/urandom > $f; done; echo 1 > data/a`);
    await agent.run(bash("rm -rf node_modules dist env"));
    expect(await agent.list()).toContain("No checkpoints in this conversation.");
    await agent.run(bash("./make || true; rm -r data; echo n > new"));
    expect(remarksOf(await agent.undo())).toEqual([
      "missing data/my.key (not captured, so cannot be restored: in checkpoints.exclude)",
    ]);
    expect([text("data/a"), text("new"), questions]).toEqual(["1\n", undefined, []]);
  });

  it("puts a repository back whole, and only where there is none", async () => {
    await reset(`echo 1 > a; git init -q --template=; git add a; git commit -qm first`);
    const git = treeOf(path(".git"));
    await agent.run(bash("rm -rf .git; git init -q --template=; echo 2 > a"));
    const fresh = treeOf(path(".git"));
    expect(remarksOf(await agent.undo("--force"))).toEqual(["kept .git (another repository is in its place)"]);
    expect([treeOf(path(".git")), text("a")]).toEqual([fresh, "1\n"]);
    sh("rm -rf .git");
    expect((await agent.undo("1 -- .git")).lines.slice(1, -1)).toEqual(["  restored  .git/"]);
    expect(treeOf(path(".git"))).toEqual(git);
  });

  it("rescues no single path in a repository's data, and takes back no edit there", async () => {
    await reset("mkdir .hg .jj; echo 1 | tee .hg/a .jj/a .jj/b");
    await agent.run(bash("rm .hg/a; echo 2 > .jj/a; touch x"), diskProject(path("..")).edit(".jj/b", "3"));
    expect(remarksOf(await agent.undo("--force --all"))).toEqual([
      "kept .jj/b (undo never writes into a repository's own data)",
    ]);
    expect([".hg/a", ".jj/a", ".jj/b", "x"].map(text)).toEqual([undefined, "2\n", "3", undefined]);
  });

  it("does not bring back what the run itself made and removed", async () => {
    await reset("true");
    await agent.run(bash("git init -q --template= tried"), bash("rm -rf tried"));
    expect(await agent.list()).toContain("No checkpoints in this conversation.");
  });

  it("asks past the budget, and undo stops at the loss once", async () => {
    await reset(`${DATA}; head -c 2000000 /dev/zero > data/model`);
    await agent.run(bash("echo 1 > wanted"));
    await agent.run(bash("rm -r data"));
    expect(questions).toEqual(["data cannot be saved first: more than 1 MB (checkpoints.rescueMB) or 20,000 files."]);
    const first = await agent.undo();
    expect([first.status, remarksOf(first), text("wanted")]).toEqual([
      "nothing",
      ["missing data (not captured, so cannot be restored: over checkpoints.rescueMB)"],
      "1\n",
    ]);
    expect([(await agent.undo()).lines[0], text("wanted")]).toEqual(["Undid checkpoint 1.", undefined]);
  });

  it.for([
    ["a move", "true", "mv data kept", 0],
    ["a move and a removal", "true", "mv data gone; rm -r gone", 1],
    ["a move into build output", "mkdir node_modules", "mv data node_modules/", 1],
    ["the removal of what the run made", "cp -r data ../away/copy", "rm -r ../away/copy", 0],
    ["the removal of what the run moved", "mkdir ../away/new; ./x || mv data ../away/new/", "rm -r ../away/new", 1],
    ["shred", "true", "shred -u data/a", 1],
  ] as const)("past the budget, %s is asked about so often: %s, %s, %i", async ([, first, command, times]) => {
    await reset(`${DATA}; head -c 2000000 /dev/zero > data/model`);
    await agent.run(() => agent.idle(), bash(`./x || true; ${first}`), bash(command));
    expect(questions.length).toBe(times);
  });

  it("takes nothing for new in a directory that it could not look through", async () => {
    await reset(`${DATA}; head -c 2000000 /dev/zero > data/model`);
    await agent.run(bash("./fails && rm -r data; echo raw > .gitignore"));
    await agent.undo();
    expect(text("data/raw/b")).toBe("2\n");
  });

  it("covers an ignored working tree once a call names it", async () => {
    await reset(
      `echo '.worktrees/**' > .gitignore; echo 1 > a; ${COMMIT}; git worktree add -q .worktrees/x; git worktree add -q .worktrees/y`,
    );
    const before = both();
    await agent.run(bash("cd .worktrees/x && cat a"), {
      command: "./format",
      act: () => sh("cd .worktrees/x; echo 2 > a; echo 3 > b"),
    });
    expect([remarksOf(await agent.undo()), both()]).toEqual([[], before]);
  });
});

it("restores a project that the run removed, with its repository, after a killed process too", async () => {
  const project = diskProject(scratchDirectory());
  project.sh(`${DATA}; ${COMMIT}`);
  const before = [project.tree(), treeOf(project.path(".git"))];
  const first = project.start();
  await first.beginRun();
  await first.begin(project.bash("rm -rf ../project"));
  const second = project.start({}, first.runs);
  await second.list();
  fs.rmSync(project.root, { recursive: true });
  await first.stop();
  await second.undo();
  expect([project.tree(), treeOf(project.path(".git"))]).toEqual(before);
  await project.stopAll();
});

describe("in memory", () => {
  const files = { ".gitignore": "data", "data/a": "x".repeat(2000), "/tmp/scratch/a": "x".repeat(2000), note: "old" };
  const settings = { snapshots: { rescueMB: 0.001 } };

  function asked(answer: Effect.Effect<boolean>, more = {}, isRemote = false) {
    const project = memoryProject({ files });
    const questions: Array<string> = [];
    const confirm = ({ lines }: { lines: ReadonlyArray<string> }) =>
      Effect.suspend(() => (questions.push(lines.join("\n")), answer));
    const dialogs = { isRemote, confirm, choose: () => Effect.undefined };
    const agent = project.start([], { settings: { ...settings, ...more }, dialogs });
    const remove = (path: string) =>
      agent.run({ command: `rm -r ${path}`, act: () => project.disk.remove(project.path(path)) });
    return { project, agent, questions, remove };
  }

  it.for([
    ["a no", Effect.succeed(false)],
    ["no answer", Effect.never],
  ] as const)("refuses a removal past the budget after %s", async ([, answer]) => {
    const { project, questions, remove } = asked(answer);
    await expect(remove("data")).rejects.toThrow(/^edit-guard: The command was not run\. data cannot be saved first/);
    expect([questions.length, project.text("data/a")?.length]).toEqual([1, 2000]);
  });

  it("runs it after a yes, and leaves the user what they changed meanwhile", async () => {
    const { project, agent, remove } = asked(Effect.sync((): boolean => (project.write("note", "mine"), true)));
    await agent.run({ command: "./x; rm -r data", act: () => project.disk.remove(project.path("data")) });
    await remove("/tmp/scratch");
    await agent.undo();
    expect([project.text("note"), project.text("/tmp/scratch/a"), agent.warnings]).toEqual(["mine", undefined, []]);
  });

  it.for([
    ["auto", false, 1],
    ["auto", true, 0],
    [true, true, 1],
    [false, false, 0],
  ] as const)("with ask: %s, and a remote user: %s, asks %i times", async ([ask, isRemote, times]) => {
    const { agent, questions, remove } = asked(Effect.succeed(true), { ask }, isRemote);
    const refusal = await remove("data").catch(({ message }) => message);
    expect([questions.length, agent.warnings]).toEqual([times, []]);
    expect(refusal).toEqual(times === 1 ? undefined : expect.stringMatching(/Nobody can be asked.*rescueMB.*exclude/));
  });

  it("does not look at more files than it may save", async () => {
    const project = memoryProject({ files: { ".gitignore": "data" } });
    for (let n = 0; n < 30_000; n++) project.write(`data/${n % 300}/${n}`, "");
    const agent = project.start();
    await agent.beginRun();
    await agent.idle();
    const seen = { lstat: 0, read: 0 };
    project.disk.intercept = (operation, path) => {
      if (/data\/\d+\/\d+$/.test(path) && (operation === "lstat" || operation === "read")) seen[operation]++;
    };
    await expect(agent.begin({ command: "rm -r data", act: () => {} })).rejects.toThrow("20,000 files");
    expect([seen.read, seen.lstat <= 20_001]).toEqual([0, true]);
  });

  it("asks the model to name an unknown target, and the user when it is sent again", async () => {
    const { agent, questions } = asked(Effect.succeed(true));
    const deed = { command: 'rm -rf "$(cat list)"', act: () => {} };
    await agent.beginRun();
    await expect(agent.calls(deed)).rejects.toThrow(/\$\(cat list\).* Name the path plainly/);
    expect(questions).toEqual([]);
    await agent.calls(deed, { command: "rm -rf /tmp/build-$$", act: () => {} });
    expect(questions).toEqual([expect.stringContaining("the text does not show where")]);
  });

  it("saves no bytes of a file whose mode alone changes, nor to undo that", async () => {
    const { project, agent, disk } = started({ "/keys/id": "SECRET" });
    await agent.run({ command: "chmod 600 /keys/id", act: () => disk.setMode("/keys/id", 0o600) });
    await agent.undo();
    expect(disk.tree("/keys")).toEqual({ id: "644 SECRET" });
    expect(JSON.stringify(disk.tree(project.store))).not.toContain("SECRET");
  });

  it("flushes what it saves before the command runs, and what an undo saves before it is overwritten", async () => {
    const { project, agent, disk } = started({ "/away/a": "mine" });
    const events: Array<string> = [];
    disk.intercept = (operation, path) => {
      if (operation === "flush") events.push(`flush ${disk.text(path)}`);
      if (operation === "rename" && path.startsWith("/away")) events.push("overwrite");
    };
    await agent.run({ command: "echo > /away/a", act: () => (events.push("run"), project.write("/away/a", "agent")) });
    await agent.undo();
    expect(events).toEqual(["flush mine", "run", "flush agent", "overwrite"]);
  });

  it("rescues where the project is too large to be covered", async () => {
    const project = memoryProject({
      files: { a: "1", "src/b": "2", "src/c": "3" },
      settings: { snapshots: { maxFiles: 2 } },
    });
    const agent = project.start();
    const before = project.tree();
    await agent.run({ command: "rm -r src", act: () => project.disk.remove(project.path("src")) });
    await agent.undo();
    expect(project.tree()).toEqual(before);
  });
});
