// What the user and the model are told of an undo.
import { counted, insideTag, oneLine, someOf } from "../../text/text.ts";
import type { PathChange } from "../entry.ts";
import { isRepositoryData, repositoryDataAt } from "../not-ours.ts";
import type { History, RecordedRun, RecordedUndo } from "../store/history.ts";
import type { Plan, Remark, Restoration } from "./plan.ts";
import type { Task } from "./select.ts";
import { quoteWord } from "../../commands/words.ts";
import type { GitPlan } from "../git/plan.ts";
import { moveRows } from "../git/report.ts";
import type { GitMove } from "../git/state.ts";
import { NEW_REPOSITORY } from "./together.ts";
import type { CommandNames } from "../../host/command-names.ts";
import type { Show } from "../../paths/paths.ts";
import { commandCaption } from "../record/rescue.ts";

/** A task, with how its host shows a path and names a command. */
export interface Wording extends Task {
  readonly show: Show;
  readonly commands: CommandNames;
  /** What the user types after `/undo` to select the same runs again. */
  readonly target?: string | undefined;
  /** No command can be typed where this is shown. */
  readonly isGuided?: boolean | undefined;
}

/** The plan for the files, and with `--git` those for the repositories. */
export interface WholePlan extends Plan {
  readonly git: ReadonlyArray<GitPlan>;
}

const MOST_REPORTED = 200;
const MOST_IN_NOTE = 50;
/** How many paths are listed of those that are kept for the same reason, such as a build's output. */
const MOST_ALIKE = 8;
const MOST_PROMPTS = 3;

const VERBS = {
  restore: ["restore", "restored"],
  remove: ["remove", "removed"],
  merge: ["merge", "merged"],
  overwrite: ["overwrite", "overwrote"],
  salvage: ["salvage", "salvaged"],
} as const;

const TASKS = {
  undo: { title: "Undo", doing: "undoing", did: "Undid", done: "undone" },
  redo: { title: "Redo", doing: "redoing", did: "Redid", done: "redone" },
  restore: { title: "Restore", doing: "restoring", did: "Restored", done: "restored" },
  reverse: { title: "Reverse", doing: "reversing", did: "Reversed", done: "reversed" },
} as const;

const row = (verb: string, text: string): string => `  ${verb.padEnd(9)} ${text}`;

export function verbOf({ how, before, after }: Restoration): keyof typeof VERBS {
  if (after?.kind === "file" && after.unsound && !(before?.kind === "file" && before.id === after.id)) return "salvage";
  return how ?? (after === undefined ? "remove" : "restore");
}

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

/** Leaves out the files inside a `.git` that goes back as a whole. */
function worthNaming<C extends PathChange>(changes: ReadonlyArray<C>): Array<C> {
  const whole = new Set(changes.map(({ path }) => path).filter(isRepositoryData));
  return changes.filter(({ path }) => whole.has(path) || !whole.has(repositoryDataAt(path) ?? path));
}

/** The files among them, or the folders where there are only folders. */
export function filesIn<C extends PathChange>(changes: ReadonlyArray<C>): Array<C> {
  const named = worthNaming(changes);
  const files = named.filter(({ before, after }) =>
    [before, after].some((entry) => entry && entry.kind !== "directory"),
  );
  return files.length > 0 ? files : named;
}

function cautionOf(change: Restoration): string | undefined {
  if (verbOf(change) === "salvage") return "from an unsound copy: it kept changing while it was saved, so check it";
  return change.isStale === true ? "from an older copy, as it keeps changing" : undefined;
}

/** The changes that need a second look come first, so that no cut hides them. */
function changeRows(changes: ReadonlyArray<Restoration>, tense: 0 | 1, show: Show): Array<string> {
  const weight = (change: Restoration): number => Number(cautionOf(change) !== undefined || change.how === "overwrite");
  return worthNaming(changes)
    .sort((a, b) => weight(b) - weight(a))
    .map((change) => {
      const { path, before, after } = change;
      const name = show(path) + ((after ?? before)?.kind === "directory" ? "/" : "");
      const caution = cautionOf(change);
      return row(VERBS[verbOf(change)][tense], caution === undefined ? name : `${name} (${caution})`);
    });
}

function remarkRows(verb: string, remarks: ReadonlyArray<Remark>, show: Show): Array<string> {
  return bounded(
    remarks.map(({ path, why, isGone }) => row(isGone === true ? "missing" : verb, `${show(path)} (${why})`)),
  );
}

/** The unsure paths stand apart, under the command that was running. */
function keptRows(verb: string, kept: ReadonlyArray<Remark>, show: Show): Array<string> {
  const sure = Map.groupBy(
    kept.filter(({ during }) => during === undefined),
    ({ why }) => why,
  );
  return [...sure].flatMap(([why, alike]) => {
    const shown = alike.length > MOST_ALIKE + 1 ? alike.slice(0, MOST_ALIKE) : alike;
    const rest = shown === alike ? [] : [row(verb, `${counted(alike.length - shown.length, "more path")} (${why})`)];
    return [...remarkRows(verb, shown, show), ...rest];
  });
}

function unsureLines({ show, target, commands }: Wording, kept: ReadonlyArray<Remark>): Array<string> {
  const unsure = kept.filter(({ during }) => during !== undefined);
  const lines = [...Map.groupBy(unsure, ({ during = "" }) => during)].flatMap(([command, remarks]) => [
    `Changed while ${command === "" ? "a call" : `\`${oneLine(command)}\``} ran, perhaps by you, so kept:`,
    ...bounded(remarks.map(({ path }) => row("unsure", show(path)))),
  ]);
  const hint = `To take ${unsure.length === 1 ? "it" : "them"} back too: ${commands.undo} ${target} --unsure, or name paths after --.`;
  return unsure.length === 0 || target === undefined ? lines : [...lines, hint];
}

export function gitRows(move: GitMove): Array<string> {
  return bounded(moveRows(move).map(([label, text]) => row(label, text)));
}

/** A plan's `move` goes from now to then, so its rows say what the undo itself does. */
function gitLines({ git }: WholePlan, tense: 0 | 1): Array<string> {
  const rows = git.flatMap(({ move, kept }) => [
    ...bounded(kept.map(({ what, why }) => row(tense === 0 ? "keep" : "kept", `${oneLine(what)} (${why})`))),
    ...gitRows(move),
  ]);
  return rows.length === 0 ? [] : ["In git:", ...rows];
}

function repositoryLines({ show, target, commands }: Wording, { kept }: Plan): Array<string> {
  const paths = kept.flatMap(({ path, why }) => (why === NEW_REPOSITORY && target !== undefined ? show(path) : []));
  return paths.map(
    (path) =>
      `The old ${path} is saved. To get it back, move the new one away, then: ${commands.undo} ${target} -- ${quoteWord(path)}`,
  );
}

/** `prompts` are oldest first. */
export function passedOverLines(prompts: ReadonlyArray<string>): Array<string> {
  const captions = prompts.toReversed().map((prompt) => `"${oneLine(commandCaption(prompt, 40))}"`);
  const subject = counted(prompts.length, "later prompt");
  return prompts.length === 0
    ? []
    : [`Passed over ${subject} with nothing to take back: ${someOf(captions, MOST_PROMPTS)}.`];
}

export const CONVERSATION_GOES_BACK = "The conversation goes back too, to before that prompt.";
export const GIT_STAYS = "What the agent did to git stays. With --git it goes back too.";

/** The list of changes comes last, since a screen that is too small cuts from the end. */
function beforeChanges(others: ReadonlyArray<string>, changes: ReadonlyArray<string>): Array<string> {
  return [...others, ...(others.length > 0 && changes.length > 0 ? ["In the files:"] : []), ...changes];
}

export function titleOf({ verb, what }: Task): string {
  return `${TASKS[verb].title} ${what}?`;
}

export function previewLines(wording: Wording, plan: WholePlan): Array<string> {
  const byVerb = Map.groupBy(filesIn(plan.changes), verbOf);
  const counts = Array.from(byVerb, ([verb, { length }]) => `${length} to ${verb}`);
  if (plan.kept.length > 0) counts.push(`${plan.kept.length} to keep`);
  return [
    ...(counts.length === 0 ? [] : [`${counts.join(", ")}:`]),
    ...keptRows("keep", plan.kept, wording.show),
    ...beforeChanges(
      [...(wording.isGuided === true ? [] : unsureLines(wording, plan.kept)), ...gitLines(plan, 0)],
      bounded(changeRows(plan.changes, 0, wording.show)),
    ),
  ];
}

export function previewOnlyLines({ verb, what }: Task, preview: ReadonlyArray<string>): Array<string> {
  return [`A preview of ${TASKS[verb].doing} ${what}.`, ...preview, "Add --yes to do it."];
}

export function barrenLines(wording: Wording, plan: WholePlan): Array<string> {
  const { verb, what, show } = wording;
  const same = verb === "undo" ? "its files are as they were before it" : "the files are like that already";
  const why = plan.kept.length === 0 ? same : "all its changes are kept";
  return [
    `No file was changed. Nothing of ${what} is ${TASKS[verb].done}: ${why}.`,
    ...keptRows("kept", plan.kept, show),
    ...unsureLines(wording, plan.kept),
    ...repositoryLines(wording, plan),
    ...gitLines(plan, 1),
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
  const advice = [
    `${wording.verb === "restore" ? "In the command below, add" : "Add"} --keep to keep the later change in each, or --force to take the old text.`,
    "Either way the other lines are merged, and what is there now is saved first.",
  ];
  return [
    cannot(wording, `${counted(plan.conflicts.length, "conflict")}. Nothing was changed.`),
    ...remarkRows("conflict", plan.conflicts, wording.show),
    ...(wording.isGuided === true ? [] : advice),
  ];
}

export function obstacleLines({ verb, what, show, isGuided }: Wording, { obstacles }: Plan): Array<string> {
  return [
    `Cannot ${verb} ${what}. Nothing was changed.`,
    ...remarkRows("problem", obstacles, show),
    isGuided === true
      ? "Mend these, or take back the other files one by one."
      : "Mend these, or name the other paths after --. --force does not help.",
  ];
}

/** `isRedoable` says that a redo would reverse it, as it does the undo of runs. */
export function doneLines(
  wording: Wording,
  plan: WholePlan,
  { savedAs, isRedoable }: { readonly savedAs: string; readonly isRedoable: boolean },
): Array<string> {
  const { verb, what, show, commands } = wording;
  const reversal = isRedoable ? commands.redo : verb === "redo" ? commands.undo : `${commands.undo} ${savedAs}`;
  const but = plan.kept.length === 0 ? "" : `, but for ${counted(plan.kept.length, "path")}`;
  return [
    `${TASKS[verb].did} ${what}${but}.`,
    ...keptRows("kept", plan.kept, show),
    ...beforeChanges(
      [...unsureLines(wording, plan.kept), ...repositoryLines(wording, plan), ...gitLines(plan, 1)],
      bounded(changeRows(plan.changes, 1, show)),
    ),
    ...(wording.isGuided === true ? [] : [`${reversal} reverses this.`]),
  ];
}

export function unfinishedLines(
  { verb, what, isGuided, commands }: Wording,
  cause: string,
  left: ReadonlyArray<string>,
  savedAs: string,
): Array<string> {
  return [
    `The ${verb === "undo" ? verb : TASKS[verb].doing} of ${what} did not finish: ${oneLine(cause)}`,
    ...(left.length === 0 ? [] : [`Not restored: ${someOf(left, MOST_REPORTED)}`]),
    isGuided === true
      ? "Do it again to finish it."
      : `Run it again to finish it, or ${commands.undo} ${savedAs} to go back.`,
  ];
}

/** An undo's caption in the journal and in the list of `pre-undo` entries. `nameOfUndone` reads it back. */
export function recordedAs({ verb, what }: Task): string {
  if (verb === "restore") return "a move in the conversation";
  return `${verb === "reverse" ? "reversal" : verb} of ${what}`;
}

export function packageLines(runs: ReadonlyArray<RecordedRun>): Array<string> {
  return runs.some(({ installs }) => installs)
    ? ["The installed packages stayed as the agent left them. Install again to match the files."]
    : [];
}

/** `runs` are those that the user may believe to be taken back. */
export function blindLines({ blind }: History, runs: ReadonlyArray<string>): Array<string> {
  return runs.some((id) => blind.has(id)) ? ["What shell commands changed was not captured, and stays."] : [];
}

export function switchedOffLines(isOn: boolean, { switchPart }: CommandNames): Array<string> {
  return isOn
    ? []
    : [`Checkpoints are off, so new changes are not recorded. ${switchPart("checkpoints", "on")} resumes them.`];
}

export function troubleLines({ isDamaged }: History, trouble: string | undefined): Array<string> {
  return [
    ...(trouble === undefined ? [] : [`Some changes could not be saved: ${trouble}`]),
    ...(isDamaged ? ["Part of a journal is damaged, so a checkpoint may be missing."] : []),
  ];
}

/** What the model is told of an undo. Nothing if neither a file nor git changed. */
export function noteForModel(
  { verb, what }: Task,
  { changes, git = [] }: Pick<RecordedUndo, "changes" | "git">,
  show: Show,
): string | undefined {
  if (changes.length + git.length === 0) return undefined;
  const paths = [...new Set(filesIn(changes).map(({ path }) => path))].map(show);
  const undone = verb === "redo" ? `their undo of ${what}` : what;
  return [
    `edit-guard: The user undid ${undone}.`,
    ...(git.length === 0 ? [] : ["Git's HEAD, branches, stash or index changed with it."]),
    ...(paths.length === 0
      ? []
      : [`These paths changed, so read them again before you rely on them: ${insideTag(someOf(paths, MOST_IN_NOTE))}`]),
  ].join(" ");
}
