// From what the user asked for to the runs, or the earlier undo, that an undo takes back.
import * as Result from "effect/Result";
import {
  type Conversation,
  holds,
  isDelegated,
  isPartial,
  lookUp,
  type NamedEntries,
  nameOfAll,
  numberedIds,
  subjectOf,
  timeline,
  undosIn,
  WHOLE_PROJECT,
} from "../conversation.ts";
import type { LinesRequest } from "../review/lines.ts";
import type { MergeSide } from "./merge.ts";
import type { History, RecordedRun, RecordedUndo } from "../store/history.ts";
import { type BranchSwitch, runsToFollow } from "./moves.ts";
import { within } from "./named-paths.ts";
import type { UndoRequest } from "./request.ts";
import type { Taken } from "./taken.ts";
import { mayBeAgents } from "../entry.ts";
import { hasGitStanding } from "./standing.ts";
import { makesCheckpoint } from "../record/worth.ts";
import type { CommandNames } from "../../host/command-names.ts";
import { oneLine } from "../../text/text.ts";
import { commandCaption } from "../record/rescue.ts";

/** What a report calls an undo: "undo checkpoint 2", "restore the files". */
export interface Task {
  readonly verb: "undo" | "redo" | "restore" | "reverse";
  readonly what: string;
}

export interface Selection extends NamedEntries, Task {
  /** What the user types after `/undo` to select the same again. */
  readonly target?: string | undefined;
  /** `what` says already that only part of a checkpoint is meant. */
  readonly isPart?: boolean | undefined;
  /** Runs that a move took back, and that now come back. Oldest first. */
  readonly brought?: ReadonlyArray<RecordedRun> | undefined;
}

/** What the user typed, or a move in the conversation that the files are to follow. */
export interface UndoWish extends UndoRequest {
  readonly move?: BranchSwitch | undefined;
  /** The host will take the conversation back too. */
  readonly rewind?: boolean | undefined;
  /** Only these lines. `paths` names their file. */
  readonly lines?: LinesRequest | undefined;
  /** Who wins the conflict at each of these paths. */
  readonly sides?: ReadonlyMap<string, MergeSide> | undefined;
  /** The user is in the browser, so the outcome has both sides of each conflict, and names no command to type. */
  readonly isGuided?: boolean | undefined;
  /** A program wants only the plan. A run with nothing to take back is then not noted as reported. */
  readonly isDryRun?: boolean | undefined;
}

export interface HistoryInView {
  readonly history: History;
  readonly taken: Taken;
  readonly conversation: Conversation;
}

/** The conversation's runs after this one, checkpoints or not, oldest first. */
function runsAfter({ history, conversation }: HistoryInView, first: RecordedRun): Array<RecordedRun> {
  const isOurs = holds(conversation);
  return [...history.runs.values(), ...history.quietRuns.values()]
    .filter((run) => run.at > first.at && isOurs(run.id) && !isDelegated(history, run))
    .sort((a, b) => a.at - b.at);
}

/** The selected runs, and those that follow in the conversation, checkpoints or not. */
export function runsSince({ entries }: Selection, { runs }: Conversation): Array<string> {
  const ids = entries.map(({ id }) => id);
  const first = runs.indexOf(ids[0] ?? "");
  return first < 0 ? ids : runs.slice(first);
}

/**
 * The selected runs, and the runs that changed no file up to the next that did and stands. "Commit it" is often a
 * prompt of its own, and git can go back only in order.
 */
export function withQuietRuns(known: HistoryInView, { entries }: Selection): Array<RecordedRun> {
  const selected = entries.filter((entry) => entry._tag === "Run");
  const [first, last] = [selected[0], selected.at(-1)];
  if (first === undefined || last === undefined) return [];
  const later = runsAfter(known, first);
  const next = later.find(
    (run) => run.at > last.at && makesCheckpoint(run.changes) && known.taken.statusOf(run) !== "undone",
  );
  const between = later.filter((run) => run.at < (next?.at ?? Infinity) && !makesCheckpoint(run.changes));
  return [...new Set([...selected, ...between])].sort((a, b) => a.at - b.at);
}

/** The later prompts that a bare `/undo` goes past: they changed no file, or have nothing more to give. */
export function promptsPassedOver(known: HistoryInView, { entries: [first] }: Selection): Array<string> {
  if (first?._tag !== "Run") return [];
  const { taken, conversation } = known;
  const later =
    conversation.promptsAfter?.(first.id) ??
    runsAfter(known, first).map(({ id, prompt }) => ({ text: prompt, run: id }));
  // The user knows of a prompt that they have undone.
  return later.flatMap(({ text, run = "" }) => (taken.wasTakenWhole(run) ? [] : text));
}

/** The latest undo of runs that is not reversed. The reversal of an undo is a redo, and so is not among them. */
export function latestUndo(
  { history, taken, conversation }: HistoryInView,
  barren: ReadonlySet<string> = new Set(),
): RecordedUndo | undefined {
  return undosIn(history, conversation).findLast(
    (undo) =>
      undo.takes.some(({ id }) => history.runs.has(id) || history.quietRuns.has(id)) &&
      taken.statusOf(undo) !== "undone" &&
      !barren.has(undo.id),
  );
}

/**
 * After a rewind an undo's runs have no numbers any more. The journal has no field for their name then, so it is read
 * from the caption that `recordedAs` stored, such as "undo of checkpoint 2".
 */
function nameOfUndone({ history, conversation }: HistoryInView, undo: RecordedUndo): string {
  const name = conversation.undos?.includes(undo.id) === true ? /^undo of (.+)/.exec(undo.what)?.[1] : undefined;
  return name ?? subjectOf(history, conversation, undo);
}

function selectRedo(known: HistoryInView, barren: ReadonlySet<string>): Result.Result<Selection, string> {
  const undo = latestUndo(known, barren);
  if (undo === undefined) return Result.fail("Nothing to redo: no undo is left to reverse.");
  return Result.succeed(
    undo.takes.some(({ back }) => back === true)
      ? { verb: "reverse", what: "the last restoring of the files", entries: [undo] }
      : { verb: "redo", what: nameOfUndone(known, undo), isPart: isPartial(undo), entries: [undo] },
  );
}

function selectLatest(
  { history, taken, conversation }: HistoryInView,
  { paths, all, git }: UndoRequest,
  barren: ReadonlySet<string>,
  commands: CommandNames,
): Result.Result<Selection, string> {
  const hasPathsLeft = (run: RecordedRun, named: ReadonlyArray<string>): boolean =>
    within(run.changes, named).some(
      (change) => !taken.has(run.id, change.path) && (mayBeAgents(change) || named.includes(change.path)),
    );
  const stands = (run: RecordedRun): boolean => {
    if (barren.has(run.id)) return false;
    const isStanding = taken.statusOf(run) !== "undone";
    if (paths === undefined) return isStanding || (git === true && hasGitStanding(run, taken));
    return hasPathsLeft(run, paths) || (isStanding && (all === true || run.unended.length > 0));
  };
  const checkpoints = timeline(history, conversation);
  const latest = checkpoints.findLast(({ run }) => stands(run));
  // A run that changed only live data or its own output is no checkpoint, but naming the path takes that back too.
  const isOurs = holds(conversation);
  const quiet = [...(paths === undefined ? [] : history.quietRuns.values())].findLast(
    (run) => run.at > (latest?.run.at ?? 0) && isOurs(run.id) && stands(run),
  );
  if (quiet !== undefined)
    return Result.succeed({ verb: "undo", what: `checkpoint ${quiet.id}`, target: quiet.id, entries: [quiet] });
  if (latest !== undefined) {
    const isFollowed =
      latest.isNumbered && checkpoints.some(({ run }) => run.at > latest.run.at && taken.statusOf(run) !== "undone");
    const target = isFollowed ? `${latest.name} --only` : latest.name;
    return Result.succeed({ verb: "undo", what: `checkpoint ${latest.name}`, target, entries: [latest.run] });
  }
  if (checkpoints.length + numberedIds(history, conversation).length === 0) {
    if (conversation.left === "all") return Result.fail("Nothing to undo: this project has no checkpoint.");
    const earlier = timeline(history, WHOLE_PROJECT).findLast(({ run }) => taken.statusOf(run) !== "undone")?.run;
    const pointer =
      earlier &&
      ` The latest of an earlier conversation is "${oneLine(commandCaption(earlier.prompt, 40))}". ${commands.undo} ${earlier.id} takes that back, and ${commands.allCheckpoints} lists the others.`;
    return Result.fail(`Nothing to undo: this conversation has no checkpoint.${pointer ?? ""}`);
  }
  return Result.fail(`Nothing to undo: no checkpoint ${paths ? "that changed these paths " : ""}is left standing.`);
}

/** Going back to before a numbered run takes back all that came later, on whatever branch. */
function withLater({ history, taken, conversation }: HistoryInView, named: NamedEntries): NamedEntries {
  const checkpoints = timeline(history, conversation);
  const place = checkpoints.findIndex(({ run, isNumbered }) => isNumbered && run === named.entries[0]);
  if (place < 0) return named;
  const meant = checkpoints.slice(place);
  const names = meant.filter(({ run }, index) => index === 0 || taken.statusOf(run) !== "undone");
  return { what: nameOfAll(names.map(({ name }) => name)), entries: meant.map(({ run }) => run) };
}

/**
 * What a request selects, or why there is nothing to do. Its `paths` are absolute. `barren` lists the entries that were
 * already reported as having nothing to take back, and a request without a target skips them.
 */
export function select(
  known: HistoryInView,
  asked: UndoWish,
  barren: ReadonlySet<string>,
  commands: CommandNames,
): Result.Result<Selection, string> {
  const { history, taken, conversation } = known;
  const { target, move } = asked;
  if (move !== undefined) {
    const { left, entered } = runsToFollow(history, taken, conversation, move);
    if (left.length + entered.length === 0) return Result.fail("The files are the same here.");
    return Result.succeed({ verb: "restore", what: "the files", entries: left, brought: entered });
  }
  if (asked.redo === true) return selectRedo(known, barren);
  if (target === undefined) return selectLatest(known, asked, barren, commands);
  const isAlone = asked.only === true || target.includes("..");
  return Result.map(lookUp(history, conversation, target, commands), (named) => ({
    verb: "undo",
    target: asked.only === true ? `${target} --only` : target,
    ...(isAlone ? named : withLater(known, named)),
  }));
}
