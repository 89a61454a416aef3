// `FileSystem.realPath` fails for a file that is still to be made, and on macOS it keeps the letter case that it was
// given. `Notes.txt` would then pass for a new file beside `notes.txt`, and undo would remove it.
import * as Effect from "effect/Effect";
import { baseName, child, parent, resolve, rootOf } from "../../domain/paths/paths.ts";
import type { FileError } from "../../services/ports/files.ts";
import { toFileError } from "../node/file-error.ts";
import type { FarFiles } from "../portable/far-side.ts";

const MOST_LINKS = 40;

const folded = (name: string): string => name.normalize().toLowerCase();

/** How `directory` spells the entry that `name` finds. It is listed only if another spelling finds an entry too. */
const spellingOf = Effect.fnUntraced(function* (files: FarFiles, directory: string, name: string) {
  const spellings = [name.toUpperCase(), name.toLowerCase(), name.normalize("NFC"), name.normalize("NFD")];
  const other = spellings.find((spelling) => spelling !== name);
  if (other === undefined || (yield* files.lstat(child(directory, other))) === undefined) return name;
  const names = (yield* files.list(directory)).map((entry) => entry.name);
  return names.includes(name) ? name : (names.find((listed) => folded(listed) === folded(name)) ?? name);
});

/** `Files.realPath`, one name at a time from the root. */
export const realPathBy = Effect.fnUntraced(function* (
  files: FarFiles,
  path: string,
  linksLeft: number = MOST_LINKS,
): Effect.fn.Return<string, FileError> {
  if (parent(path) === path) return path;
  const directory = yield* realPathBy(files, parent(path), linksLeft);
  const name = baseName(path);
  const candidate = resolve(directory, name);
  const info = yield* files.lstat(candidate);
  if (info === undefined || candidate !== child(directory, name)) return candidate;
  if (info.kind !== "link") return child(directory, yield* spellingOf(files, directory, name));
  if (linksLeft === 0) return yield* toFileError(path, "too many symbolic links encountered");
  const target = yield* files.readLink(candidate);
  return yield* realPathBy(files, rootOf(target) === "" ? child(directory, target) : target, linksLeft - 1);
});
