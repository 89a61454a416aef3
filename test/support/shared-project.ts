// Starting a thread costs more than most tests do, so those of one file share a project, and each begins by emptying it.
import fs from "node:fs";
import os from "node:os";
import { afterAll } from "vitest";
import { diskProject, treeOf } from "./checkpoints.ts";

export function sharedProject(options: Parameters<ReturnType<typeof diskProject>["start"]>[0] = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(`${os.tmpdir()}/belay-test-`));
  const project = diskProject(base);
  const agent = project.start(options);
  const { bash, script, sh, path, text } = project;
  afterAll(async () => {
    await project.stopAll();
    fs.rmSync(base, { recursive: true });
  });
  return {
    bash,
    script,
    sh,
    path,
    text,
    edit: project.edit,
    tree: project.tree,
    agent,
    /** The project and the directory `away` beside it. */
    both: () => ({ ...project.tree(), ...treeOf(base, "away/") }),
    /** What `setUp` makes was written long ago. */
    reset: async (setUp: string) => {
      await agent.idle();
      project.sh(`rm -rf ../away; mkdir ../away; find . -mindepth 1 -delete; ${setUp}`);
      project.sh(`find "${base}/project" "${base}/away" -type f -exec touch -d '1 minute ago' {} +`);
      agent.runs.length = 0;
      agent.warnings.length = 0;
    },
  };
}
