// The checkpoints as they are listed: by /checkpoints, by `belay checkpoints` and by Tab.
import * as Result from "effect/Result";
import { counted, oneLine } from "../../text/text.ts";
import { holds, isDelegated, numberedIds, timeline, undosIn, lookUp } from "../conversation.ts";
import type { RecordedRun, RecordedUndo, HistoryEntry } from "../store/history.ts";
import type { HistoryInView, Selection } from "../undo/select.ts";
import type { Taken } from "../undo/taken.ts";
import { type LineCounts, countWords } from "./diff.ts";
import { type FileChange, fileChanges, pathsOf } from "./files.ts";
import { type CommandNames, commandNames } from "../../host/command-names.ts";
import type { NextWord, Suggestion } from "../../commands/slash-line.ts";
import { quoteWord } from "../../commands/words.ts";

export interface ListRow {
  readonly name: string;
  readonly entry: HistoryEntry;
}

export interface ListSection {
  readonly title: string;
  readonly rows: ReadonlyArray<ListRow>;
  readonly remarks: ReadonlyArray<string>;
}

const WIDTH = 76;
const CAPTION_WIDTH = 60;
const MOST_ROWS = 100;
const RECENT_UNDOS = 10;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** In local time. */
export function timeOf(at: number): string {
  const date = new Date(at);
  const two = (value: number, fill: string = "0"): string => String(value).padStart(2, fill);
  return `${MONTHS[date.getMonth()]} ${two(date.getDate(), " ")} ${two(date.getHours())}:${two(date.getMinutes())}`;
}

/** A run's prompt, or what an undo did, on one line. */
export function captionOf(entry: HistoryEntry, width: number = Infinity): string {
  const text = entry._tag === "Run" ? entry.prompt : entry.what;
  const characters = Array.from(oneLine(text.replace(/\s+/g, " ").trim()));
  return characters.length <= width ? characters.join("") : `${characters.slice(0, width - 1).join("")}…`;
}

/** A rename counts as two, as it does in an undo. `3 files`, or `2 folders` where there is nothing else. */
export function sizeOf(files: ReadonlyArray<FileChange>): string {
  const isFolders = files.every(({ before, after }) => (after ?? before)?.kind === "directory");
  return counted(files.flatMap(pathsOf).length, files.length > 0 && isFolders ? "folder" : "file");
}

/** Words such as "unfinished" or "undone". An entry that simply stands has none. */
export function statesOf(entry: HistoryEntry, taken: Taken): Array<string> {
  const status = taken.statusOf(entry);
  const isCut = entry._tag === "Run" ? entry.unended.length > 0 : !entry.finished;
  return [
    ...(isCut ? ["unfinished"] : []),
    ...(status === "standing" ? [] : [entry._tag === "Run" ? status : status.replace("undone", "reversed")]),
  ];
}

/** What the user asked for in the first of the runs, so that a preview can be recognised. */
export function promptLines(
  { history, taken, conversation }: HistoryInView,
  { verb, entries }: Selection,
): Array<string> {
  const [first] = entries;
  if (verb !== "undo" || first?._tag !== "Run") return [];
  const last = entries.at(-1) ?? first;
  const stays = timeline(history, conversation).some(({ run }) => run.at > last.at && taken.statusOf(run) !== "undone");
  const prompt = `"${captionOf(first, WIDTH - 40)}"`;
  return [stays ? `Takes back ${prompt}; later runs stay.` : `Back to before ${prompt}.`];
}

const named = (undo: RecordedUndo): ListRow => ({ name: `pre-undo-${undo.number}`, entry: undo });
const byId = (run: RecordedRun): ListRow => ({ name: run.id, entry: run });

/**
 * The conversation's undos, and those that may be its own: what the gates put back since it began, which belongs to no
 * run, and the latest few if the host does not keep the ids of its undos.
 */
function undosListed({ history, conversation }: HistoryInView, all: boolean): Array<ListRow> {
  const own = new Set(undosIn(history, conversation));
  const mayBeOwn = ({ takes, at, number = 0 }: RecordedUndo): boolean =>
    (takes.length === 0 && at >= (conversation.since ?? 0)) ||
    (conversation.undos === undefined && number > history.nextUndo - 1 - RECENT_UNDOS);
  return [...history.undos.values()]
    .filter((undo) => undo.number !== undefined && (all || own.has(undo) || mayBeOwn(undo)))
    .map(named);
}

function section(title: string, rows: ReadonlyArray<ListRow>, ...remarks: Array<string>): ListSection {
  const hidden = rows.length > MOST_ROWS ? [`Not shown: ${counted(rows.length - MOST_ROWS, "older one")}.`] : [];
  return { title, rows: rows.slice(-MOST_ROWS), remarks: [...hidden, ...remarks] };
}

type IsWanted = (entry: HistoryEntry) => boolean;

/** A conversation's list, oldest first. With `all`, the rest of the project's follows. */
export function sectionsOf(
  known: HistoryInView,
  all: boolean,
  commands: CommandNames,
  isWanted?: IsWanted,
): Array<ListSection> {
  const { history, conversation } = known;
  const whole = timeline(history, conversation);
  const checkpoints = whole.filter(({ run }) => isWanted?.(run) ?? true);
  const own = checkpoints.flatMap(({ name, run, isNumbered }) => (isNumbered ? [{ name, entry: run }] : []));
  const left = checkpoints.flatMap(({ run, isNumbered }) => (isNumbered ? [] : [byId(run)]));
  const pruned = numberedIds(history, conversation).length - whole.filter(({ isNumbered }) => isNumbered).length;
  const isOurs = holds(conversation);
  const others = [...history.runs.values()]
    .filter((run) => !isOurs(run.id) && !isDelegated(history, run) && (isWanted?.(run) ?? true))
    .map(byId);
  const none = `No checkpoints ${left.length === 0 ? "in this conversation" : "on this branch"}${isWanted ? " changed these paths" : ""}.`;
  const remarks = [
    ...(own.length === 0 ? [none] : []),
    ...(pruned === 0 ? [] : [`Pruned: ${counted(pruned, "older checkpoint")}.`]),
  ];
  return [
    section("Checkpoints", own, ...remarks),
    section("Left behind on other branches", left),
    section("Saved before an undo", isWanted ? [] : undosListed(known, all)),
    all || others.length === 0
      ? section("Other conversations", others)
      : section("", [], `${commands.allCheckpoints} shows ${others.length} more from elsewhere.`),
  ];
}

/** The list of the whole project, newest first. */
export function projectSections(known: HistoryInView, isWanted?: IsWanted): Array<ListSection> {
  const rows = timeline(known.history, known.conversation).flatMap(({ run }) =>
    isWanted?.(run) === false ? [] : byId(run),
  );
  const none = isWanted ? "No checkpoint changed these paths." : "This project has no checkpoints.";
  return [
    { title: "Checkpoints", rows: rows.reverse(), remarks: rows.length > 0 ? [] : [none] },
    { title: "Saved before an undo", rows: isWanted ? [] : undosListed(known, true).reverse(), remarks: [] },
  ];
}

/** `details` has the entries whose files were looked at. */
export function listLines(
  sections: ReadonlyArray<ListSection>,
  taken: Taken,
  details: ReadonlyMap<HistoryEntry, { readonly size: string; readonly counts: LineCounts }>,
): Array<string> {
  const lineOf = ({ name, entry }: ListRow): string => {
    const known = details.get(entry);
    const counts = known === undefined ? "" : countWords(known.counts).join(" ");
    const facts = [known?.size ?? sizeOf(fileChanges(entry.changes)), counts, ...statesOf(entry, taken)];
    const head = `${name.length > 3 ? `  ${name}` : name.padStart(3)}  ${timeOf(entry.at)}  `;
    const tail = `  (${facts.filter((fact) => fact !== "").join(", ")})`;
    return head + captionOf(entry, Math.max(12, WIDTH - head.length - tail.length)) + tail;
  };
  return sections.flatMap(({ title, rows, remarks }) => [
    ...(rows.length === 0 ? [] : [title, ...rows.map(lineOf)]),
    ...remarks,
  ]);
}

/** For the footer: the checkpoints that stand, and the parts that are off. */
export function statusLine(standing: number | undefined, off: ReadonlyArray<string>): string | undefined {
  const words = [
    ...(standing === undefined ? [] : [counted(standing, "checkpoint")]),
    ...(off.length === 0 ? [] : [`${off.join(", ")} off`]),
  ];
  return words.length === 0 ? undefined : words.join(" · ");
}

/** What Tab offers after /undo, /redo and /checkpoints. `typed` gives a path as the user would type it. */
export function suggestions(known: HistoryInView, next: NextWord, typed: (path: string) => string): Array<Suggestion> {
  const { history, conversation } = known;
  const checkpoints = timeline(history, conversation);
  if (next.lookUp === "checkpoint") {
    const rangeStart = /^.*\.\./.exec(next.start)?.[0] ?? "";
    const runs = checkpoints.map(({ name, run }) => ({ name: rangeStart + name, entry: run })).reverse();
    return [...runs, ...undosListed(known, false).reverse()].map(({ name, entry }) => {
      return { label: name, description: captionOf(entry, CAPTION_WIDTH) };
    });
  }
  const named = next.target === undefined ? undefined : lookUp(history, conversation, next.target, commandNames());
  const entries = (named && Result.getOrUndefined(named)?.entries) ?? checkpoints.map(({ run }) => run);
  return [...new Set(entries.flatMap(({ changes }) => fileChanges(changes).flatMap(pathsOf)))]
    .map(typed)
    .filter((name) => !/\p{C}/u.test(name))
    .map((name) => ({ label: quoteWord(name) }));
}
