// A pi extension. `/probe` tells the process's memory, and the longest stall of its event loop since the last time.
import { monitorEventLoopDelay } from "node:perf_hooks";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function probe(pi: ExtensionAPI): void {
  const stalls = monitorEventLoopDelay({ resolution: 1 });
  pi.registerCommand("probe", {
    handler: async (watch, { ui }) => {
      ui.notify(JSON.stringify({ megabytes: process.memoryUsage.rss() / 2 ** 20, longestStall: stalls.max / 1e6 }));
      stalls.reset();
      if (watch === "stalls") stalls.enable();
      else stalls.disable();
    },
  });
}
