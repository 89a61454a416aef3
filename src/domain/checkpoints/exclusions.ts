// What `checkpoints.exclude` leaves out of the store.
import { compileIgnoreRules, ignores } from "../paths/ignore-rules.ts";
import { ancestors, baseName, child, isWithin } from "../paths/paths.ts";

/** The patterns of one settings file, as the lines of a `.gitignore` in `directory`. */
export interface Exclusion {
  readonly directory: string;
  readonly patterns: ReadonlyArray<string>;
}

export type IsExcluded = (path: string, isDirectory: boolean) => boolean;

/**
 * Judges a path alone, and not the directories above it. Each list counts by itself, so a project's `!.env` cannot bring
 * back what the user excludes. Outside its directory a pattern meets only the name.
 */
export function excluding(lists: ReadonlyArray<Exclusion>): IsExcluded {
  const chains = lists
    .filter(({ patterns }) => patterns.length > 0)
    .map(({ directory, patterns }) => ({
      directory,
      rules: compileIgnoreRules(patterns.join("\n")),
      weaker: undefined,
    }));
  return (path, isDirectory) =>
    chains.some((chain) =>
      ignores(chain, isWithin(chain.directory, path) ? path : child(chain.directory, baseName(path)), isDirectory),
    );
}

/** Tells whether a file is excluded, or lies in an excluded directory below `root`. */
export function excludingFiles(root: string, lists: ReadonlyArray<Exclusion>): (path: string) => boolean {
  const isExcluded = excluding(lists);
  return (path) =>
    ancestors(path, isWithin(root, path) ? root : undefined).some(
      (above) => !isWithin(above, root) && isExcluded(above, above !== path),
    );
}
