// The steps that make, check, upgrade and set aside a store's directory. Other processes may take them at the same time.
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Random from "effect/Random";
import * as Result from "effect/Result";
import { baseName, child, parent } from "../../../domain/paths/paths.ts";
import { fromBytes, toBytes } from "../../../domain/text/text.ts";
import {
  EXCLUDED_FILE,
  type Format,
  FORMAT_FILE,
  FORMAT_VERSION,
  formatText,
  idFrom,
  parseStoreName,
  PRIVATE_MARKS,
  readFormat,
  stagedName,
} from "../../../domain/checkpoints/store/format.ts";
import { type FileError, Files } from "../../ports/files.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";

const PRIVATE = 0o700;
/** `refs` is there, with `HEAD`, so that git accepts the directory. */
const DIRECTORIES = ["objects", "journals", "tmp", "cookies", "refs"];

export const MayMend: Context.Reference<boolean> = Context.Reference("pi-belay/MayMend", {
  defaultValue: (): boolean => true,
});

/** For the store's own drafts and bins. */
export const randomName: Effect.Effect<string> = Effect.map(Random.next, idFrom);

/** What a store's format file says. `undefined` if there is none, or it is damaged. */
export const formatIn = Effect.fnUntraced(function* (files: Files["Service"], store: string) {
  const file = child(store, FORMAT_FILE);
  return (yield* files.lstat(file))?.kind === "file" ? readFormat(fromBytes(yield* files.read(file))) : undefined;
});

export type Examination = Effect.Effect<Format | "missing" | "damaged", FileError>;

export interface StoreDirectory {
  readonly begin: Effect.Effect<void, FileError>;
  /** Gives its new place. */
  readonly setAside: Effect.Effect<string, FileError>;
  readonly examine: Examination;
  /** Like `examine`, for a process that is about to write. */
  readonly claim: Examination;
  readonly hasClaimed: (id: string) => boolean;
}

export const makeStoreDirectory = Effect.fnUntraced(function* (
  directory: string,
): Effect.fn.Return<StoreDirectory, never, Files | Project | Settings> {
  const files = yield* Files;
  const { root } = yield* Project;
  const settings = yield* Settings;
  const { keepDays } = settings.config.checkpoints;
  let claimed: string | undefined;

  const formatFor = (id: string): Effect.Effect<string> =>
    Effect.map(Clock.currentTimeMillis, (openedAt) => formatText({ id, root, keepDays, openedAt }));

  /** Built beside its place and renamed, so that of two processes one wins whole. */
  const begin = Effect.gen(function* () {
    const id = yield* randomName;
    const draft = stagedName(directory, "new", id);
    const contents = {
      HEAD: "ref: refs/heads/none\n",
      [FORMAT_FILE]: yield* formatFor(id),
      [EXCLUDED_FILE]: settings.ofUser.checkpoints.exclude.join("\n"),
    };
    yield* files.makeDirectory(parent(directory), PRIVATE);
    const built = yield* Effect.gen(function* () {
      yield* files.makeDirectory(draft, PRIVATE);
      for (const [file, text] of Object.entries(contents))
        yield* files.write(child(draft, file), toBytes(text), { mode: 0o600 });
      yield* files.rename(draft, directory);
    }).pipe(Effect.result);
    if (Result.isSuccess(built)) return;
    for (const file of Object.keys(contents)) yield* Effect.ignore(files.remove(child(draft, file)));
    yield* Effect.ignore(files.removeDirectory(draft));
    // If the store is there all the same, another process has won.
    if ((yield* files.lstat(directory)) === undefined) yield* built.failure;
  });

  const setAside = Effect.gen(function* () {
    const aside = stagedName(directory, "damaged", yield* Clock.currentTimeMillis);
    yield* files.rename(directory, aside);
    // Its days are counted from now, so that the user has time to search it.
    if ((yield* files.lstat(aside))?.kind === "directory")
      yield* Effect.ignore(files.write(child(aside, "set-aside"), new Uint8Array(), { exclusive: true }));
    return aside;
  });

  const examineOnce: Examination = Effect.gen(function* () {
    if ((yield* files.stat(directory)) === undefined) return "missing";
    const format = yield* formatIn(files, directory);
    if (format === undefined || format.version > FORMAT_VERSION) return format ?? "damaged";
    for (const path of DIRECTORIES.map((part) => child(directory, part))) {
      const kind = (yield* files.stat(path))?.kind;
      if (kind === undefined && (yield* MayMend)) yield* files.makeDirectory(path, PRIVATE);
      else if (kind !== "directory") return "damaged";
    }
    return format;
  });

  /** A store that another process moves away meanwhile seems damaged, or unreadable, but only once. */
  const examine = Effect.flatMap(
    Effect.orElseSucceed(examineOnce, () => "damaged" as const),
    (found) => (found === "damaged" ? examineOnce : Effect.succeed(found)),
  );

  /**
   * Writes the format anew, which upgrades it, records `keepDays` and marks the store as used. The draft lies in the
   * store, so it cannot land in one that has replaced it.
   */
  const renew = Effect.fnUntraced(function* (id: string) {
    const draft = child(directory, stagedName(FORMAT_FILE, "new", yield* randomName));
    yield* Effect.gen(function* () {
      yield* files.write(draft, toBytes(yield* formatFor(id)), { mode: 0o600 });
      const found = yield* examine;
      if (typeof found === "string" || found.id !== id || found.version > FORMAT_VERSION) return;
      yield* files.rename(draft, child(directory, FORMAT_FILE));
      claimed = id;
    }).pipe(Effect.ensuring(Effect.ignore(files.remove(draft))));
  });

  /** Another process may be about to drop the store as unused. Without its bin, it cannot. */
  const removeBins = Effect.gen(function* () {
    for (const entry of yield* files.list(parent(directory))) {
      const parsed = parseStoreName(entry.name);
      if (parsed?.store === baseName(directory) && parsed.stage === "dropped")
        yield* Effect.ignore(files.removeDirectory(child(parent(directory), entry.name)));
    }
  });

  /** The directory above holds the other stores, which may be older than the marks, and the logs. */
  const markPrivate = Effect.forEach([parent(directory), directory], (marked) =>
    Effect.forEach(Object.entries(PRIVATE_MARKS), ([name, text]) =>
      Effect.ignore(files.write(child(marked, name), toBytes(text), { mode: 0o600, exclusive: true })),
    ),
  );

  /** Renews the format only once for each process. Otherwise two with different settings would rewrite it for ever. */
  const claim = Effect.gen(function* () {
    const found = yield* examine;
    if (typeof found === "string" || found.version > FORMAT_VERSION) return found;
    if (found.id === claimed && found.version === FORMAT_VERSION) return found;
    const renewed = yield* Effect.result(renew(found.id));
    yield* markPrivate;
    yield* removeBins;
    const after = yield* examine;
    // An older pi-belay would misread what we write, and sweep what it names.
    const isOlder = typeof after !== "string" && after.version < FORMAT_VERSION;
    return isOlder && Result.isFailure(renewed) ? yield* renewed.failure : after;
  });

  return { begin, setAside, examine, claim, hasClaimed: (id) => id === claimed };
});
