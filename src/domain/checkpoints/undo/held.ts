// What an undo leaves for its next run, because another program holds a file open.
import { isWithin } from "../../paths/paths.ts";
import { mainFileOf } from "../database.ts";
import type { PathChange } from "../entry.ts";
import type { Operation } from "./plan.ts";
import { oneLine } from "../../text/text.ts";

/** A process that has a file open. */
export interface Holder {
  readonly path: string;
  readonly pid: string;
  readonly program: string;
  readonly isWriting: boolean;
}

export const RESTLESS = "it keeps changing";

export function heldOpenBy({ program, pid }: Holder): string {
  return `open in ${oneLine(program) || "another program"}, process ${pid}; stop that and undo again`;
}

export function isOfOneDatabase(a: PathChange, b: PathChange): boolean {
  return a.database !== undefined && mainFileOf(a.path) === mainFileOf(b.path);
}

/** Whether an operation cannot be done, or would do harm, while the change `held` is not. */
export function waitsFor({ action, change }: Operation, held: PathChange): boolean {
  // The disks on which files are held ignore letter case.
  const [path, heldPath] = [change.path.toLowerCase(), held.path.toLowerCase()];
  const isInTheWay = action === "put" ? isWithin(heldPath, path) : path === heldPath;
  const holdsIt = action !== "set-mode" && change.before?.kind === "directory" && isWithin(path, heldPath);
  const isItsOtherName =
    change.before?.kind === "file" && held.after?.kind === "file" && change.before.id === held.after.id;
  return isInTheWay || holdsIt || (action === "remove" && isItsOtherName) || isOfOneDatabase(change, held);
}

export function reversed({ path, before, after }: PathChange): Operation {
  return { action: before === undefined ? "remove" : "put", change: { path, before: after, after: before } };
}

export function heldFault(paths: ReadonlyArray<string>): string {
  const [first, ...others] = paths;
  const more = others.length === 0 ? "" : ` and ${others.length} more`;
  return `another program holds ${first}${more} open, or the system protects it.`;
}
