import * as Effect from "effect/Effect";
import { LIMITS } from "../../domain/limits.ts";
import { child, isWithin } from "../../domain/paths/paths.ts";
import { type RuleFolder, ruleName } from "../../domain/rules/folders.ts";
import type { FileError, Files } from "../ports/files.ts";
import { type ImportLimits, unreadable } from "./passages.ts";

export interface FolderListing {
  readonly folder: RuleFolder;
  /** It stops one past the limit on rules. */
  readonly found: ReadonlyArray<{ readonly name: string; readonly path: string }>;
  readonly skipped: ReadonlyArray<{ readonly path: string; readonly reason: string }>;
}

const MOST_DIRECTORIES = 2 * LIMITS.rules;
const NEVER_ENTERED: ReadonlySet<string> = new Set([".git", "node_modules"]);

/** The rule files in a folder, through links. Links come last, so that a file with two paths goes by its own. */
export const listFolder = Effect.fnUntraced(function* (
  files: Files["Service"],
  folder: RuleFolder,
  reach: ImportLimits,
): Effect.fn.Return<FolderListing> {
  const found: Array<FolderListing["found"][number]> = [];
  const skipped: Array<FolderListing["skipped"][number]> = [];
  const skip = (path: string, reason: string): void => void skipped.push({ path, reason });
  const entered = new Set<string>();
  const links = [folder.path];
  const hasRoom = (): boolean => found.length <= LIMITS.rules && entered.size <= MOST_DIRECTORIES;
  const noting = (path: string, step: Effect.Effect<void, FileError>): Effect.Effect<void> =>
    Effect.catch(step, (error) => Effect.sync(() => skip(path, unreadable(error))));

  const addFile = (path: string): void => {
    const name = ruleName(folder, path.slice(folder.path.length + 1));
    if (name !== undefined) found.push({ name, path });
    else if (/(?<!\/readme)\.mdc?$/i.test(path)) {
      skip(path, `the name of a rule in this folder ends in ${folder.endings.join(" or ")}`);
    }
  };

  const enter: (directory: string) => Effect.Effect<void, FileError> = Effect.fnUntraced(function* (directory) {
    const real = yield* files.realPath(directory);
    const [top] = entered;
    // A link to a directory above the folder is a cycle too, and would make a rule of every Markdown file there.
    if (entered.has(real) || (top !== undefined && isWithin(real, top))) return;
    const refusal = reach.fence && (yield* reach.fence(directory, real, "directory"));
    if (refusal !== undefined) return skip(directory, refusal);
    if (entered.add(real).size > MOST_DIRECTORIES) {
      return skip(directory, `only ${MOST_DIRECTORIES} directories of a rule folder are searched`);
    }
    for (const { name, kind } of yield* files.list(directory)) {
      if (!hasRoom()) return;
      const path = child(directory, name);
      // Editors keep locks in `.#name`, and macOS keeps attributes in `._name`.
      if (NEVER_ENTERED.has(name) || /^\.[#_]/.test(name)) continue;
      if (kind === "link") links.push(path);
      else if (kind === "directory") yield* noting(path, enter(path));
      else addFile(path);
    }
  });

  const follow = Effect.fnUntraced(function* (path: string) {
    const info = yield* files.stat(path);
    if (info?.kind === "directory") yield* enter(path);
    else if (info !== undefined) {
      if (path === folder.path) skip(path, "it is a file, and rules go in a folder of this name");
      else addFile(path);
    } else if (path !== folder.path || (yield* files.lstat(path)) !== undefined) {
      skip(path, "it is a link to nothing");
    }
  });

  for (const path of links) if (hasRoom()) yield* noting(path, follow(path));
  return { folder, found, skipped };
});
