import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import { watchCalls } from "./calls.ts";
import { registerCommands } from "./commands.ts";
import type { PiValues } from "./host.ts";
import { startupWarnings } from "./neighbours.ts";
import { registerRenderers } from "./renderers.ts";
import { watchRuns } from "./runs.ts";
import { openSession, type PiSession, type SessionOf } from "./session.ts";
import { watchUndo } from "./undo.ts";

/** pi calls this anew for each session, and all state lives below it. */
export function register(pi: ExtensionAPI, host: PiValues): void {
  let current: PiSession | undefined;
  // A program that embeds pi need not fire `session_start`.
  const session: SessionOf = (ctx) =>
    (current ??= openSession(ctx, host, () => pi.getSettings().shellCommandPrefix ?? ""));

  pi.on("session_start", (_, ctx) => {
    const { runSoon, screen } = session(ctx);
    runSoon(Effect.sync(() => startupWarnings(pi, host, ctx.cwd).forEach((text) => screen.warn(text))));
  });
  pi.on("session_shutdown", () => current?.close());

  watchRuns(pi, session);
  watchCalls(pi, host, session);
  registerCommands(pi, host, session, watchUndo(pi, session));
  registerRenderers(pi, host);
}
