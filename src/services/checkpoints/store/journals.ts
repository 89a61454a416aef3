// This process's journal, which only it writes, and the reading of all of them.
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Random from "effect/Random";
import { idFrom } from "../../../domain/checkpoints/store/format.ts";
import { child } from "../../../domain/paths/paths.ts";
import { fromBytes, toBytes } from "../../../domain/text/text.ts";
import {
  decodeJournal,
  encodeRecord,
  type JournalRecord,
  lastRecordOf,
  type Journal,
} from "../../../domain/checkpoints/store/journal.ts";
import { type FileError, Files } from "../../ports/files.ts";
import { Hasher } from "../../ports/hasher.ts";
import type { StoreError } from "../../ports/object-store.ts";
import { Processes } from "../../ports/processes.ts";
import { listOrNone } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import { Store } from "./store.ts";
import { type History, readingHistory } from "../../../domain/checkpoints/store/history.ts";
import type { Fault } from "../../ports/fault.ts";

/** Shared by all processes, and never pruned: it keeps the numbers of later checkpoints as they are. */
const DROPPED = "dropped.jsonl";
/** Written after each undo, so that other processes need not read the journals to learn of one. */
const LAST_UNDO = "last-undo";
const RECORDS_PER_TURN = 50;
const RUNS_PER_TURN = 100;
const TICK_MS = 0.001;
/** A record that lies further ahead was written under a wrong clock, which must not become ours. */
const MOST_SKEW_MS = 60_000;
const MOST_CHECKED = 20;
const TAIL_BYTES = 64;

/** A journal as far as it was read. */
export interface JournalSoFar extends Journal {
  /** Where to read on, unless its last record was torn or still being written. */
  readonly bytes: number | undefined;
}

export class Journals extends Context.Service<
  Journals,
  {
    readonly own: string;
    /** An id for a run or an undo. */
    readonly newId: Effect.Effect<string>;
    /** The time, but always later than any that it gave or read before. */
    now(): number;
    /** Opens the store, and says there that this process is at work. Gives the store's id, if it is usable. */
    readonly wake: Effect.Effect<string | undefined>;
    /** Says that this process holds no object beyond those that its journal names. */
    readonly rest: Effect.Effect<void>;
    /** Writes a record into our journal. Call `wake` first. */
    append(record: JournalRecord): Effect.Effect<void, FileError>;
    /** Like `append`, but a fault is the store's one warning. It says whether the record was written. */
    note(record: JournalRecord): Effect.Effect<boolean>;
    /** Waits until our journal is on the disk. A fault is the store's one warning. */
    readonly flush: Effect.Effect<void>;
    /** Among the latest journals, those whose writer died at work, as a killed pi does. */
    readonly abandoned: Effect.Effect<ReadonlyArray<string>>;
    noteDropped(id: string, number: number | undefined): Effect.Effect<void, FileError>;
    noteForgotten(ids: ReadonlyArray<string>): Effect.Effect<void, FileError>;
    readonly readAll: Effect.Effect<ReadonlyArray<Journal>, FileError | StoreError>;
    /** Those written to since a time. Of one that was read `earlier`, only what has been added is decoded. */
    readSince(
      at: number,
      earlier: ReadonlyArray<JournalSoFar>,
    ): Effect.Effect<ReadonlyArray<JournalSoFar>, FileError | StoreError>;
    announceUndo(id: string): Effect.Effect<void>;
    /** It changes with each undo of any process, and is empty before the first. */
    readonly undoStamp: Effect.Effect<string>;
    /** The newest snapshot, found without decoding every journal. */
    readonly lastSnapshot: Effect.Effect<string | undefined>;
    /** Whether its writer lives; `undefined` if we cannot tell. */
    isLive(journal: Journal): Effect.Effect<boolean | undefined>;
    remove(name: string): Effect.Effect<void, FileError>;
  }
>()("pi-belay/Journals") {}

const make = Effect.gen(function* () {
  const store = yield* Store;
  const hasher = yield* Hasher;
  const files = yield* Files;
  const processes = yield* Processes;
  const clock = yield* Clock.Clock;
  const { root } = yield* Project;
  const directory = child(store.directory, "journals");
  const lastUndo = child(store.directory, LAST_UNDO);
  // An embedder may seed `Random`, and an id must still not repeat on this disk.
  const salt = [yield* processes.self, ...(yield* listOrNone(files, directory)).map(({ name }) => name)].join();
  const newId = Effect.map(Random.next, (random) => {
    const hash = hasher.blobId(`${salt} ${clock.currentTimeNanosUnsafe()} ${random}`);
    return idFrom(Number.parseInt(hash.slice(0, 13), 16) / 16 ** 13);
  });
  const own = `${yield* newId}.jsonl`;
  let latest = 0;
  /** The id of the store in whose journal we stand as being at work. */
  let awakeIn: string | undefined;
  let hasWritten = false;
  let isUsable = false;

  const now = (): number => (latest = Math.max(clock.currentTimeMillisUnsafe(), latest + TICK_MS));
  const write = (name: string, record: JournalRecord): Effect.Effect<void, FileError> =>
    files.append(child(directory, name), toBytes(encodeRecord(root, record)));
  const append = (record: JournalRecord): Effect.Effect<void, FileError> => write(own, record);
  const note = (record: JournalRecord): Effect.Effect<boolean> =>
    isUsable ? Effect.isSuccess(Effect.tapError(append(record), store.complain)) : Effect.succeed(false);
  const names = Effect.map(files.list(directory), (entries) =>
    entries.flatMap(({ name, kind }) => (kind === "file" && name.endsWith(".jsonl") ? [name] : [])),
  );
  const bytesOf = (name: string, range?: { start: number; length: number }): Effect.Effect<Uint8Array, FileError> =>
    Effect.catch(files.read(child(directory, name), range), (error) =>
      error.reason === "NotFound" ? Effect.succeed(new Uint8Array()) : Effect.fail(error),
    );
  const textOf = (name: string): Effect.Effect<string, FileError> => Effect.map(bytesOf(name), fromBytes);

  const decode = Effect.fnUntraced(function* (text: string) {
    const records: Array<JournalRecord> = [];
    const plausibleUntil = clock.currentTimeMillisUnsafe() + MOST_SKEW_MS;
    let isWhole = true;
    for (const record of decodeJournal(root, text)) {
      isWhole = record !== undefined && record.t !== "damaged";
      if (record !== undefined && record.at < plausibleUntil) latest = Math.max(latest, record.at);
      if (record !== undefined && records.push(record) % RECORDS_PER_TURN !== 0) continue;
      if (records.length > 0) yield* Effect.yieldNow;
    }
    return { records, isWhole };
  });

  const readOn = Effect.fnUntraced(function* (name: string, size: number, all: ReadonlyArray<JournalSoFar>) {
    const earlier = all.find((one) => one.name === name);
    if (earlier?.bytes === size) return earlier;
    const start = earlier?.bytes !== undefined && earlier.bytes < size ? earlier.bytes : 0;
    const added = yield* bytesOf(name, { start, length: size - start });
    const { records, isWhole } = yield* decode(fromBytes(added));
    const known = start > 0 ? (earlier?.records ?? []) : [];
    return { name, records: [...known, ...records], bytes: isWhole ? start + added.length : undefined };
  });

  const read = Effect.fnUntraced(function* (name: string): Effect.fn.Return<Journal, FileError> {
    const { records } = yield* decode(yield* textOf(name));
    const opened = records.findLast(({ t }) => t === "open" || t === "rest" || t === "close");
    return { name, records, isAtWork: opened?.t === "open" && (yield* processes.isAlive(opened.process)) === true };
  });

  const listed = Effect.gen(function* () {
    const found: Array<{ name: string; size: number; modifiedAt: number }> = [];
    for (const name of yield* names) {
      const info = yield* files.lstat(child(directory, name));
      if (info !== undefined) found.push({ name, size: info.size, modifiedAt: info.modifiedAt });
    }
    return found;
  });
  const newestFirst = Effect.map(listed, (all) => all.sort((a, b) => b.modifiedAt - a.modifiedAt));

  const isAbandoned = Effect.fnUntraced(function* ({ name, size }: { name: string; size: number }) {
    const tail = fromBytes(yield* bytesOf(name, { start: Math.max(0, size - TAIL_BYTES), length: TAIL_BYTES }));
    if (name === own || /\{"t":"(?:close|rest)",[^\n]*$/.test(tail)) return false;
    const opened = lastRecordOf(root, yield* textOf(name), "open");
    return opened?.t === "open" && (yield* processes.isAlive(opened.process)) === false;
  });

  const lastSnapshot = Effect.gen(function* () {
    for (const { name } of yield* newestFirst) {
      const record = lastRecordOf(root, yield* textOf(name), "snapshot");
      if (record?.t === "snapshot") return record.tree;
    }
    return undefined;
  });

  yield* Effect.addFinalizer(() =>
    hasWritten && isUsable ? Effect.ignore(append({ t: "close", at: now() })) : Effect.void,
  );

  return Journals.of({
    own,
    newId,
    now,
    wake: Effect.gen(function* () {
      const id = yield* store.open;
      isUsable = id !== undefined;
      if (id === undefined || id === awakeIn) return id;
      awakeIn = id;
      hasWritten = true;
      yield* note({ t: "open", at: now(), process: yield* processes.self });
      return id;
    }),
    rest: Effect.suspend(() => {
      if (awakeIn === undefined) return Effect.void;
      awakeIn = undefined;
      return Effect.ignore(append({ t: "rest", at: now() }));
    }),
    append,
    note,
    flush: Effect.forEach([child(directory, own), directory], (path) => files.flush?.(path) ?? Effect.void).pipe(
      Effect.catch(store.complain),
      Effect.asVoid,
    ),
    abandoned: newestFirst.pipe(
      Effect.flatMap((all) => Effect.filter(all.slice(0, MOST_CHECKED), isAbandoned)),
      Effect.match({ onSuccess: (found) => found.map(({ name }) => name), onFailure: () => [] }),
    ),
    noteDropped: (id, number) => write(DROPPED, { t: "dropped", at: now(), id, number }),
    noteForgotten: (ids) => write(DROPPED, { t: "forgotten", at: now(), ids }),
    readAll: Effect.gen(function* () {
      return (yield* store.openExisting) === undefined ? [] : yield* Effect.forEach(yield* names, read);
    }),
    readSince: Effect.fnUntraced(function* (at, earlier) {
      if ((yield* store.openExisting) === undefined) return [];
      const recent = (yield* listed).filter(({ modifiedAt }) => modifiedAt >= at);
      return yield* Effect.forEach(recent, ({ name, size }) => readOn(name, size, earlier));
    }),
    announceUndo: (id) => Effect.ignore(files.write(lastUndo, toBytes(id), { mode: 0o600 })),
    undoStamp: Effect.map(files.stamps([lastUndo]), (stamps) => stamps.join()),
    lastSnapshot: Effect.orElseSucceed(lastSnapshot, () => undefined),
    isLive: ({ name, records }) => {
      if (name === own) return Effect.succeed(true);
      if (name === DROPPED || records.at(-1)?.t === "close") return Effect.succeed(false);
      const opened = records.findLast((record) => record.t === "open");
      return opened === undefined ? Effect.undefined : processes.isAlive(opened.process);
    },
    remove: (name) => files.remove(child(directory, name)),
  });
});

export const journalsLayer = Layer.effect(Journals, make);

/** What the journals say, taken together. It lets the host's event loop turn while it works. */
export const historyOf = Effect.fnUntraced(function* (journals: ReadonlyArray<Journal>): Effect.fn.Return<History> {
  const reading = readingHistory(journals);
  for (let steps = 1; ; steps++) {
    const step = reading.next();
    if (step.done === true) return step.value;
    if (steps % RUNS_PER_TURN === 0) yield* Effect.yieldNow;
  }
});

export const wholeHistory: Effect.Effect<History, Fault, Journals> = Journals.use(({ readAll }) =>
  Effect.flatMap(readAll, historyOf),
);
