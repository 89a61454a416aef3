// The only code that changes the user's files. It checks each path again just before it does, and stops at a fault.
// Only a file that has changed again, or that another program holds open, is passed over.
import * as Data from "effect/Data";
import * as Effect from "effect/Effect";
import { child, parent } from "../../../domain/paths/paths.ts";
import {
  type PathChange,
  type PathState,
  type FileEntry,
  same,
  temporaryName,
} from "../../../domain/checkpoints/entry.ts";
import type { MadeWritable } from "../../../domain/checkpoints/store/journal.ts";
import { heldFault, isOfOneDatabase, reversed, waitsFor } from "../../../domain/checkpoints/undo/held.ts";
import { isInPlace, type Operation, operationsFor, writableMode } from "../../../domain/checkpoints/undo/plan.ts";
import type { Fault } from "../../ports/fault.ts";
import { FileError, type FileInfo, Files } from "../../ports/files.ts";
import { ObjectStore, StoreError } from "../../ports/object-store.ts";
import { peekLink } from "../../project/peek.ts";
import { stored, type StoreNeeds } from "../store/store.ts";

const OWNER_WRITES_FILE = 0o200;
/** A scanner or an indexer lets go within a moment. After a few files that stayed held, no other is waited for. */
const PATIENCE = { tries: 10, pauseMs: 100, files: 3 };
/** So many are no accident, and the undo stops. */
const MOST_HELD = 100;

export interface RestoreJob {
  readonly id: string;
  readonly changes: ReadonlyArray<PathChange>;
  readonly unlocked: ReadonlyArray<MadeWritable>;
  /** Content that is at hand, by id. The rest is read from the store. */
  readonly contents?: ReadonlyMap<string, Uint8Array>;
}

export type RestoreNeeds = Files | StoreNeeds;
type Restoring<A> = Effect.Effect<A, Fault | Moved, RestoreNeeds>;

const refuse = (message: string): Effect.Effect<never, Fault> => Effect.fail(new StoreError({ message }));
const entryAt = (path: string, expected: PathState | undefined): Restoring<PathState | undefined> =>
  ObjectStore.use((objects) => objects.capture(undefined, path, expected?.kind === "file" ? expected.size : -1));
const isReal = (directory: string): Restoring<boolean> =>
  Effect.map(
    Files.use((files) => files.realPath(directory)),
    (real) => real.normalize() === directory.normalize(),
  );

/**
 * `isReal` for many directories. Resolving a path costs a stat for each directory above it, so a directory that was
 * found real is known again by its inode, and a new one by that of its parent.
 */
function realDirectories(): (directory: string) => Restoring<boolean> {
  const inodes = new Map<string, FileInfo["inode"]>();
  const inodeAt = (path: string): Restoring<FileInfo["inode"]> =>
    Files.use((files) =>
      Effect.map(files.lstat(path), (info) => (info?.kind === "directory" ? info.inode : undefined)),
    );
  const isKnown = (path: string): Restoring<boolean> =>
    inodes.get(path) === undefined
      ? Effect.succeed(false)
      : Effect.map(inodeAt(path), (inode) => inode === inodes.get(path));
  return Effect.fnUntraced(function* (directory) {
    if (yield* isKnown(directory)) return true;
    const inode = yield* inodeAt(directory);
    const isIt = (inode !== undefined && (yield* isKnown(parent(directory)))) || (yield* isReal(directory));
    if (isIt) inodes.set(directory, inode);
    return isIt;
  });
}

/** The file is no longer as the plan found it. */
class Moved extends Data.TaggedError("Moved")<{ readonly message: string }> {}

/** Only root may give a file away, and content matters more than its owner. */
const setOwner = (path: string, entry: PathState): Restoring<void> => {
  const [uid, gid] = (entry.kind === "uncaptured" ? undefined : entry.owner)?.split(":").map(Number) ?? [];
  return uid === undefined || gid === undefined
    ? Effect.void
    : Effect.ignore(Files.use((files) => files.setOwner(path, { uid, gid })));
};

const relock = ({ path, mode }: MadeWritable): Restoring<void> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const info = yield* files.lstat(path);
    if (info?.kind === "directory" && info.mode === writableMode(mode) && (yield* isReal(path)))
      yield* files.setMode(path, mode);
  });

const carryOut = Effect.fnUntraced(function* (
  { id, changes, unlocked, contents }: RestoreJob,
  passedOver: Set<string>,
): Effect.fn.Return<void, Fault | Moved, RestoreNeeds> {
  const files = yield* Files;
  const isStillReal = realDirectories();
  /** Files written in place, by inode: their other names have changed with them. */
  const rewritten = new Map<string, FileEntry>();
  const removed = new Set<string>();
  const bytesOf = Effect.fnUntraced(function* (path: string, entry: FileEntry) {
    const bytes = contents?.get(entry.id) ?? (yield* stored(entry.id));
    return bytes ?? (yield* refuse(`${path}: its content is gone from the store`));
  });
  const check = Effect.fnUntraced(function* ({ path, before }: PathChange) {
    const planned = before?.kind === "file" ? (rewritten.get(before.inode ?? "") ?? before) : before;
    const expected = removed.has(path) ? undefined : planned;
    const now = yield* entryAt(path, expected);
    const isAsPlanned = expected?.kind === "directory" ? now?.kind === "directory" : same(now, expected);
    if (now?.kind === "uncaptured" && now.reason === "unreadable") return yield* refuse(`${path} cannot be read`);
    if (!isAsPlanned) return yield* new Moved({ message: `${path} changed during the undo` });
    return now;
  });

  const writeInPlace = Effect.fnUntraced(function* (path: string, now: FileEntry, after: FileEntry) {
    const old = yield* bytesOf(path, now);
    const bytes = yield* bytesOf(path, after);
    if ((now.mode & OWNER_WRITES_FILE) === 0) yield* files.setMode(path, now.mode | OWNER_WRITES_FILE);
    yield* Effect.tapError(files.write(path, bytes), () => Effect.ignore(files.write(path, old)));
    yield* files.setMode(path, after.mode);
    rewritten.set(after.inode ?? "", after);
  });

  const put = Effect.fnUntraced(function* (
    change: PathChange,
    after: PathState,
  ): Effect.fn.Return<void, Fault | Moved, RestoreNeeds> {
    const { path, before } = change;
    if (after.kind === "directory") {
      yield* check(change);
      yield* files.makeDirectory(path, writableMode(after.mode) & 0o777);
      return yield* setOwner(path, after);
    }
    if (
      after.kind === "file" &&
      before?.kind === "file" &&
      (isInPlace(change) || (before.id === after.id && !before.inode))
    ) {
      const now = yield* check(change);
      if (now?.kind === "file" && now.id !== after.id && !rewritten.has(after.inode ?? ""))
        return yield* writeInPlace(path, now, after);
      if (now?.kind === "file" && now.id === after.id) {
        if (after.inode !== undefined) rewritten.set(after.inode, after);
        return yield* files.setMode(path, after.mode);
      }
    }
    const temporary = child(parent(path), temporaryName(id));
    if (after.kind === "link") yield* files.makeLink(temporary, after.target);
    if (after.kind === "file")
      yield* files.write(temporary, yield* bytesOf(path, after), { mode: 0o600, exclusive: true });
    // A change of owner clears the set-id bits, so the mode comes second.
    yield* setOwner(temporary, after);
    if (after.kind === "file") yield* files.setMode(temporary, after.mode);
    yield* check(change);
    yield* files.rename(temporary, path);
  });

  const perform = Effect.fnUntraced(function* ({
    action,
    change,
  }: Operation): Effect.fn.Return<void, Fault | Moved, RestoreNeeds> {
    const { path, before, after } = change;
    if (action === "remove" && removed.has(path)) return;
    if (!(yield* isStillReal(action === "set-mode" ? path : parent(path))))
      yield* refuse(`${path} now lies behind a link`);
    if (action === "remove") {
      yield* check(change);
      yield* before?.kind === "directory" ? files.removeDirectory(path) : files.remove(path);
      removed.add(path);
    } else if (action === "put" && after !== undefined) yield* put(change, after);
    else if (after?.kind === "directory") yield* files.setMode(path, after.mode);
  });

  const operations = operationsFor(changes);
  const held: Array<PathChange> = [];
  const mustWait = (operation: Operation): boolean => held.some((change) => waitsFor(operation, change));
  const dropTemporary = ({ change }: Operation): Restoring<void> =>
    Effect.ignore(files.remove(child(parent(change.path), temporaryName(id))));
  /** The room may be taken by the very files that wait to be removed, which are saved by now. */
  const makeRoom = Effect.fnUntraced(function* (failed: Operation) {
    yield* dropTemporary(failed);
    for (const operation of operations)
      if (operation.action === "remove" && !mustWait(operation)) yield* perform(operation);
  });
  /** Each try checks the file anew, since who holds it may write to it. */
  const insist = (operation: Operation, tries: number): Restoring<"done" | "held" | "moved"> =>
    Effect.catch(Effect.as(perform(operation), "done" as const), (fault) => {
      const isOfFile = operation.change.before?.kind === "file";
      if (fault instanceof Moved && isOfFile) return Effect.as(dropTemporary(operation), "moved" as const);
      if (!(fault instanceof FileError)) return Effect.fail(fault);
      if (fault.reason === "NoSpace" && operation.action === "put")
        return Effect.andThen(makeRoom(operation), Effect.as(perform(operation), "done" as const));
      if (fault.isHeld !== true) return Effect.fail(fault);
      if (tries === 0) return Effect.as(dropTemporary(operation), "held" as const);
      const pause = Effect.andThen(Effect.sleep(PATIENCE.pauseMs), dropTemporary(operation));
      return Effect.andThen(pause, insist(operation, tries - 1));
    });
  for (const { path, mode } of unlocked) yield* files.setMode(path, writableMode(mode));
  // Operations go deepest first in places, so each directory is first checked from the top.
  for (const directory of [...new Set(changes.map(({ path }) => parent(path)))].sort())
    if ((yield* peekLink(files, directory)) !== undefined) yield* Effect.ignore(isStillReal(directory));
  const done: Array<PathChange> = [];
  const locked: Array<string> = [];
  for (const operation of operations) {
    const { change } = operation;
    const tries = locked.length < PATIENCE.files ? PATIENCE.tries : 0;
    const outcome = held.length === MOST_HELD || mustWait(operation) ? "waits" : yield* insist(operation, tries);
    if (outcome === "done") done.push(change);
    else passedOver.add(change.path);
    if (outcome === "done" || outcome === "waits") continue;
    held.push(change);
    if (outcome === "held") locked.push(change.path);
    for (const part of done.filter((other) => isOfOneDatabase(other, change))) {
      removed.delete(part.path);
      passedOver.add(part.path);
      yield* perform(reversed(part));
    }
  }
  const changed = new Set(changes.map(({ path }) => path));
  for (const directory of unlocked.toReversed()) if (!changed.has(directory.path)) yield* relock(directory);
  if (locked.length > 0) yield* refuse(heldFault(locked));
  if (held.length === MOST_HELD) yield* refuse(`${MOST_HELD} files changed during the undo`);
});

/** Where case is ignored, a removed name still finds its successor, so spelling is checked too. */
const isAsPlanned = Effect.fnUntraced(function* ({ path, after }: PathChange) {
  const files = yield* Files;
  const now = yield* entryAt(path, after);
  if (after !== undefined || now === undefined) return same(now, after);
  return !(yield* files.list(parent(path))).some(({ name }) => child(parent(path), name) === path);
});

/** Removes the temporary files of a job that stopped, and locks its directories again. */
export const cleanUp = Effect.fnUntraced(function* ({
  id,
  changes,
  unlocked,
}: RestoreJob): Effect.fn.Return<void, never, RestoreNeeds> {
  const files = yield* Files;
  for (const directory of new Set(changes.map(({ path }) => parent(path)))) {
    yield* Effect.ignore(files.remove(child(directory, temporaryName(id))));
  }
  for (const directory of unlocked.toReversed()) yield* Effect.ignore(relock(directory));
});

/** `left` are the paths that are not as planned afterwards. With no `fault`, they would not hold still. */
export const restore = Effect.fnUntraced(function* (
  job: RestoreJob,
): Effect.fn.Return<{ readonly fault: string | undefined; readonly left: ReadonlySet<string> }, never, RestoreNeeds> {
  const passedOver = new Set<string>();
  const fault = yield* Effect.match(carryOut(job, passedOver), {
    onSuccess: () => undefined,
    onFailure: ({ message }) => message,
  });
  if (fault !== undefined) yield* cleanUp(job);
  const left = new Set<string>();
  const gone = new Set(job.changes.flatMap(({ path, after }) => (after?.kind === "directory" ? [] : [path])));
  for (const change of job.changes) {
    // What lay in a directory that has gone went with it, whatever a link in its place now leads to.
    if (gone.has(parent(change.path)) && !left.has(parent(change.path))) continue;
    if (!(yield* Effect.orElseSucceed(isAsPlanned(change), () => false))) left.add(change.path);
  }
  const isUnexplained = [...left].some((path) => !passedOver.has(path));
  return { fault: fault ?? (isUnexplained ? "some paths are not as they should be afterwards" : undefined), left };
});
