// Reads a repository's state through the `Git` port, and saves the files of an operation under way.
import * as Effect from "effect/Effect";
import { type GitRefs, type GitState, OPERATION_FILES, operationIn } from "../../../domain/checkpoints/git/state.ts";
import { child } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git } from "../../ports/git.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import { gitDirectories } from "../../project/git-directories.ts";
import { listOrNone } from "../../project/peek.ts";
import { Store } from "../store/store.ts";

export type GitStateNeeds = Files | Git | ObjectStore | Store;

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
    const inside = yield* listOrNone(files, child(directory, name));
    found.push(
      ...(yield* saveAll(
        directory,
        inside.map((one) => `${name}/${one.name}`),
      )),
    );
  }
  return found;
});

export const readState = Effect.fnUntraced(function* (
  repository: string,
): Effect.fn.Return<GitState, Fault, GitStateNeeds> {
  const { states } = yield* Git;
  const { head, refs, stash, operationRefs = [] } = yield* readRefs(repository);
  const operation = new Map([
    ...(yield* saveAll((yield* gitDirectories(repository)).own, OPERATION_FILES)),
    ...operationRefs,
  ]);
  const staged = states === undefined ? [] : yield* states.staged(repository, head.commit);
  return { head: { ...head, operation: operationIn([...operation.keys()]) }, refs, stash, staged, operation };
});
