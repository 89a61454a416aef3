#!/usr/bin/env node
// The `belay` command. Nothing heavy loads until the arguments are known to need it.
import manifest from "../../../package.json" with { type: "json" };
import { printable } from "../../domain/text/text.ts";
import { type Command, type ProjectCommand, readArguments } from "./arguments.ts";
import { helpFor } from "./help.ts";
import { EXIT, type Outcome, print } from "./terminal.ts";

/** For a command that reads the whole project. Its second thread starts now, and is ready when all else has loaded. */
async function withThread(command: ProjectCommand): Promise<Outcome> {
  const thread = (await import("../../layers/node/parse/outline-thread.ts")).startOutlineThread();
  try {
    return await (await import("./project-commands.ts")).runInProject(command, thread);
  } finally {
    thread.close();
  }
}

async function run(command: Command): Promise<Outcome> {
  switch (command.name) {
    case "version":
      return { code: EXIT.clean, stdout: manifest.version };
    case "help":
      return { code: EXIT.clean, stdout: helpFor(command.topic) };
    case "misuse":
      return { code: EXIT.broken, stderr: `belay: ${printable(command.message)}\n\n${helpFor(command.topic)}` };
    case "hook":
      return (await import("./claude-hook.ts")).claudeHook();
    case "checkpoints":
    case "show":
    case "undo":
    case "forget":
    case "review":
      return (await import("./checkpoints.ts")).runOnCheckpoints(command);
    case "install":
      return (await import("./install.ts")).install(command.host, new URL(import.meta.url));
    case "uninstall":
      return (await import("./install.ts")).uninstall(command.host);
    case "serve":
      await (await import("../child/serve.ts")).serve(command.host);
      return { code: EXIT.clean };
    default:
      if (
        command.name === "init" ||
        command.name === "graph" ||
        (command.name === "check" && command.base === undefined)
      )
        return withThread(command);
      return (await import("./project-commands.ts")).runInProject(command);
  }
}

async function main(): Promise<void> {
  const command = readArguments(process.argv.slice(2));
  print(
    await run(command).catch((error: unknown) => ({
      // To Claude Code, 2 would mean that the call is refused.
      code: command.name === "hook" ? EXIT.violations : EXIT.broken,
      stderr: `belay: ${printable(error instanceof Error ? error.message : String(error))}`,
    })),
  );
}

await main();
