import type { createEditToolDefinition, createWriteToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Text } from "@earendil-works/pi-tui";

/** The values that we need from pi's packages, which only the entry file can import. */
export interface Host {
  readonly version: string;
  readonly agentDirectory: string;
  readonly createEditToolDefinition: typeof createEditToolDefinition;
  readonly createWriteToolDefinition: typeof createWriteToolDefinition;
  readonly Text: typeof Text;
}
