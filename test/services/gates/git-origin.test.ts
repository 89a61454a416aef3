import { describe, expect, it } from "vitest";
import { gatedForReal, reasons } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

/** `set N TEXT` changes a line of the readonly file in a way that a command's text does not show. */
const files = {
  "src/MODULE.md": markdown("readonly: [locked]\nvisible: []"),
  "src/locked/list": "1\n2\n3\n4\n5\n6\n7\n8\n9\n",
  "src/locked/gone": "gone\n",
  "src/a.ts": "let a;\n",
  set: 'sed -i "$1s/.*/$2/" src/locked/list',
  add: "echo new > src/locked/new",
  drop: "rm src/locked/gone",
  sync: "git merge -q topic",
  run: 'eval "git $*"',
};
const TOPIC =
  "git checkout -qb topic; sh set 1 theirs; sh add; sh drop; echo 'export let a;' > src/a.ts; git add -A; git commit -qm topic; git checkout -q main";
const APART = `${TOPIC}; sh set 9 ours; git commit -qam ours`;
const CLASH = `${TOPIC}; sh set 1 ours; git commit -qam ours`;
const REMOTE =
  "git clone -q . .git/up; git remote add origin .git/up; git fetch -q; git branch -qu origin/main; (cd .git/up; sh set 1 theirs; git commit -qam up)";

describe("content that git brings in", () => {
  it.each(
    [
      [TOPIC, "git checkout -q topic"],
      [TOPIC, "git switch -"],
      [TOPIC, "git sparse-checkout set docs"],
      [`${TOPIC}; git sparse-checkout set docs`, "git sparse-checkout disable"],
      [TOPIC, 'git -C src reset --hard "$(git rev-parse topic)"'],
      [TOPIC, "git checkout topic -- src && git commit -qm take"],
      [TOPIC, "git restore --source=topic src"],
      [APART, "git merge topic"],
      [APART, "git merge --squash topic"],
      [APART, "git rebase topic"],
      [APART, "sh sync"],
      [APART, "git revert -n HEAD"],
      [CLASH, "git merge topic"],
      [CLASH, "git rebase topic"],
      [CLASH, "git cherry-pick topic"],
      [CLASH, "sh sync"],
      [`${CLASH}; git merge topic || true`, "git merge --abort"],
      [`${CLASH}; git merge topic || true`, "git checkout --theirs src/locked/list"],
      [`${REMOTE}; sh set 9 ours; git commit -qam ours; echo >> set`, "git commit -qam work && git pull --rebase"],
      [REMOTE, "git fetch && git checkout origin/main -- src"],
      ["sh set 1 mine; sh add; sh drop", "git stash -u"],
      ["sh set 1 mine; sh add; sh drop; git stash -u; sh set 9 ours; git commit -qam ours", "git stash pop"],
      [
        "sh set 1 mine; git stash; sh set 1 ours; git commit -qam ours; sh add; git stash -u",
        "git stash pop stash@{1}",
      ],
      ["sh set 1 mine", "git checkout -- ."],
      ["sh set 1 mine", "sh run restore ."],
      ["sh set 1 mine; sh add; sh drop", "sh run stash -u"],
      ["sh set 1 mine; sh add; sh drop; git stash -u", "sh run stash pop"],
      ["sh set 1 mine; git stash; sh set 9 ours; git commit -qam ours", "sh run stash apply"],
      ["sh set 1 mine; git stash; sh set 1 ours; git commit -qam ours; git config alias.back 'stash pop'", "git back"],
      ["sh set 1 later; git commit -qam later", "sh run checkout HEAD~1 -- src"],
      [TOPIC, "sh run checkout topic -- src"],
      [TOPIC, 'git checkout "$(git rev-parse topic)" -- src'],
      [APART, "sh run merge --squash topic"],
      [APART, "sh sync; sh run commit --allow-empty -m more"],
      [`${APART}; sh set 1 ours; git commit -qam clash`, "sh run rebase topic"],
      [`${TOPIC}; git config core.autocrlf true`, "git checkout topic"],
    ].map(([before, command]) => ({ before: before!, command: command! })),
  )("is no breach: $command (%#)", async ({ before, command }) => {
    const project = await gatedForReal(files);
    project.sh(before);
    const state = () => project.sh("cat src/locked/* || true");
    const was = state();
    expect(await project.bash(command)).toBeUndefined();
    expect(state()).not.toBe(was);
  });

  it.each([
    ["true", "sh set 1 own; git commit -qam own"],
    ["true", "sh set 1 own; git stash; git stash pop"],
    ["true", "git checkout -b new; sh set 1 own; git commit -qam own; git checkout main; git merge new"],
    [REMOTE, "sh set 9 own; git commit -qam own; git pull --rebase; git push origin HEAD:other"],
    [TOPIC, "git merge topic; sh set 5 own"],
    [TOPIC, "sh set 1 theirs"],
    [TOPIC, "sed -n 2,9p src/locked/list > x; sh run '--version; mv x src/locked/list'; git add src"],
    ["true", "sh set 1 own; sh run stash; sh run stash apply"],
    ["true", "git checkout -b new; sh set 1 own; sh run commit -qam own; git checkout main; git merge new"],
    ["sh set 1 own; git diff > p; git checkout .", "git apply p"],
    ["git checkout -qb other; git checkout -q main", "sh set 1 own"],
  ])("is told from the agent's own: (%#) %s, %s", async (before, command) => {
    const project = await gatedForReal(files);
    project.sh(before);
    expect(reasons(await project.bash(command))).toEqual([
      'src/locked/list: readonly by the entry "locked" of src/MODULE.md',
    ]);
  });

  // As with LFS, no line of a commit is a line on the disk.
  const FILTER =
    "git config filter.x.clean \"sed '/^[<=>]/!s/^/#/'\"; git config filter.x.smudge 'tr -d \\#'; echo 'src/locked/* filter=x' > .gitattributes; git add --renormalize .; git add .; git commit -qm filter";
  it.each([
    [TOPIC, "git checkout -q topic"],
    [TOPIC, "git restore --source=topic src"],
    [TOPIC, "sh run checkout topic -- src"],
    [APART, "git merge topic"],
    [CLASH, "sh sync"],
    ["sh set 1 mine; sh add; sh drop", "git stash -u"],
    ["true", "git worktree add -q --detach src/tree"],
  ])("is no breach through a filter: (%#) %s, %s", async (before, command) => {
    const { bash, sh } = await gatedForReal(files);
    sh(`${FILTER}; ${before}`);
    const was = sh("cat src/locked/*; ls src");
    expect(await bash(command)).toBeUndefined();
    expect(sh("cat src/locked/*; ls src")).not.toBe(was);
    expect(await bash("sh set 5 own; git add src/locked/list")).toContain("src/locked/list");
  });

  it("does not cover the loss of a file that git never had", async () => {
    const project = await gatedForReal(files);
    project.sh("sh add");
    expect(await project.bash("git reset --hard; git clean -fd")).toContain("src/locked/new");
  });

  it("includes a new clone or working tree, but not a repository that the command fills itself", async () => {
    const { bash, sh } = await gatedForReal(files);
    expect(await bash("git worktree add -q --detach src/tree; git clone -q . src/locked/copy")).toBeUndefined();
    expect(sh("cat src/{tree,locked/copy}/src/locked/gone")).toBe("gone\ngone\n");
    expect(
      await bash("git init -q src/own; cd src/own; echo 'export let b;' > b.ts; git add .; git commit -qm b"),
    ).toContain("src/own/b.ts");
  });

  it("is recognised in a repository inside the project", async () => {
    const project = await gatedForReal(files);
    project.sh("cd src/locked; git init -q; git add .; git commit -qm a; echo b > list; git commit -qam b");
    expect(await project.bash("cd src/locked && git checkout HEAD~1 -- list")).toBeUndefined();
    expect(project.sh("head -1 src/locked/list")).toBe("1\n");
  });
});
