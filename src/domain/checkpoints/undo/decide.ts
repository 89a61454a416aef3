// What taking back one segment means for a path in a given state.
import { type PathChange, type PathState, type FileEntry, entryKey, same, UNCAPTURED } from "../entry.ts";
import type { Segment } from "../store/segments.ts";
import type { PathGoal } from "./plan.ts";
import type { MergeSide } from "./merge.ts";

export type UndoDecision =
  | { readonly _tag: "Become"; readonly entry: PathState | undefined }
  /** Merge the lines; `mode` is already merged. */
  | {
      readonly _tag: "Merge";
      readonly base: FileEntry;
      readonly ours: FileEntry;
      readonly theirs: FileEntry;
      readonly mode: number;
    }
  | { readonly _tag: "Keep"; readonly why: string; readonly during?: string | undefined }
  | { readonly _tag: "Conflict"; readonly why: string };

const HELD = {
  live: UNCAPTURED.live,
  "only-copy": "may be the only copy of something uncaptured",
  output: "the command's own output",
  foreign: "changed by someone else while the command ran",
  moved: "moved with something that cannot go back, so it stays whole",
} as const;

export const UNMERGEABLE = "changed since, and cannot be merged";
const UNSURE = "may be your own change";

const become = (entry: PathState | undefined): UndoDecision => ({ _tag: "Become", entry });
const keep = (why: string): UndoDecision => ({ _tag: "Keep", why });
const conflict = (why: string): UndoDecision => ({ _tag: "Conflict", why });

/** Takes back the bits that the agent changed, and leaves the others as they are now. */
function mergeMode(before: number, after: number, now: number): number {
  const changed = before ^ after;
  return (now & ~changed) | (before & changed);
}

function decideFiles(before: FileEntry, after: FileEntry, now: FileEntry): UndoDecision {
  const mode = mergeMode(before.mode, after.mode, now.mode);
  if (before.id === after.id || now.id === before.id) return become({ ...now, mode });
  if (now.id === after.id) return become({ ...before, mode });
  return { _tag: "Merge", base: after, ours: now, theirs: before, mode };
}

/** For a path that somebody has changed since the agent did. */
function decideChanged({ before, after }: Segment, now: PathState | undefined): UndoDecision {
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

function decideSegment(segment: Segment, now: PathState | undefined): UndoDecision {
  const { before, after, hold } = segment;
  if (same(now, before) || (hold === "moved" && now === undefined)) return become(now);
  if (before?.kind === "uncaptured") {
    return keep(
      before.reason === "live" ? HELD.live : `not captured, so cannot be restored: ${UNCAPTURED[before.reason]}`,
    );
  }
  if (hold === "unended" && now === undefined) return become(before);
  if (hold !== undefined && now === undefined && before === undefined) return become(now);
  if (hold === "unsure" || hold === "unended") return { _tag: "Keep", why: UNSURE, during: segment.during ?? "" };
  if (hold !== undefined) return keep(HELD[hold]);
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
  if (same(now, after) || (now !== undefined && segment.passed.has(entryKey(now)))) return become(before);
  return decideChanged(segment, now);
}

export interface Wanted {
  /** Who wins a conflict: `theirs` is the old side, as with `--force`, and `ours` what is there now, as with `--keep`. */
  readonly prefer?: ((path: string) => MergeSide | undefined) | undefined;
  /** As in `MergeOptions`. */
  readonly mayTouch?: boolean | undefined;
  /** There is one change for each path, which becomes its `before` whatever is there. */
  readonly overwrite?: boolean | undefined;
  /** Whether the user has picked a change that would be kept. */
  readonly isInsisted?: ((change: PathChange) => boolean) | undefined;
}

/** What taking back a segment means for a path, given the goal that its later segments have led to. */
export function decide(segment: Segment, { entry: now }: PathGoal, { overwrite, isInsisted }: Wanted): UndoDecision {
  const { before, after, hold } = segment;
  const isPicked = isInsisted?.(segment) === true;
  if (before?.kind === "file" && before.unsound && now !== undefined && !same(now, before) && !isPicked)
    return keep("our copy of it is unsound, since it kept changing; name its path to get that copy");
  // Live data has gone on changing, and nothing is known of what an unended call left. Picking either means "as it was".
  const isLive = hold === "live" || (after?.kind === "uncaptured" && after.reason === "live");
  const isWholesale = overwrite === true || (isPicked && (isLive || hold === "output" || hold === "unended"));
  return decideSegment({ ...segment, after: isWholesale ? now : after, hold: isPicked ? undefined : hold }, now);
}

/** Who wins if a segment meets a conflict. An ignored file that the command did not name is no conflict: it stays, unless it is picked. */
export function winnerFor(
  segment: Segment,
  soFar: PathGoal,
  { prefer, isInsisted }: Wanted,
): MergeSide | "kept" | undefined {
  // What is kept for a later change is no conflict for an earlier one.
  if (soFar.kept !== undefined) return "kept";
  if (segment.ignored === true) return isInsisted?.(segment) === true ? "theirs" : "kept";
  return prefer?.(segment.path);
}

/** The lines of a `Merge`, if they allowed one. `hadConflict` says that the winner had to settle some of them. */
export interface Merged {
  readonly entry: PathState;
  readonly hadConflict: boolean;
}

/** One step of taking back a path's segments, newest first. Where the goal `isFinal`, the earlier ones are not taken back. */
export function advance(
  soFar: PathGoal,
  segment: Segment,
  decision: UndoDecision,
  { merged, winner }: { readonly merged: Merged | undefined; readonly winner: ReturnType<typeof winnerFor> },
): PathGoal & { readonly isFinal?: true } {
  if (decision._tag === "Become") return { ...soFar, entry: decision.entry, isStale: segment.stale };
  if (decision._tag === "Keep") return { ...soFar, kept: decision.why, during: decision.during };
  if (merged?.hadConflict === false) return { ...soFar, entry: merged.entry, how: soFar.how ?? "merge" };
  const why = decision._tag === "Conflict" ? decision.why : UNMERGEABLE;
  switch (winner) {
    case "theirs":
      return { ...soFar, entry: merged?.entry ?? segment.before, how: "overwrite", isStale: segment.stale };
    case "ours":
      if (merged === undefined) return { ...soFar, kept: why, isFinal: true };
      return { ...soFar, entry: merged.entry, how: "merge", kept: "the lines that were changed since", isFinal: true };
    case "kept":
      return { ...soFar, kept: soFar.kept ?? "ignored, and changed since", isFinal: true };
    case undefined:
      return { ...soFar, conflict: why, isFinal: true };
  }
}
