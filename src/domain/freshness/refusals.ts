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

/** Only of pi do we know how the tools are named. */
export function partialRefusal(file: string, unread: ReadonlyArray<Range>, isPi: boolean): string {
  const listed = unread.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  const next = isPi ? `Read them (offset=${unread[0]?.[0]}), or use edit.` : "Read them, or change only a part.";
  return (
    `edit-guard: ${isPi ? "write" : "this call"} would replace all of ${file}, but you have seen only part of it. ` +
    `Lines still unread: ${someOf(listed, 10)}. ${next}`
  );
}

export function hugeRefusal(file: string, isPi: boolean): string {
  const [call, next] = isPi ? ["write", "Use edit or the shell."] : ["this call", "Change only a part."];
  return `edit-guard: ${call} would replace all of ${file}, which is too large to have been read whole. ${next}`;
}
