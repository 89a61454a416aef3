import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { onEachEvent } from "./stopwatch.ts";

/** `/stopwatch` tells the milliseconds spent in our handlers since the last time. */
export default function stopwatchEnd(pi: ExtensionAPI): void {
  let [started, total] = [0, 0];
  pi.events.on("stopwatch", (now) => {
    started = Number(now);
  });
  onEachEvent(pi, () => {
    total += performance.now() - started;
  });
  pi.registerCommand("stopwatch", {
    handler: async (_, { ui }) => {
      ui.notify(String(total));
      total = 0;
    },
  });
}
