// What the user and the model are told of an undo.
import { counted, insideTag, oneLine, someOf } from "../../text/text.ts";
import type { Change } from "../entry.ts";
import type { History } from "../store/history.ts";
import { repositoryDataAt } from "../not-ours.ts";
import type { Plan, Remark, Restoration } from "./plan.ts";

export type Show = (path: string) => string;

const MOST_REPORTED = 200;
const MOST_IN_NOTE = 50;

const VERBS = {
  restore: ["restore", "restored"],
  remove: ["remove", "removed"],
  merge: ["merge", "merged"],
  overwrite: ["overwrite", "overwrote"],
} as const;

const row = (verb: string, text: string): string => `  ${verb.padEnd(9)} ${text}`;

/** A repository's own data goes back as one thing. */
function worthNaming<C extends Change>(changes: ReadonlyArray<C>): Array<C> {
  return changes.filter(({ path }) => (repositoryDataAt(path) ?? path) === path);
}

function changeRows(changes: ReadonlyArray<Restoration>, tense: 0 | 1, show: Show): Array<string> {
  return changes.map(({ path, before, after, how, isStale }) => {
    const verb = VERBS[how ?? (after === undefined ? "remove" : "restore")][tense];
    const name = show(path) + ((after ?? before)?.kind === "directory" ? "/" : "");
    return row(verb, isStale === true ? `${name} (from a copy older than the run, as it keeps changing)` : name);
  });
}

function remarkRows(verb: string, remarks: ReadonlyArray<Remark>, show: Show): Array<string> {
  return remarks.map(({ path, why, isGone }) => row(isGone === true ? "missing" : verb, `${show(path)} (${why})`));
}

export function previewLines(plan: Plan, show: Show): Array<string> {
  return [...changeRows(worthNaming(plan.changes), 0, show), ...remarkRows("keep", plan.kept, show)];
}

export function barrenLines(what: string, plan: Plan, show: Show): Array<string> {
  const why = plan.kept.length === 0 ? "its files are as they were before it" : "none of its changes can go back";
  return [`No file was changed. Nothing of ${what} is undone: ${why}.`, ...remarkRows("kept", plan.kept, show)];
}

export function cannotSaveLines(what: string, cause: string | undefined): Array<string> {
  return [
    `Cannot undo ${what}: what it would overwrite cannot be saved first.`,
    oneLine(cause ?? ""),
    "Nothing was changed.",
  ];
}

export function movedProjectLines(what: string, root: string): Array<string> {
  return [
    `Cannot undo ${what}: the project is no longer at ${oneLine(root)}. Nothing was changed.`,
    "If it was moved, move it back, and undo there.",
  ];
}

export function conflictLines(what: string, plan: Plan, show: Show): Array<string> {
  return [
    `Cannot undo ${what}: ${counted(plan.conflicts.length, "conflict")}. Nothing was changed.`,
    ...remarkRows("conflict", plan.conflicts, show),
    "Add --force to overwrite them; what is there now is saved first.",
    "Or name the other paths after --.",
  ];
}

export function obstacleLines(what: string, obstacles: ReadonlyArray<Remark>, show: Show): Array<string> {
  return [
    `Cannot undo ${what}. Nothing was changed.`,
    ...remarkRows("problem", obstacles, show),
    "Mend these, or name the other paths after --. --force does not help.",
  ];
}

export function doneLines(what: string, plan: Plan, savedAs: string, show: Show): Array<string> {
  const named = worthNaming(plan.changes);
  const listed = named.filter(({ isStale }, index) => index < MOST_REPORTED || isStale === true);
  const hidden = named.length - listed.length;
  const but = plan.kept.length === 0 ? "" : `, but for ${counted(plan.kept.length, "path")}`;
  return [
    `Undid ${what}${but}.`,
    ...changeRows(listed, 1, show),
    ...(hidden > 0 ? [`  and ${hidden} more`] : []),
    ...remarkRows("kept", plan.kept, show),
    `/undo ${savedAs} reverses this.`,
  ];
}

export function unfinishedLines(
  what: string,
  cause: string,
  left: ReadonlyArray<string>,
  savedAs: string,
): Array<string> {
  return [
    `The undo of ${what} did not finish: ${oneLine(cause)}`,
    ...(left.length === 0 ? [] : [`Not restored: ${someOf(left, MOST_REPORTED)}`]),
    `Run it again to finish it, or /undo ${savedAs} to go back.`,
  ];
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
    ...(isOn ? [] : ["Checkpoints are off, so new changes are not recorded. /guard on snapshots resumes them."]),
    ...(trouble === undefined ? [] : [`Some changes could not be saved: ${trouble}`]),
    ...(isDamaged ? ["Part of a journal is damaged, so a checkpoint may be missing."] : []),
  ];
}

/** Nothing if no file changed. */
export function noteForModel(what: string, changes: ReadonlyArray<Change>, show: Show): string | undefined {
  if (changes.length === 0) return undefined;
  const files = worthNaming(changes).filter(({ before, after }) =>
    [before, after].some((entry) => entry && entry.kind !== "directory"),
  );
  const paths = [...new Set((files.length > 0 ? files : changes).map(({ path }) => path))].map(show);
  const named = insideTag(someOf(paths, MOST_IN_NOTE));
  return `edit-guard: The user undid ${what}. These paths changed, so read them again before you rely on them: ${named}`;
}
