#!/usr/bin/env node
// The `belay` command. Nothing heavy loads until the arguments are known to need it.
import manifest from "../../../package.json" with { type: "json" };
import { type HostVerb, runCommandLine } from "../../layers/command/index.ts";
import { type Printout, print, printoutOf, progressLine } from "./terminal.ts";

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

const progress = progressLine();
const result = await runCommandLine(process.argv.slice(2), async () =>
  (await import("./host.ts")).terminalHost(progress.update),
);
progress.clear();
print("verb" in result ? await runOwn(result) : printoutOf(result));
