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
