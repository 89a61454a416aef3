// The files that `import.meta.glob` and `require.context` bring in.
import * as Result from "effect/Result";
import { compileGlob, hasWildcard } from "../../paths/globs.ts";
import { child, parent, relative, resolve } from "../../paths/paths.ts";
import { type FoundPath, type ReadingSource, type SourceDisk, subdirectories } from "../disk.ts";
import type { FilePattern } from "../outline.ts";
import { aliasedPaths } from "./aliases.ts";

interface PlacedGlob {
  readonly directory: string;
  readonly depth: number;
  readonly matches: (path: string) => boolean;
}

/** Links may lead in a circle. */
const MOST_DEPTH = 24;

function* directoryOf(disk: SourceDisk, file: string, from: string, written: string): FoundPath {
  if (/^(?:\.\.?(?:\/|$)|$)/.test(written)) return resolve(from, written);
  for (const path of yield* aliasedPaths(disk, file, written.replace(/\/?$/, "/"))) {
    if ((yield* disk.kind(path)) === "directory") return path;
  }
  return undefined;
}

function* placed(disk: SourceDisk, file: string, from: string, glob: string): ReadingSource<PlacedGlob | undefined> {
  const segments = glob.split("/");
  const fixed = segments.findIndex((segment, index) => hasWildcard(segment) || index === segments.length - 1);
  const rest = segments.slice(fixed).join("/");
  const start = segments.slice(0, fixed).map((segment) => `${segment}/`);
  const directory = glob.startsWith("**") ? disk.root : yield* directoryOf(disk, file, from, start.join(""));
  const compiled = compileGlob(rest);
  if (directory === undefined || Result.isFailure(compiled)) return undefined;
  return {
    directory,
    depth: rest.includes("**") ? MOST_DEPTH : segments.length - fixed - 1,
    matches(path) {
      const inside = relative(directory, path);
      return inside !== undefined && compiled.success(inside);
    },
  };
}

function* filesBelow(disk: SourceDisk, { directory, depth }: PlacedGlob): ReadingSource<Array<string>> {
  const found: Array<string> = [];
  const pending = [{ directory, depth }];
  for (const next of pending) {
    for (const name of (yield* disk.list(next.directory)).files) found.push(child(next.directory, name));
    for (const below of next.depth > 0 ? yield* subdirectories(disk, next.directory) : []) {
      if ((yield* disk.realPath(below)).startsWith(yield* disk.realPath(next.directory)))
        pending.push({ directory: below, depth: next.depth - 1 });
    }
  }
  return found;
}

/** `undefined` if it cannot be told where the pattern starts, or what it means. */
export function* matchedFiles(
  disk: SourceDisk,
  file: string,
  { globs, base = ".", regex }: FilePattern,
): ReadingSource<ReadonlyArray<string> | undefined> {
  const from = yield* directoryOf(disk, file, parent(file), base);
  const filter = Result.try(() => new RegExp(regex?.pattern ?? "", regex?.flags.replace(/[gy]/g, "")));
  if (from === undefined || Result.isFailure(filter)) return undefined;
  const found = new Set<string>();
  const excluded: Array<PlacedGlob> = [];
  for (const written of globs) {
    const glob = yield* placed(disk, file, from, written.replace(/^!/, ""));
    if (glob === undefined) return undefined;
    if (written.startsWith("!")) excluded.push(glob);
    else for (const path of (yield* filesBelow(disk, glob)).filter(glob.matches)) found.add(path);
  }
  const isKept = (path: string): boolean =>
    path !== file && filter.success.test(`./${relative(from, path)}`) && !excluded.some(({ matches }) => matches(path));
  return [...found].filter(isKept).sort();
}
