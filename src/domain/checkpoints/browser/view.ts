// What the browser shows: a pane between two rules, and a last line with the keys.
import { counted } from "../../text/text.ts";
import { clip, type Line, line, rule, span } from "./cells.ts";
import { diffPane } from "./diff-view.ts";
import { filesPane, runsPane } from "./list-view.ts";
import { sheetPane } from "./sheet-view.ts";
import type { BrowserScene } from "./state.ts";

const PROMPTS = { filter: "Filter: ", comment: "Comment: " } as const;

function lastLine({ browser, screen }: BrowserScene, keys: ReadonlyArray<string>): Line {
  const { typing, notice, isWorking, sheet } = browser;
  if (typing !== undefined) {
    const text = clip(typing.text, screen.width - 3 - PROMPTS[typing.of].length, screen.measure, "start");
    return line(screen, [span(PROMPTS[typing.of], "chosen"), span(text), { ...span(" "), isMarked: true }]);
  }
  if (isWorking === true) return line(screen, [span("Working…", "muted")]);
  if (notice !== undefined) return line(screen, [span(notice, "chosen")]);
  const help = sheet === undefined ? ["? keys"] : [];
  const joined = (count: number): string => [...keys.slice(0, count), ...help].join(" · ");
  let count = keys.length;
  while (count > 1 && screen.measure(joined(count)) > screen.width - 2) count--;
  return line(screen, [span(joined(count), "muted")]);
}

/** No line is wider than the screen, and there are no more of them than it has. */
export function view(scene: BrowserScene): Array<Line> {
  const { browser, screen } = scene;
  const pane = browser.sheet
    ? sheetPane(scene, browser.sheet)
    : { runs: runsPane, files: filesPane, diff: diffPane }[browser.level](scene);
  const comments =
    browser.comments.length === 0 || browser.level === "diff" ? "" : counted(browser.comments.length, "comment");
  const aside = [comments, pane.aside].filter((text) => text !== "").join(" · ");
  const title = clip(pane.title, screen.width - 2 - (aside === "" ? 0 : aside.length + 1), screen.measure);
  return [
    rule(screen),
    line(screen, [span(title, "title")], aside === "" ? [] : [span(aside, "muted")]),
    ...pane.body,
    lastLine(scene, pane.keys),
    rule(screen),
  ];
}
