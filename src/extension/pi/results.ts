import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

/**
 * Calls `handler` at the last result of a message, with the names of its tools. A `turn_end` handler would make pi copy
 * the whole conversation twice a turn, so the results are counted instead.
 */
export function afterResults(
  pi: ExtensionAPI,
  handler: (ctx: ExtensionContext, tools: ReadonlyArray<string>) => Promise<void>,
): void {
  let tools: ReadonlyArray<string> = [];
  let results = 0;
  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role === "assistant") {
      tools = message.content.flatMap((part) => (part.type === "toolCall" ? part.name : []));
      results = 0;
    }
    if (message.role === "toolResult" && ++results === tools.length) await handler(ctx, tools);
  });
}
