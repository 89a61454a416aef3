import type { Stat } from "../tree/disk.ts";

/** What the port said of one path, in a form that can pass between threads. */
export type FarStat =
  | { readonly stat: Stat | undefined; readonly target?: string | undefined }
  | { readonly fault: string };

/** Like `TreeDisk.stat`, it throws if the port refused the request. */
export function statIn(seen: FarStat | undefined): Stat | undefined {
  if (seen === undefined || "fault" in seen) throw new Error(seen?.fault);
  return seen.stat;
}

export function targetIn(seen: FarStat | undefined): string {
  if (seen === undefined || "fault" in seen || seen.target === undefined) throw new Error("the link cannot be read");
  return seen.target;
}
