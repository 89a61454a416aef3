#!/usr/bin/env node
// The `belay` command. Nothing heavy loads until the arguments are known to need it.
import { availableParallelism } from "node:os";
import manifest from "../../../package.json" with { type: "json" };
import { printable } from "../../domain/text/text.ts";
import { type CheckCommand, type Command, readArguments } from "./arguments.ts";
import { helpFor } from "./help.ts";
import { EXIT, type Outcome, print } from "./terminal.ts";

/** The thread that reads ahead starts first, and is ready by the time that all else has loaded. */
async function check(command: CheckCommand): Promise<Outcome> {
  const isWorthIt = command.base === undefined && availableParallelism() > 1;
  const reader = isWorthIt ? (await import("../../layers/node/parse/sketch-thread.ts")).startSketchThread() : undefined;
  try {
    return await (await import("./project-commands.ts")).runInProject(command, reader);
  } finally {
    reader?.close();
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
      return (await import("./checkpoints.ts")).runOnCheckpoints(command);
    case "install":
      return (await import("./install.ts")).install(command.host, new URL(import.meta.url));
    case "uninstall":
      return (await import("./install.ts")).uninstall(command.host);
    case "serve":
      await (await import("../child/serve.ts")).serve(command.host);
      return { code: EXIT.clean };
    case "check":
      return check(command);
    default:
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
