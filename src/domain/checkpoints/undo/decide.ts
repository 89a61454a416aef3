// What taking back one segment means for a path in a given state.
import { type Entry, type FileEntry, keyOf, same, type Uncaptured } from "../entry.ts";
import type { Segment } from "../store/segments.ts";

export type Decision =
  | { readonly _tag: "Become"; readonly entry: Entry | undefined }
  /** Merge the lines; `mode` is already merged. */
  | {
      readonly _tag: "Merge";
      readonly base: FileEntry;
      readonly ours: FileEntry;
      readonly theirs: FileEntry;
      readonly mode: number;
    }
  | { readonly _tag: "Keep"; readonly why: string }
  | { readonly _tag: "Conflict"; readonly why: string };

export const UNCAPTURED: Readonly<Record<Uncaptured["reason"], string>> = {
  large: "over the size cap",
  unreadable: "unreadable",
  special: "not a regular file",
  ignored: "ignored by git",
  excluded: "in snapshots.exclude",
  repository: "a repository's own data",
  outside: "not covered where it was",
  live: "ignored, and may be live data",
  cache: "can be built or installed again",
  session: "a conversation of pi's",
  budget: "over snapshots.rescueMB",
};

const HELD = {
  live: UNCAPTURED.live,
  "only-copy": "may be the only copy of something uncaptured",
  shared: "changed by another pi",
  disputed: "another pi ran a command at the same time",
  foreign: "changed while the command ran, but not by it",
  moved: "moved with something that cannot go back, so it stays whole",
} as const;

const become = (entry: Entry | undefined): Decision => ({ _tag: "Become", entry });
const keep = (why: string): Decision => ({ _tag: "Keep", why });
const conflict = (why: string): Decision => ({ _tag: "Conflict", why });

/** Takes back the bits that the agent changed, and leaves the others as they are now. */
function mergeMode(before: number, after: number, now: number): number {
  const changed = before ^ after;
  return (now & ~changed) | (before & changed);
}

function decideFiles(before: FileEntry, after: FileEntry, now: FileEntry): Decision {
  const mode = mergeMode(before.mode, after.mode, now.mode);
  if (before.id === after.id || now.id === before.id) return become({ ...now, mode });
  if (now.id === after.id) return become({ ...before, mode });
  return { _tag: "Merge", base: after, ours: now, theirs: before, mode };
}

/** Somebody has changed the path since the agent did. */
function decideChanged({ before, after }: Segment, now: Entry | undefined): Decision {
  if (before?.kind === "file" && after?.kind === "file") {
    if (now?.kind === "file") return decideFiles(before, after, now);
    if (before.id === after.id) return become(now);
  }
  if (before?.kind === "directory" && after?.kind === "directory") {
    if (now?.kind !== "directory") return become(now);
    return become({ ...now, mode: mergeMode(before.mode, after.mode, now.mode) });
  }
  if (before?.kind === "directory" && now?.kind === "directory") return become(now);
  if (before === undefined && now?.kind !== after?.kind && now?.kind !== "uncaptured") return keep("replaced since");
  if (before === undefined && now?.kind === "directory") return become(undefined);
  if (now === undefined) return conflict("removed since");
  return conflict(after === undefined ? "made again since" : "changed since");
}

export function decide(segment: Segment, now: Entry | undefined): Decision {
  const { before, after, hold } = segment;
  if (same(now, before) || (hold === "moved" && now === undefined)) return become(now);
  if (before?.kind === "uncaptured") {
    return keep(
      before.reason === "live" ? HELD.live : `not captured, so cannot be restored: ${UNCAPTURED[before.reason]}`,
    );
  }
  if (hold === "unended") {
    if (now === undefined) return become(before);
    return before === undefined ? keep("new since a call that never ended") : conflict("changed; its call never ended");
  }
  if (hold !== undefined) return now === undefined ? become(now) : keep(HELD[hold]);
  if (after?.kind === "uncaptured") {
    // An ignored directory that the run made goes if it is empty, like any other.
    const isNewDirectory = before === undefined && after.reason === "ignored" && now?.kind === "directory";
    const isLockedDirectory =
      before?.kind === "directory" && after.reason === "unreadable" && now?.kind === "directory";
    if (now === undefined || isNewDirectory || isLockedDirectory) return become(before);
    if (now.kind === "uncaptured" && before?.kind === "file")
      return keep(`${UNCAPTURED[now.reason]}; move it away, and /undo <n> -- <path> restores the old one`);
    if (now.kind === "uncaptured" || before === undefined) return keep(UNCAPTURED[after.reason]);
  }
  if (same(now, after) || (now !== undefined && segment.passed.has(keyOf(now)))) return become(before);
  return decideChanged(segment, now);
}
