// pi transpiles this file and supplies its own packages to it alone, so no other file imports a value from pi.
import { registerSessionResourceCleanup } from "@earendil-works/pi-ai";
import {
  createBashToolDefinition,
  createEditToolDefinition,
  createReadToolDefinition,
  createWriteToolDefinition,
  type ExtensionAPI,
  getAgentDir,
  getLanguageFromPath,
  highlightCode,
  VERSION,
} from "@earendil-works/pi-coding-agent";
import { decodeKittyPrintable, matchesKey, Text, visibleWidth } from "@earendil-works/pi-tui";
import { load } from "./load.js";

export default async function belay(pi: ExtensionAPI): Promise<void> {
  const { register } = await load();
  register(pi, {
    version: VERSION,
    agentDirectory: getAgentDir(),
    registerSessionResourceCleanup,
    createBashToolDefinition,
    createEditToolDefinition,
    createReadToolDefinition,
    createWriteToolDefinition,
    getLanguageFromPath,
    highlightCode,
    decodeKittyPrintable,
    matchesKey,
    visibleWidth,
    Text,
  });
}
