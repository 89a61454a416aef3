// What taking back one segment means for a path in a given state.
import { type Entry, type FileEntry, keyOf, same, UNCAPTURED } from "../entry.ts";
import type { Segment } from "../store/segments.ts";
import type { PathGoal } from "./plan.ts";
import { insistence } from "./named-paths.ts";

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

function decideSegment(segment: Segment, now: Entry | undefined): Decision {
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
      return keep(`${UNCAPTURED[now.reason]}; move it away, and an undo that names its path restores the old one`);
    if (now.kind === "uncaptured" || before === undefined) return keep(UNCAPTURED[after.reason]);
  }
  if (same(now, after) || (now !== undefined && segment.passed.has(keyOf(now)))) return become(before);
  return decideChanged(segment, now);
}

export interface Wanted {
  readonly force?: boolean | undefined;
  /** There is one change for each path, which becomes its `before` whatever is there. */
  readonly overwrite?: boolean | undefined;
  /** Paths that the user named, which are taken back even where they would be kept. */
  readonly insisted?: ReadonlyArray<string> | undefined;
}

/** What taking back a segment means for a path that has got as far as `soFar`. */
export function decide(segment: Segment, soFar: PathGoal, { overwrite, insisted }: Wanted): Decision {
  const isInsisted = segment.hold !== "unended" && insisted !== undefined && insistence(insisted)(segment);
  const after = overwrite === true ? soFar.entry : segment.after;
  return decideSegment({ ...segment, after, hold: isInsisted ? undefined : segment.hold }, soFar.entry);
}

/**
 * One step of taking back a path's segments, newest first. `merged` is the outcome of a `Merge`, if the lines allowed
 * one. Where the goal `isFinal`, the earlier segments are not taken back.
 */
export function advance(
  soFar: PathGoal,
  segment: Segment,
  decision: Decision,
  { merged, force }: { readonly merged: Entry | undefined; readonly force: boolean },
): PathGoal & { readonly isFinal?: true } {
  if (decision._tag === "Become") return { ...soFar, entry: decision.entry, isStale: segment.stale };
  if (decision._tag === "Keep") return { ...soFar, kept: decision.why };
  if (merged !== undefined) return { ...soFar, entry: merged, how: soFar.how ?? "merge" };
  // What is kept for a later change is no conflict for an earlier one.
  if (soFar.kept !== undefined) return { ...soFar, isFinal: true };
  if (force) return { ...soFar, entry: segment.before, how: "overwrite", isStale: segment.stale };
  if (segment.ignored === true) return { ...soFar, kept: "ignored, and changed since" };
  const why = decision._tag === "Conflict" ? decision.why : "changed since, and cannot be merged";
  return { ...soFar, conflict: why, isFinal: true };
}
