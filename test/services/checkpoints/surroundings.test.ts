// Traps that need a project, a store or a process of their own, on the real file system with real git.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import type { Script } from "../../support/checkpoint-process.ts";
import { COMMIT, diskProject, program } from "../../support/checkpoints.ts";
import { scratchDirectory } from "../../support/scratch.ts";

function fresh(setUp = "true") {
  const project = diskProject(scratchDirectory());
  onTestFinished(project.stopAll);
  project.sh(setUp);
  return project;
}

function inProcess(script: Script) {
  const file = new URL("../../support/checkpoint-process.ts", import.meta.url).pathname;
  return spawnSync(process.execPath, [file, JSON.stringify(script)], { encoding: "utf8", timeout: 60_000 });
}

it("works in a linked worktree, by its repository's exclude file, and outlives a gc there", async () => {
  const project = fresh(`echo 1 > a; ${COMMIT}; echo '*.db' > .git/info/exclude; git worktree add -q ../linked`);
  const agent = project.start({ directory: `${project.base}/linked` });
  project.sh("cd ../linked; echo loose > a; git add a; git reset -q; echo 1 > dev.db");
  await agent.run(
    program(() => project.sh("cd ../linked; rm a; echo 2 >> dev.db; git commit -qam second"), "./x; git commit"),
  );
  project.sh("git gc -q --prune=now");
  const { lines } = await agent.undo();
  expect(["../linked/a", "../linked/dev.db"].map(project.text)).toEqual(["loose\n", "1\n2\n"]);
  expect(lines.at(-1)).toBe(`  git reset ${project.sh("git rev-parse --short=10 HEAD").trim()}`);
});

// In a first run, since a later one begins with a walk that may find the write sooner.
it.runIf(process.platform === "linux").for([
  ["takes back one of the same size", "echo two 1<> ../other; rm ../other", "one\n"],
  ["takes back a longer one", "echo two >> ../other; rm ../other", "one\n"],
  ["keeps a shorter one, which may be the user's save under way", ": > ../other; rm ../other", ""],
  ["keeps one to a file that still has another name", "echo two >> ../other", "one\ntwo\n"],
])("of writes that raise no event, it %s", async ([, write, left]) => {
  const project = fresh("echo one > a");
  const agent = project.start();
  await agent.run(project.script(`ln a ../other; ${write}`));
  expect(project.text("a")).not.toBe("one\n");
  await agent.undo();
  expect(project.text("a")).toBe(left);
});

it("leaves out its own store where the root holds it, and needs no git", async () => {
  const project = fresh("echo 1 > a; mkdir -p agent/sessions");
  const agent = project.start({ agentDirectory: project.path("agent"), variables: { PATH: "/nowhere" } });
  await agent.run(project.bash("echo 2 > a; echo talk > agent/sessions/s"));
  expect((await agent.undo()).lines).toEqual(["Undid checkpoint 1.", "  restored  a", "/redo reverses this."]);
  expect([project.text("agent/sessions/s"), agent.warnings]).toEqual(["talk\n", []]);
});

it("lets two processes write one store at once", async () => {
  const project = fresh();
  const agents = [project.start(), project.start()];
  await Promise.all(
    agents.map(async (agent, who) => {
      for (let n = 0; n < 20; n++) await agent.run(project.edit(`${who}-${n}`, `${n}`));
    }),
  );
  await agents[0]!.undo("1");
  expect(Object.keys(project.tree()).sort()).toEqual(Array.from({ length: 20 }, (_, n) => `1-${n}`).sort());
  expect(agents.flatMap(({ warnings }) => warnings)).toEqual([]);
});

it("goes on after a process was killed during a snapshot, and clears what it left", async () => {
  const project = fresh("echo 1 > a");
  const first = project.start();
  await first.run(project.bash("echo 2 > a"));
  await first.stop();
  const [dead, journal] = [spawnSync("true").pid, fs.readdirSync(`${project.store}/journals`)[0]];
  fs.writeFileSync(`${project.store}/tmp/${dead}-half`, "half a pack");
  fs.appendFileSync(`${project.store}/journals/${journal}`, '\n{"t":"snapshot","at":17');
  const second = project.start({}, first.runs);
  await second.run(project.bash("echo 3 > a"));
  await second.undo("1");
  expect([project.text("a"), fs.readdirSync(`${project.store}/tmp`)]).toEqual(["1\n", []]);
});

it("finishes an undo whose process was killed, and can reverse the whole of it", async () => {
  const project = fresh("mkdir d; for n in 1 2 3 4; do echo $n | tee $n d/$n; done");
  const before = project.tree();
  const { signal } = inProcess({ base: project.base, commands: ["rm -r d; echo x | tee d new ?"], dieAtRename: 6 });
  expect([signal, project.text("1"), project.text("d/4")]).toEqual(["SIGKILL", "1\n", undefined]);
  expect(Object.keys(project.tree()).filter((name) => name.endsWith(".tmp"))).toHaveLength(1);
  const agent = project.start({}, JSON.parse(project.text("../runs.json")!));
  expect([(await agent.undo()).status, project.tree()]).toEqual(["done", before]);
  await agent.undo("pre-undo-1");
  expect(project.sh("ls -A; cat * | uniq")).toBe("1\n2\n3\n4\nd\nnew\nx\n");
});

it("keeps what it could not read, and works in read-only directories, as a user who is not root", () => {
  const project = fresh();
  const setUp = "mkdir locked; echo 1 | tee secret closed locked/a; chmod 0 secret closed; chmod 555 locked";
  const commands = ["chmod 644 secret; chmod 755 locked; mv locked/a locked/b; chmod 555 locked"];
  const { stdout, stderr, status } = inProcess({ base: project.base, setUp, commands, dropRoot: true });
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout).lines).toEqual([
    "Undid checkpoint 1, but for 1 path.",
    "  kept      secret (not captured, so cannot be restored: unreadable)",
    "  restored  locked/a",
    "  removed   locked/b",
    "/redo reverses this.",
  ]);
  expect(project.sh("stat -c %a locked; chmod 755 locked; cat secret locked/a")).toBe("555\n1\n1\n");
});

it("adds little for a small edit", async () => {
  const project = fresh("mkdir d; for n in $(seq 200); do seq $n 900 > d/$n; done");
  const agent = project.start();
  const size = () =>
    Number(project.sh(`find ${project.store} -type f -printf '%s\\n' | awk '{ s += $1 } END { print s }'`));
  await agent.run(project.bash("true"));
  await agent.idle();
  const before = size();
  await agent.run(project.bash("echo 1 >> d/1"));
  await agent.idle();
  expect(size() - before).toBeLessThan(before / 10);
});

it("reports a first commit and a change of branch", async () => {
  const project = fresh("git init -qb main");
  const agent = project.start();
  await agent.run(project.bash(`touch a; ${COMMIT}`));
  expect((await agent.undo()).lines.at(-1)).toBe(`  git revert ${project.sh("git rev-parse --short=10 HEAD").trim()}`);
  await agent.run(project.bash("touch b; git checkout -qb topic"));
  expect((await agent.undo()).lines.slice(-2)).toEqual(["  git switch -- main", "  git branch -d -- topic"]);
});

it.for([
  ["between runs", "rm -r objects/pack"],
  ["between runs", "perl -pi -e s/text/TEXT/g objects/pack/*.pack"],
  ["between calls", "rm -r objects/*"],
])("saves again what the store lost %s (%s) before a command can remove it", async ([when, damage]) => {
  const project = fresh("for n in $(seq 50); do echo text $n > $n; done");
  const [before, agent] = [project.tree(), project.start()];
  const harm = () => project.sh(`cd ${project.store}; ${damage}`);
  // Files that changed a moment ago are read again in any case.
  await agent.run(project.bash("sleep 0.1"), project.bash("true"));
  await agent.idle();
  if (when === "between runs") harm();
  await agent.run(...(when === "between runs" ? [] : [project.bash("true"), harm]), project.bash("rm ./*"));
  expect([(await agent.undo()).status, project.tree()]).toEqual(["done", before]);
});

const cut = (length: string) => `truncate -s $(($(stat -c %s $0) ${length})) $0`;
it.for([
  ["every object is cut in half", "", cut("/ 2")],
  ["the files' loose objects lack a byte", "-path '*/??/*' -exec grep -qa text {} ';'", cut("- 1")],
  ["the files' objects end in zeros", "-exec grep -qa text {} ';'", `${cut("- 9")}; ${cut("+ 9")}`],
  ["a pack's index is cut short", "-name '*.idx'", cut("- 50")],
])("after a power cut in which %s, the next run can be undone, with no undo in between", async ([, which, tear]) => {
  // Files that changed a moment ago are read again in any case.
  const project = fresh("for n in $(seq 70); do echo text $n > $n; done; yes text | head -c 1200000 > big; sleep 0.1");
  const before = project.tree();
  const first = project.start();
  await first.run(first.idle);
  await first.stop();
  project.sh(`find ${project.store}/objects -type f ${which} -exec bash -c '${tear}' {} ';'`);
  const agent = project.start();
  await agent.run(project.bash("rm ./*"));
  expect([(await agent.undo()).status, project.tree()]).toEqual(["done", before]);
});
