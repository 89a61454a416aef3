import fs from "node:fs";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { GitError, type GitStates } from "../../../src/services/ports/git.ts";
import { openBrowser } from "../../support/browser.ts";
import { diskProject, program } from "../../support/checkpoints.ts";
import { COLLECT_GARBAGE, gitState, REPOSITORY } from "../../support/git-histories.ts";
import { scratchDirectory } from "../../support/scratch.ts";
import { sharedProject } from "../../support/shared-project.ts";

const shared = sharedProject();
const { agent, reset, bash, edit, script, sh, text, path } = shared;
const state = () => ({ git: gitState(shared), files: shared.tree() });
const REMOTE = `${REPOSITORY}; git clone -q --bare . ../away/remote; git remote add origin ../away/remote
  git fetch -q origin; git branch -qu origin/main`;
const TEAMMATE = `git clone -q ../away/remote ../away/mate; cd ../away/mate
  sed -i 9s/.*/mate/ a; echo m > m; git add -A; git commit -qm mate; git push -q`;

describe("by default", () => {
  it("takes back the agent's edit and leaves what a pull brought", async () => {
    await reset(`${REMOTE}; ${TEAMMATE}`);
    await agent.run(bash("git pull -q --ff-only"), bash("sed -i 5s/.*/agent/ a"));
    const { git } = state();
    const { lines } = await agent.undo();
    expect([sh("git status --short"), text("m"), state().git]).toEqual(["", "m\n", git]);
    expect(lines.join("\n")).toMatch(/\/undo 1 --git[^]*git reset --keep/);
  });

  it("leaves no dirty file after a switch", async () => {
    await reset(REPOSITORY);
    await agent.run(bash("git switch -q side"), edit("s", "agent\n"));
    await agent.undo();
    expect(sh("git status --short --branch")).toBe("## side\n");
  });

  it("keeps in the files the work of a stash that is gone", async () => {
    await reset(REPOSITORY);
    await agent.run(bash("git stash pop -q"), bash("sed -i 9s/.*/agent/ d/c"));
    await agent.undo();
    expect(text("d/c")).toBe("1\n2\n3\n4\nstashed\n6\n7\n8\n9\n");
  });

  it("advises a revert of a commit that was pushed, which --git leaves too", async () => {
    await reset(REMOTE);
    await agent.run(edit("a", "agent\n"), bash("git commit -qam agent && git push -q"));
    const head = sh("git rev-parse HEAD");
    expect((await agent.undo()).lines.join("\n")).toMatch(/git revert/);
    expect((await agent.undo("1 --git")).lines.join("\n")).toMatch(/main .*pushed/);
    expect(sh("git rev-parse HEAD")).toBe(head);
  });

  it("quotes a name so that the advice is safe to paste", async () => {
    await reset(`${REPOSITORY}; git branch 'x;$(touch\${IFS}hit)'`);
    const { git } = state();
    await agent.run(bash(`git branch -D 'x;$(touch\${IFS}hit)'`));
    const { lines } = await agent.undo();
    sh(lines.filter((line) => line.startsWith("  git ")).join("\n"));
    expect([state().git, text("hit")]).toEqual([git, undefined]);
  });
});

describe("--git", () => {
  it.for([
    ["an unborn HEAD", "git init -qb main; echo a > a", "git add -A; git commit -qm first"],
    [
      "a detached HEAD",
      `${REPOSITORY}; git checkout -q --detach side`,
      "git commit -q --amend -m x; git switch -q old",
    ],
    ["a merge under way", `${REPOSITORY}; git merge -q side || true`, "git status; git merge --abort"],
    ["a rebase under way", `${REPOSITORY}; git rebase -q side || true`, "git rebase --skip"],
    ["what was only staged", `${REPOSITORY}; echo staged > a; git add a; echo later > a`, "git reset -q --hard"],
    ["a file that was to be added", `${REPOSITORY}; echo n > n; git add -N n`, "git commit -qam n"],
    ["a cleared stash and a deleted branch", REPOSITORY, "git stash clear; git branch -qD side"],
    ["a stash whose reflog was expired", REPOSITORY, "git reflog expire --expire=now --all"],
  ] as const)("puts back %s, after git gc too, and redo reverses it", async ([, setUp, command]) => {
    await reset(setUp);
    const before = state();
    await agent.run(bash(command));
    const after = state();
    sh(COLLECT_GARBAGE);
    const { status, lines } = await agent.undo("--git");
    expect([status, state()], lines.join("\n")).toEqual(["done", before]);
    sh(COLLECT_GARBAGE);
    expect([(await agent.redo()).status, state()]).toEqual(["done", after]);
  });

  it("is what the warning names for a removed hook, and lists the hook that it restores", async () => {
    await reset(`${REPOSITORY}; mkdir -p .git/hooks; echo mine > .git/hooks/pre-push`);
    await agent.run(bash("rm .git/hooks/pre-push"));
    expect(agent.warnings.join()).toContain("/undo --git brings it back");
    expect((await agent.undo("--git")).lines).toContain("  restored  .git/hooks/pre-push");
    expect(text(".git/hooks/pre-push")).toBe("mine\n");
  });

  it("leaves a branch on which the user has committed since", async () => {
    await reset(REPOSITORY);
    await agent.run(edit("a", "agent\n"), bash("git commit -qam agent; git tag -d v1"));
    const head = sh("echo u > u; git add u; git commit -qm user; git rev-parse HEAD");
    expect((await agent.undo("--git")).lines.join("\n")).toMatch(/main .*moved since/);
    expect([sh("git rev-parse HEAD"), sh("git tag")]).toEqual([head, "v1\n"]);
  });

  it.for([
    { what: "a branch that is not checked out", byAgent: "git branch -f old side", byUser: "git branch -f old side~" },
    {
      what: "a detached HEAD",
      byAgent: "git switch -q --detach old",
      byUser: "git commit -q --allow-empty -m user",
    },
    { what: "the branch that HEAD was on", byAgent: "git switch -q side", byUser: "git branch -f main old" },
  ])("leaves git as it is if $what has moved since", async ({ byAgent, byUser }) => {
    await reset(REPOSITORY);
    await agent.run(bash(byAgent));
    sh(byUser);
    const { git } = state();
    const { lines } = await agent.undo("--git");
    expect([state().git, lines.join("\n")]).toEqual([git, expect.stringContaining("it has moved since")]);
  });

  it("leaves what moved during a command that runs no git", async () => {
    await reset(REPOSITORY);
    await agent.run(edit("new", "1"), script("git switch -q side"));
    const { git } = state();
    await agent.undo("--git");
    expect([state().git, text("s"), text("new")]).toEqual([git, "s\n", undefined]);
  });

  it("stops at a held index.lock before it changes a file, and runs no hook", async () => {
    await reset(REPOSITORY);
    const before = state();
    await agent.run(edit("a", "agent\n"), bash("git commit -qam agent; git stash drop -q"));
    const after = state();
    sh("touch .git/index.lock");
    const { status, lines } = await agent.undo("--git");
    expect([status, lines.join(), state()]).toEqual(["failed", expect.stringContaining("index.lock"), after]);
    sh("rm .git/index.lock");
    for (const hook of ["reference-transaction", "post-index-change", "post-checkout"])
      fs.writeFileSync(path(`.git/hooks/${hook}`), "#!/bin/sh\ntouch ../away/hooked\n", { mode: 0o755 });
    await agent.undo("--git");
    expect(text("../away/hooked")).toBeUndefined();
    expect(state()).toEqual(before);
  });
});

describe("in a project of its own", () => {
  function ownProject() {
    const project = diskProject(scratchDirectory());
    project.sh(REPOSITORY);
    return { project, state: () => ({ git: gitState(project), files: project.tree() }) };
  }

  it("--git that dies at any write of git's is finished by a second one", async () => {
    const { project, state: now } = ownProject();
    const before = now();
    let writesLeft = Infinity;
    const mortal = (states: GitStates): GitStates => {
      const names = ["unpack", "moveRefs", "attachHead", "setIndex", "storeStash", "dropStash"] as const;
      const die = Effect.fail(new GitError({ message: "killed" }));
      const wrapped = names.map((name) => [
        name,
        (...args: Array<unknown>) => (writesLeft-- > 0 ? Reflect.apply(states[name], states, args) : die),
      ]);
      return { ...states, ...Object.fromEntries(wrapped) };
    };
    const own = project.start({}, [], undefined, (git) => ({ ...git, states: mortal(git.states!) }));
    const command =
      "git stash pop -q; git switch -qc work; git commit -qam work; git branch -qD side; echo x > b; git stash -q";
    await own.run(project.bash(command));
    let deaths = 0;
    for (; ; deaths++) {
      writesLeft = deaths;
      const { status } = await own.undo("--git");
      writesLeft = Infinity;
      if (status === "failed") expect((await own.undo()).status).toBe("done");
      expect(now()).toEqual(before);
      if (status === "done") break;
      expect((await own.redo()).status).toBe("done");
    }
    expect(deaths).toBeGreaterThan(4);
    await project.stopAll();
  });

  it("leaves a branch that moves between the plan and the rewind", async () => {
    const { project } = ownProject();
    let meanwhile = "true";
    // An undo packs what it will leave behind once its plan is final.
    const overtaken = (states: GitStates): GitStates => ({
      ...states,
      pack: (...args) => Effect.tap(states.pack(...args), () => Effect.sync(() => project.sh(meanwhile))),
    });
    const own = project.start({}, [], undefined, (git) => ({ ...git, states: overtaken(git.states!) }));
    await own.run(project.bash("git branch -f old side"));
    meanwhile = "git branch -f old main";
    const { status, lines } = await own.undo("--git");
    expect([status, project.sh("git rev-parse old")]).toEqual(["failed", project.sh("git rev-parse main")]);
    expect(lines[0]).toContain("old changed during the undo");
    await project.stopAll();
  });

  it("works in a linked worktree, and leaves a branch that another has checked out", async () => {
    const { project } = ownProject();
    const linked = diskProject(scratchDirectory());
    project.sh(`git worktree add -q ${linked.root} side`);
    const before = gitState(linked);
    const own = linked.start();
    await own.run(linked.bash("echo x > s; git commit -qam x; git switch -qc work"));
    await own.undo("--git");
    expect([gitState(linked), linked.text("s")]).toEqual([before, "s\n"]);

    await own.run(linked.bash("git branch -f old side"));
    project.sh("git switch -q old");
    expect((await own.undo("--git")).lines.join("\n")).toMatch(/old .*another working tree/);
    await linked.stopAll();
  });

  it("undoes the files through a Git layer without states, and refuses --git", async () => {
    const { project } = ownProject();
    const own = project.start({}, [], undefined, (git) => ({ ...git, states: undefined }));
    await own.run(project.bash("git switch -q side"), project.edit("s", "agent\n"));
    expect((await own.undo("--git")).lines.join()).toContain("--git is not available");
    await own.undo();
    expect(project.sh("git status --short --branch")).toBe("## side\n");
    await project.stopAll();
  });

  it("asks nothing of git for a call that leaves it alone", async () => {
    const { project } = ownProject();
    const asked: Array<string> = [];
    const spy = <A extends object>(port: A): A =>
      new Proxy(port, {
        get: (target, name) => {
          const member: unknown = Reflect.get(target, name);
          if (typeof member === "function") asked.push(String(name));
          return name === "states" ? spy(member as object) : member;
        },
      });
    const own = project.start({}, [], undefined, spy);
    await own.beginRun();
    await own.calls(project.bash("git branch new"));
    await own.idle();
    expect(asked).toContain("refs");
    asked.length = 0;
    for (const deed of [project.script("echo 1 > a"), project.bash("git log -1"), program(() => undefined)])
      await own.calls(deed);
    expect(asked).toEqual([]);
    await project.stopAll();
  });
});

describe("the warning about uncommitted work", () => {
  const DIRTY = `${REPOSITORY}; echo mine >> a; echo mine > plan; echo staged > b; git add b`;
  it.for([
    ["git reset -q --hard && git clean -fdq", "a, b, plan"],
    ["git checkout -q -- a", "a"],
    ["rm plan d/c", "plan"],
    ["git stash -qu", undefined],
    ["git add -A; git commit -qm all; git switch -q old", undefined],
    ["mv plan notes; sed -i 1d a", undefined],
    ["echo 1 > scratch", undefined],
  ] as const)("after %s names %s", async ([command, named]) => {
    await reset(DIRTY);
    await agent.run(bash(command));
    await agent.run(bash("rm -f scratch"));
    expect(agent.warnings).toEqual(
      named === undefined ? [] : [expect.stringContaining(`work in ${named}. It is saved`)],
    );
  });
});

it("leaves what is committed out of the browser's net change, and out of its undo", async () => {
  await reset(REPOSITORY);
  await agent.run(edit("a", "1\n"), edit("b", "1\n"), bash("git commit -qam all"));
  await agent.run(edit("b", "2\n"));
  const browser = await openBrowser(agent);
  expect(await browser.press("home")).toMatch(/not committed +1 file +\+1 -1/);
  await browser.press("u", "enter");
  expect([text("a"), text("b")]).toEqual(["1\n", "1\n"]);
  await browser.close();
});
