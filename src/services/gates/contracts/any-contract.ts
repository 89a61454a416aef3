import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Semaphore from "effect/Semaphore";
import { ancestors, baseName, isWithin, parent } from "../../../domain/paths/paths.ts";
import { Project } from "../../project/project.ts";
import { Modules, type ContractView } from "./modules.ts";

/** A call or a prompt waits while a project of up to this many files is searched. A larger one is searched in the background. */
const FILES_TO_WAIT_FOR = { call: 300, prompt: 5000 };
const PAUSE_MS = { call: 60_000, prompt: 10_000 };

/** Whether the project has any contract at all. Without one, no file needs parsing to learn what it imports. */
export class AnyContract extends Context.Service<
  AnyContract,
  {
    hasContracts(view: ContractView, occasion: "call" | "prompt"): Effect.Effect<boolean>;
    /** A descriptor may have been written, so the last search says nothing. */
    invalidate(): void;
  }
>()("pi-belay/AnyContract") {}

const make = Effect.gen(function* () {
  const modules = yield* Modules;
  const { root } = yield* Project;
  const scope = yield* Effect.scope;
  const lock = yield* Semaphore.make(1);
  let emptySearch: { readonly files: number; at: number } | undefined;

  const someModule = Effect.fnUntraced(function* (view: ContractView, directories: Iterable<string>) {
    // A descriptor that cannot be read still counts.
    for (const directory of directories)
      if (yield* Effect.orElseSucceed(view.moduleAt(directory), () => true)) return true;
    return false;
  });

  /** Searches the project alone. The scan at the start finds the contracts in the rest of its repository. */
  const search = Effect.fnUntraced(function* (view: ContractView) {
    const top = isWithin(view.sourceRoot, root) ? root : view.sourceRoot;
    const isFirst = emptySearch === undefined;
    let files = 0;
    const keep = (name: string): boolean => ++files > 0 && modules.isDescriptorName(name);
    // The first file of that name is nearly always a descriptor.
    for (const most of [1, Infinity]) {
      const { paths } = yield* view.unignored.walk(top, { keep, most, ignoredFiles: true });
      if (yield* someModule(view, paths.map(parent))) return true;
      if (paths.length === 0) break;
    }
    // Asking git takes a process, and a small project is searched at every call.
    const tracked = isFirst ? yield* modules.trackedThoughIgnored : [];
    const named = tracked.filter((path) => modules.isDescriptorName(baseName(path)));
    if (yield* someModule(view, [...named.map(parent), ...ancestors(top, view.sourceRoot)])) return true;
    emptySearch = { files, at: yield* Clock.currentTimeMillis };
    return false;
  });

  /** What can be said without a search. */
  const recall = Effect.fnUntraced(function* (view: ContractView, occasion: "call" | "prompt") {
    if (view.met().length > 0 || (yield* someModule(view, modules.seen().keys()))) {
      emptySearch = undefined;
      return true;
    }
    if (emptySearch === undefined || emptySearch.files <= FILES_TO_WAIT_FOR[occasion]) return undefined;
    const now = yield* Clock.currentTimeMillis;
    if (now - emptySearch.at > PAUSE_MS[occasion]) {
      emptySearch.at = now;
      yield* Effect.forkIn(Effect.ignore(lock.withPermit(Effect.flatMap(modules.view(), search))), scope);
    }
    return false;
  });

  const hasContracts: AnyContract["Service"]["hasContracts"] = Effect.fnUntraced(function* (view, occasion) {
    if (yield* someModule(view, view.undone.map(parent))) return true;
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

export const anyContractLayer = Layer.effect(AnyContract, make);
