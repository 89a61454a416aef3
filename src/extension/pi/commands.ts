// Our slash commands in pi: what pi supplies to them, and how it shows their replies.
import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import { type Reply, SLASH_COMMANDS } from "../../domain/index.ts";
import { type CommandHost, Commands, HostEvents } from "../../services/index.ts";
import { showBrowser } from "./browser.ts";
import type { PiValues } from "./host.ts";
import type { PiScreen } from "./screen.ts";
import type { SessionOf } from "./session.ts";
import type { Undoing } from "./undo.ts";

const SHORTCUT = "alt+u";
const PANEL = "belay-rules";
const PROGRESS = "belay-progress";
const FILES_BETWEEN_UPDATES = 100;

function show(screen: PiScreen, { lines, problems = [], form, panel }: Reply): void {
  if (panel !== undefined) {
    if (panel.length === 0) screen.unpin(PANEL);
    else screen.pin(PANEL, panel);
  }
  if (form === "diff") screen.diff(lines);
  else if (lines.length > 0) screen.report([...problems, ...(form === "undo" ? screen.brief(lines) : lines)]);
  else if (problems.length > 0) screen.warn(problems.join("\n"));
}

export function registerCommands(pi: ExtensionAPI, host: PiValues, session: SessionOf, undoing: Undoing): void {
  // pi passes no context when it asks for completions.
  let latest: ExtensionContext | undefined;
  pi.on("session_start", (_, ctx) => {
    latest = ctx;
  });

  const run = async (name: string, text: string, ctx: ExtensionCommandContext): Promise<void> => {
    const { screen } = session(ctx);
    const { confirm } = screen;
    let isCounting = false;
    let rewoundPrompt = "";
    const commandHost: CommandHost = {
      ...undoing.conversationIn(ctx),
      move: (move) =>
        Effect.tap(undoing.move(ctx, move), () =>
          Effect.sync(() => (rewoundPrompt = ctx.mode === "tui" ? ctx.ui.getEditorText() : "")),
        ),
      confirm: confirm && ((title, preview) => Effect.promise(() => confirm(title, preview))),
      isBusy: () => !ctx.isIdle(),
      waitForAgent: Effect.promise(() => {
        if (!ctx.isIdle()) screen.report([`/${name} waits for the agent to stop. Escape stops it now.`]);
        return ctx.waitForIdle();
      }),
      progress: (done, total) => {
        if (done === 0 || done % FILES_BETWEEN_UPDATES !== 0) return;
        isCounting = true;
        screen.setStatus(PROGRESS, `reading ${done} of ${total} files`);
      },
      tools: () => pi.getAllTools().map((tool) => tool.name),
      browse: ctx.mode === "tui" ? (open) => showBrowser(ctx, host, open, () => rewoundPrompt) : undefined,
    };
    const work = Effect.gen(function* () {
      yield* (yield* HostEvents).setContextFiles(ctx.getSystemPromptOptions().contextFiles ?? []);
      const reply = yield* (yield* Commands).run(name, text, commandHost);
      if (isCounting) screen.setStatus(PROGRESS, undefined);
      show(screen, reply);
      undoing.showStatus(ctx);
    });
    await session(ctx).run(work);
  };

  const complete = async (name: string, text: string, ctx: ExtensionContext) => {
    // Completion never calls `move`, but offers --rewind only to a host that has one.
    const commandHost = { ...undoing.conversationIn(ctx), move: () => Effect.undefined };
    const items = await session(ctx).run(Commands.use((commands) => commands.complete(name, text, commandHost)));
    return items === undefined || items.length === 0 ? null : [...items];
  };

  for (const { name, description } of SLASH_COMMANDS) {
    pi.registerCommand(name, {
      description: name === "checkpoints" ? `${description} (${SHORTCUT})` : description,
      getArgumentCompletions: async (text) => (latest === undefined ? null : complete(name, text, latest)),
      handler: (text, ctx) => run(name, text, ctx),
    });
  }
  // Only a command's context can move the conversation, as a redo may.
  pi.registerShortcut(SHORTCUT, {
    description: "Browse the checkpoints",
    handler: () => pi.sendUserMessage("/checkpoints", { expandPromptTemplates: true }),
  });
}
