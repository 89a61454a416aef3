#!/usr/bin/env node
// The `belay` command. Nothing heavy loads until the arguments are known to need it.
import manifest from "../../../package.json" with { type: "json" };
import { type HostVerb, runCommandLine } from "../../layers/command/index.ts";
import { EXIT, type Printout, print, printoutOf, progressLine } from "./terminal.ts";

async function runOwn({ verb, agent }: HostVerb): Promise<Printout> {
  switch (verb) {
    case "version":
      return { code: 0, stdout: manifest.version };
    case "hook":
      return (await import("./claude-hook.ts")).claudeHook();
    case "install":
      return (await import("./install.ts")).install(agent ?? "claude", new URL(import.meta.url));
    case "uninstall":
      return (await import("./install.ts")).uninstall(agent);
    case "serve":
      await (await import("../child/serve.ts")).serve(agent ?? "claude");
      return { code: 0 };
  }
}

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 19)) {
  process.stderr.write(`belay: it needs Node 22.19 or later, and this is Node ${process.versions.node}.\n`);
  // To Claude Code, a hook's exit code 2 would mean that the call is refused.
  process.exit(process.argv[2] === "hook" ? EXIT.objection : EXIT.failed);
}

const progress = progressLine();
const result = await runCommandLine(process.argv.slice(2), async () =>
  (await import("./host.ts")).terminalHost(progress.update),
);
progress.clear();
print("verb" in result ? await runOwn(result) : printoutOf(result));
