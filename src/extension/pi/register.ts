import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import { checkNeighbours } from "../../services/commands/startup-warnings.ts";
import { watchCalls } from "./calls.ts";
import { registerCommands } from "./commands.ts";
import type { Host } from "./host.ts";
import { registerRenderers } from "./renderers.ts";
import { watchRuns } from "./runs.ts";
import { openSession, type Session, type SessionOf } from "./session.ts";
import { watchUndo } from "./undo.ts";

/** pi has no list of loaded extensions, so this gathers where its commands, tools and packages come from. */
function loadedSources(pi: ExtensionAPI): ReadonlyArray<string> {
  const { packages = [], extensions = [] } = pi.getSettings();
  return [
    ...[...pi.getCommands(), ...pi.getAllTools()].flatMap(({ sourceInfo }) => [sourceInfo.source, sourceInfo.path]),
    ...packages.map((entry) => (typeof entry === "string" ? entry : entry.source)),
    ...extensions.filter((entry) => !/^[!-]/.test(entry)),
    ...process.argv.filter((_, index) => ["-e", "--extension"].includes(process.argv[index - 1] ?? "")),
  ];
}

/** pi calls this anew for each session, and all state lives below it. */
export function register(pi: ExtensionAPI, host: Host): void {
  let current: Session | undefined;
  // A program that embeds pi need not fire `session_start`.
  const session: SessionOf = (ctx) =>
    (current ??= openSession(ctx, host, () => pi.getSettings().shellCommandPrefix ?? ""));

  pi.on("session_start", (_, ctx) => {
    const { runSoon } = session(ctx);
    // An old pi lacks some of these calls, and must still get its warning.
    const loaded = Effect.orElseSucceed(
      Effect.try(() => loadedSources(pi)),
      () => [],
    );
    runSoon(Effect.flatMap(loaded, (sources) => checkNeighbours(host.version, sources)));
  });
  pi.on("session_shutdown", () => current?.close());

  watchRuns(pi, session);
  watchCalls(pi, host, session);
  registerCommands(pi, host, session, watchUndo(pi, session));
  registerRenderers(pi, host);
}
