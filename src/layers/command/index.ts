// `pi-belay/command`: for a process that does one thing and ends. It loads only what that one thing needs.
import type { Description } from "../../domain/call/host-call.ts";
import { failure, type Reply } from "../../domain/commands/reply.ts";
import { readShellLine, type ShellLine } from "../../domain/commands/shell-line.ts";
import { messageOf } from "../../domain/text/thrown.ts";
import type { CommandHost } from "../../services/commands/command-host.ts";

/** A command that is not about the project, which is left to the caller. */
export interface HostVerb {
  readonly verb: "version" | "install" | "uninstall" | "serve" | "hook";
  readonly agent: "claude" | "opencode" | undefined;
}

async function run({ verb, ...given }: ShellLine, host: () => Promise<CommandHost>): Promise<Reply | HostVerb> {
  switch (verb) {
    case "version":
    case "install":
    case "uninstall":
    case "serve":
    case "hook":
      return { verb, agent: (["claude", "opencode"] as const).find((agent) => agent === given.operands[0]) };
    case "review":
    case "checkpoints":
    case "show":
    case "undo":
    case "redo":
    case "forget":
      return (await import("./on-checkpoints.ts")).runOnCheckpoints(verb, given, await host());
    default: {
      // The second thread starts now, and is ready when all else has loaded.
      const readsAll = verb === "init" || verb === "graph" || (verb === "check" && !given.flags.has("base"));
      const thread = readsAll ? (await import("../node/parse/outline-thread.ts")).startOutlineThread() : undefined;
      try {
        return await (await import("./in-project.ts")).runInProject(verb, given, await host(), thread);
      } finally {
        thread?.close();
      }
    }
  }
}

/** Runs the arguments of `belay` in the working directory. `host` is called only for a command that needs one. */
export async function runCommandLine(
  args: ReadonlyArray<string>,
  host: () => Promise<CommandHost>,
): Promise<Reply | HostVerb> {
  const line = readShellLine(args);
  return "status" in line ? line : run(line, host).catch((error: unknown) => failure(messageOf(error)));
}

export interface Judgement {
  /** For the model, if the call must not run. */
  readonly refusal: string | undefined;
  /** For the user: what could not be checked. */
  readonly warnings: ReadonlyArray<string>;
}

/**
 * Judges a call in `directory` by the gates alone, and remembers nothing. The contracts are those of the project around
 * `project`. It rejects if the description lacks a field.
 */
export async function judgeCall(call: Description, directory: string, project: string = directory): Promise<Judgement> {
  return (await import("./judge-call.ts")).judgeOnce(call, directory, project);
}
