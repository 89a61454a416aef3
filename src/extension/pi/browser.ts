// Draws the browser of checkpoints in pi's terminal UI.
import type { ExtensionCommandContext, Theme } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { NAMED_KEYS } from "../../domain/checkpoints/browser/keys.ts";
import type { Block, Span } from "../../domain/checkpoints/browser/view.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { Review } from "../../services/checkpoints/review/review.ts";
import { stop } from "../../services/checkpoints/undo/outcome.ts";
import type { Fault } from "../../services/ports/fault.ts";
import { conversationOf } from "./conversation.ts";
import type { Host } from "./host.ts";
import type { Undoing } from "./undo.ts";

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

function draw(blocks: ReadonlyArray<Block>, theme: Theme, { renderDiff }: Host): Array<string> {
  const paint = ({ text, tone }: Span): string => theme.fg(COLOURS[tone], tone === "title" ? theme.bold(text) : text);
  return blocks.flatMap((block) =>
    "spans" in block
      ? block.spans.map(paint).join("")
      : renderDiff(block.diff.join("\n"))
          .split("\n")
          .map((line) => ` ${line}`),
  );
}

export const showBrowser = Effect.fnUntraced(function* (
  ctx: ExtensionCommandContext,
  host: Host,
  undoing: Undoing,
): Effect.fn.Return<void, Fault, Checkpoints | Review | Scope.Scope> {
  const provided = Effect.provideContext(yield* Effect.context<Checkpoints>());
  let shown: { redraw(): void; close(): void } | undefined;
  const browsing = yield* (yield* Review).browse({
    conversation: () => conversationOf(ctx),
    undo: (request, ask) =>
      ctx.isIdle()
        ? provided(undoing.undo(ctx, request, ask))
        : Effect.succeed(stop("failed", "The agent is still at work. Stop it first.")),
    redraw: () => shown?.redraw(),
    close: () => shown?.close(),
  });
  const runEnded = Effect.promise(() => ctx.waitForIdle());
  if (!ctx.isIdle()) yield* Effect.forkScoped(Effect.andThen(runEnded, browsing.reload));
  yield* Effect.promise(() =>
    ctx.ui.custom<void>((tui, theme, _, close) => {
      shown = { redraw: () => tui.requestRender(), close };
      return {
        render: (width) =>
          draw(
            browsing.view({ width, height: tui.terminal.rows - ROWS_IN_USE, measure: host.visibleWidth }),
            theme,
            host,
          ),
        handleInput: (data) => {
          const named = host.matchesKey(data, "ctrl+c")
            ? "escape"
            : NAMED_KEYS.find((key) => host.matchesKey(data, key));
          browsing.press(named ?? host.decodeKittyPrintable(data) ?? data);
        },
        handleMouse: ({ wheelDelta = 0 }) => {
          for (let line = 0; line < Math.abs(wheelDelta); line++) browsing.press(wheelDelta < 0 ? "up" : "down");
          return wheelDelta === 0 ? undefined : { handled: true };
        },
        // Or Page Up and Down scroll the chat behind it.
        capturesViewportInput: true,
        invalidate: () => {},
      };
    }),
  );
}, Effect.scoped);
