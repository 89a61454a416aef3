// Reads a repository's state through the `Git` port, and copies into our store what git would not keep of it.
import * as Effect from "effect/Effect";
import { type GitRefs, type GitState, OPERATION_FILES, operationIn } from "../../../domain/checkpoints/git/state.ts";
import { child } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import { gitDirectories } from "../../project/git-directories.ts";
import { listOrNone } from "../../project/peek.ts";
import { Store, type StoreNeeds } from "../store/store.ts";
import { MB } from "../../../domain/limits.ts";
import { Settings } from "../../project/settings.ts";

export type GitStateNeeds = Files | Git | StoreNeeds;

/** HEAD, the branches, the tags and the stash. A port without `states` tells only of HEAD and its branch. */
export const readRefs = Effect.fnUntraced(function* (
  repository: string,
): Effect.fn.Return<GitRefs & { readonly operationRefs?: ReadonlyMap<string, string> }, Fault, Git> {
  const git = yield* Git;
  if (git.states !== undefined) return yield* git.states.refs(repository);
  const [commit, name] = (yield* git.head(repository))?.split(" ") ?? [];
  const branch = name && `refs/heads/${name}`;
  return { head: { branch, commit }, refs: new Map(branch && commit ? [[branch, commit]] : []), stash: [] };
});

/** The files at or below these names in git's directory, with their ids in our store. */
const saveAll = Effect.fnUntraced(function* (
  directory: string,
  names: ReadonlyArray<string>,
): Effect.fn.Return<Array<[string, string]>, Fault, GitStateNeeds> {
  const [files, objects, store] = [yield* Files, yield* ObjectStore, yield* Store];
  const found: Array<[string, string]> = [];
  for (const name of names) {
    const entry = yield* objects.capture(store.directory, child(directory, name), Infinity);
    if (entry?.kind === "file") found.push([name, entry.id]);
    if (entry?.kind !== "directory") continue;
    const inside = (yield* listOrNone(files, child(directory, name))).map((one) => `${name}/${one.name}`);
    found.push(...(yield* saveAll(directory, inside)));
  }
  return found;
});

export const readState = Effect.fnUntraced(function* (
  repository: string,
): Effect.fn.Return<GitState, Fault, GitStateNeeds> {
  const { states } = yield* Git;
  const { head, refs, stash, operationRefs = [] } = yield* readRefs(repository);
  const { own } = yield* gitDirectories(repository);
  const operation = new Map([...(yield* saveAll(own, OPERATION_FILES)), ...operationRefs]);
  const staged = states === undefined ? [] : yield* states.staged(repository, head.commit);
  return { head: { ...head, operation: operationIn([...operation.keys()]) }, refs, stash, staged, operation };
});

/**
 * Saves what only a dropped stash, a deleted branch or the index held, since `git gc` removes it. Gives the pack's id.
 * Without one, git's own copy must do until it is collected.
 */
export const savePack = Effect.fnUntraced(
  function* (repository: string, ids: ReadonlyArray<string>, kept: ReadonlyArray<string> | "refs") {
    const [{ states }, objects, store] = [yield* Git, yield* ObjectStore, yield* Store];
    const maxBytes = (yield* Settings).config.checkpoints.rescueMB * MB;
    const pack = states && (yield* states.pack(repository, ids, { kept, maxBytes }));
    return pack && (yield* objects.put(store.directory, pack));
  },
  Effect.orElseSucceed(() => undefined),
);
