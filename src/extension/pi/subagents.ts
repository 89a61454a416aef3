import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { PARENT_RUN_VARIABLE, parentRunValue } from "../../domain/checkpoints/record/subagents.ts";

const SHELL_TOOLS: ReadonlySet<string> = new Set(["bash", "powershell"]);

/** While calls run, the environment tells any pi that they start which run it works for. */
export function announceRun(pi: ExtensionAPI, currentRun: () => string | undefined): void {
  const inherited = process.env[PARENT_RUN_VARIABLE];
  const running = new Map<string, string>();
  const announce = (): void => {
    const run = running.size === 0 ? undefined : currentRun();
    const isAllShell = [...running.values()].every((tool) => SHELL_TOOLS.has(tool));
    const value = run === undefined ? inherited : parentRunValue(run, isAllShell ? process.pid : undefined);
    if (value === undefined) delete process.env[PARENT_RUN_VARIABLE];
    else process.env[PARENT_RUN_VARIABLE] = value;
  };
  pi.on("tool_execution_start", ({ toolCallId, toolName }) => {
    running.set(toolCallId, toolName);
    announce();
  });
  pi.on("tool_execution_end", ({ toolCallId }) => {
    running.delete(toolCallId);
    announce();
  });
}
