// How a sheet looks.
import { CLASH_LABELS } from "../undo/offer.ts";
import { line, type Pane, paragraph, scrollPosition, pointer, rule, span, type Tone, windowOf } from "./cells.ts";
import { type Sheet, type Switch, switchesOf, sheetText } from "./sheet.ts";
import { roomOf, type BrowserScene } from "./state.ts";

const TONES: ReadonlyArray<readonly [RegExp, Tone]> = [
  [/^ {2}(?:keep|kept|conflict|missing|problem|overwr|unsure|salvage)/, "warning"],
  [new RegExp(`^(?:\\+ |${CLASH_LABELS["-"]} │)`), "added"],
  [new RegExp(`^(?:- |${CLASH_LABELS["+"]} │)`), "removed"],
  [/^ +│/, "muted"],
];

interface SheetLayout {
  readonly switches: ReadonlyArray<Switch>;
  /** The switches in view, which take no more than half of the sheet. */
  readonly shown: ReadonlyArray<number>;
  readonly lines: ReadonlyArray<{ readonly text: string; readonly tone: Tone }>;
  /** For the lines. */
  readonly room: number;
}

export function sheetLayout(scene: BrowserScene, sheet: Sheet): SheetLayout {
  const { screen, show, canRewind } = scene;
  const switches = switchesOf(sheet, show, canRewind);
  const shown = windowOf(sheet.chosen, switches.length, Math.floor((roomOf(scene) - 1) / 2));
  // A title that is too long for its line is repeated in full.
  const texts = screen.measure(sheet.title) > screen.width - 2 ? [sheet.title, ...sheetText(sheet)] : sheetText(sheet);
  const lines = texts.flatMap((whole) => {
    const tone = TONES.find(([start]) => start.test(whole))?.[1] ?? "plain";
    return paragraph(whole, screen).map((text) => ({ text, tone }));
  });
  return { switches, shown, lines, room: roomOf(scene) - (shown.length === 0 ? 0 : shown.length + 1) };
}

export function sheetPane(scene: BrowserScene, sheet: Sheet): Pane {
  const { screen } = scene;
  const { switches, shown, lines, room } = sheetLayout(scene, sheet);
  const switchLines = shown.map((index) => {
    const { state = "", label = "" } = switches[index] ?? {};
    const isChosen = index === sheet.chosen;
    return line(screen, [pointer(isChosen), span(`${state} `, "chosen"), span(label, isChosen ? "chosen" : "plain")]);
  });
  const flip = switches.length === 0 ? [] : [sheet.kind === "conflict" ? "space other side" : "space switch"];
  const keys = {
    question: ["enter do it", "esc leave it", ...flip],
    conflict: ["enter go on", ...flip, "f old text in all", "esc back"],
    report: [...flip, "esc back", "q close"],
  }[sheet.kind];
  return {
    title: sheet.title,
    aside: scrollPosition(sheet.top, room, lines.length),
    body: [
      ...switchLines,
      ...(shown.length === 0 ? [] : [rule(screen)]),
      ...lines.slice(sheet.top, sheet.top + room).map(({ text, tone }) => line(screen, [span(text, tone)])),
    ],
    keys: [...keys, ...(lines.length > room ? [switches.length > 1 ? "PgDn scroll" : "↑↓ scroll"] : [])],
  };
}
