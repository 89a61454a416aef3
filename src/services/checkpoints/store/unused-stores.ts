// Drops the stores beside ours that nothing has used for their own `keepDays`.
import * as Effect from "effect/Effect";
import { LIMITS } from "../../../domain/limits.ts";
import { baseName, child, parent } from "../../../domain/paths/paths.ts";
import { decodeSaved, fromBytes } from "../../../domain/text/text.ts";
import { lastRecordOf } from "../../../domain/checkpoints/store/journal.ts";
import { parseStoreName, stagedName, type StoreName } from "../../../domain/checkpoints/store/format.ts";
import { assumedKeepDays, isOurs, isUnused, type StoreUse } from "../../../domain/checkpoints/store/unused-store.ts";
import { pause } from "../../session/pauses.ts";
import { Environment } from "../../ports/environment.ts";
import { type FileError, Files } from "../../ports/files.ts";
import { Processes } from "../../ports/processes.ts";
import { listOrNone } from "../../project/peek.ts";
import { randomName, formatIn } from "./directory.ts";

const REMOVALS_PER_TURN = 20;

/** `store` is the project's present store, which may know what one that was set aside no longer does. */
const keepDaysBySettings = Effect.fnUntraced(function* (store: string, ownRoot: string | undefined) {
  const files = yield* Files;
  const present = yield* formatIn(files, store);
  const root = ownRoot ?? present?.root;
  const paths = [child((yield* Environment).agentDirectory, "settings.json")];
  if (root !== undefined) paths.push(child(root, ".pi/settings.json"));
  const texts = yield* Effect.forEach(paths, (path) =>
    files.read(path, { start: 0, length: LIMITS.documentBytes }).pipe(
      Effect.map(decodeSaved),
      Effect.catch((error) => (error.reason === "NotFound" ? Effect.succeed("{}") : Effect.fail(error))),
    ),
  );
  return Math.max(assumedKeepDays(texts), present?.keepDays ?? 0);
});

/** Whether each journal's writer lives, and the latest time in them. It decodes only two lines of each. */
const writersOf = Effect.fnUntraced(function* (journals: ReadonlyArray<string>) {
  const files = yield* Files;
  const processes = yield* Processes;
  const writers: Array<boolean | undefined> = [];
  let recordedAt = 0;
  for (const path of journals) {
    const text = fromBytes(yield* files.read(path));
    const [opened, last] = [lastRecordOf("/", text, "open"), lastRecordOf("/", text)];
    recordedAt = Math.max(recordedAt, opened?.at ?? 0, last?.at ?? 0);
    if (opened?.t === "open" && last?.t !== "close") writers.push(yield* processes.isAlive(opened.process));
    yield* pause;
  }
  return { writers, recordedAt };
});

const mayDrop = Effect.fnUntraced(function* (directory: string, { store, stage }: StoreName, now: number) {
  const files = yield* Files;
  const entries = yield* files.list(directory);
  const names = entries.map(({ name }) => name);
  const format = yield* formatIn(files, directory);
  if (!isOurs(stage, names, format)) return false;

  const hasJournals = entries.some(({ name, kind }) => name === "journals" && kind === "directory");
  const journals = (hasJournals ? yield* files.list(child(directory, "journals")) : [])
    .filter(({ kind }) => kind === "file")
    .map(({ name }) => child(directory, `journals/${name}`));
  const paths = [directory, ...names.map((name) => child(directory, name)), ...journals];
  const infos = yield* Effect.forEach(paths, (path) => files.lstat(path));
  const use: StoreUse = {
    keepDays: format?.keepDays ?? (yield* keepDaysBySettings(child(parent(directory), store), format?.root)),
    modifiedAt: infos.reduce((latest, info) => Math.max(latest, info?.modifiedAt ?? now), 0),
    recordedAt: format?.openedAt ?? 0,
    writers: [],
  };
  // Most stores are in use, which shows without reading their journals.
  if (!isUnused(use, now)) return false;
  const { writers, recordedAt } = yield* writersOf(journals);
  return isUnused({ ...use, writers, recordedAt: Math.max(use.recordedAt, recordedAt) }, now);
});

/** A link is removed, and never followed. */
const removeAll = Effect.fnUntraced(function* (directory: string): Effect.fn.Return<void, FileError, Files> {
  const files = yield* Files;
  for (const [index, { name, kind }] of (yield* files.list(directory)).entries()) {
    if (index % REMOVALS_PER_TURN === 0) yield* Effect.yieldNow;
    yield* Effect.ignore(
      kind === "directory" ? removeAll(child(directory, name)) : files.remove(child(directory, name)),
    );
  }
  yield* files.removeDirectory(directory);
});

/**
 * The bin is made before the last check, and a process that opens a store first marks it as used and then removes its
 * empty bins. So either we see the mark, or the move finds no bin, or that process finds no store and begins one.
 */
const drop = Effect.fnUntraced(function* (directory: string, name: StoreName, now: number) {
  const files = yield* Files;
  if (!(yield* mayDrop(directory, name, now))) return;
  const bin = stagedName(child(parent(directory), name.store), "dropped", yield* randomName);
  yield* files.makeDirectory(bin, 0o700);
  if (yield* mayDrop(directory, name, now)) yield* Effect.ignore(files.rename(directory, child(bin, "store")));
  yield* removeAll(bin);
});

/** A project's store, and those of its own that were set aside. */
export const directoriesOfStore = Effect.fnUntraced(function* (
  store: string,
): Effect.fn.Return<Array<string>, never, Files> {
  const entries = yield* listOrNone(yield* Files, parent(store));
  const own = entries.filter(
    ({ name, kind }) => kind === "directory" && parseStoreName(name)?.store === baseName(store),
  );
  return own.map(({ name }) => child(parent(store), name));
});

/** The directory is moved away first, so that another process finds it whole or not at all. */
export const removeStore = Effect.fnUntraced(function* (
  store: string,
  directory: string,
): Effect.fn.Return<void, FileError, Files> {
  const bin = stagedName(store, "dropped", yield* randomName);
  yield* (yield* Files).rename(directory, bin);
  yield* removeAll(bin);
});

/** What cannot be read or removed stays for the next time. */
export const dropUnusedStores = Effect.fnUntraced(function* (
  own: string,
  now: number,
): Effect.fn.Return<void, never, Environment | Files | Processes> {
  const stores = parent(own);
  for (const { name, kind } of yield* listOrNone(yield* Files, stores)) {
    const parsed = parseStoreName(name);
    const directory = child(stores, name);
    if (parsed === undefined || kind !== "directory" || directory === own) continue;
    yield* pause;
    yield* Effect.ignore(parsed.stage === "dropped" ? removeAll(directory) : drop(directory, parsed, now));
  }
});
