// What a store must keep, and what it may drop.
import { blobsOfMove } from "../git/state.ts";
import { segmentsByPath } from "./segments.ts";
import { blobsOf, mayBeAgents, type PathChange } from "../entry.ts";
import { type History, type Journal, lastSeen, type HistoryEntry } from "./history.ts";
import { DAY_MS } from "../../limits.ts";

/** Objects that are needed together: blobs, and snapshots with all that they hold. */
export interface Retained {
  readonly blobs: ReadonlyArray<string>;
  readonly trees: ReadonlyArray<string>;
}

/** Covers coarse file times, and the moment between the write of an object and the record that names it. */
export const GRACE_MS = 3000;

function blobsOnBothSides(changes: ReadonlyArray<PathChange>): Array<string> {
  return blobsOf(changes.flatMap(({ before, after }) => [before, after]));
}

/** What an undo of an entry cannot do without: each path's first and last state, but for live data and commands' output. */
export function essentialsOf(entry: HistoryEntry): Retained {
  const segments = [...segmentsByPath(entry.changes.filter(mayBeAgents)).values()].flat();
  // Undo finds what git brought among the states in between.
  const changes = (entry.git?.length ?? 0) > 0 ? entry.changes : segments;
  const trims = entry._tag === "Undo" ? entry.trims : [];
  const blobs = [...blobsOnBothSides([...changes, ...trims]), ...(entry.git ?? []).flatMap(blobsOfMove)];
  if (entry._tag === "Undo" || entry.unended.length === 0) return { blobs, trees: [] };
  const open = entry.unended.flatMap(({ changes: targets }) => targets.map(({ before }) => before));
  const trees = [entry.baseline, entry.aftermath].flatMap((snapshot) => snapshot?.tree ?? []);
  return { blobs: [...blobs, ...blobsOf([...open, ...lastSeen(entry).values()])], trees };
}

/** What goes first when the store is full: the states in between, live data, and the baseline that `--all` restores. */
export function extrasOf(entry: HistoryEntry): Retained {
  const trees = entry._tag === "Run" && entry.baseline ? [entry.baseline.tree] : [];
  return { blobs: blobsOnBothSides(entry.changes), trees };
}

function latestSnapshot(journals: ReadonlyArray<Journal>): { tree: string; at: number } | undefined {
  const snapshots = journals.flatMap(({ records }) => records.findLast((record) => record.t === "snapshot") ?? []);
  return snapshots.sort((a, b) => a.at - b.at).at(-1);
}

/** A run under way may yet become a checkpoint, which then needs its baseline and all that it has seen. */
function retainedByLastRun({ records }: Journal): Retained {
  const start = records.filter((record) => record.t === "snapshot").findLast(({ run }) => run !== undefined);
  const run = records.findLast((record) => record.t === "run")?.run;
  const sightings = records
    .filter((record) => record.t === "step" || record.t === "drift")
    .filter((record) => record.run === run || record.run === start?.run);
  const latest = new Map(sightings.flatMap(({ changes }) => changes.map(({ path, after }) => [path, after] as const)));
  const steps = sightings.flatMap(({ t, changes }) => (t === "step" ? changes : []));
  const blobs = [...blobsOf([...latest.values()]), ...blobsOnBothSides(steps)];
  const ofGit = records.flatMap((record) => (record.t === "git" && record.run === run ? blobsOfMove(record) : []));
  return { blobs: [...blobs, ...ofGit], trees: start === undefined ? [] : [start.tree] };
}

/**
 * What the writers of `live` journals may still name. Each holds only what is in its last snapshot, or what it has
 * written since it last rested or took one; and writing an object again renews its time. So whatever is younger than
 * `horizon` stays. `now` is from before the journals were read.
 */
export function inUse(
  journals: ReadonlyArray<Journal>,
  live: ReadonlySet<string>,
  now: number,
): { readonly retained: Retained; readonly horizon: number } {
  const needed: Array<Retained> = [];
  const snapshots = [latestSnapshot(journals)];
  let horizon = now;
  for (const journal of journals.filter(({ name }) => live.has(name))) {
    const snapshot = latestSnapshot([journal]);
    snapshots.push(snapshot);
    const woke = journal.records[journal.records.findLastIndex(({ t }) => t === "rest") + 1];
    if (woke === undefined) continue;
    horizon = Math.min(horizon, Math.max(woke.at, snapshot?.at ?? 0));
    needed.push(retainedByLastRun(journal));
  }
  const trees = [...snapshots.flatMap((snapshot) => snapshot?.tree ?? []), ...needed.flatMap(({ trees }) => trees)];
  return { retained: { blobs: needed.flatMap(({ blobs }) => blobs), trees }, horizon: horizon - GRACE_MS };
}

/** How many `weights`, from the first, fit beside `inUse`. They get half the store, however large the project is. */
export function countFitting(inUse: number, weights: ReadonlyArray<number>, maxBytes: number): number {
  let room = Math.max(maxBytes - inUse, maxBytes / 2);
  const first = weights.findIndex((weight) => (room -= weight) < 0);
  return first < 0 ? weights.length : Math.max(1, first);
}

/** The checkpoints and the undos, newest first. */
export function entriesOf({ runs, undos }: History): Array<HistoryEntry> {
  return [...runs.values(), ...undos.values()].sort((a, b) => b.at - a.at);
}

/** Journals that nobody writes any more and that say nothing of what is `kept`. */
export function spentJournals(
  journals: ReadonlyArray<Journal>,
  live: ReadonlySet<string>,
  kept: ReadonlyArray<HistoryEntry>,
): Array<string> {
  const ids = new Set(kept.map(({ id }) => id));
  const aftermaths = kept.map((entry) => (entry._tag === "Run" ? entry.aftermath : undefined));
  const needed = new Set([latestSnapshot(journals), ...aftermaths]);
  const matters = (record: Journal["records"][number]): boolean =>
    (record.t === "snapshot" && needed.has(record)) ||
    record.t === "dropped" ||
    record.t === "forgotten" ||
    (record.t === "run" && ids.has(record.run)) ||
    ("id" in record && ids.has(record.id));
  return journals.filter(({ name, records }) => !live.has(name) && !records.some(matters)).map(({ name }) => name);
}

/** The clock may move this far between two sweeps without being doubted, as it does over a weekend. */
const MOST_STEP_MS = 3 * DAY_MS;

export interface KnownTime {
  readonly trusted: number;
  /** When the clock was first seen far ahead of `trusted`. */
  readonly doubted?: number | undefined;
}

/**
 * The time by which checkpoints expire. A clock that is suddenly months ahead may be wrong, and would expire them all.
 * So a jump ahead is believed only once the clock has gone on from there for a day, as it does after a holiday.
 */
export function timeAfter(known: KnownTime | undefined, now: number): KnownTime {
  if (known === undefined || now <= known.trusted + MOST_STEP_MS) return { trusted: now };
  const { trusted, doubted } = known;
  if (doubted === undefined || now < doubted) return { trusted, doubted: now };
  return now < doubted + DAY_MS ? known : timeAfter({ trusted: doubted }, now);
}
