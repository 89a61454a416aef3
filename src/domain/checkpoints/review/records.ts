// Checkpoints, diffs and plans as a program sees them. Paths are absolute.
import type { SlotChange } from "../git/state.ts";
import type { HistoryEntry } from "../store/history.ts";
import { filesIn, verbOf, type WholePlan } from "../undo/report.ts";
import type { Taken } from "../undo/taken.ts";
import { type Diff, readable, SIGNS } from "./diff.ts";
import { type FileChange, fileChanges, pathsOf } from "./files.ts";

export interface CheckpointRecord {
  /** The run's id, or `pre-undo-<k>` for what an undo replaced. */
  readonly id: string;
  /** Its number in the conversation, if it has one there. */
  readonly number: number | undefined;
  /** When the run began, in milliseconds. */
  readonly at: number;
  readonly prompt: string;
  readonly paths: ReadonlyArray<string>;
  readonly status: "standing" | "partly undone" | "undone";
}

export function checkpointRecord(entry: HistoryEntry, numbered: ReadonlyArray<string>, taken: Taken): CheckpointRecord {
  return {
    id: entry._tag === "Run" ? entry.id : `pre-undo-${entry.number}`,
    number: numbered.indexOf(entry.id) + 1 || undefined,
    at: entry.at,
    prompt: entry._tag === "Run" ? entry.prompt : entry.what,
    paths: fileChanges(entry.changes).flatMap(pathsOf),
    status: taken.statusOf(entry),
  };
}

export interface HunkRecord {
  /** Lines count from 1. */
  readonly oldStart: number;
  readonly newStart: number;
  /** Each without its line end. */
  readonly lines: ReadonlyArray<{ readonly sign: "+" | "-" | " "; readonly text: string }>;
}

export interface FileRecord {
  readonly path: string;
  readonly change: "added" | "removed" | "modified" | "renamed";
  /** Its path before a rename. */
  readonly from: string | undefined;
  readonly hunks: ReadonlyArray<HunkRecord>;
  /** What hunks cannot show, such as a new mode or binary content. */
  readonly remarks: ReadonlyArray<string>;
}

export function fileRecord({ path, from, before, after }: FileChange, diffs: ReadonlyArray<Diff>): FileRecord {
  return {
    path,
    change:
      from !== undefined ? "renamed" : before === undefined ? "added" : after === undefined ? "removed" : "modified",
    from,
    hunks: diffs
      .flatMap(({ hunks }) => hunks)
      .map(({ beforeStart, afterStart, lines }) => ({
        oldStart: beforeStart + 1,
        newStart: afterStart + 1,
        lines: lines.map(({ _tag, text }) => ({ sign: SIGNS[_tag], text: readable(text.replace(/\r?\n$/, "")) })),
      })),
    remarks: diffs.flatMap(({ remark }) => remark ?? []),
  };
}

export interface PathNote {
  readonly path: string;
  readonly why: string;
}

export interface UndoPlan {
  /** `salvage` restores a database from a copy that may be unsound. */
  readonly steps: ReadonlyArray<{
    readonly path: string;
    readonly action: "restore" | "remove" | "merge" | "overwrite" | "salvage";
  }>;
  /** What stays as it is. With `unsure`, the request takes back those that have `isUnsure`. */
  readonly kept: ReadonlyArray<PathNote & { readonly isUnsure: boolean }>;
  /** While there are any, nothing is changed. `keep` or `force` settles them. */
  readonly conflicts: ReadonlyArray<PathNote>;
  /** These stop the undo even with `force`. */
  readonly obstacles: ReadonlyArray<PathNote>;
  /** With `git`: the branches and tags that move. */
  readonly refs: ReadonlyArray<SlotChange>;
}

export const EMPTY_PLAN: UndoPlan = { steps: [], kept: [], conflicts: [], obstacles: [], refs: [] };

export function planRecord({ changes, kept, conflicts, obstacles, git }: WholePlan): UndoPlan {
  const note = ({ path, why }: PathNote): PathNote => ({ path, why });
  return {
    steps: filesIn(changes).map((change) => ({ path: change.path, action: verbOf(change) })),
    kept: kept.map((one) => ({ ...note(one), isUnsure: one.during !== undefined })),
    conflicts: conflicts.map(note),
    obstacles: obstacles.map(note),
    refs: git.flatMap(({ move }) => move.refs),
  };
}
