import type { registerSessionResourceCleanup } from "@earendil-works/pi-ai";
import type {
  createBashToolDefinition,
  createEditToolDefinition,
  createReadToolDefinition,
  createWriteToolDefinition,
  getLanguageFromPath,
  highlightCode,
} from "@earendil-works/pi-coding-agent";
import type { decodeKittyPrintable, matchesKey, Text, visibleWidth } from "@earendil-works/pi-tui";

/** The values that we need from pi's packages, which only the entry file can import. */
export interface PiValues {
  readonly version: string;
  readonly agentDirectory: string;
  readonly registerSessionResourceCleanup: typeof registerSessionResourceCleanup;
  readonly createBashToolDefinition: typeof createBashToolDefinition;
  readonly createEditToolDefinition: typeof createEditToolDefinition;
  readonly createReadToolDefinition: typeof createReadToolDefinition;
  readonly createWriteToolDefinition: typeof createWriteToolDefinition;
  readonly getLanguageFromPath: typeof getLanguageFromPath;
  readonly highlightCode: typeof highlightCode;
  readonly decodeKittyPrintable: typeof decodeKittyPrintable;
  readonly matchesKey: typeof matchesKey;
  readonly visibleWidth: typeof visibleWidth;
  readonly Text: typeof Text;
}
