// Whose a change is, and whether it is safe to take back. That it happened during a call proves neither, and doubt keeps.
import { ancestors } from "../../paths/paths.ts";
import { mainFileOf } from "../database.ts";
import { type Change, type Difference, type Entry, type Hold, keyOf, LIVE_BYTES } from "../entry.ts";
import { type Move, stayingMoves } from "./moves.ts";

/** What the text of the commands under way shows. Paths lead through no link. */
export interface Evidence {
  /** What they plainly write, move or remove, with all below it. */
  readonly writes: ReadonlyArray<string>;
  /** What they give to a program that may write it. */
  readonly handed: ReadonlyArray<string>;
  /** Directories that they plainly empty. */
  readonly swept: ReadonlyArray<string>;
  readonly moves: ReadonlyArray<Move>;
  /** They may read or remove what they do not name. */
  readonly isOpaque: boolean;
  /** They provably change nothing but `writes`, and make directories. */
  readonly isConfined: boolean;
}

export const NO_EVIDENCE: Evidence = {
  writes: [],
  handed: [],
  swept: [],
  moves: [],
  isOpaque: true,
  isConfined: false,
};

export function joinEvidence(all: ReadonlyArray<Evidence>): Evidence {
  return {
    writes: all.flatMap(({ writes }) => writes),
    handed: all.flatMap(({ handed }) => handed),
    swept: all.flatMap(({ swept }) => swept),
    moves: all.flatMap(({ moves }) => moves),
    isOpaque: all.some(({ isOpaque }) => isOpaque),
    isConfined: all.every(({ isConfined }) => isConfined),
  };
}

/** Tells whether a path is at or below one of `tops`. */
export function below(tops: Iterable<string>): (path: string) => boolean {
  const set = new Set(tops);
  return (path) => set.size > 0 && ancestors(path).some((above) => set.has(above));
}

function withoutBulk(entry: Entry | undefined): Entry | undefined {
  if (entry?.kind === "uncaptured") return { ...entry, copy: undefined };
  if (entry?.kind !== "file" || entry.size <= LIVE_BYTES) return entry;
  return { kind: "uncaptured", reason: "live", isFile: true, stamp: entry.id };
}

/** A rewrite of a file that the user chose not to cover. */
function isNoise({ before, after }: Change): boolean {
  if (before?.kind !== "uncaptured" || after?.kind !== "uncaptured") return false;
  return before.isFile && (before.reason === "ignored" || before.reason === "excluded");
}

/** Tells whether a change of an ignored file is the commands' work. */
function ownsIgnored(differences: ReadonlyArray<Difference>, evidence: Evidence): (change: Difference) => boolean {
  const isWritten = below(evidence.writes);
  const isSwept = below(evidence.swept);
  const handed = new Set(evidence.handed);
  const isInNewHanded = below(
    differences.flatMap(({ path, before }) => (before === undefined && handed.has(path) ? path : [])),
  );
  const aboveWrites = new Set(evidence.writes.flatMap((path) => ancestors(path)));
  const isNamed = ({ path, before }: Difference): boolean =>
    isWritten(path) ||
    handed.has(path) ||
    (before === undefined ? isInNewHanded(path) || aboveWrites.has(path) : isSwept(path));
  const isOwn = (change: Difference): boolean =>
    change.ignored !== true || isNamed(change) || (change.after === undefined && evidence.isOpaque);
  const byPath = new Map(differences.map((change) => [change.path, change]));
  const removed = new Set(
    differences.flatMap((change) => (change.after === undefined && isOwn(change) ? keyOf(change.before) : [])),
  );
  return (change) => {
    const main = mainFileOf(change.path);
    if (main === change.path) return isOwn(change) || (change.before === undefined && removed.has(keyOf(change.after)));
    // Merely opening a database makes and removes its companions, so they follow the main file.
    const ofMain = byPath.get(main);
    return isNamed(change) || handed.has(main) || (ofMain !== undefined && isOwn(ofMain));
  };
}

/** Tells whether a file came from somewhere that we cannot see, where it may no longer be. */
function cameUnseen(differences: ReadonlyArray<Difference>, evidence: Evidence): (change: Difference) => boolean {
  const held = new Set(differences.flatMap(({ before }) => (before?.kind === "file" ? before.id : [])));
  const seen = new Set(differences.map(({ path }) => path));
  const arrivals = (isWanted: (move: Move) => boolean): ((path: string) => boolean) =>
    below(evidence.moves.flatMap((move) => (isWanted(move) ? (move.to ?? []) : [])));
  const isFromNowhere = arrivals(({ from, source }) => source === "present" && !seen.has(from));
  const isSpared = arrivals(({ source }) => source === "spared");
  return ({ path, before, after, isOld }) =>
    after?.kind === "file" &&
    !held.has(after.id) &&
    ((isFromNowhere(path) && before === undefined) || (isOld === true && evidence.isOpaque && !isSpared(path)));
}

/** Tells whether the commands provably did not make a change. A hard link changes with its other names. */
function isBeyondReach({ isConfined, writes }: Evidence): (change: Difference) => boolean {
  const isWritten = below(writes);
  const isLinked = (entry: Entry | undefined): boolean => entry?.kind === "file" && entry.inode !== undefined;
  const isNewDirectory = ({ before, after }: Change): boolean =>
    before === undefined && (after?.kind === "directory" || (after?.kind === "uncaptured" && !after.isFile));
  return (change) =>
    isConfined &&
    !isWritten(change.path) &&
    !isNewDirectory(change) &&
    !isLinked(change.before) &&
    !isLinked(change.after);
}

export function attribute(found: ReadonlyArray<Difference>, evidence: Evidence): Array<Change> {
  const differences = found.filter((difference) => !isNoise(difference));
  const isOwn = ownsIgnored(differences, evidence);
  const isForeign = isBeyondReach(evidence);
  const isUnseen = cameUnseen(differences, evidence);
  const isStaying = below(stayingMoves(differences, evidence.moves, isUnseen));
  const holdOf = (change: Difference): Hold | undefined => {
    if (change.ignored === true && !isOwn(change)) return "live";
    if (isForeign(change)) return "foreign";
    if (isStaying(change.path)) return "moved";
    return isUnseen(change) ? "only-copy" : undefined;
  };
  return differences.map((difference): Change => {
    const { path, before, after, database } = difference;
    const hold = holdOf(difference);
    if (hold === "live") return { path, before: withoutBulk(before), after: withoutBulk(after), hold, database };
    const change = { path, before, after, hold, ignored: difference.ignored === true || undefined, database };
    const copy = before?.kind === "uncaptured" ? before.copy : undefined;
    return copy === undefined ? change : { ...change, before: copy, stale: true };
  });
}
