// Random runs of git commands and edits on a real repository, taken back with `--git` and brought back with redo.
import { expect } from "vitest";
import type { Deed, diskProject, Driver } from "./checkpoints.ts";
import { type Random, seeded } from "./random.ts";

type Project = Pick<ReturnType<typeof diskProject>, "bash" | "edit" | "sh" | "text">;

const FILES = ["a", "b", "d/c"];
const BRANCHES = ["main", "side", "old", "fresh"];

/** Three branches whose work partly collides, a tag, and a stash of the user's. */
export const REPOSITORY = `git init -qb main; mkdir d; for f in a b d/c; do seq 9 > $f; done
  git add -A; git commit -qm first; git branch old; git tag v1
  git switch -qc side; sed -i 1s/.*/side/ a; echo s > s; git add -A; git commit -qm side
  sed -i 9s/.*/side/ b; git commit -qam 'side again'
  git switch -q main; sed -i 1s/.*/main/ a; sed -i 1s/.*/main/ b; git commit -qam main
  sed -i 5s/.*/stashed/ d/c; git stash -q`;

/** The stash is a reflog too, so it is spared. */
export const COLLECT_GARBAGE = `git reflog expire --expire=now HEAD $(git for-each-ref --format='%(refname)' refs/heads) || true
  git gc -q --prune=now`;

/** All that `--git` promises to put back, but for the files. */
export const gitState = ({ sh }: Pick<Project, "sh">): string =>
  sh(`git symbolic-ref -q HEAD || true; git rev-parse -q --verify HEAD || true
    git for-each-ref refs/heads refs/tags; git stash list --format='%H %gs'; git ls-files -s
    git --no-optional-locks status | grep -i 'rebas\\|merg\\|cherry\\|revert' || true`);

function agentsDeed(project: Project, random: Random, stamp: number): Deed {
  const [file, branch] = [random.pick(FILES), random.pick(BRANCHES)];
  if (random.chance(0.3)) {
    const lines = (project.text(file) ?? "").split("\n");
    lines[random.below(9)] = `agent ${stamp}`;
    return project.edit(random.pick([file, file, `new${stamp}`]), lines.join("\n"));
  }
  const command = random.pick([
    `git add -A && git commit -qm c${stamp}`,
    `git commit -qam c${stamp}`,
    `git add ${file}`,
    `git commit -q --amend -am amended${stamp}`,
    `git reset -q --${random.pick(["hard", "soft", "mixed"])} ${random.pick(["HEAD", "HEAD~", branch])}`,
    `git switch -q ${branch}`,
    `git checkout -qf ${branch}`,
    "git switch -qc fresh",
    "git checkout -q --detach HEAD~",
    `git merge -q --no-edit ${branch}`,
    `git rebase -q ${branch}`,
    `git cherry-pick ${branch}`,
    "git merge --abort || git rebase --abort || git cherry-pick --abort",
    "git add -A && GIT_EDITOR=true git rebase --continue",
    `git stash -q${random.pick(["", " -u"])}`,
    `git stash ${random.pick(["pop", "apply", "drop", "clear"])}`,
    `git branch -D ${branch}`,
    `git branch -f ${branch} HEAD~`,
    "git tag -d v1",
    `git checkout -q HEAD~ -- ${file}`,
    `git rm -qf ${file}`,
  ]);
  return { command, act: () => project.sh(`${command} || true`) };
}

export async function playGitHistory(
  seed: number,
  project: Project & { tree(): Record<string, string> },
  agent: Driver,
  tally: Record<string, number>,
): Promise<void> {
  const random = seeded(seed);
  const count = (what: string) => (tally[what] = (tally[what] ?? 0) + 1);
  const state = () => ({ git: gitState(project), files: project.tree() });
  const story: Array<string> = [];
  const hasUser = random.chance(0.3);
  const usersCommits: Array<{ id: string; branch: string }> = [];
  const userCommits = () => {
    const name = `mine${story.push("(the user commits)")}`;
    const [id, branch] = project
      .sh(`git symbolic-ref -q HEAD >/dev/null && echo u > ${name} && git add ${name} && git commit -qm user ${name} &&
        git rev-parse HEAD && git symbolic-ref HEAD || true`)
      .split("\n");
    if (id && branch) usersCommits.push({ id, branch });
  };
  const onItsBranch = ({ id, branch }: { id: string; branch: string }) =>
    project.sh(`git merge-base --is-ancestor ${id} ${branch} 2>/dev/null && echo yes || true`) !== "";

  try {
    if (random.chance(0.5)) project.sh("sed -i 7s/.*/unstaged/ b; echo untracked > u");
    if (random.chance(0.4)) project.sh("sed -i 3s/.*/staged/ d/c; git add d/c");
    const before = state();
    await agent.beginRun();
    await agent.idle();
    for (let step = 1 + random.below(6); step > 0; step--) {
      const deed = agentsDeed(project, random, step);
      story.push("command" in deed ? deed.command : `(edit ${deed.target})`);
      await agent.calls(deed);
      if (hasUser && random.chance(0.4)) userCommits();
    }
    await agent.use((c) => c.endRun);
    const after = state();
    if (!(await agent.list()).some((line) => /^ +1/.test(line))) return void count("no checkpoint");

    if (!hasUser && random.chance(0.3)) {
      story.push("/undo", ...(await agent.undo("1")).lines);
      expect(state().git).toBe(after.git);
      count("files first");
    }
    if (random.chance(0.2)) project.sh(COLLECT_GARBAGE);
    const undone = state();
    const standing = usersCommits.filter(onItsBranch);
    const { status, lines } = await agent.undo("1 --git");
    story.push("/undo --git", ...lines);
    count(status);
    expect(standing.filter(onItsBranch)).toEqual(standing);
    if (!hasUser) expect(state()).toEqual(before);
    if (status !== "done") return expect(state()).toEqual(undone);
    story.push("/redo", ...(await agent.redo()).lines);
    expect(state()).toEqual(undone);
    project.sh("git fsck --no-dangling");
  } catch (error) {
    throw new Error(`The history of seed ${seed} went wrong:\n${story.join("\n")}`, { cause: error });
  }
}
