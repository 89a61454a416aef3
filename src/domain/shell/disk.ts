import { ancestors, resolve, rootOf } from "../paths/paths.ts";
import type { Budget } from "./budget.ts";
import type { ListedEntry, EntryKind, AskingDisk } from "./questions.ts";

const MAX_PATH = 4096;

/** A word as an absolute path, if the text shows where it leads. */
export function locate(directory: string | undefined, base: string, word: string | undefined): string | undefined {
  if (!word || word.length > MAX_PATH) return undefined;
  const isWindows = rootOf(base).length > 1;
  const path = isWindows ? word.replace(/^(?:\/cygdrive)?\/([a-z])(?:\/|$)/i, "$1:/").replaceAll("\\", "/") : word;
  const isAbsolute = isWindows ? rootOf(path).length > 1 : path.startsWith("/");
  // Git Bash keeps `/tmp` and `/usr` wherever it was installed.
  if (!isAbsolute && (directory === undefined || path.startsWith("/"))) return undefined;
  const located = resolve(directory ?? base, path);
  return located.length > MAX_PATH ? undefined : located;
}

/** The disk as a command will find it: the real one, under what the commands before it made and removed. */
export interface ShellDisk {
  /** `unknown` once we have stopped looking. */
  kind(path: string, follow: boolean): AskingDisk<EntryKind | "missing" | "unknown">;
  list(directory: string): AskingDisk<ReadonlyArray<ListedEntry>>;
  assume(path: string, kind: EntryKind | "missing"): void;
  isAssumed(path: string): boolean;
}

export function makeDisk(budget: Budget): ShellDisk {
  const assumed = new Map<string, EntryKind | "missing">();
  const removed = new Set<string>();
  const isGone = (path: string): boolean => removed.size > 0 && ancestors(path).some((above) => removed.has(above));
  return {
    *kind(path, follow) {
      const known = assumed.get(path);
      if (known !== undefined) return known;
      if (!budget.spend("lookups")) return "unknown";
      if (isGone(path)) return "missing";
      return (yield { _tag: "Kind", path, follow }).kind ?? "missing";
    },
    *list(path) {
      if (!budget.spend("lookups") || !budget.spend("entries", 0) || isGone(path)) return [];
      const { entries = [] } = yield { _tag: "List", path };
      return budget.spend("entries", entries.length) ? entries : [];
    },
    assume(path, kind) {
      assumed.set(path, kind);
      if (kind === "missing") removed.add(path);
    },
    isAssumed: (path) => assumed.has(path),
  };
}
