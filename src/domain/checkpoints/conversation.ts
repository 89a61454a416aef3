// Which checkpoints and undos are a conversation's, and what the user calls them.
import * as Result from "effect/Result";
import { oneLine } from "../text/text.ts";
import type { History, RecordedRun, RecordedUndo, HistoryEntry } from "./store/history.ts";
import { GIT_PATH } from "./git/state.ts";
import type { CommandNames } from "../host/command-names.ts";

/** What a host knows of a conversation, by the ids that it has kept. */
export interface Conversation {
  /** Oldest first. Those that are checkpoints are numbered. */
  readonly runs: ReadonlyArray<string>;
  /** The runs that it has left behind on other branches. Outside any conversation, all of the project's count. */
  readonly left?: ReadonlyArray<string> | "all" | undefined;
  /** The undos that were made in it. */
  readonly undos?: ReadonlyArray<string> | undefined;
  /** It is no older than this, so older journals say nothing of it. */
  readonly since?: number | undefined;
  /** The prompts that came after a run's, oldest first. Without it, only those that led to a recorded call are known. */
  readonly promptsAfter?: ((run: string) => ReadonlyArray<LaterPrompt>) | undefined;
}

export interface LaterPrompt {
  readonly text: string;
  readonly run: string | undefined;
}

export const WHOLE_PROJECT: Conversation = { runs: [], left: "all" };

export interface Checkpoint {
  /** Its number, or else its id. */
  readonly name: string;
  readonly isNumbered: boolean;
  readonly run: RecordedRun;
}

export interface NamedEntries {
  /** `checkpoint 2`, `checkpoints 2 to 4` or `pre-undo-1`. */
  readonly what: string;
  /** Oldest first. */
  readonly entries: ReadonlyArray<HistoryEntry>;
}

/** The ids that have a number, in its order. One that is pruned keeps its number. */
export function numberedIds(history: History, { runs }: Conversation): Array<string> {
  return [...new Set(runs)].filter((id) => history.runs.has(id) || history.dropped.has(id));
}

export function holds({ runs, left = [] }: Conversation): (run: string) => boolean {
  const ids = new Set([...runs, ...(left === "all" ? [] : left)]);
  return (run) => left === "all" || ids.has(run);
}

/** A subagent's run is shown as part of the run that it worked for. */
export function isDelegated(history: History, { employer = "" }: RecordedRun): boolean {
  return history.runs.has(employer);
}

/** The conversation's checkpoints, oldest first. Those that it left behind stand among them by their time. */
export function timeline(history: History, conversation: Conversation): Array<Checkpoint> {
  const ids = numberedIds(history, conversation);
  const isOurs = holds(conversation);
  const onBranch = new Set(ids);
  const left = [...history.runs.values()]
    .filter((run) => isOurs(run.id) && !onBranch.has(run.id) && !isDelegated(history, run))
    .map((run): Checkpoint => ({ name: run.id, isNumbered: false, run }));
  const found: Array<Checkpoint> = [];
  let placed = 0;
  for (const [index, id] of ids.entries()) {
    const run = history.runs.get(id);
    if (run === undefined) continue;
    for (let other; (other = left[placed]) !== undefined && other.run.at < run.at; placed++) found.push(other);
    found.push({ name: String(index + 1), isNumbered: true, run });
  }
  return found.concat(left.slice(placed));
}

/** Those made in the conversation, and those of its runs wherever they were made. Oldest first. */
export function undosIn(history: History, conversation: Conversation): Array<RecordedUndo> {
  const isOurs = holds(conversation);
  const found = new Map<string, RecordedUndo>();
  const madeHere = new Set(conversation.undos);
  for (const undo of history.undos.values()) {
    const belongs = madeHere.has(undo.id) || undo.takes.some(({ id }) => isOurs(id) || found.has(id));
    if (belongs && undo.number !== undefined) found.set(undo.id, undo);
  }
  return [...found.values()];
}

export function nameOfAll(names: ReadonlyArray<string>): string {
  return names.length > 1 ? `checkpoints ${names[0]} to ${names.at(-1)}` : `checkpoint ${names[0]}`;
}

/** The git commands of later runs may have gone back with an undo, and are left out here. */
const takesOfFiles = ({ takes }: RecordedUndo): RecordedUndo["takes"] =>
  takes.filter(({ paths }) => paths?.[0] !== GIT_PATH);

/** Whether the user named paths or lines for this undo. */
export function isPartial(undo: RecordedUndo): boolean {
  return takesOfFiles(undo).some(({ paths }) => paths !== undefined);
}

/** What an undo took back or brought back, as this conversation calls it. */
export function subjectOf(history: History, conversation: Conversation, undo: RecordedUndo): string {
  const takes = takesOfFiles(undo);
  const numbers = new Map(numberedIds(history, conversation).map((id, index) => [id, String(index + 1)]));
  const [first] = takes;
  const reversed = first && history.undos.get(first.id);
  const whole =
    reversed === undefined ? nameOfAll(takes.map(({ id }) => numbers.get(id) ?? id)) : `pre-undo-${reversed.number}`;
  return isPartial(undo) ? `part of ${whole}` : whole;
}

function lookUpOne(
  history: History,
  conversation: Conversation,
  name: string,
  { checkpoints }: CommandNames,
): Result.Result<{ readonly entry: HistoryEntry; readonly what: string }, string> {
  const ids = numberedIds(history, conversation);
  const id = (/^[1-9]\d*$/.test(name) ? ids[Number(name) - 1] : undefined) ?? name;
  const run = history.runs.get(id) ?? history.quietRuns.get(id);
  if (run !== undefined) return Result.succeed({ entry: run, what: `checkpoint ${ids.indexOf(id) + 1 || id}` });
  const undo = [...history.undos.values()].find(({ number }) => number !== undefined && `pre-undo-${number}` === name);
  if (undo !== undefined) return Result.succeed({ entry: undo, what: name });
  if (conversation.left === "all" && /^\d+$/.test(name))
    return Result.fail(
      `A number such as ${name} counts within one conversation. Here, name a checkpoint by its id, as ${checkpoints} lists it, or give none for the latest.`,
    );
  return Result.fail(
    history.dropped.has(id)
      ? `Checkpoint ${name} is gone: it was pruned for its age or for room.`
      : `There is no checkpoint ${oneLine(name)}. ${checkpoints} lists them.`,
  );
}

/** What a number, an id, `pre-undo-<k>` or a range such as `2..4` names. */
export function lookUp(
  history: History,
  conversation: Conversation,
  name: string,
  commands: CommandNames,
): Result.Result<NamedEntries, string> {
  const ends = Result.all(name.split("..").map((end) => lookUpOne(history, conversation, end, commands)));
  return Result.flatMap(ends, ([first, last = first]) => {
    if (first !== undefined && first.entry === last?.entry)
      return Result.succeed({ what: first.what, entries: [first.entry] });
    const all = timeline(history, conversation);
    const places = [first, last].map((end) => all.findIndex(({ run }) => run === end?.entry));
    if (places.includes(-1)) return Result.fail(`${oneLine(name)} is not a range of this conversation's checkpoints.`);
    const range = all.slice(Math.min(...places), Math.max(...places) + 1);
    const isNumbers = range[0]?.isNumbered === true && range.at(-1)?.isNumbered === true;
    const meant = range.filter(({ isNumbered }) => isNumbered || !isNumbers);
    return Result.succeed({ what: nameOfAll(meant.map((one) => one.name)), entries: meant.map(({ run }) => run) });
  });
}
