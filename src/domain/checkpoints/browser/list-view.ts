// How the lists of runs and of files look.
import { counted } from "../../text/text.ts";
import type { LineCounts } from "../review/diff.ts";
import { bulkOf, type FileChange, letterOf } from "../review/files.ts";
import { captionOf, sizeOf, statesOf, timeOf } from "../review/listing.ts";
import { clip, type Line, line, type Pane, pointer, rule, type Span, span, widthOf, windowOf } from "./cells.ts";
import { chosenFile, filesOfRow, roomOf, type BrowserScene } from "./state.ts";
import type { Show } from "../../paths/paths.ts";

const MINUTE = 60_000;
const WIDTHS = { age: 12, size: 11, counts: 13 } as const;
const LETTER_TONES = { A: "added", D: "removed", M: "warning", R: "warning" } as const;

function ageOf(at: number, now: number): string {
  const minutes = Math.floor((now - at) / MINUTE);
  if (minutes >= 24 * 60) return timeOf(at);
  return minutes < 1 ? "just now" : minutes < 60 ? `${minutes} min ago` : `${Math.floor(minutes / 60)} h ago`;
}

function countSpans(counts: LineCounts | undefined): Array<Span> {
  const { added = 0, removed = 0 } = counts ?? {};
  return [
    ...(added > 0 ? [span(` +${added}`, "added")] : []),
    ...(removed > 0 ? [span(` -${removed}`, "removed")] : []),
  ];
}

const letterSpan = (file: FileChange): Span => span(`${letterOf(file)} `, LETTER_TONES[letterOf(file)]);

export function fileLabel(file: FileChange, show: Show): string {
  const name = show(file.path) + ((file.after ?? file.before)?.kind === "directory" ? "/" : "");
  return file.from === undefined ? name : `${show(file.from)} → ${name}`;
}

function runLine({ browser: { overview, rows, row: chosen }, loaded, screen, now }: BrowserScene, row: number): Line {
  const { checkpoint, key = "", isEarlier } = rows[row] ?? {};
  const files = loaded.files.get(key);
  const states = checkpoint === undefined ? [] : statesOf(checkpoint.run, overview.taken);
  if (checkpoint?.isNumbered === false && isEarlier === false && !overview.isProject) states.unshift("other branch");
  const digits = overview.checkpoints.find(({ isNumbered }) => isNumbered)?.name.length ?? 1;
  const age = checkpoint === undefined ? "" : ageOf(checkpoint.run.at, now);
  const head = [
    pointer(row === chosen),
    span(`${(checkpoint?.isNumbered === true ? checkpoint.name : "").padStart(digits)}  `),
    span(screen.width < 60 ? "" : `${age.padEnd(WIDTHS.age)} `, "muted"),
  ];
  const counts = countSpans(loaded.totals.get(key));
  const tail = [
    span((files === undefined ? "" : sizeOf(files).replace(/(file|folder)$/, "$1 ")).padStart(WIDTHS.size), "muted"),
    ...counts,
    span(" ".repeat(Math.max(0, (screen.width < 60 ? 0 : WIDTHS.counts) - widthOf(counts, screen)))),
  ];
  const state = span(states.length === 0 ? "" : ` (${states.join(", ")})`, "warning");
  const room = screen.width - 3 - widthOf([...head, state, ...tail], screen);
  const caption = checkpoint === undefined ? "All that is not committed" : captionOf(checkpoint.run);
  const tone = row === chosen ? "chosen" : checkpoint === undefined || states.includes("undone") ? "muted" : "plain";
  return line(screen, [...head, span(clip(caption, room, screen.measure), tone), state], tail);
}

/** As many of the chosen run's files as fit on a line. */
function strip(scene: BrowserScene): Line {
  const { loaded, screen, show } = scene;
  const files = filesOfRow(scene);
  const spans = [span("  ")];
  const room = screen.width - ` and ${files.length} more  `.length;
  for (const [index, file] of files.entries()) {
    const name = clip(fileLabel(file, show), room - 20, screen.measure, "start");
    const next = [letterSpan(file), span(name), ...countSpans(loaded.counts.get(file)), span("   ")];
    if (index > 0 && widthOf([...spans, ...next], screen) > (index === files.length - 1 ? screen.width : room))
      return line(screen, [...spans, span(`and ${files.length - index} more`, "muted")]);
    spans.push(...next);
  }
  return line(screen, spans);
}

/** The rows in view. One line of the room is for the heading above those of earlier conversations. */
export function rowsInView(scene: BrowserScene): Array<number> {
  const { rows, row } = scene.browser;
  return windowOf(row, rows.length, Math.max(1, roomOf(scene) - (rows.at(-1)?.isEarlier === true ? 1 : 0)));
}

export function runsPane(scene: BrowserScene): Pane {
  const { browser, screen, show } = scene;
  const { rows, filter } = browser;
  const { checkpoints, standing, canRedo } = browser.overview;
  const undone = checkpoints.length - standing.length;
  const redo = canRedo ? ["r redo"] : [];
  const title =
    filter === undefined
      ? "Checkpoints"
      : "path" in filter
        ? `Runs that changed ${show(filter.path)}`
        : `Runs with "${filter.words}"`;
  if (rows.length === 0) {
    const none = filter === undefined ? "None yet. Each prompt that changes a file makes one." : "None.";
    const keys = [...redo, filter ? "esc all runs" : "esc close"];
    return { title, aside: "", body: [line(screen, [span(none, "muted")])], keys };
  }
  const inView = rowsInView(scene);
  const firstEarlier = roomOf(scene) > 1 ? inView.find((row) => rows[row]?.isEarlier) : undefined;
  const heading = line(screen, [span("Earlier conversations", "muted")]);
  const { checkpoint, isEarlier } = rows[browser.row] ?? {};
  const undo =
    checkpoint === undefined
      ? ["u undo all"]
      : isEarlier === true
        ? ["u undo this"]
        : ["u undo to here", "o undo only this"];
  return {
    title,
    aside:
      checkpoints.length === 0
        ? "none in this conversation"
        : counted(standing.length, "stands", "stand") + (undone > 0 ? `, ${undone} undone` : ""),
    body: [
      ...inView.flatMap((row) => [...(row === firstEarlier ? [heading] : []), runLine(scene, row)]),
      rule(screen),
      strip(scene),
    ],
    keys: ["enter files", ...undo, ...redo, ...(filter === undefined ? ["/ filter", "q close"] : ["esc all runs"])],
  };
}

function fileLine({ browser, loaded, screen, show }: BrowserScene, file: FileChange, isChosen: boolean): Line {
  const isUndone = browser.overview.taken.has(browser.rows[browser.row]?.key ?? "", file.path);
  const head = [pointer(isChosen), letterSpan(file)];
  const bulk = bulkOf(file);
  const tail = [
    span(" "),
    ...(bulk === undefined ? countSpans(loaded.counts.get(file)) : [span(` ${bulk}`, "muted")]),
    span(isUndone ? " (undone)" : "", "warning"),
  ];
  const room = screen.width - 2 - widthOf([...head, ...tail], screen);
  const name = clip(fileLabel(file, show), room, screen.measure, "start");
  return line(screen, [...head, span(name, isChosen ? "chosen" : isUndone ? "muted" : "plain"), ...tail]);
}

export function filesPane(scene: BrowserScene): Pane {
  const { browser } = scene;
  const [files, chosen] = [filesOfRow(scene), chosenFile(scene)];
  const checkpoint = browser.rows[browser.row]?.checkpoint;
  const name = checkpoint?.isNumbered === true ? `${checkpoint.name}  ` : "";
  const redo = browser.overview.canRedo ? ["r redo"] : [];
  const shown = windowOf(browser.file, files.length, roomOf(scene));
  return {
    title: checkpoint === undefined ? "All that is not committed" : name + captionOf(checkpoint.run),
    aside: files.length > shown.length ? `${browser.file + 1} of ${sizeOf(files)}` : sizeOf(files),
    body: shown.flatMap((index) =>
      files[index] === undefined ? [] : [fileLine(scene, files[index], files[index] === chosen)],
    ),
    keys: ["enter diff", "u undo this file", ...redo, "esc back", "f history", "e edit", "q close"],
  };
}
