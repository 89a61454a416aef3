import type { ExtensionContext, ThemeColor } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { fitted, layOut, printable } from "../../domain/index.ts";
import type { Dialogs, Question } from "../../services/index.ts";
import type { PiValues } from "./host.ts";

/** pi pads a notice by a column on each side. */
const PADDING = 2;
/** Rows that the editor, the footer and a little of the conversation need. */
const ROWS_IN_USE = 12;
const ROWS_OF_EDITOR = 8;
const ROWS_OF_DIALOG = 14;
const AFTER_MOVE_MS = 50;
const DIFF_COLOURS: Readonly<Record<string, ThemeColor>> = { "+": "toolDiffAdded", "-": "toolDiffRemoved" };

export interface PiScreen {
  warn(text: string): void;
  setStatus(key: string, text: string | undefined): void;
  report(lines: ReadonlyArray<string>): void;
  /** In a terminal, an undo's report without the paths that would run off the screen. */
  brief(lines: ReadonlyArray<string>): ReadonlyArray<string>;
  /** For a report made during a move in the conversation, after which pi draws the chat anew. */
  reportAfterMove(lines: ReadonlyArray<string>): void;
  /** A unified diff, in colour and not broken at spaces. */
  diff(lines: ReadonlyArray<string>): void;
  /** Keeps a report in view until it is unpinned. One too tall for that goes into the conversation instead. */
  pin(key: string, lines: ReadonlyArray<string>): void;
  unpin(key: string): void;
  /** `undefined` where nobody can be asked. */
  readonly confirm: ((title: string, preview: ReadonlyArray<string>) => Promise<boolean>) | undefined;
  /** For the questions that the user did not bring about by a command. */
  readonly dialogs: Dialogs | undefined;
}

/** How each of pi's modes reaches the user. Print and JSON modes drop notices, so there they go to standard error. */
export function screenOf(ctx: ExtensionContext, { tui }: PiValues): PiScreen {
  const { ui, hasUI } = ctx;
  const isTerminal = ctx.mode === "tui";
  const fit = (lines: ReadonlyArray<string>): ReadonlyArray<string> =>
    layOut(lines, isTerminal ? (process.stdout.columns || 80) - PADDING : 80);
  const isTall = (lines: ReadonlyArray<string>): boolean =>
    isTerminal && lines.length > (process.stdout.rows || 24) - ROWS_IN_USE;
  const say = (text: string, level: "info" | "warning"): void => {
    if (hasUI) ui.notify(text, level);
    else process.stderr.write(`${text}\n`);
  };
  // A client lays out its own text, and may search it.
  const report = (lines: ReadonlyArray<string>): void =>
    say((isTerminal ? fit(lines) : lines.map(printable)).join("\n"), "info");
  const brief = (lines: ReadonlyArray<string>, rowsInUse: number): ReadonlyArray<string> =>
    isTerminal ? fitted(lines, (process.stdout.rows || 24) - rowsInUse, (line) => fit([line]).length) : lines;
  const dialogText = (lines: ReadonlyArray<string>): string =>
    (isTerminal ? fit(brief(lines, ROWS_OF_DIALOG)) : lines.map(printable)).join("\n");
  // pi puts its countdown after the last line, with no word of what it counts.
  const textOf = ({ lines }: Question): string => dialogText(isTerminal ? [...lines, "No answer is a no."] : lines);
  const choose: Dialogs["choose"] = (question, options) =>
    Effect.promise((signal) =>
      ui.select(`${printable(question.title)}\n${textOf(question)}`, [...options], {
        signal,
        timeout: question.seconds * 1000,
      }),
    );
  const dialogs: Dialogs = {
    isRemote: !isTerminal,
    // pi's own confirmation starts on Yes, and ours may open just as the user ends a message with Enter.
    confirm: (question) =>
      isTerminal
        ? Effect.map(choose(question, ["No", "Yes"]), (answer) => answer === "Yes")
        : Effect.promise((signal) =>
            ui.confirm(printable(question.title), textOf(question), { signal, timeout: question.seconds * 1000 }),
          ),
    choose,
  };
  const pinnedInConversation = new Set<string>();

  return {
    report,
    brief: (lines) => brief(lines, ROWS_OF_EDITOR),
    reportAfterMove: (lines) => {
      if (isTerminal) setTimeout(() => Result.try(() => report(brief(lines, ROWS_OF_EDITOR))), AFTER_MOVE_MS);
      else report(lines);
    },
    dialogs: hasUI ? dialogs : undefined,
    warn: (text) => say(printable(text), "warning"),
    setStatus: (key, text) => ui.setStatus(key, text),
    diff: (lines) => {
      const colour = (line: string): string => ui.theme.fg(DIFF_COLOURS[line.charAt(0)] ?? "toolDiffContext", line);
      say(lines.map((line) => (isTerminal ? colour(printable(line)) : printable(line))).join("\n"), "info");
    },
    pin: (key, lines) => {
      const laidOut = fit(lines);
      pinnedInConversation.delete(key);
      if (!hasUI || isTall(laidOut)) {
        ui.setWidget(key, undefined);
        pinnedInConversation.add(key);
        report(lines);
      } else if (isTerminal) {
        // pi cuts a widget of strings at ten lines, but not a component.
        ui.setWidget(key, () => new tui.Text(laidOut.join("\n"), 1, 0));
      } else ui.setWidget(key, lines.map(printable));
    },
    unpin: (key) => {
      ui.setWidget(key, undefined);
      // A notice replaces the one just before it.
      if (pinnedInConversation.delete(key) && isTerminal) say("The report is hidden.", "info");
    },
    confirm: hasUI ? (title, preview) => ui.confirm(printable(title), dialogText(preview)) : undefined,
  };
}
