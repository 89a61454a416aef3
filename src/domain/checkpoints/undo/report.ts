// What the user and the model are told of an undo.
import { counted, insideTag, oneLine, someOf } from "../../text/text.ts";
import type { Change } from "../entry.ts";
import { repositoryDataAt } from "../not-ours.ts";
import type { History } from "../store/history.ts";
import type { Plan, Remark, Restoration } from "./plan.ts";
import type { Task } from "./select.ts";

export type Show = (path: string) => string;

/** A task, with how its host shows a path. */
export interface Wording extends Task {
  readonly show: Show;
}

const MOST_REPORTED = 200;
const MOST_IN_NOTE = 50;

const VERBS = {
  restore: ["restore", "restored"],
  remove: ["remove", "removed"],
  merge: ["merge", "merged"],
  overwrite: ["overwrite", "overwrote"],
} as const;

const TASKS = {
  undo: { title: "Undo", doing: "undoing", did: "Undid", done: "undone" },
  redo: { title: "Redo", doing: "redoing", did: "Redid", done: "redone" },
  restore: { title: "Restore", doing: "restoring", did: "Restored", done: "restored" },
  reverse: { title: "Reverse", doing: "reversing", did: "Reversed", done: "reversed" },
} as const;

const row = (verb: string, text: string): string => `  ${verb.padEnd(9)} ${text}`;
const verbOf = ({ how, after }: Restoration): keyof typeof VERBS => how ?? (after === undefined ? "remove" : "restore");

function bounded(rows: ReadonlyArray<string>): Array<string> {
  const hidden = rows.length - MOST_REPORTED;
  return hidden > 0 ? [...rows.slice(0, MOST_REPORTED), `  and ${hidden} more`] : [...rows];
}

/**
 * Leaves out paths from the end, where the least weighty are, until a report takes at most `most` lines of a screen.
 * `heightOf` says how many one of its own lines takes.
 */
export function fitted(lines: ReadonlyArray<string>, most: number, heightOf: (line: string) => number): Array<string> {
  const isPath = (line: string): boolean => line.startsWith("  ") && !line.startsWith("  git ");
  let excess = lines.reduce((sum, line) => sum + heightOf(line), 0) - most;
  const end = lines.findLastIndex(isPath) + 1;
  const first = lines.findIndex(isPath);
  let start = end;
  // One more line goes, to make room for the count.
  if (excess > 0)
    while (excess >= 0 && start > first + 1 && isPath(lines[start - 1] ?? "")) excess -= heightOf(lines[--start] ?? "");
  if (start === end) return [...lines];
  const hidden = lines
    .slice(start, end)
    .reduce((sum, line) => sum + Number(/^ {2}and (\d+) more$/.exec(line)?.[1] ?? 1), 0);
  return [...lines.slice(0, start), `  and ${hidden} more`, ...lines.slice(end)];
}

/** A repository's own data goes back as one thing. */
function worthNaming<C extends Change>(changes: ReadonlyArray<C>): Array<C> {
  return changes.filter(({ path }) => (repositoryDataAt(path) ?? path) === path);
}

/** The files among them, or the folders where there are only folders. */
export function filesIn<C extends Change>(changes: ReadonlyArray<C>): Array<C> {
  const named = worthNaming(changes);
  const files = named.filter(({ before, after }) =>
    [before, after].some((entry) => entry && entry.kind !== "directory"),
  );
  return files.length > 0 ? files : named;
}

/** Those that need a second look come first, so that no cut hides them. */
function changeRows(changes: ReadonlyArray<Restoration>, tense: 0 | 1, show: Show): Array<string> {
  const weight = ({ how, isStale }: Restoration): number => Number(how === "overwrite" || isStale === true);
  return worthNaming(changes)
    .sort((a, b) => weight(b) - weight(a))
    .map((change) => {
      const { path, before, after, isStale } = change;
      const name = show(path) + ((after ?? before)?.kind === "directory" ? "/" : "");
      const text = isStale === true ? `${name} (from a copy older than the run, as it keeps changing)` : name;
      return row(VERBS[verbOf(change)][tense], text);
    });
}

function remarkRows(verb: string, remarks: ReadonlyArray<Remark>, show: Show): Array<string> {
  return bounded(
    remarks.map(({ path, why, isGone }) => row(isGone === true ? "missing" : verb, `${show(path)} (${why})`)),
  );
}

export function titleOf({ verb, what }: Task): string {
  return `${TASKS[verb].title} ${what}?`;
}

export function previewLines(plan: Plan, show: Show): Array<string> {
  const byVerb = Map.groupBy(filesIn(plan.changes), verbOf);
  const counts = Array.from(byVerb, ([verb, { length }]) => `${length} to ${verb}`);
  if (plan.kept.length > 0) counts.push(`${plan.kept.length} to keep`);
  return [
    `${counts.join(", ")}:`,
    ...remarkRows("keep", plan.kept, show),
    ...bounded(changeRows(plan.changes, 0, show)),
  ];
}

export function previewOnlyLines({ verb, what }: Task, preview: ReadonlyArray<string>): Array<string> {
  return [`A preview of ${TASKS[verb].doing} ${what}.`, ...preview, "Add --yes to do it."];
}

export function barrenLines({ verb, what, show }: Wording, plan: Plan): Array<string> {
  const same = verb === "undo" ? "its files are as they were before it" : "the files are like that already";
  const why = plan.kept.length === 0 ? same : "none of its changes can go back";
  return [
    `No file was changed. Nothing of ${what} is ${TASKS[verb].done}: ${why}.`,
    ...remarkRows("kept", plan.kept, show),
  ];
}

export function cannot({ verb, what }: Task, why: string): string {
  return `Cannot ${verb} ${what}: ${why}`;
}

export function cannotSaveLines(task: Task, cause: string | undefined): Array<string> {
  return [cannot(task, "what it would overwrite cannot be saved first."), oneLine(cause ?? ""), "Nothing was changed."];
}

export function movedProjectLines(task: Task, root: string): Array<string> {
  return [
    cannot(task, `the project is no longer at ${oneLine(root)}. Nothing was changed.`),
    "If it was moved, move it back, and undo there.",
  ];
}

export function conflictLines(wording: Wording, plan: Plan): Array<string> {
  return [
    cannot(wording, `${counted(plan.conflicts.length, "conflict")}. Nothing was changed.`),
    ...remarkRows("conflict", plan.conflicts, wording.show),
    ...(wording.verb === "restore"
      ? ["With --force, the command below overwrites them; what is there now is saved first."]
      : ["Add --force to overwrite them; what is there now is saved first.", "Or name the other paths after --."]),
  ];
}

export function obstacleLines({ verb, what, show }: Wording, obstacles: ReadonlyArray<Remark>): Array<string> {
  return [
    `Cannot ${verb} ${what}. Nothing was changed.`,
    ...remarkRows("problem", obstacles, show),
    "Mend these, or name the other paths after --. --force does not help.",
  ];
}

/** `isRedoable` says that a redo would reverse it, as it does the undo of runs. */
export function doneLines(
  { verb, what, show }: Wording,
  plan: Plan,
  { savedAs, isRedoable }: { readonly savedAs: string; readonly isRedoable: boolean },
): Array<string> {
  const but = plan.kept.length === 0 ? "" : `, but for ${counted(plan.kept.length, "path")}`;
  return [
    `${TASKS[verb].did} ${what}${but}.`,
    ...remarkRows("kept", plan.kept, show),
    ...bounded(changeRows(plan.changes, 1, show)),
    `${isRedoable ? "/redo or " : ""}/undo ${savedAs} reverses this.`,
  ];
}

export function unfinishedLines(
  { verb, what }: Wording,
  cause: string,
  left: ReadonlyArray<string>,
  savedAs: string,
): Array<string> {
  return [
    `The ${verb === "undo" ? verb : TASKS[verb].doing} of ${what} did not finish: ${oneLine(cause)}`,
    ...(left.length === 0 ? [] : [`Not restored: ${someOf(left, MOST_REPORTED)}`]),
    `Run it again to finish it, or /undo ${savedAs} to go back.`,
  ];
}

/** What the list of `pre-undo` entries says of it. */
export function recordedAs({ verb, what }: Task): string {
  if (verb === "restore") return "a move in the conversation";
  return `${verb === "reverse" ? "reversal" : verb} of ${what}`;
}

export function headLine(then: string | undefined, now: string): string {
  const isSameBranch = then?.split(" ")[1] === now.split(" ")[1];
  const nameOf = (head: string): string => {
    const [commit = "", branch] = head.split(" ");
    return commit.slice(0, 8) + (isSameBranch || branch === undefined ? "" : ` (${oneLine(branch)})`);
  };
  return `HEAD has moved since, from ${then === undefined ? "no commit" : nameOf(then)} to ${nameOf(now)}. Undo never moves it.`;
}

/** `runs` are those that the user may believe to be taken back. */
export function blindLines({ blind }: History, runs: ReadonlyArray<string>): Array<string> {
  return runs.some((id) => blind.has(id)) ? ["What shell commands changed was not captured, and stays."] : [];
}

export function troubleLines({ isDamaged }: History, trouble: string | undefined, isOn: boolean = true): Array<string> {
  return [
    ...(isOn ? [] : ["Checkpoints are off, so new changes are not recorded. /guard on checkpoints resumes them."]),
    ...(trouble === undefined ? [] : [`Some changes could not be saved: ${trouble}`]),
    ...(isDamaged ? ["Part of a journal is damaged, so a checkpoint may be missing."] : []),
  ];
}

/** Nothing if no file changed. */
export function noteForModel({ verb, what }: Task, changes: ReadonlyArray<Change>, show: Show): string | undefined {
  if (changes.length === 0) return undefined;
  const paths = [...new Set(filesIn(changes).map(({ path }) => path))].map(show);
  const named = insideTag(someOf(paths, MOST_IN_NOTE));
  const undone = verb === "redo" ? `their undo of ${what}` : what;
  return `edit-guard: The user undid ${undone}. These paths changed, so read them again before you rely on them: ${named}`;
}
