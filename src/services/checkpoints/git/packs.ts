// Copies into our store what only a dropped stash, a deleted branch or the index held, since `git gc` removes it.
import * as Effect from "effect/Effect";
import { MB } from "../../../domain/limits.ts";
import { Git } from "../../ports/git.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import { Settings } from "../../project/settings.ts";
import { Store } from "../store/store.ts";

/** Gives the pack's id. With none, git's own copy must do until it is collected. */
export const savePack = Effect.fnUntraced(
  function* (repository: string, ids: ReadonlyArray<string>, kept: ReadonlyArray<string> | "refs") {
    const [{ states }, objects, store] = [yield* Git, yield* ObjectStore, yield* Store];
    const maxBytes = (yield* Settings).config.checkpoints.rescueMB * MB;
    const pack = states && (yield* states.pack(repository, ids, { kept, maxBytes }));
    return pack && (yield* objects.put(store.directory, pack));
  },
  Effect.orElseSucceed(() => undefined),
);
