import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { PARENT_RUN_VARIABLE, parentRunValue } from "../../domain/index.ts";

/** While calls run, the environment tells any pi that they start which run it works for. */
export function announceRun(pi: ExtensionAPI, currentRun: () => string | undefined): void {
  const inherited = process.env[PARENT_RUN_VARIABLE];
  const running = new Set<string>();
  const announce = (): void => {
    const run = running.size === 0 ? undefined : currentRun();
    const value = run === undefined ? inherited : parentRunValue(run, process.pid);
    if (value === undefined) delete process.env[PARENT_RUN_VARIABLE];
    else process.env[PARENT_RUN_VARIABLE] = value;
  };
  pi.on("tool_execution_start", ({ toolCallId }) => {
    running.add(toolCallId);
    announce();
  });
  pi.on("tool_execution_end", ({ toolCallId }) => {
    running.delete(toolCallId);
    announce();
  });
}
