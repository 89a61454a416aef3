// A pi extension. `/probe` tells the process's memory, and the longest stall of its event loop since the last time.
// `/live` tells the megabytes that the main thread still holds after a full collection.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as pause } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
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
  pi.registerCommand("live", {
    handler: async (_, { ui }) => {
      setFlagsFromString("--expose-gc");
      runInNewContext("gc()");
      // Buffers are freed in the background.
      await pause(300);
      const { heapUsed, external } = process.memoryUsage();
      ui.notify(String((heapUsed + external) / 2 ** 20));
    },
  });
}
