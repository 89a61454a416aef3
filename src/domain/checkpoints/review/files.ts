// Recorded changes as the files that a person looks through.
import { baseName } from "../../paths/paths.ts";
import { type PathChange, type PathState, type FileEntry, mayBeAgents } from "../entry.ts";
import { segmentsByPath } from "../store/segments.ts";
import { widen } from "../undo/merge.ts";
import { filesIn } from "../undo/report.ts";
import { byPath } from "../undo/plan.ts";

export interface FileChange extends PathChange {
  /** Its path before a rename. */
  readonly from?: string | undefined;
  /** Oldest first. There are several where somebody else changed the file in between. */
  readonly segments: ReadonlyArray<PathChange>;
}

const LARGE_BYTES = 256 * 1024;
const LOCK_FILE = /(?:[.-]lock(?:\.json|\.ya?ml|b|file)?|^go\.sum|^npm-shrinkwrap\.json|^Package\.resolved)$/;
/** Bounds the pairs of a removed and an added file that are compared by content. */
const MOST_PAIRS = 400;
const LEAST_LIKENESS = 0.5;

const fileIn = (entry: PathState | undefined): FileEntry | undefined => (entry?.kind === "file" ? entry : undefined);

/** The content of a file that was only removed, or only added. */
function sideOf({ before, after, segments }: FileChange, side: "removed" | "added"): FileEntry | undefined {
  const [own, other] = side === "removed" ? [before, after] : [after, before];
  const file = other === undefined && segments.length === 1 ? fileIn(own) : undefined;
  return file?.size === 0 ? undefined : file;
}

function withRenames(
  files: ReadonlyArray<FileChange>,
  origins: ReadonlyMap<FileChange, FileChange>,
): Array<FileChange> {
  const moved = new Set(origins.values());
  return files.flatMap((file) => {
    const origin = origins.get(file);
    if (origin === undefined) return moved.has(file) ? [] : [file];
    const change = { path: file.path, before: origin.before, after: file.after };
    return [{ ...change, from: origin.path, segments: [change] }];
  });
}

/** The net change of each path, in order of paths. Content that only moved is a rename. */
export function fileChanges(changes: ReadonlyArray<PathChange>): Array<FileChange> {
  const all = [...segmentsByPath(changes.filter(mayBeAgents))].flatMap(([path, segments]) =>
    segments.length === 0 ? [] : [{ path, before: segments[0]?.before, after: segments.at(-1)?.after, segments }],
  );
  const files = filesIn(all).sort(byPath);
  const removed = Map.groupBy(files, (file) => sideOf(file, "removed")?.id);
  const origins = new Map<FileChange, FileChange>();
  for (const file of files) {
    const id = sideOf(file, "added")?.id;
    const origin = id === undefined ? undefined : removed.get(id)?.shift();
    if (origin !== undefined) origins.set(file, origin);
  }
  return withRenames(files, origins);
}

/** The ids of the content that `withEditedRenames` compares. */
export function renameCandidates(files: ReadonlyArray<FileChange>): Array<string> {
  const idsOf = (side: "removed" | "added"): Array<string> =>
    files.flatMap((file) => (bulkOf(file) === undefined ? (sideOf(file, side)?.id ?? []) : []));
  const [removed, added] = [idsOf("removed"), idsOf("added")];
  const pairs = removed.length * added.length;
  return pairs === 0 || pairs > MOST_PAIRS ? [] : [...removed, ...added];
}

/** A removed and an added file that share half their lines are one that was renamed and edited. */
export function withEditedRenames(
  files: ReadonlyArray<FileChange>,
  contents: ReadonlyMap<string, Uint8Array | undefined>,
): Array<FileChange> {
  const known = (side: "removed" | "added"): Array<{ file: FileChange; lines: Set<string> }> =>
    files.flatMap((file) => {
      const bytes = contents.get(sideOf(file, side)?.id ?? "");
      return bytes === undefined ? [] : [{ file, lines: new Set(widen(bytes).match(/\S.*/g)) }];
    });
  const added = known("added");
  const pairs = known("removed").flatMap((from) =>
    added.map((to) => {
      const shared = [...from.lines].filter((line) => to.lines.has(line)).length;
      return { from: from.file, to: to.file, likeness: shared / Math.max(from.lines.size, to.lines.size, 1) };
    }),
  );
  const origins = new Map<FileChange, FileChange>();
  for (const { from, to, likeness } of pairs.sort((a, b) => b.likeness - a.likeness))
    if (likeness >= LEAST_LIKENESS && !origins.has(to) && ![...origins.values()].includes(from)) origins.set(to, from);
  return withRenames(files, origins);
}

export function letterOf({ from, before, after }: FileChange): "A" | "D" | "M" | "R" {
  return from !== undefined ? "R" : before === undefined ? "A" : after === undefined ? "D" : "M";
}

/** Why its diff is neither shown nor counted until the user asks for it. */
export function bulkOf({ path, before, after }: PathChange): "lock file" | "large" | undefined {
  if (LOCK_FILE.test(baseName(path))) return "lock file";
  return [before, after].some((entry) => (fileIn(entry)?.size ?? 0) > LARGE_BYTES) ? "large" : undefined;
}

/** What a person reads comes before what a program wrote. */
export function bulkLast(files: ReadonlyArray<FileChange>): Array<FileChange> {
  return files.toSorted((a, b) => Number(bulkOf(a) !== undefined) - Number(bulkOf(b) !== undefined));
}

export function pathsOf({ from, path }: FileChange): Array<string> {
  return from === undefined ? [path] : [from, path];
}
