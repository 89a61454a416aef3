// A journal is JSON, one record on a line. docs/store.md describes the records.
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
// Taking these from the namespace object would keep all of Schema in the bundle.
import { Boolean as Flag, Finite as Number, Literal, optional, String as Text, Struct } from "effect/Schema";
import { child, relative } from "../../paths/paths.ts";
import { type PathChange, HOLDS, REASONS } from "../entry.ts";
import { GitMove, GitStep } from "../git/state.ts";

const Id = Text.check(Schema.isPattern(/^[0-9a-f]{40}$/u));
const owner = optional(Text);

const Entry = Schema.Union([
  Struct({
    kind: Literal("file"),
    id: Id,
    size: Number,
    mode: Number,
    inode: optional(Text),
    unsound: optional(Flag),
    owner,
  }),
  Struct({ kind: Literal("link"), target: Text, owner }),
  Struct({ kind: Literal("directory"), mode: Number, owner }),
  Struct({ kind: Literal("uncaptured"), reason: Schema.Literals(REASONS), isFile: Flag, stamp: Text }),
]);
const paths = optional(Schema.Array(Text));
const changes = Schema.Array(
  Struct({
    path: Text,
    before: optional(Entry),
    after: optional(Entry),
    hold: optional(Schema.Literals(HOLDS)),
    ignored: optional(Flag),
    stale: optional(Flag),
    database: optional(Text),
  }),
);
/** `earlier` counts the changes that stand on the `more` lines before this one. */
const bulk = { changes, earlier: optional(Number) };
const Take = Struct({ id: Text, paths, except: paths, back: optional(Flag) });
const MadeWritable = Struct({ path: Text, mode: Number });
const at = Number;

const Record = Schema.Union([
  Struct({ t: Literal("open"), at, process: Text }),
  Struct({ t: Literal("rest"), at }),
  Struct({ t: Literal("close"), at }),
  Struct({ t: Literal("snapshot"), at, tree: Id, run: optional(Text), ended: paths }),
  Struct({ t: Literal("run"), at, run: Text, prompt: Text, parent: optional(Text) }),
  Struct({
    t: Literal("call"),
    at,
    run: Text,
    call: Number,
    wide: Flag,
    writes: paths,
    confined: optional(Flag),
    command: optional(Text),
    ...bulk,
  }),
  Struct({
    t: Literal("step"),
    at,
    run: Text,
    from: Number,
    until: optional(Number),
    wide: Flag,
    opaque: optional(Flag),
    named: paths,
    command: optional(Text),
    ends: optional(Number),
    ...bulk,
  }),
  Struct({ t: Literal("drift"), at, run: Text, ...bulk }),
  Struct({ t: Literal("git"), run: Text, ...GitStep.fields }),
  Struct({ t: Literal("blind"), at, run: Text }),
  Struct({ t: Literal("finish"), at, run: Text, installs: optional(Flag) }),
  Struct({
    t: Literal("undo"),
    at,
    id: Text,
    number: optional(Number),
    what: Text,
    takes: Schema.Array(Take),
    moved: optional(Flag),
    unlocked: Schema.Array(MadeWritable),
    git: optional(Schema.Array(GitMove)),
    ...bulk,
  }),
  Struct({ t: Literal("trim"), at, id: Text, ...bulk }),
  Struct({ t: Literal("undone"), at, id: Text, left: paths }),
  Struct({ t: Literal("passed"), at, id: Text }),
  Struct({ t: Literal("dropped"), at, id: Text, number: optional(Number) }),
  Struct({ t: Literal("forgotten"), at, ids: Schema.Array(Id) }),
]);

/** `damaged` is never written: it stands for a line that cannot be read. */
export type JournalRecord = typeof Record.Type | { readonly t: "damaged"; readonly at: number };

export type RecordOfKind<T extends JournalRecord["t"]> = Extract<JournalRecord, { readonly t: T }>;

export interface Journal {
  readonly name: string;
  readonly records: ReadonlyArray<JournalRecord>;
  /** Its writer lives, and has not come to rest. */
  readonly isAtWork?: boolean | undefined;
}

/** A run or an earlier undo that an undo takes back, at the given `paths` or at all `except` some; or a run that it brings `back`. */
export type Take = typeof Take.Type;
/** A read-only directory that an undo makes writable for a while, with the mode that it had. */
export type MadeWritable = typeof MadeWritable.Type;

export function recordsOf<T extends JournalRecord["t"]>(
  journals: ReadonlyArray<Journal>,
  type: T,
): Array<RecordOfKind<T>> {
  return journals.flatMap(({ records }) => records.filter((record): record is RecordOfKind<T> => record.t === type));
}

const CHANGES_PER_LINE = 200;
const decodeLine = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Union([...Record.members, Struct({ t: Literal("more"), changes })])),
);

function mapPaths(record: JournalRecord, map: (path: string) => string): JournalRecord {
  if (record.t === "undone") return { ...record, left: record.left?.map(map) };
  if (record.t === "git") return { ...record, repository: map(record.repository) };
  if (!("changes" in record)) return record;
  const mapped = record.changes.map(({ path, before, after, hold, ignored, stale, database }) => {
    return { path: map(path), before, after, hold, ignored, stale, database };
  });
  if (record.t === "step") return { ...record, changes: mapped, named: record.named?.map(map) };
  if (record.t === "call") return { ...record, changes: mapped, writes: record.writes?.map(map) };
  if (record.t !== "undo") return { ...record, changes: mapped };
  const takes = record.takes.map((take) => ({ ...take, paths: take.paths?.map(map), except: take.except?.map(map) }));
  const unlocked = record.unlocked.map(({ path, mode }) => ({ path: map(path), mode }));
  const git = record.git?.map((move) => ({ ...move, repository: map(move.repository) }));
  return { ...record, changes: mapped, takes, unlocked, git };
}

/** Each line starts with its line feed, so that one torn by a crash cannot spoil the next. */
export function encodeRecord(root: string, record: JournalRecord): string {
  const stored = mapPaths(record, (path) => {
    const inside = relative(root, path);
    return inside === undefined ? path : `./${inside}`;
  });
  const line = (value: object): string => `\n${JSON.stringify(value)}`;
  if (!("changes" in stored) || stored.changes.length <= CHANGES_PER_LINE) return line(stored);
  let text = "";
  for (let start = 0; start < stored.changes.length; start += CHANGES_PER_LINE) {
    text += line({ t: "more", changes: stored.changes.slice(start, start + CHANGES_PER_LINE) });
  }
  return text + line({ ...stored, changes: [], earlier: stored.changes.length });
}

/** Gives a record or nothing for each line, so that the caller can pause. */
export function* decodeJournal(root: string, text: string): Generator<JournalRecord | undefined> {
  const absolute = (path: string): string =>
    path === "./" ? root : path.startsWith("./") ? child(root, path.slice(2)) : path;
  let more: Array<PathChange> = [];
  let lastAt = 0;
  for (const line of text.split("\n").filter((written) => written !== "")) {
    const record = Option.getOrUndefined(decodeLine(line));
    if (record?.t === "more") {
      more.push(...record.changes);
      yield undefined;
      continue;
    }
    lastAt = record?.at ?? lastAt;
    if (record === undefined) yield { t: "damaged", at: lastAt };
    else if (!("changes" in record) || record.earlier === undefined) yield mapPaths(record, absolute);
    else if (more.length < record.earlier) yield { t: "damaged", at: lastAt };
    else yield mapPaths({ ...record, changes: more.slice(-record.earlier), earlier: undefined }, absolute);
    more = [];
  }
}

/** The last record of a type, or of any type, found without decoding the others. */
export function lastRecordOf(root: string, text: string, type?: JournalRecord["t"]): JournalRecord | undefined {
  const start = text.lastIndexOf(type === undefined ? "\n" : `\n{"t":"${type}"`);
  if (start < 0) return undefined;
  const [line = ""] = text.slice(start + 1).split("\n", 1);
  const [record] = decodeJournal(root, line);
  return record;
}
