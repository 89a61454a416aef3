// A process of its own for tests that kill one, or that need a user who is not root. It prints the undo's outcome.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { Subprocess } from "../../src/services/ports/subprocess.ts";
import { diskProject } from "./checkpoints.ts";

export interface Script {
  readonly base: string;
  /** Run by the user, before the agent's run. */
  readonly setUp?: string;
  readonly commands: ReadonlyArray<string>;
  readonly dropRoot?: boolean;
  /** The process is killed just before this rename into the project. */
  readonly dieAtRename?: number;
}

const NOBODY = 65534;
const script: Script = JSON.parse(process.argv[2]!);
const project = diskProject(script.base);
const agent = project.start();
// All code is loaded while it can still be read: the checkout may lie where only root can look.
const nothing = { program: "true", args: [], directory: project.root, timeoutMs: 60_000 };
await agent.runtime.runPromise(Subprocess.use((subprocess) => subprocess.run(nothing)));
await agent.run(project.bash("true"));
await agent.idle();
if (script.dropRoot && process.getuid?.() === 0) {
  project.sh(`chown -R ${NOBODY}:${NOBODY} ..`);
  process.setgid?.(NOBODY);
  process.setuid?.(NOBODY);
}
project.sh(script.setUp ?? "true");
await agent.run(...script.commands.map(project.bash));
fs.writeFileSync(`${script.base}/runs.json`, JSON.stringify(agent.runs));

const { renameSync } = fs;
let renames = 0;
fs.renameSync = (from, to) => {
  if (String(to).startsWith(project.root) && ++renames === script.dieAtRename) process.kill(process.pid, "SIGKILL");
  renameSync(from, to);
};
syncBuiltinESMExports();
console.log(JSON.stringify(await agent.undo()));
// It does not stop the agent: an idle worker must not keep the process alive.
