// Ways in which snapshots built on git lose data, each on the real file system with real git.
import fs from "node:fs";
import { afterAll, describe, expect, it } from "vitest";
import { COMMIT, diskProject, program, treeOf } from "../../support/checkpoints.ts";

// Starting a thread costs more than most of these, so they share one and each begins by emptying the project.
describe("in a hostile git environment", () => {
  const base = fs.realpathSync(fs.mkdtempSync(`${process.env.TMPDIR ?? "/tmp"}/belay-test-`));
  const project = diskProject(base);
  const strays = { GIT_INDEX_FILE: `${base}/stray-index`, GIT_OBJECT_DIRECTORY: `${base}/stray-objects` };
  const variables = { ...strays, GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.autocrlf", GIT_CONFIG_VALUE_0: "true" };
  const agent = project.start({ variables, settings: { snapshots: { maxFileMB: 3, exclude: ["scratch/"] } } });
  const hook = `#!/bin/sh\ntouch ${base}/hook-ran\n`;
  const config = `[core]\nautocrlf=true\nhooksPath=${base}/hooks\nfsmonitor=${base}/hooks/pre-commit\n[commit]\ngpgsign=true
[filter "strip"]\nclean=head -1\n[filter "absent"]\nclean=no-such-program\nrequired=true\n`;
  fs.mkdirSync(`${base}/hooks`);
  for (const name of ["pre-commit", "post-index-change"])
    fs.writeFileSync(`${base}/hooks/${name}`, hook, { mode: 0o755 });
  afterAll(async () => {
    await project.stopAll();
    fs.rmSync(base, { recursive: true });
  });

  async function undoAfter(setUp: string, ...commands: Array<string>) {
    await agent.idle();
    project.sh(`rm -rf ~/.gitconfig ../away; mkdir ../away; find . -mindepth 1 -delete; ${setUp}`);
    fs.writeFileSync(`${project.home}/.gitconfig`, config);
    const gitOf = () => (fs.existsSync(project.path(".git/HEAD")) ? treeOf(project.path(".git")) : undefined);
    const [before, git] = [project.tree(), gitOf()];
    // An unseen command stands for a script, whose text names no file.
    const deedOf = (command: string) =>
      command.startsWith("unseen: ") ? program(() => project.sh(command.slice(8))) : project.bash(command);
    await agent.run(...commands.map(deedOf));
    const [changed, away] = [project.tree(), treeOf(`${base}/away`)];
    expect(changed).not.toEqual(before);
    const { status, lines } = await agent.undo();
    expect(status).toBe("done");
    expect(gitOf()).toEqual(git);
    expect([...Object.values(strays), `${base}/hook-ran`].filter((path) => fs.existsSync(path))).toEqual([]);
    expect(agent.warnings.filter((text) => !text.includes("your uncommitted work"))).toEqual([]);
    return {
      before,
      changed,
      away,
      after: project.tree(),
      remarks: lines.filter((line) => /^ {2}(kept|missing)/.test(line)),
    };
  }

  const attribute = (rule: string, bytes: string) =>
    `git init -q; echo '* ${rule}' > .gitattributes; printf '${bytes}' > a`;
  it.for([
    ["text=auto", attribute("text=auto", "x\\r\\ny\\n"), "rm a"],
    ["eol", attribute("text eol=crlf", "x\\ny\\n"), "rm a"],
    ["ident", attribute("ident", "$Id: mine $\\n"), "rm a"],
    ["working-tree-encoding", attribute("working-tree-encoding=UTF-16", "\\376\\377\\0x"), "rm a"],
    ["a clean filter", attribute("filter=strip", "1\\n2\\n"), "rm a"],
    ["a required filter that is missing", attribute("filter=absent", "1\\n"), "rm a"],
    [
      "autocrlf, hooks, fsmonitor, signing and GIT_ variables",
      `printf 'x\\n' > a; ${COMMIT}`,
      "echo y > a; echo z > b",
    ],
    ["an ignored file that the command names", `echo .env > .gitignore; echo 1 > .env; ${COMMIT}`, "echo 2 > .env"],
    ["an ignored file that the command removes", "echo .env > .gitignore; echo 1 > .env", "find . -name '.e*' -delete"],
    ["an ignored file in a directory that moves", "echo .env > .gitignore; mkdir d; echo 1 > d/.env", "mv d e"],
    [
      "tracked but ignored",
      `mkdir out; echo 1 | tee out/a x.log; ${COMMIT}; printf 'out/\\n*.log' > .gitignore`,
      "unseen: echo 2 | tee out/a x.log",
    ],
    ["a nested repository", `git init -q; mkdir lib; cd lib; echo 1 > a; ${COMMIT}`, "echo 2 > lib/a; echo 3 > lib/b"],
    [
      "a nested repository that tracks what we ignore",
      `echo out > .gitignore; mkdir -p lib/out; cd lib; echo 1 > out/a; ${COMMIT}`,
      "echo 2 > lib/out/a",
    ],
    [
      "a submodule",
      `(cd ../away; echo 1 > a; ${COMMIT}); git init -q; git -c protocol.file.allow=always submodule -q add "$PWD/../away" sub`,
      "rm sub/a",
    ],
    ["a worktree inside the root", `echo 1 > a; ${COMMIT}; git worktree add -q inner`, "echo 2 > inner/a"],
    ["a nested repository without a commit", "git init -q lib; echo 1 > lib/a", "rm lib/a"],
    ["no repository", "echo 1 > a", "echo 2 > a"],
    ["links", "echo 1 > a; ln -s a l; ln -s gone dangling", "ln -sfn b l; rm dangling; ln -s a dangling2"],
    ["a file and a directory that swap", "echo 1 > f; mkdir d; echo 2 > d/a", "mv f t; mv d f; mv t d"],
    [
      "modes 0600, 0700 and set-id bits",
      "echo 1 | tee s x; mkdir d; chmod 600 s; chmod 4750 x; chmod 700 d",
      "rm -r s x d",
    ],
    ["empty directories", "mkdir -p gone/deep filled", "rm -r gone; echo 1 > filled/a; mkdir -p new/er"],
    [
      "odd names",
      `for n in $'a\\nb' -rf '[x]*' ':(top)' $'\\xff\\xfe' 'C:' ' '; do mkdir -- "$n"; echo 1 > "./$n/$n"; done`,
      "find . -mindepth 1 -delete",
    ],
    ["names that git refuses", "mkdir .GIT git~1; echo 1 | tee .GIT/a git~1/b", "rm -r .GIT git~1"],
    ["a FIFO that is only present", "mkfifo pipe; echo 1 > a", "rm a"],
    ["the same size, at once", "echo 1 > a", "echo 2 > a"],
    ["the same size and the old time", "echo 1 > a; touch -d 2020-01-01 a", "echo 2 > a; touch -d 2020-01-01 a"],
    [
      "a tightened .gitignore",
      "mkdir d; echo 1 | tee a d/a",
      "printf 'a\\nd/\\n' > .gitignore",
      "unseen: echo 2 | tee a d/a",
    ],
    [
      "a loosened .gitignore",
      "printf '.env\\ndata/\\n' > .gitignore; mkdir data; echo 1 | tee .env data/db",
      ": > .gitignore",
      "echo 2 > data/db",
    ],
    ["a file too large to read whole", "head -c 2500000 /dev/urandom > big", "echo 1 >> big"],
    [
      "more files than are written loose",
      "mkdir d; for n in $(seq 90); do echo $n > d/$n; done; : > d/empty",
      "rm -r d",
    ],
    ["the project's own directory", "echo 1 > a", "cd ..; rm -r project; mkdir project"],
  ] as const)("restores exactly with %s", async ([, setUp, ...commands]) => {
    const { before, after, remarks } = await undoAfter(setUp, ...commands);
    expect([after, remarks]).toEqual([before, []]);
  });

  const BIG = "head -c 3200000 /dev/zero";
  const LIVE = "live data";
  const ONLY = "may be the only copy of something uncaptured";
  const lost = (why: string) => `not captured, so cannot be restored: ${why}`;
  it.for([
    [
      "live data",
      "echo '*.db' > .gitignore; echo 1 > dev.db",
      "unseen: echo 2 >> dev.db",
      [`kept      dev.db (${LIVE})`],
    ],
    [
      "live data in info/exclude",
      "git init -q; echo '*.db' > .git/info/exclude; echo 1 > dev.db",
      "unseen: echo 2 >> dev.db",
      [`kept      dev.db (${LIVE})`],
    ],
    [
      "a file replaced by a FIFO",
      "echo 1 > a",
      "rm a; mkfifo a",
      ["kept      a (not a regular file; move it away, and an undo that names its path restores the old one)"],
    ],
    ["a new file over the cap", "true", `${BIG} > big`, ["kept      big (over the size cap)"]],
    [
      "a moved file over the cap",
      `${BIG} > big`,
      "unseen: mv big b",
      ["kept      b (over the size cap)", `missing   big (${lost("over the size cap")})`],
    ],
    [
      "what is left of a file over the cap",
      `${BIG} > big`,
      "unseen: gzip big",
      [`missing   big (${lost("over the size cap")})`, `kept      big.gz (${ONLY})`],
    ],
    [
      "a file moved out of an excluded directory",
      "mkdir scratch; echo 1 > scratch/a",
      "mv scratch/a a",
      [`kept      a (${ONLY})`],
    ],
    [
      "a new ignored directory",
      "echo out > .gitignore",
      "unseen: mkdir out; echo 1 > out/a",
      ["kept      out (live data)"],
    ],
  ] as const)("keeps and reports %s", async ([, setUp, command, expected]) => {
    const { changed, after, remarks } = await undoAfter(setUp, command, "touch also");
    const { also, ...rest } = changed;
    expect([also, after, remarks]).toEqual(["644 ", rest, expected.map((line) => `  ${line}`)]);
  });

  it("restores the files of a deleted nested repository, and says that its history is lost", async () => {
    const { before, after, remarks } = await undoAfter(
      `mkdir lib; cd lib; echo 1 > a; ${COMMIT}`,
      "unseen: rm -rf lib",
    );
    expect([after, remarks]).toEqual([before, [`  missing   lib/.git (${lost("a repository's own data")})`]]);
  });

  it("never writes through a link that took a directory's place", async () => {
    const { before, after, away } = await undoAfter(
      "mkdir d; echo 1 > d/a; echo 2 > ../away/a",
      "rm -r d; ln -s ../away d",
    );
    expect([after, treeOf(`${base}/away`)]).toEqual([before, away]);
  });

  it("restores every name of a hard link, but not those of a file that took its place", async () => {
    const setUp = "echo 1 | tee a c; ln a b; ln a ../away/a; ln c ../away/c; echo theirs > ../away/other";
    const { before, after } = await undoAfter(setUp, "echo 2 >> a; ln -f ../away/other c");
    expect(after).toEqual(before);
    expect(["../away/a", "../away/other"].map(project.text)).toEqual(["1\n", "theirs\n"]);
    expect(fs.statSync(project.path("a")).nlink).toBe(3);
  });

  it("misses nothing when events overflow the kernel's queue", async () => {
    const flood = "for n in $(seq 9000); do echo >&3; echo >&4; done 3> x 4> y";
    const { before, after } = await undoAfter("mkdir d; echo 1 > d/a", `${flood}; rm -r d; mkdir d`, "echo 2 > d/b");
    expect(after).toEqual(before);
  });

  it.runIf(process.getuid?.() === 0)("keeps owners, in a repository that git finds dubious", async () => {
    await undoAfter(`mkdir d; echo 1 | tee a d/b; ${COMMIT}; chown -R 4242:4343 .`, "rm -r a d");
    expect(project.sh("stat -c %u:%g a d d/b; chown 0:0 .")).toBe("4242:4343\n".repeat(3));
  });

  it("keeps the user's ignored file in a directory that took a file's place", async () => {
    project.sh("rm -rf ./* .git; echo '*.db' > .gitignore; echo 1 > f");
    await agent.run(project.bash("rm f; mkdir f; echo 2 > f/a"), () => project.sh("echo mine > f/x.db"));
    const { lines } = await agent.undo();
    expect(lines).toContain(
      "  kept      f (holds files that are not this undo's to remove, so the file is not restored)",
    );
    expect(fs.readdirSync(project.path("f"))).toEqual(["x.db"]);
  });

  it("leaves the user's later edits in another file and in the same file, and stops at the same line", async () => {
    project.sh("find . -mindepth 1 -delete; echo '*.db' > .gitignore; seq 9 | tee same line > other");
    await agent.run(project.bash("sed -i s/2/agent/ same line"), project.edit(".env", "made by an edit\n"));
    project.sh("sed -i s/8/user/ same other; sed -i s/agent/user/ line");
    const edited = project.tree();
    expect([(await agent.undo()).status, project.tree()]).toEqual(["conflict", edited]);
    await agent.undo("--force");
    expect(project.sh("cat same other line | tr -d '\\n'; ls -A")).toBe(
      "1234567user91234567user9123456789.gitignore\nline\nother\nsame\n",
    );
  });
});
