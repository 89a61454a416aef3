import fs from "node:fs";
import { expect, it } from "vitest";
import { diskProject, remarksOf } from "../../support/checkpoints.ts";
import { scratchDirectory } from "../../support/scratch.ts";

it("opens and undoes a store of format 2", async () => {
  const project = diskProject(scratchDirectory());
  project.sh("printf 'data\\n*.log\\n' > .gitignore; echo packed > copy; echo 2 > dev.log; echo child > a");
  const settings = { snapshots: { keepDays: 1_000_000 } };
  const first = project.start({ settings });
  await first.run(project.edit("a", "child\n"));
  await first.stop();
  const { store } = project;
  fs.rmSync(store, { recursive: true });
  fs.cpSync(new URL("../../fixtures/store-v2", import.meta.url), store, { recursive: true });
  const runs = [...project.sh(`cat ${store}/journals/*`).matchAll(/"run":"(\w+)","prompt":"(?!Help)/g)].map(
    (match) => match[1]!,
  );

  const agent = project.start({ settings }, runs);
  expect(remarksOf(await agent.undo("1"))).toEqual([
    "kept copy (may be the only copy of something uncaptured)",
    "missing data/lost (not captured, so cannot be restored: in an ignored directory that was left out)",
    "kept dev.log (live data)",
  ]);
  expect(["a", "data/db", "data/db-wal"].map(project.text)).toEqual(["old\n", "main\n", "log\n"]);
  await project.stopAll();
});

it("opens a store of format 3, with git, an unsure change, a hunk that was taken back and a forgotten file", async () => {
  const project = diskProject(scratchDirectory());
  project.sh(`export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
    git init -qb main; seq 9 > a; echo .env > .gitignore; git add -A; git commit -qm first
    sed -i '2s/$/ kept/' a; echo new > mine; echo KEY=2 > .env`);
  const settings = { snapshots: { keepDays: 1_000_000 } };
  const first = project.start({ settings });
  await first.run(project.edit("mine", "new\n"));
  await first.stop();
  const { store } = project;
  fs.rmSync(store, { recursive: true });
  fs.cpSync(new URL("../../fixtures/store-v3", import.meta.url), store, { recursive: true });

  const agent = project.start({ settings }, [
    /"run":"(\w+)","prompt"/.exec(project.sh(`cat ${store}/journals/*`))![1]!,
  ]);
  await agent.redo();
  expect(project.text("a")).toMatch(/2 kept[^]*8 stray/);
  expect(remarksOf(await agent.undo("1 --git"))).toEqual([
    "kept .env (not captured, so cannot be restored: removed from the store at your wish)",
    "unsure mine",
  ]);
  expect(project.sh("git status --short; git log --format=%s side")).toBe("?? mine\nside\nfirst\n");
  await project.stopAll();
});
