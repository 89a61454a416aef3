// pi transpiles this file and supplies its own packages to it alone, so no other file imports a value from pi.
import * as ai from "@earendil-works/pi-ai";
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import { load } from "./load.js";

export default async function belay(pi: agent.ExtensionAPI): Promise<void> {
  const { register } = await load();
  register(pi, { ai, agent, tui, agentDirectory: agent.getAgentDir() });
}
