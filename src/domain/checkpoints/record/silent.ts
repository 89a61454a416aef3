import { ancestors } from "../../paths/paths.ts";
import type { FoundChange } from "../entry.ts";

/**
 * Whether a file was rewritten without an event for the watcher, as through `mmap`. `suspected` are the paths that
 * an audit found changed, and `heard` those with an event; without `heard`, the watcher may have lost some.
 */
export function isSilent(
  { path, before, after }: FoundChange,
  suspected: ReadonlySet<string>,
  heard: ReadonlySet<string> | undefined,
): boolean {
  if (!suspected.has(path) || heard === undefined || before?.kind !== "file" || after?.kind !== "file") return false;
  // A file that has shrunk may be a save that is half done: it still has its old time, and its event is yet to come.
  const isRewrite = after.inode === undefined && after.size >= before.size;
  return isRewrite && !ancestors(path).some((above) => heard.has(above));
}
