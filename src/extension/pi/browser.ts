// Draws the browser of checkpoints in pi's terminal UI.
import type { ExtensionCommandContext, Theme } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Span } from "../../domain/index.ts";
import type { Fault, OpenBrowser } from "../../services/index.ts";
import { openInEditor } from "../terminal/editor.ts";
import { keyOfInput } from "../terminal/keys.ts";
import type { PiValues } from "./host.ts";

/** pi's footer, and the blank line above the editor. */
const ROWS_IN_USE = 4;
const COLOURS = {
  plain: "text",
  title: "text",
  chosen: "accent",
  muted: "muted",
  added: "toolDiffAdded",
  removed: "toolDiffRemoved",
  warning: "warning",
  rule: "border",
} as const;
const GROUNDS = { added: "toolSuccessBg", removed: "toolErrorBg" } as const;

function paint({ text, tone, ink, ground, isMarked }: Span, theme: Theme): string {
  if (isMarked === true) return theme.fg(COLOURS[ground ?? tone], theme.inverse(text));
  const shaped = tone === "title" ? theme.bold(text) : text;
  const coloured = ink === undefined ? theme.fg(COLOURS[tone], shaped) : `${ink}${text}\u001B[0m`;
  return ground === undefined ? coloured : theme.bg(GROUNDS[ground], coloured);
}

async function lendTerminal<A>(tui: TUI | undefined, work: () => Promise<A>): Promise<A> {
  tui?.stop();
  try {
    return await work();
  } finally {
    tui?.start();
    tui?.requestRender(true);
  }
}

/** A rewind puts its prompt into pi's editor, which pi resets when the browser closes. `rewoundPrompt` gives it again. */
export const showBrowser = Effect.fnUntraced(function* (
  ctx: ExtensionCommandContext,
  host: PiValues,
  open: OpenBrowser,
  rewoundPrompt: () => string,
): Effect.fn.Return<string, Fault, Scope.Scope> {
  let shown: { readonly tui: TUI; close(draft: string): void } | undefined;
  const browsing = yield* open({
    highlight: (code, path) => {
      const language = host.agent.getLanguageFromPath(path);
      return language === undefined ? undefined : host.agent.highlightCode(code, language);
    },
    edit: (path, line) => Effect.promise(() => openInEditor(path, line, (work) => lendTerminal(shown?.tui, work))),
    redraw: () => shown?.tui.requestRender(),
    close: (draft) => shown?.close(draft),
  });
  const runEnded = Effect.promise(() => ctx.waitForIdle());
  if (!ctx.isIdle()) yield* Effect.forkScoped(Effect.andThen(runEnded, browsing.reload));
  const draft = yield* Effect.promise(() =>
    ctx.ui.custom<string>((tui, theme, _, close) => {
      shown = { tui, close };
      return {
        render: (width) =>
          browsing
            .view({ width, height: tui.terminal.rows - ROWS_IN_USE, measure: host.tui.visibleWidth })
            .map((line) => line.map((span) => paint(span, theme)).join("")),
        handleInput: (data) => {
          const key = keyOfInput(data, host.tui);
          if (key !== undefined) browsing.press(key);
        },
        handleMouse: ({ wheelDelta = 0 }) => {
          for (let line = 0; line < Math.abs(wheelDelta); line++)
            browsing.press({ name: wheelDelta < 0 ? "wheelUp" : "wheelDown" });
          return wheelDelta === 0 ? undefined : { handled: true };
        },
        // Or Page Up and Down scroll the chat behind it.
        capturesViewportInput: true,
        invalidate: () => {},
      };
    }),
  );
  const texts = [ctx.ui.getEditorText() || rewoundPrompt(), draft].filter(Boolean);
  if (draft || rewoundPrompt()) ctx.ui.setEditorText(texts.join("\n\n"));
  shown?.tui.requestRender();
  // The user's comments are in the editor, so none is left to print.
  return "";
}, Effect.scoped);
