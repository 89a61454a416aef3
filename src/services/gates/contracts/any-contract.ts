import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Semaphore from "effect/Semaphore";
import { parent } from "../../../domain/paths/paths.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Modules, type View } from "./modules.ts";

/** A project of up to this many files is searched again while a call or a prompt waits; a larger one behind its back. */
const FILES_TO_WAIT_FOR = { call: 300, prompt: 5000 };
const PAUSE_MS = { call: 60_000, prompt: 10_000 };

/** Whether the project has any contract at all. Without one, no file needs parsing to learn what it imports. */
export class AnyContract extends Context.Service<
  AnyContract,
  {
    hasContracts(view: View, occasion: "call" | "prompt"): Effect.Effect<boolean>;
    /** A descriptor may have been written, so the last search says nothing. */
    invalidate(): void;
  }
>()("pi-belay/AnyContract") {
  static readonly layer: Layer.Layer<AnyContract, never, Modules | ProjectFiles> = Layer.effect(
    AnyContract,
    Effect.suspend(() => make),
  );
}

const make = Effect.gen(function* () {
  const modules = yield* Modules;
  const projectFiles = yield* ProjectFiles;
  const scope = yield* Effect.scope;
  const lock = yield* Semaphore.make(1);
  /** The directory of some module. */
  let witness: string | undefined;
  let emptySearch: { readonly files: number; at: number } | undefined;

  // A descriptor that cannot be read still counts.
  const isModule = (view: View, directory: string): Effect.Effect<boolean> =>
    Effect.match(view.moduleAt(directory), { onSuccess: (module) => module !== undefined, onFailure: () => true });

  const search = Effect.fnUntraced(function* (view: View) {
    let files = 0;
    const keep = (name: string): boolean => ++files > 0 && modules.isDescriptorName(name);
    // The first file of that name is nearly always a descriptor.
    for (const most of [1, Infinity]) {
      const { paths } = yield* projectFiles.walk(view.gateSettings.sourceRoot, { keep, most, ignoredFiles: true });
      for (const directory of paths.map(parent)) {
        if (!(yield* isModule(view, directory))) continue;
        witness = directory;
        emptySearch = undefined;
        return true;
      }
      if (paths.length === 0) break;
    }
    witness = undefined;
    emptySearch = { files, at: yield* Clock.currentTimeMillis };
    return false;
  });

  /** What can be said without a search. */
  const recall = Effect.fnUntraced(function* (view: View, occasion: "call" | "prompt") {
    witness = view.met()[0]?.directory ?? witness;
    if (witness !== undefined) emptySearch = undefined;
    if (witness !== undefined && (yield* isModule(view, witness))) return true;
    if (emptySearch === undefined || emptySearch.files <= FILES_TO_WAIT_FOR[occasion]) return undefined;
    const now = yield* Clock.currentTimeMillis;
    if (now - emptySearch.at > PAUSE_MS[occasion]) {
      emptySearch.at = now;
      yield* Effect.forkIn(Effect.ignore(lock.withPermit(Effect.flatMap(modules.view(), search))), scope);
    }
    return false;
  });

  const hasContracts: AnyContract["Service"]["hasContracts"] = Effect.fnUntraced(function* (view, occasion) {
    for (const { path } of view.undone) yield* isModule(view, parent(path));
    const known = yield* recall(view, occasion);
    if (known !== undefined) return known;
    const earlier = emptySearch;
    // A search that ends while this one waits for its turn answers for both.
    return yield* lock.withPermit(
      Effect.suspend(() =>
        emptySearch !== undefined && emptySearch !== earlier ? Effect.succeed(false) : search(view),
      ),
    );
  });

  return AnyContract.of({ hasContracts, invalidate: () => void (emptySearch = undefined) });
});
