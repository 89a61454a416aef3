import { someOf } from "../text/text.ts";
import type { Range } from "./ranges.ts";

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
  const opening = `edit-guard: ${file} changed since you read it (call #${call}).`;
  if (shown === undefined) return `${opening} Read it again, then make the change.`;
  if (shown === "on its way") return `${opening} ${NOT_SEEN_YET} Look at it, then make the change.`;
  return `${opening} The whole change is below and counts as a read: keep it in mind and try again.\n${shown.diff}`;
}

export function partialRefusal(file: string, unread: ReadonlyArray<Range>): string {
  const listed = unread.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  return (
    `edit-guard: write would replace all of ${file}, but you have seen only part of it. ` +
    `Lines still unread: ${someOf(listed, 10)}. Read them (offset=${unread[0]?.[0]}), or use edit.`
  );
}

export function hugeRefusal(file: string): string {
  return `edit-guard: write would replace all of ${file}, which is too large to have been read whole. Use edit or the shell.`;
}
