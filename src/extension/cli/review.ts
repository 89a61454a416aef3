// `belay review`: the browser of checkpoints in any terminal.
import { decodeKittyPrintable, isKeyRelease, matchesKey, ProcessTerminal, visibleWidth } from "@earendil-works/pi-tui";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import type { Span, Tone } from "../../domain/index.ts";
import type { Fault, OpenBrowser } from "../../services/index.ts";
import { openInEditor } from "../terminal/editor.ts";
import { keyOfInput } from "../terminal/keys.ts";
import { highlight } from "./highlight.ts";

const CSI = "\u001B[";
const SCREEN = { enter: `${CSI}?1049h${CSI}?25l`, leave: `${CSI}?25h${CSI}?1049l` };
const STYLES: Readonly<Record<Tone, number>> = {
  plain: 39,
  title: 1,
  chosen: 36,
  muted: 2,
  added: 32,
  removed: 31,
  warning: 33,
  rule: 2,
};

/** We do not know the terminal's background, so a changed line shows by its number, and by colour where it has no syntax colour. */
function paint({ text, tone, ink, ground, isMarked }: Span): string {
  if (isMarked !== true && process.env["NO_COLOR"]) return text;
  const style = `${CSI}${STYLES[tone === "plain" ? (ground ?? tone) : tone]}m`;
  return `${isMarked === true ? `${style}${CSI}7m` : (ink ?? style)}${text}${CSI}0m`;
}

/** Gives the user's comments. */
export const review: (open: OpenBrowser) => Effect.Effect<string, Fault> = Effect.fnUntraced(function* (
  open: OpenBrowser,
) {
  const closed = yield* Deferred.make<string>();
  const terminal = new ProcessTerminal();
  let state: "away" | "drawn" | "due" = "away";

  const draw = (): void => {
    if (state !== "due") return;
    state = "drawn";
    const lines = browsing.view({ width: terminal.columns, height: terminal.rows, measure: visibleWidth });
    const rows = lines.map((line, row) => `${CSI}${row + 1}H${CSI}2K${line.map(paint).join("")}`);
    terminal.write(rows.join("") + (lines.length < terminal.rows ? `${CSI}${lines.length + 1}H${CSI}J` : ""));
  };
  const redraw = (): void => {
    if (state !== "drawn") return;
    state = "due";
    setImmediate(draw);
  };
  const onInput = (data: string): void => {
    const key = isKeyRelease(data) ? undefined : keyOfInput(data, { matchesKey, decodeKittyPrintable });
    if (key !== undefined) browsing.press(key);
  };
  const enter = (): void => {
    terminal.write(SCREEN.enter);
    terminal.start(onInput, redraw);
    state = "drawn";
    redraw();
  };
  const leave = (): void => {
    state = "away";
    terminal.stop();
    terminal.write(SCREEN.leave);
  };

  const browsing = yield* open({
    highlight,
    edit: (path, line) => Effect.promise(() => openInEditor(path, line, (work) => (leave(), work().finally(enter)))),
    redraw,
    close: (draft) => void Deferred.doneUnsafe(closed, Effect.succeed(draft)),
  });
  yield* Effect.acquireRelease(Effect.sync(enter), () => Effect.sync(leave));
  return yield* Deferred.await(closed);
}, Effect.scoped);
