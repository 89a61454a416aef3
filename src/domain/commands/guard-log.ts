// The lines of `/guard log`.
import { type Call, namedPaths } from "../call/tool-call.ts";
import { commandCaption } from "../checkpoints/record/rescue.ts";
import { oneLine, someOf } from "../text/text.ts";

export interface LogEntry {
  readonly at: number;
  readonly part: "gates" | "rules" | "rtk" | "freshness" | "checkpoints" | "loop" | "call";
  readonly kind: "refused" | "notice";
  readonly call: string;
  readonly why: string;
}

const WIDTHS = { call: 50, why: 160 };

export function logEntry(
  facts: Pick<LogEntry, "at" | "part" | "kind">,
  { tool, action }: Call,
  text: string,
  show: (path: string) => string,
): LogEntry {
  const subject = action._tag === "Shell" ? action.command : someOf(namedPaths(action).map(show), 2);
  const brief = (whole: string, width: number): string =>
    oneLine(commandCaption(whole.replace(/\s+/g, " ").trim(), width));
  const why = brief(text.replace(/^[\w-]+: /, ""), WIDTHS.why);
  return { ...facts, call: brief(`${tool} ${subject}`, WIDTHS.call), why };
}

export function logLines(entries: ReadonlyArray<LogEntry>): Array<string> {
  const lines = entries.map(
    ({ at, part, kind, call, why }) =>
      `${new Date(at).toTimeString().slice(0, 8)}  ${part} ${kind === "refused" ? "refused" : "noted"} ${call}: ${why}`,
  );
  return lines.length === 0 ? ["No refusal or notice in this session."] : lines;
}
