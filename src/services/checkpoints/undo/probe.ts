// Looks at the paths of an undo and at what lies around them, and saves what is there.
import * as Effect from "effect/Effect";
import { withAncestors } from "../../../domain/paths/path-sets.ts";
import { baseName, child, parent } from "../../../domain/paths/paths.ts";
import { databaseFiles } from "../../../domain/checkpoints/database.ts";
import type { PathState } from "../../../domain/checkpoints/entry.ts";
import type { Present } from "../../../domain/checkpoints/undo/plan.ts";
import type { Segment } from "../../../domain/checkpoints/store/segments.ts";
import { MB } from "../../../domain/limits.ts";
import { Files } from "../../ports/files.ts";
import { ObjectStore, type StoreError } from "../../ports/object-store.ts";
import { Settings } from "../../project/settings.ts";
import { Store, type StoreNeeds } from "../store/store.ts";

const swapCase = (name: string): string => (name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase());

/** An edit captures a file of any size, so its undo must be able to save one. */
function capFor(segments: ReadonlyArray<Segment> | undefined, cap: number): number {
  if (segments === undefined) return -1;
  const isLarge = (entry: PathState | undefined): boolean => entry?.kind === "file" && entry.size > cap;
  return segments.some(({ before, after }) => isLarge(before) || isLarge(after)) ? Infinity : cap;
}

/** Taking back a change of mode replaces no bytes, so none are saved: the file may be a key that `chmod` was run on. */
function changesOnlyMode({ before, after }: Segment): boolean {
  return before?.kind === "file" && after?.kind === "file" && before.id === after.id;
}

export const probeDisk = Effect.fnUntraced(function* (
  chains: ReadonlyMap<string, ReadonlyArray<Segment>>,
): Effect.fn.Return<Present, StoreError, Files | Settings | StoreNeeds> {
  const files = yield* Files;
  const objects = yield* ObjectStore;
  const store = yield* Store;
  const cap = (yield* Settings).config.checkpoints.maxFileMB * MB;
  const entries = new Map<string, PathState | undefined>();
  const names = new Map<string, Set<string>>();
  const shadowed = new Set<string>();
  const folded = new Map<string, Set<string>>();
  for (const path of [...withAncestors(chains.keys())].sort()) {
    const above = parent(path);
    const name = baseName(path);
    if (above !== path && entries.get(above)?.kind !== "directory") continue;
    const isMisspelled = names.get(above)?.has(name) === false && folded.get(above)?.has(name.toLowerCase()) === true;
    const into =
      (chains.get(path)?.length ?? 0) > 0 && chains.get(path)?.every(changesOnlyMode) ? undefined : store.directory;
    const entry = yield* objects.capture(into, path, isMisspelled ? -1 : capFor(chains.get(path), cap));
    if (entry !== undefined && isMisspelled) shadowed.add(path);
    else entries.set(path, entry);
    if (entries.get(path)?.kind !== "directory") continue;
    const listed = yield* Effect.orElseSucceed(files.list(path), () => undefined);
    if (listed === undefined) continue;
    names.set(path, new Set(listed.map((item) => item.name)));
    folded.set(path, new Set(listed.map((item) => item.name.toLowerCase())));
  }
  // The other files of a database decide whether this one may go back.
  for (const path of [...chains.keys()].flatMap(databaseFiles)) {
    if (entries.has(path) || names.get(parent(path))?.has(baseName(path)) !== true) continue;
    entries.set(path, yield* objects.capture(store.directory, path, cap));
  }
  // A directory that is also found in the other case, under which it is not listed.
  const otherCase = [...names.keys()]
    .map((path) => child(parent(path), swapCase(baseName(path))))
    .findLast((path) => path !== parent(path) && names.get(parent(path))?.has(baseName(path)) === false);
  const ignoresCase =
    otherCase !== undefined && (yield* objects.capture(undefined, otherCase, -1))?.kind === "directory";
  return { entries, names, shadowed, ignoresCase };
});
