// The directory of one project's checkpoints: begun on first need, checked at each use, set aside when damaged.
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Random from "effect/Random";
import * as Schema from "effect/Schema";
import * as Semaphore from "effect/Semaphore";
import { baseName, child, parent } from "../../domain/paths.ts";
import { fromBytes, oneLine, toBytes } from "../../domain/text.ts";
import type { Fault } from "../fault.ts";
import { Environment } from "../ports/environment.ts";
import { type FileError, Files } from "../ports/files.ts";
import { Hasher } from "../ports/hasher.ts";
import { Project } from "../project.ts";
import { Warnings } from "../warnings.ts";

const VERSION = 1;
const PRIVATE = 0o700;
const FORMAT_FILE = "format.json";
/** `refs` is there, with `HEAD`, so that git accepts the directory. */
const DIRECTORIES = ["objects", "journals", "tmp", "cookies", "refs"];
const decodeFormat = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ version: Schema.Int, id: Schema.optional(Schema.String) })),
);

export interface Store {
  readonly directory: string;
  /** Makes it ready, and gives an id that changes when it is begun anew. `undefined`, with one warning, if unusable. */
  readonly open: Effect.Effect<string | undefined>;
  /** Like `open`, but it does not begin a store that never was. */
  readonly openExisting: Effect.Effect<string | undefined>;
  /** Why it last could not be opened or written. */
  trouble(): string | undefined;
  /** Tells the user, once, that it cannot be written. */
  readonly complain: (fault: Pick<Fault, "message">) => Effect.Effect<void>;
  readonly size: Effect.Effect<number>;
}

const MayMend = Context.Reference<boolean>("pi-belay/MayMend", { defaultValue: () => true });

/**
 * Within it, a store that is missing or damaged is unusable instead of begun anew. Work at rest must not copy the
 * project again while, or after, the user deletes the copies.
 */
export const withoutMending = <A>(work: Effect.Effect<A>): Effect.Effect<A> =>
  Effect.provideService(work, MayMend, false);

/** Eight characters, of which the first is a letter, so that it is never taken for a checkpoint's number. */
export const newId: Effect.Effect<string> = Effect.map(Random.next, (fraction) =>
  Math.floor((10 + 26 * fraction) * 36 ** 7).toString(36),
);

export const makeStore: Effect.Effect<Store, never, Environment | Files | Hasher | Project | Warnings> = Effect.gen(
  function* () {
    const [files, warnings, { root }] = [yield* Files, yield* Warnings, yield* Project];
    const name = `${baseName(root)
      .replace(/[^\w-]+/g, "_")
      .slice(0, 32)}-${(yield* Hasher).blobId(root).slice(0, 16)}`;
    const directory = child((yield* Environment).agentDirectory, `pi-belay/${name}`);
    let openedAs: string | undefined;
    let sound: { readonly stamp: string; readonly id: string } | undefined;
    let trouble: string | undefined;

    const complain = ({ message }: Pick<Fault, "message">): Effect.Effect<void> =>
      Effect.suspend(() => {
        trouble = oneLine(message);
        const text = `Checkpoints cannot be saved, so /undo will not cover the agent's changes: ${trouble}`;
        return warnings.once(text, "checkpoint store");
      });

    /** Built beside its place and renamed, so that of two processes one wins whole. */
    const begin = Effect.gen(function* () {
      const id = yield* newId;
      const draft = `${directory}.new-${id}`;
      const contents = {
        HEAD: "ref: refs/heads/none\n",
        [FORMAT_FILE]: `${JSON.stringify({ version: VERSION, id, root })}\n`,
      };
      yield* files.makeDirectory(parent(directory), PRIVATE);
      const discard = Effect.andThen(
        Effect.forEach(Object.keys(contents), (file) => Effect.ignore(files.remove(child(draft, file)))),
        Effect.ignore(files.removeDirectory(draft)),
      );
      yield* files.makeDirectory(draft, PRIVATE).pipe(
        Effect.andThen(
          Effect.forEach(Object.entries(contents), ([file, text]) =>
            files.write(child(draft, file), toBytes(text), { mode: 0o600 }),
          ),
        ),
        Effect.andThen(files.rename(draft, directory)),
        Effect.tapError(() => discard),
        Effect.catch((error) =>
          Effect.flatMap(files.lstat(directory), (won) => (won ? Effect.void : Effect.fail(error))),
        ),
      );
    });

    const setAside = Effect.gen(function* () {
      const aside = `${directory}.damaged-${yield* Clock.currentTimeMillis}`;
      yield* files.rename(directory, aside);
      openedAs = undefined;
      yield* warnings.once(`The checkpoint store was damaged, so a new one is begun. The old one is ${oneLine(aside)}`);
    });

    const examine: Effect.Effect<{ version: number; id: string } | "missing" | "damaged", FileError> = Effect.gen(
      function* () {
        if ((yield* files.stat(directory)) === undefined) return "missing";
        const file = child(directory, FORMAT_FILE);
        if ((yield* files.lstat(file))?.kind !== "file") return "damaged";
        const { version = 0, id } = Option.getOrUndefined(decodeFormat(fromBytes(yield* files.read(file)))) ?? {};
        if (version > VERSION) return { version, id: "" };
        if (version < VERSION || id === undefined) return "damaged";
        for (const path of DIRECTORIES.map((part) => child(directory, part))) {
          const kind = (yield* files.stat(path))?.kind;
          if (kind === undefined && (yield* MayMend)) yield* files.makeDirectory(path, PRIVATE);
          else if (kind !== "directory") return "damaged";
        }
        return { version, id };
      },
    );

    const openFully = Effect.gen(function* () {
      let found = yield* examine;
      if (typeof found === "string") {
        if (!(yield* MayMend)) return undefined;
        if (found === "damaged") yield* setAside;
        yield* begin;
        found = yield* examine;
      }
      if (typeof found === "string") return yield* Effect.fail({ message: `${directory} is ${found}` });
      if (found.version > VERSION) {
        const message = `${directory} has format ${found.version}, which needs a newer pi-belay. It is left as it is.`;
        return yield* Effect.fail({ message });
      }
      if (openedAs !== undefined && openedAs !== found.id) {
        yield* warnings.once("The checkpoint store was removed or replaced, so the earlier checkpoints are gone.");
      }
      if (openedAs !== found.id) trouble = undefined;
      openedAs = found.id;
      return found.id;
    }).pipe(
      Effect.catch((fault) => Effect.as(complain(fault), undefined)),
      Effect.uninterruptible,
      (yield* Semaphore.make(1)).withPermits(1),
    );

    /** Every call opens the store, so one that looks just as it did when it was last found sound is taken for sound. */
    const open = Effect.flatMap(files.stamps([directory, child(directory, FORMAT_FILE)]), (stamps) => {
      const stamp = stamps.join();
      if (stamp === sound?.stamp) return Effect.succeed(sound.id);
      return Effect.map(openFully, (id) => {
        sound = id === undefined || stamps.includes("") ? undefined : { stamp, id };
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

    return {
      directory,
      open,
      openExisting: Effect.gen(function* () {
        const exists = yield* Effect.orElseSucceed(files.lstat(directory), () => undefined);
        return exists === undefined && openedAs === undefined ? undefined : yield* open;
      }),
      trouble: () => trouble,
      complain,
      size: sizeOf(directory),
    };
  },
);
