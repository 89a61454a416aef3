import { someOf } from "../text/text.ts";
import type { Range } from "./ranges.ts";

const since = (call: number): string => `since you read it (${call === 0 ? "with the prompt" : `call #${call}`})`;

function listed(ranges: ReadonlyArray<Range>): string {
  const spans = ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  return someOf(spans, 10);
}

const linesNamed = (ranges: ReadonlyArray<Range>): string =>
  `${ranges.length === 1 && ranges[0]?.[0] === ranges[0]?.[1] ? "line" : "lines"} ${listed(ranges)}`;

const NOT_SEEN_YET = "A result of this same message shows it, but you had not seen that when you wrote this call.";

export function unreadRefusal(file: string, isOnItsWay: boolean): string {
  const next = isOnItsWay ? `${NOT_SEEN_YET} Look at it, then make the change.` : "Read it, then make the change.";
  return `edit-guard: ${file} exists but was not read in this context. ${next}`;
}

export function changedRefusal(
  file: string,
  call: number,
  shown: { readonly diff: string } | "on its way" | undefined,
): string {
  const opening = `edit-guard: ${file} changed ${since(call)}.`;
  if (shown === undefined) return `${opening} Read it again, then make the change.`;
  if (shown === "on its way") return `${opening} ${NOT_SEEN_YET} Look at it, then make the change.`;
  return `${opening} The whole change is below and counts as a read: keep it in mind and try again.\n${shown.diff}`;
}

/** It names tools only for pi, since we do not know what another host calls them. */
export function partialRefusal(file: string, unread: ReadonlyArray<Range>, hasPiTools: boolean): string {
  const next = hasPiTools ? `Read them (offset=${unread[0]?.[0]}), or use edit.` : "Read them, or change only a part.";
  return (
    `edit-guard: ${hasPiTools ? "write" : "this call"} would replace all of ${file}, but you have seen only part of it. ` +
    `Lines still unread: ${listed(unread)}. ${next}`
  );
}

export function hugeRefusal(file: string, hasPiTools: boolean): string {
  const [call, next] = hasPiTools ? ["write", "Use edit or the shell."] : ["this call", "Change only a part."];
  return `edit-guard: ${call} would replace all of ${file}, which is too large to have been read whole. ${next}`;
}

export function unshownRefusal(file: string, lines: ReadonlyArray<Range>): string {
  const opening = `edit-guard: ${file} exists but was not read in this context. You were shown some of its lines, but`;
  return lines.length === 0
    ? `${opening} the text to replace is not among them. Read it, then make the change.`
    : `${opening} not ${linesNamed(lines)}. Read that part, then make the change.`;
}

export function removedRefusal(file: string, call: number): string {
  return (
    `edit-guard: ${file} was removed or moved ${since(call)}, and not by a command of yours. ` +
    "Look for it under another name first. If it should be made again, write it in your next message."
  );
}

export function encodingRefusal(file: string): string {
  return (
    `edit-guard: ${file} is not UTF-8, and this call would destroy each character that a read shows as \uFFFD. ` +
    "Change it with a command that keeps its bytes, such as `LC_ALL=C sed -i`, or `iconv` to UTF-8 and back."
  );
}
