// The lines of /checkpoints and of `belay checkpoints`.
import { counted, oneLine } from "../../text/text.ts";
import { holds, isDelegated, numberedIds, timeline, undosIn } from "../conversation.ts";
import type { RecordedRun, RecordedUndo } from "../store/history.ts";
import type { HistoryInView, Selection } from "../undo/select.ts";
import type { Taken } from "../undo/taken.ts";
import { type LineCounts, countWords } from "./diff.ts";
import { type FileChange, fileChanges, pathsOf } from "./files.ts";
import type { CommandNames } from "../../host/command-names.ts";

export interface ListRow {
  readonly name: string;
  readonly entry: RecordedRun | RecordedUndo;
}

export interface ListSection {
  readonly title: string;
  readonly rows: ReadonlyArray<ListRow>;
  readonly remarks: ReadonlyArray<string>;
}

const WIDTH = 76;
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
export function captionOf(entry: RecordedRun | RecordedUndo, width: number = Infinity): string {
  const text = entry._tag === "Run" ? entry.prompt : entry.what;
  const characters = Array.from(oneLine(text.replace(/\s+/g, " ").trim()));
  return characters.length <= width ? characters.join("") : `${characters.slice(0, width - 1).join("")}…`;
}

/** A rename counts as two, as it does in an undo. `3 files`, or `2 folders` where there is nothing else. */
export function sizeOf(files: ReadonlyArray<FileChange>): string {
  const isFolders = files.every(({ before, after }) => (after ?? before)?.kind === "directory");
  return counted(files.flatMap(pathsOf).length, files.length > 0 && isFolders ? "folder" : "file");
}

/** Nothing for one that simply stands. */
export function statesOf(entry: RecordedRun | RecordedUndo, taken: Taken): Array<string> {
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

/** What the gates put back belongs to no run, and a host may not know its undos: those are listed on suspicion. */
export function undosListed({ history, conversation }: HistoryInView, all: boolean): Array<ListRow> {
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

type IsWanted = (entry: RecordedRun | RecordedUndo) => boolean;

const NONE_AT_PATHS = "No checkpoint changed these paths.";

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
  const remarks = rows.length > 0 ? [] : [isWanted ? NONE_AT_PATHS : "This project has no checkpoints."];
  return [
    { title: "Checkpoints", rows: rows.reverse(), remarks },
    { title: "Saved before an undo", rows: isWanted ? [] : undosListed(known, true).reverse(), remarks: [] },
  ];
}

/** `details` has the entries whose files were looked at. */
export function listLines(
  sections: ReadonlyArray<ListSection>,
  taken: Taken,
  details: ReadonlyMap<RecordedRun | RecordedUndo, { readonly size: string; readonly counts: LineCounts }>,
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
