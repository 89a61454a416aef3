// The lines of /checkpoints.
import { counted, oneLine } from "../../text/text.ts";
import type { History, RecordedRun, Undo } from "../store/history.ts";
import { numbered } from "../undo/select.ts";
import { type Taken, takenIn } from "../undo/taken.ts";

const WIDTH = 76;
const RECENT_UNDOS = 10;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** In local time. */
function timeOf(at: number): string {
  const date = new Date(at);
  const two = (value: number, fill: string = "0"): string => String(value).padStart(2, fill);
  return `${MONTHS[date.getMonth()]} ${two(date.getDate(), " ")} ${two(date.getHours())}:${two(date.getMinutes())}`;
}

function clip(text: string, width: number): string {
  const characters = Array.from(oneLine(text.replace(/\s+/g, " ").trim()));
  return characters.length <= width ? characters.join("") : `${characters.slice(0, width - 1).join("")}…`;
}

function lineOf(name: string, entry: RecordedRun | Undo, taken: Taken): string {
  const paths = (changes: RecordedRun["changes"]): number => new Set(changes.map(({ path }) => path)).size;
  const files = paths(entry.changes.filter(({ before, after }) => (after ?? before)?.kind !== "directory"));
  const status = taken.statusOf(entry);
  const isCut = entry._tag === "Run" ? entry.unended.length > 0 : !entry.finished;
  const facts = [
    files === 0 && entry.changes.length > 0 ? counted(paths(entry.changes), "folder") : counted(files, "file"),
    ...(isCut ? ["unfinished"] : []),
    ...(status === "standing" ? [] : [entry._tag === "Run" ? status : status.replace("undone", "reversed")]),
  ];
  const head = `${name}  ${timeOf(entry.at)}  `;
  const tail = `  (${facts.join(", ")})`;
  const text = entry._tag === "Run" ? entry.prompt : entry.what;
  return head + clip(text, Math.max(12, WIDTH - head.length - tail.length)) + tail;
}

/** What the user asked for in the first of the runs, so that a preview can be recognised. */
export function promptLines([first]: ReadonlyArray<RecordedRun | Undo>): Array<string> {
  return first?._tag === "Run" ? [`Back to before "${clip(first.prompt, WIDTH - 20)}":`] : [];
}

/** A rewind takes runs out of the conversation, so recent undos are listed whatever they took back. */
function undosFor({ undos }: History, conversation: ReadonlySet<string>, all: boolean): Array<Undo> {
  return [...undos.values()]
    .filter(({ number }) => number !== undefined)
    .filter(
      ({ takes }, index, { length }) =>
        all || index >= length - RECENT_UNDOS || takes.some(({ id }) => conversation.has(id)),
    );
}

/** What the list offers to `/undo` and `/checkpoints`, from its end. */
export function namesIn(history: History, conversation: ReadonlyArray<string>): Array<string> {
  const numbers = numbered(history, conversation).flatMap(({ number, run }) => (run ? String(number) : []));
  return [
    ...numbers,
    ...undosFor(history, new Set(conversation), false).map(({ number }) => `pre-undo-${number}`),
  ].reverse();
}

export function listLines(history: History, conversation: ReadonlyArray<string>, all: boolean): Array<string> {
  const taken = takenIn(history);
  const section = (title: string, rows: ReadonlyArray<string>): Array<string> => (rows.length ? [title, ...rows] : []);
  const checkpoints = numbered(history, conversation);
  const own = checkpoints.flatMap(({ number, run }) => (run ? [lineOf(String(number).padStart(3), run, taken)] : []));
  const pruned = checkpoints.length - own.length;

  const ids = new Set(conversation);
  const undos = undosFor(history, ids, all).map((undo) => lineOf(`  pre-undo-${undo.number}`, undo, taken));
  const others = [...history.runs.values()].filter(
    ({ id, employer = "" }) => !ids.has(id) && !history.runs.has(employer),
  );
  const otherRows = all ? others.map((run) => lineOf(`  ${run.id}`, run, taken)) : [];

  return [
    ...(own.length === 0 ? ["No checkpoints in this conversation."] : section("Checkpoints", own)),
    ...(pruned === 0 ? [] : [`Pruned: ${counted(pruned, "older checkpoint")}.`]),
    ...section("Saved before an undo", undos),
    ...section("Other conversations and branches", otherRows),
    ...(all || others.length === 0 ? [] : [`/checkpoints --all shows ${others.length} more from elsewhere.`]),
  ];
}
