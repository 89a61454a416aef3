import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import { layOut } from "../../domain/text/layout.ts";
import { printable } from "../../domain/text/text.ts";
import type { Dialogs, Question } from "../../services/ports/user.ts";
import type { Host } from "./host.ts";

/** pi pads a notice by a column on each side. */
const PADDING = 2;
/** Rows that the editor, the footer and a little of the conversation need. */
const ROWS_IN_USE = 12;

export interface Screen {
  warn(text: string): void;
  setStatus(key: string, text: string | undefined): void;
  report(lines: ReadonlyArray<string>): void;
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
export function screenOf(ctx: ExtensionContext, { Text }: Host): Screen {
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
  // pi puts its countdown after the last line, with no word of what it counts.
  const textOf = ({ lines }: Question): string =>
    (isTerminal ? fit([...lines, "No answer is a no."]) : lines.map(printable)).join("\n");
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
    dialogs: hasUI ? dialogs : undefined,
    warn: (text) => say(printable(text), "warning"),
    setStatus: (key, text) => ui.setStatus(key, text),
    diff: (lines) => {
      const colour = (line: string): string =>
        ui.theme.fg(
          line.startsWith("+") ? "toolDiffAdded" : line.startsWith("-") ? "toolDiffRemoved" : "toolDiffContext",
          line,
        );
      say(lines.map((line) => (isTerminal ? colour(printable(line)) : printable(line))).join("\n"), "info");
    },
    pin: (key, lines) => {
      const fitted = fit(lines);
      pinnedInConversation.delete(key);
      if (!hasUI || isTall(fitted)) {
        ui.setWidget(key, undefined);
        pinnedInConversation.add(key);
        report(lines);
      } else if (isTerminal) {
        // pi cuts a widget of strings at ten lines, but not a component.
        ui.setWidget(key, () => new Text(fitted.join("\n"), 1, 0));
      } else ui.setWidget(key, lines.map(printable));
    },
    unpin: (key) => {
      ui.setWidget(key, undefined);
      // A notice replaces the one just before it.
      if (pinnedInConversation.delete(key) && isTerminal) say("The report is hidden.", "info");
    },
    confirm: !hasUI
      ? undefined
      : (title, preview) => {
          const fitted = isTerminal ? fit(preview) : preview.map(printable);
          if (!isTall([...fitted, "", "", ""])) return ui.confirm(printable(title), fitted.join("\n"));
          report(preview);
          return ui.confirm(printable(title), "Every path is listed above.");
        },
  };
}
