// From the facts of each change to the record of it: whose it is, and whether it is safe to take back.
import { below, withAncestors } from "../../paths/path-sets.ts";
import { mainFileOf } from "../database.ts";
import type { PathChange, FoundChange, Hold } from "../entry.ts";
import type { Evidence } from "./evidence.ts";
import { type PathMove, stayingMoves } from "./moves.ts";
import { type ChangeFacts, type Whose, whose } from "./whose.ts";

/** Tells whether a file came from somewhere that we cannot see, where it may no longer be. */
function cameUnseen(differences: ReadonlyArray<FoundChange>, evidence: Evidence): (change: FoundChange) => boolean {
  const held = new Set(differences.flatMap(({ before }) => (before?.kind === "file" ? before.id : [])));
  const seen = new Set(differences.map(({ path }) => path));
  const arrivals = (isWanted: (move: PathMove) => boolean): ((path: string) => boolean) =>
    below(evidence.moves.flatMap((move) => (isWanted(move) ? (move.to ?? []) : [])));
  const isFromNowhere = arrivals(({ from, source }) => source === "present" && !seen.has(from));
  const isSpared = arrivals(({ source }) => source === "spared");
  return ({ path, before, after, isOld }) =>
    after?.kind === "file" &&
    !held.has(after.id) &&
    ((isFromNowhere(path) && before === undefined) || (isOld === true && evidence.isOpaque && !isSpared(path)));
}

/** The table's answers, with a database's companions following its main file or its log, and a new directory what is in it. */
function answersOf(facts: ReadonlyMap<FoundChange, ChangeFacts>): Map<string, Whose> {
  const answers = new Map(Array.from(facts, ([{ path }, known]) => [path, whose(known)]));
  // Merely opening a database makes and removes its companions. Only a write to the log changes what it holds.
  const ofLogs = new Map<string, Whose | undefined>();
  for (const [{ path, after }, { isNamed }] of facts)
    if (isNamed && after !== undefined && path.endsWith("-wal")) ofLogs.set(mainFileOf(path), answers.get(path));
  for (const [{ path, database }, { isAimedAt }] of facts) {
    if (database === undefined || mainFileOf(path) === path || isAimedAt || answers.get(path) === "foreign") continue;
    answers.set(path, answers.get(mainFileOf(path)) ?? ofLogs.get(mainFileOf(path)) ?? "live");
  }
  const news = [...facts.keys()].filter(({ before }) => before === undefined);
  const holders = withAncestors(news.flatMap(({ path }) => (answers.get(path) === "agent" ? path : [])));
  for (const { path, after } of news) {
    if (after?.kind === "directory" && holders.has(path) && answers.get(path) !== "foreign") answers.set(path, "agent");
  }
  return answers;
}

export function attribute(facts: ReadonlyMap<FoundChange, ChangeFacts>, evidence: Evidence): Array<PathChange> {
  const differences = [...facts.keys()];
  const answers = answersOf(facts);
  const isUnseen = cameUnseen(differences, evidence);
  const isStaying = below(stayingMoves(differences, evidence.moves, isUnseen));
  const holdOf = (change: FoundChange): Hold | undefined => {
    const answer = answers.get(change.path);
    if (answer !== "foreign" && isStaying(change.path)) return "moved";
    if (answer !== "agent") return answer;
    return isUnseen(change) ? "only-copy" : undefined;
  };
  return Array.from(facts, ([difference, { isIgnored, isAimedAt }]): PathChange => {
    const { path, before, after, database, hasGrown = false } = difference;
    const ignored = (isIgnored && (!isAimedAt || hasGrown || database !== undefined)) || undefined;
    const change = { path, before, after, hold: holdOf(difference), ignored, database };
    const copy = before?.kind === "uncaptured" ? before.copy : undefined;
    return copy === undefined ? change : { ...change, before: copy, stale: true };
  });
}
