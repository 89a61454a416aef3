import fs from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { fileError } from "../../../src/layers/testing/memory-disk.ts";
import { diskProject, memoryProject, program } from "../../support/checkpoints.ts";
import { scratchDirectory } from "../../support/scratch.ts";

const DAY = 24 * 60 * 60 * 1000;

function onDisk() {
  const project = diskProject(scratchDirectory());
  onTestFinished(project.stopAll);
  return project;
}

describe("a store that cannot be used", () => {
  it("earns one warning, while calls still report their changes", async () => {
    const project = memoryProject({ files: { "/home/user/.pi/agent/pi-belay": "in the way", a: "1" } });
    const agent = project.start();
    await agent.beginRun();
    const reported = [
      ...(await agent.calls(project.edit("a", "2"))),
      ...(await agent.calls(program(() => project.write("a", "3")))),
    ];
    expect(reported.map(([change]) => change!.before!.blobId)).toEqual([
      "56a6051ca2b02b04ef92d5150c9ef600403cb1de",
      "d8263ee9860594d2806b0dfd1bfd17528b0ba2a4",
    ]);
    expect(agent.warnings).toEqual([
      "Checkpoints cannot be saved, so /undo will not cover the agent's changes: /home/user/.pi/agent/pi-belay: file already exists",
    ]);
  });

  it("is left untouched if a newer version made it", async () => {
    const project = memoryProject();
    const first = project.start();
    await first.run(project.edit("a", "1"));
    await first.stop();
    project.write(`${project.store}/format.json`, '{"version":4}');
    const before = project.disk.tree(project.store);
    const agent = project.start(first.runs);
    await agent.run(
      project.edit("a", "2"),
      program(() => project.write("b", "1")),
    );
    await agent.idle();
    await expect(agent.undo()).rejects.toThrow("the checkpoint store cannot be read");
    await agent.stop();
    expect(project.disk.tree(project.store)).toEqual(before);
    expect(agent.warnings).toEqual([expect.stringContaining("has format 4, which needs a newer pi-belay")]);
  });
});

describe("under a running process", () => {
  it.for([
    ["deleted", "rm -r $0", /removed or replaced/],
    ["garbled", "find $0 -type f -exec sh -c 'echo junk > $0' {} ';'", /damaged, so a new one is begun/],
    ["robbed of its objects", "rm -r $0/objects", undefined],
    ["garbled in its objects", "find $0/objects -type f -exec sh -c 'echo junk > $0' {} ';'", undefined],
  ] as const)("a store that is %s undoes nothing wrongly, and serves the next run", async ([, damage, warning]) => {
    const project = onDisk();
    project.sh("for n in $(seq 50); do echo $n > $n; done");
    const agent = project.start();
    await agent.run(project.bash("rm 1; touch new"));
    await agent.idle();
    project.sh(damage.replace("$0", project.store));
    const before = project.tree();
    expect([(await agent.undo()).status, project.tree()]).toEqual([warning ? "nothing" : "failed", before]);
    await agent.run(project.bash("rm ./*"));
    expect([(await agent.undo()).status, project.tree()]).toEqual(["done", before]);
    expect(agent.warnings).toEqual(warning ? [expect.stringMatching(warning)] : []);
  });

  it("a store that is deleted as a run ends stays gone until the next run", async () => {
    const project = onDisk();
    project.sh("echo secret > .env");
    const agent = project.start();
    await agent.run(project.bash("touch new"), agent.idle, () => fs.rmSync(project.store, { recursive: true }));
    await agent.idle();
    expect(fs.existsSync(project.store)).toBe(false);
    const before = project.tree();
    await agent.run(project.bash("rm .env new"));
    expect([(await agent.undo()).status, project.tree()]).toEqual(["done", before]);
  });
});

describe("where the project as a whole cannot be covered", () => {
  it.for([
    ["this is your home directory, or holds it", { launchDirectory: "/home/user" }, "/home/user"],
    [
      "the project has more than 2 files (checkpoints.maxFiles)",
      { settings: { snapshots: { maxFiles: 2 } } },
      "/project",
    ],
  ] as const)("one warning says that %s, and edits are covered still", async ([why, options, root]) => {
    const project = memoryProject({ files: { a: "", b: "", c: "" }, ...options });
    const agent = project.start();
    for (const name of ["x", "y"]) {
      await agent.run(
        program(() => project.write(`${root}/shell-${name}`, "")),
        project.edit(`${root}/${name}`, ""),
      );
    }
    expect((await agent.undo()).lines).toEqual([
      "Undid checkpoint 2.",
      "  removed   y",
      "/redo reverses this.",
      "What shell commands changed was not captured, and stays.",
    ]);
    expect(agent.warnings).toEqual([
      `What shell commands change is not covered by undo or by the contract audit here: ${why}. Edits and writes are.`,
    ]);
  });
});

describe("pruning", () => {
  const objectsOf = (project: ReturnType<typeof memoryProject>) =>
    Object.values(project.disk.tree(`${project.store}/objects`));

  it("drops old checkpoints, their objects and their journals, and keeps the numbers of the others", async () => {
    const project = memoryProject({ files: { a: "ancient" } });
    const first = project.start();
    await first.runAs("Secret prompt", project.edit("a", "old"));
    await first.idle();
    await first.stop();
    project.pass(31 * DAY);
    const agent = project.start(first.runs);
    await agent.run(project.edit("a", "new"));
    await agent.idle();
    expect(await agent.list(), "a clock that has just jumped may be wrong").toHaveLength(3);
    project.pass(DAY + 1);
    await agent.run();
    await agent.idle();
    expect((await agent.list()).slice(1)).toEqual([expect.stringMatching(/^ {2}2 /), "Pruned: 1 older checkpoint."]);
    expect((await agent.undo("1")).lines).toEqual(["Checkpoint 1 is gone: it was pruned for its age or for room."]);
    expect(JSON.stringify(project.disk.tree(project.store))).not.toMatch(/ancient|Secret prompt/);
    await agent.undo("2");
    expect(project.text("a")).toBe("old");
  });

  it("drops the oldest past the size limit, and what it keeps can be undone", async () => {
    const project = memoryProject({ settings: { snapshots: { maxStoreMB: 0.1 } } });
    const agent = project.start();
    for (let n = 0; n < 10; n++) {
      await agent.run(program(() => project.write("a", String(n).repeat(20_000))));
      await agent.idle();
    }
    expect(objectsOf(project).join("").length).toBeLessThan(0.1 * 2 ** 20);
    const oldest = (await agent.list())[1]!.trim().split(" ")[0]!;
    expect(Number(oldest)).toBeGreaterThan(5);
    await agent.undo(oldest);
    expect(project.text("a")).toBe(String(Number(oldest) - 2).repeat(20_000));
  });

  it("spares the journal of a process that records a run and ends while the journals are read", async () => {
    const project = memoryProject({ files: { a: "1" } });
    const brief = project.start();
    await brief.run(project.edit("a", "2"));
    await brief.idle();
    brief.kill();
    const [name] = Object.keys(project.disk.tree(`${project.store}/journals`));
    const journal = `${project.store}/journals/${name}`;
    const whole = project.text(journal)!;
    project.write(journal, whole.slice(0, whole.indexOf("\n", 1)));
    project.pass(2 * DAY);
    project.disk.intercept = (_, path) => {
      if (path.endsWith("/swept")) project.write(journal, whole);
    };
    const pruning = project.start();
    await pruning.run();
    await pruning.idle();
    project.disk.intercept = undefined;
    expect([(await project.start(brief.runs).undo()).status, project.text("a")]).toEqual(["done", "1"]);
  });

  it("spares what another process has seen or is about to name", async () => {
    const project = memoryProject({ files: { early: "in its snapshot" } });
    const busy = project.start();
    await busy.beginRun();
    await busy.idle();
    await busy.switch(false);
    project.write("late", "only in its memory");
    const end = await busy.begin(program(() => undefined));
    for (const name of ["early", "late"]) project.disk.remove(project.path(name));
    project.pass(40 * DAY);

    const pruning = project.start();
    await pruning.run();
    await pruning.idle();
    expect(Number(project.text(`${project.store}/swept`))).toBeGreaterThan(new Date(2030, 1).getTime());
    const changes = await end();
    await busy.use((c) => c.revert(changes));
    expect(["early", "late"].map(project.text)).toEqual(["in its snapshot", "only in its memory"]);
  });
});

it("hashes after a restart only what has changed", async () => {
  const project = memoryProject({ files: { a: "1", "d/b": "2", "d/c": "3" } });
  const first = project.start();
  await first.run(() => first.idle());
  await first.stop();
  project.write("d/c", "4");
  const read: Array<string> = [];
  project.disk.intercept = (operation, path) => {
    if (operation === "read" && path.startsWith("/project/")) read.push(path);
  };
  const second = project.start();
  await second.run(program(() => undefined));
  expect(read.filter((path) => !path.includes("/.pi/"))).toEqual(["/project/d/c"]);
});

describe("the format", () => {
  it("is private, passes git's own checks, and gives up a file by the documented recipe", async () => {
    const project = onDisk();
    project.sh(
      "mkdir src; for n in $(seq 60); do echo content $n > src/$n.ts; done; head -c 1200000 /dev/urandom > big",
    );
    const agent = project.start();
    await agent.run(project.bash("rm src/*"));
    await agent.idle();
    expect(fs.statSync(project.store).mode & 0o777).toBe(0o700);
    expect(project.sh(`git --git-dir=${project.store} fsck --full --strict --no-dangling 2>/dev/null`)).toBe("");
    expect(project.sh(`git --git-dir=${project.store} count-objects -v`)).toMatch(/^in-pack: [1-9]\d/m);

    const docs = fs.readFileSync(new URL("../../../docs/store.md", import.meta.url), "utf8");
    const recipe = /```sh\nstore=.*\nfile=.*\n([^`]+)```/.exec(docs)![1];
    for (const n of [1, 9]) {
      project.sh(`store=${project.store}; file=src/${n}.ts; ${recipe}`);
      expect(project.text("recovered")).toBe(`content ${n}\n`);
    }
  });

  it("of version 1 can still be opened, listed and undone", async () => {
    const project = onDisk();
    const maker = project.start();
    await maker.run(project.edit("a.txt", "three\n"));
    await maker.stop();
    const { store } = project;
    fs.rmSync(store, { recursive: true });
    fs.cpSync(new URL("../../fixtures/store-v1", import.meta.url), store, { recursive: true });
    const runs = [...project.sh(`cat ${store}/journals/*`).matchAll(/"t":"run".*?"run":"(\w+)"/g)].map(
      (match) => match[1]!,
    );

    const format = () => JSON.parse(project.text(`${store}/format.json`)!);
    const { id } = format();

    const agent = project.start({}, runs);
    expect((await agent.list()).map((line) => line.replace(/ +\w{3} +\d+ \d\d:\d\d +/, " "))).toEqual([
      "Checkpoints",
      "  1 Clear out the notes  (42 files, +1 -41)",
      "  2 Count on  (1 file, +1 -1)",
      "  3 A mistake  (1 file, +1, undone)",
      "Saved before an undo",
      "  pre-undo-1 undo of checkpoint 3  (1 file, -1)",
    ]);
    expect(format().version).toBe(1);
    const others = [project.start(), project.start(), project.start()];
    await Promise.all(others.map((other, n) => other.run(project.edit(`other-${n}`, ""))));
    expect(format()).toMatchObject({ version: 3, id, root: project.root, keepDays: 30 });
    expect(fs.readdirSync(store).filter((name) => name.startsWith("format"))).toEqual(["format.json"]);
    expect((await agent.undo("1")).status).toBe("done");
    expect(project.sh("cat a.txt; readlink link; stat -c %a notes; cat notes/* | wc -l")).toBe("one\na.txt\n750\n40\n");
    expect([agent, ...others].flatMap(({ warnings }) => warnings)).toEqual([]);
  });

  it("of version 1 gets no record while it cannot be upgraded, and still lists", async () => {
    const project = memoryProject();
    const first = project.start();
    await first.run(project.edit("a", "1"));
    await first.stop();
    project.write(`${project.store}/format.json`, '{"version":1,"id":"abcdefgh"}');
    const before = project.disk.tree(project.store);
    project.disk.intercept = (operation, path) => {
      if (operation === "rename" && path.endsWith("format.json")) throw fileError("NoSpace", path, "no space left");
    };
    const agent = project.start(first.runs);
    await agent.run(project.edit("a", "2"));
    expect(project.disk.tree(project.store)).toEqual(before);
    expect((await agent.list())[1]).toMatch(/^ {2}1 /);
    expect(agent.warnings).toEqual([expect.stringContaining("format.json: no space left")]);
  });

  it("is not written over one that a newer version has upgraded meanwhile", async () => {
    const project = memoryProject();
    await project.start().run(project.edit("a", "1"));
    const file = `${project.store}/format.json`;
    const newer = project.text(file)!.replace('"version":3', '"version":4');
    project.disk.intercept = (operation, path) => {
      if (operation === "write" && path.startsWith(file)) project.write(file, newer);
    };
    await project.start().run(project.edit("a", "2"));
    expect(project.text(file)).toBe(newer);
  });

  it("records the keepDays of the process that began to use it last", async () => {
    const project = memoryProject();
    const keepDays = () => JSON.parse(project.text(`${project.store}/format.json`)!).keepDays;
    const earlier = project.start();
    await earlier.run(project.edit("a", "1"));
    expect(keepDays()).toBe(30);
    await project.start([], { settings: { snapshots: { keepDays: 90 } } }).run(project.edit("a", "2"));
    await earlier.run(project.edit("a", "3"));
    expect(keepDays()).toBe(90);
  });
});
