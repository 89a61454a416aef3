// What a key does in a file's diff.
import { countsOf } from "../review/diff.ts";
import { withoutLines } from "../review/lines.ts";
import { isOn } from "./comments.ts";
import { linesOf, pickOf, rangeOf, type Stop } from "./page.ts";
import { type Browser, filesOfRow, readingOf, roomOf, type BrowserScene } from "./state.ts";
import { type Bindings, moves, type KeyResult, undoing, onlyThis } from "./step.ts";

/** Rows that stay in view above a hunk that is jumped to. */
const LEAD_ROWS = 3;
const MOST_QUOTED = 500;

export const AT_THE_TOP = { top: 0, cursor: undefined, anchor: undefined } as const;

type OpenDiff = NonNullable<ReturnType<typeof readingOf>>;

function takingBack(scene: BrowserScene, { page, file, cursor }: OpenDiff): KeyResult {
  const { browser } = scene;
  const say = (notice: string): KeyResult => ({ browser: { ...browser, notice } });
  const [first, last] = rangeOf(page, cursor, browser.anchor);
  const stops = page.stops.slice(first, last + 1).filter(({ hunk }) => hunk !== undefined);
  const [lines, diff] = [linesOf(stops), stops[0]?.diff];
  if (diff === undefined) return say("No changed line is here. ] goes to the next hunk.");
  const id = browser.rows[browser.row]?.checkpoint?.run.id ?? "";
  if (browser.overview.taken.has(id, file.path)) return say("This file is undone already.");

  const { added, removed } = countsOf([diff]);
  const isAlone =
    file.from === undefined && diff.remark === undefined && page.stops.every((stop) => stop.diff === diff);
  if (isAlone && lines.length === added + removed) return undoing(browser, onlyThis(scene, file));
  const wanted = withoutLines(diff, pickOf(lines));
  if (wanted === undefined || diff.after?.kind !== "file") return say("This file goes back only whole, with u.");
  const quoted = lines.slice(0, MOST_QUOTED).map(({ sign, text }) => `${sign} ${text}`);
  const asked = onlyThis(scene, file);
  const request = { path: file.path, shown: diff.after, wanted, count: lines.length, quoted };
  return undoing(browser, asked && { ...asked, paths: [file.path], lines: request });
}

export function diffBindings(scene: BrowserScene): Bindings {
  const { browser } = scene;
  const to = (changes: Partial<Browser>): KeyResult => ({ browser: { ...browser, ...changes } });
  const toFile = (file: number): KeyResult => (filesOfRow(scene)[file] ? to({ file, ...AT_THE_TOP }) : { browser });
  const amongFiles = { n: () => toFile(browser.file + 1), p: () => toFile(browser.file - 1) };
  const reading = readingOf(scene);
  if (reading === undefined) return amongFiles;
  const { page, file, cursor, top } = reading;
  const { stops, rows } = page;
  const room = roomOf(scene);

  /** Scrolls no further than it takes to show the stop. */
  const toStop = (stop: number): KeyResult => {
    const first = stop === 0 ? 0 : (stops[stop]?.row ?? 0);
    const end = stops[stop + 1]?.row ?? rows.length;
    return to({ cursor: stop, top: Math.min(first, Math.max(top, end - room)) });
  };
  /** The cursor keeps its place on the screen. */
  const scrollTo = (next: number): KeyResult => {
    const row = (stops[cursor]?.row ?? 0) + next - top;
    const isAtAnEnd = next === top && (top === 0) !== top >= rows.length - room;
    const stop = isAtAnEnd ? cursor : stops.findLastIndex((one) => one.row <= row);
    return to({ top: next, cursor: Math.max(0, stop) });
  };
  const toHunk = (by: 1 | -1): KeyResult => {
    const isStart = ({ hunk }: Stop, at: number): boolean => hunk !== undefined && stops[at - 1]?.hunk !== hunk;
    const [own] = rangeOf(page, cursor, undefined);
    const stop =
      by === 1
        ? stops.findIndex((one, at) => at > cursor && isStart(one, at))
        : stops.findLastIndex((one, at) => at < own && isStart(one, at));
    if (stop < 0) return toFile(browser.file + by);
    const [start, end] = [stops[stop]?.row ?? 0, stops[rangeOf(page, stop, undefined)[1] + 1]?.row ?? rows.length];
    const isInView = start >= top && end <= top + room;
    return to({
      cursor: stop,
      anchor: undefined,
      top: isInView ? top : Math.max(0, start - Math.min(LEAD_ROWS, room - 1)),
    });
  };
  const comment = (anchor: number | undefined): KeyResult => {
    const [first, last] = rangeOf(page, cursor, anchor);
    const lines = linesOf(stops.slice(first, last + 1));
    const earlier = browser.comments.find((one) => lines.some((line) => isOn(one, file.path, line)));
    const on = earlier ?? { path: file.path, content: stops[first]?.diff.bytes?.now, lines, text: "" };
    return lines.length === 0 ? { browser } : to({ typing: { of: "comment", on, text: on.text } });
  };
  const { up, down, home, end } = moves(cursor, stops.length - 1, room, toStop);
  const here = stops[cursor];

  return {
    ...moves(top, rows.length - room, room, scrollTo),
    ...(stops.length > 0 && { up, down, home, end }),
    ...amongFiles,
    "]": () => toHunk(1),
    "[": () => toHunk(-1),
    tab: () => toHunk(1),
    "shift+tab": () => toHunk(-1),
    v: () => to({ cursor, anchor: browser.anchor === undefined ? cursor : undefined }),
    x: () => takingBack(scene, reading),
    c: () => comment(browser.anchor ?? cursor),
    C: () => comment(undefined),
    e: () => ({
      browser,
      action: { _tag: "Edit", path: file.path, line: here?.lines.at(-1)?.now ?? 1, content: here?.diff.bytes?.now },
    }),
    ...(browser.anchor !== undefined && { escape: () => to({ anchor: undefined }) }),
  };
}
