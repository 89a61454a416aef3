// The directory of one project's checkpoints: begun on first need, checked at each use, set aside when damaged.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Semaphore from "effect/Semaphore";
import { baseName, child } from "../../../domain/paths/paths.ts";
import { oneLine } from "../../../domain/text/text.ts";
import { FORMAT_FILE, FORMAT_VERSION, storeName } from "../../../domain/checkpoints/store/format.ts";
import type { Fault } from "../../ports/fault.ts";
import { Environment } from "../../ports/environment.ts";
import { type FileError, Files } from "../../ports/files.ts";
import { Hasher } from "../../ports/hasher.ts";
import { StoreError, ObjectStore } from "../../ports/object-store.ts";
import { Project } from "../../project/project.ts";
import { Warnings } from "../../session/warnings.ts";
import { type Examination, makeStoreDirectory, MayMend } from "./directory.ts";

export class Store extends Context.Service<
  Store,
  {
    readonly directory: string;
    /** Makes it ready, and gives an id that changes when it is begun anew. `undefined`, with one warning, if unusable. */
    readonly open: Effect.Effect<string | undefined>;
    /** For reading: it does not begin a store that never was, nor upgrade one. One that cannot be read is a fault. */
    readonly openExisting: Effect.Effect<string | undefined, FileError | StoreError>;
    /** Why it last could not be opened or written. */
    trouble(): string | undefined;
    /** Tells the user, once, that it cannot be written. */
    readonly complain: (fault: Pick<Fault, "message">) => Effect.Effect<void>;
    readonly size: Effect.Effect<number>;
    /** The bytes that this process has added since the last pruning. */
    readonly growth: { bytes: number };
  }
>()("pi-belay/Store") {}

/**
 * Within it, a store that is missing or damaged is unusable instead of begun anew. Work at rest must not copy the
 * project again while, or after, the user deletes the copies.
 */
export const withoutMending = <A>(work: Effect.Effect<A>): Effect.Effect<A> =>
  Effect.provideService(work, MayMend, false);

export type StoreNeeds = ObjectStore | Store;

/** Content by its id. Reading it keeps a sweep from taking it for a while. */
export const stored = Effect.fnUntraced(function* (
  id: string,
): Effect.fn.Return<Uint8Array | undefined, never, StoreNeeds> {
  return yield* (yield* ObjectStore).get((yield* Store).directory, id);
});

/** Stores bytes that are in no file yet, such as the result of a merge. */
export const saveContent = Effect.fnUntraced(function* (
  bytes: Uint8Array,
): Effect.fn.Return<{ id: string; size: number }, StoreError, StoreNeeds> {
  return { id: yield* (yield* ObjectStore).put((yield* Store).directory, bytes), size: bytes.length };
});

const make = Effect.gen(function* () {
  const files = yield* Files;
  const warnings = yield* Warnings;
  const { root, commands } = yield* Project;
  const name = storeName(baseName(root), (yield* Hasher).blobId(root));
  const directory = child((yield* Environment).agentDirectory, `pi-belay/${name}`);
  const { begin, setAside, examine, claim, hasClaimed } = yield* makeStoreDirectory(directory);
  let openedAs: string | undefined;
  let sound: { readonly stamp: string; readonly id: string } | undefined;
  let trouble: string | undefined;

  const complain = ({ message }: Pick<Fault, "message">): Effect.Effect<void> =>
    Effect.suspend(() => {
      trouble = oneLine(message);
      const text = `Checkpoints cannot be saved, so ${commands.undo} will not cover the agent's changes: ${trouble}`;
      return warnings.once(text, "checkpoint store");
    });

  const lock = yield* Semaphore.make(1);
  const openFully = Effect.fnUntraced(
    function* (inspect: Examination) {
      let found = yield* inspect;
      if (typeof found === "string") {
        if (!(yield* MayMend)) return undefined;
        if (found === "damaged") {
          const aside = oneLine(yield* setAside);
          openedAs = undefined;
          yield* warnings.once(`The checkpoint store was damaged, so a new one is begun. The old one is ${aside}`);
        }
        yield* begin;
        found = yield* inspect;
      }
      if (typeof found === "string") return yield* Effect.fail({ message: `${directory} is ${found}` });
      if (found.version > FORMAT_VERSION) {
        const message = `${directory} has format ${found.version}, which needs a newer pi-belay. It is left as it is.`;
        return yield* Effect.fail({ message });
      }
      if (openedAs !== undefined && openedAs !== found.id) {
        yield* warnings.once("The checkpoint store was removed or replaced, so the earlier checkpoints are gone.");
      }
      if (openedAs !== found.id) trouble = undefined;
      openedAs = found.id;
      return found.id;
    },
    Effect.catch((fault) => Effect.as(complain(fault), undefined)),
    Effect.uninterruptible,
    lock.withPermits(1),
  );

  /** Every call opens the store, so one that looks just as it did when it was last found sound is taken for sound. */
  const openBy = (inspect: Examination): Effect.Effect<string | undefined> =>
    Effect.flatMap(files.stamps([directory, child(directory, FORMAT_FILE)]), (stamps) => {
      const stamp = stamps.join();
      if (stamp === sound?.stamp) return Effect.succeed(sound.id);
      return Effect.map(openFully(inspect), (id) => {
        sound = id === undefined || !hasClaimed(id) || stamps.includes("") ? undefined : { stamp, id };
        return id;
      });
    });

  const sizeOf = Effect.fnUntraced(
    function* (path: string): Effect.fn.Return<number, FileError> {
      const info = yield* files.lstat(path);
      if (info?.kind !== "directory") return info?.size ?? 0;
      let total = 0;
      for (const entry of yield* files.list(path)) total += yield* sizeOf(child(path, entry.name));
      return total;
    },
    Effect.orElseSucceed(() => 0),
  );

  return Store.of({
    directory,
    open: openBy(claim),
    openExisting: Effect.gen(function* () {
      if ((yield* files.lstat(directory)) === undefined && openedAs === undefined) return undefined;
      const id = yield* openBy(examine);
      if (id !== undefined || trouble === undefined || !(yield* MayMend)) return id;
      return yield* new StoreError({ message: `the checkpoint store cannot be read: ${trouble}` });
    }),
    trouble: () => trouble,
    complain,
    size: sizeOf(directory),
    growth: { bytes: 0 },
  });
});

export const storeLayer = Layer.effect(Store, make);
