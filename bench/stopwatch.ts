// Two pi extensions, loaded before and after ours. Handlers run in load order, so the time between theirs is ours.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const EVENTS = [
  "tool_execution_start",
  "tool_call",
  "tool_result",
  "tool_execution_end",
  "message_end",
  "context_with_system",
];

export function onEachEvent(pi: ExtensionAPI, handler: () => void): void {
  for (const event of EVENTS) Reflect.apply(pi.on.bind(pi), undefined, [event, handler]);
}

export default function stopwatchStart(pi: ExtensionAPI): void {
  onEachEvent(pi, () => pi.events.emit("stopwatch", performance.now()));
}
