// The record of a call as the other parts see it: files and links, with their content on demand.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { toBytes } from "../../../domain/text/text.ts";
import type { PathChange, PathState } from "../../../domain/checkpoints/entry.ts";
import type { ChangedFile, FileVersion } from "../../project/changed-file.ts";
import { Files } from "../../ports/files.ts";
import { Hasher } from "../../ports/hasher.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import { Store } from "../store/store.ts";
import { isFileLike } from "../../../domain/checkpoints/database.ts";

export class ChangedFiles extends Context.Service<
  ChangedFiles,
  {
    from(changes: ReadonlyArray<PathChange>): ReadonlyArray<ChangedFile>;
    /** The changes behind files that `from` gave. */
    changesOf(files: ReadonlyArray<ChangedFile>): ReadonlyArray<PathChange>;
  }
>()("pi-belay/ChangedFiles") {}

const make = Effect.gen(function* () {
  const store = yield* Store;
  const files = yield* Files;
  const hasher = yield* Hasher;
  const objects = yield* ObjectStore;
  const origins = new WeakMap<ChangedFile, PathChange>();

  /** Where the store has failed, the file itself may still hold the content. */
  const bytesOf = Effect.fnUntraced(function* (path: string, id: string) {
    const stored = yield* objects.get(store.directory, id);
    if (stored !== undefined) return stored;
    const bytes = yield* Effect.orElseSucceed(files.read(path), () => undefined);
    return bytes !== undefined && hasher.blobId(bytes) === id ? bytes : undefined;
  });

  const versionOf = (path: string, entry: PathState | undefined): FileVersion | undefined => {
    if (entry?.kind === "file") return { kind: "file", blobId: entry.id, bytes: bytesOf(path, entry.id) };
    if (entry?.kind === "link") {
      return { kind: "link", blobId: hasher.blobId(entry.target), bytes: Effect.succeed(toBytes(entry.target)) };
    }
    return isFileLike(entry) ? { kind: "file", blobId: undefined, bytes: Effect.undefined } : undefined;
  };

  return ChangedFiles.of({
    from: (changes) =>
      changes.flatMap((change) => {
        const { path } = change;
        const sides = { before: versionOf(path, change.before), after: versionOf(path, change.after) };
        const isUnsure = change.hold === "unsure" || change.hold === "live";
        const file = { path, ...sides, ...(isUnsure && { isUnsure }) };
        origins.set(file, change);
        return file.before === undefined && file.after === undefined ? [] : [file];
      }),
    changesOf: (changed) => changed.flatMap((file) => origins.get(file) ?? []),
  });
});

export const changedFilesLayer = Layer.effect(ChangedFiles, make);
