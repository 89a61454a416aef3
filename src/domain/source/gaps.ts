// What keeps an import from being judged. `check` names each, so that nothing is skipped in silence.
import { ancestors, parent } from "../paths/paths.ts";
import type { ReadingSource, SourceDisk } from "./disk.ts";
import type { ResolvedImport } from "./outline.ts";

export type ImportGap =
  /** Leads to no file and no known package. Specifiers with the same `cause` have one remedy. */
  | { readonly _tag: "Unknown"; readonly cause: string; readonly specifier: string; readonly line: number }
  /** Leads into the project, to nothing. `cause` is the outermost path on its way that does not exist. */
  | { readonly _tag: "NoFile"; readonly cause: string; readonly specifier: string; readonly line: number }
  /** Leads to the file `cause`, which cannot be found by its package. */
  | { readonly _tag: "Misplaced"; readonly cause: string; readonly specifier: string; readonly line: number }
  /** Is taken for a package, though the manifest `cause` says that the repository holds its source. */
  | { readonly _tag: "Unlinked"; readonly cause: string; readonly specifier: string; readonly line: number }
  /** `cause` names a way of bringing code in that we cannot follow. It may be known to stay `below` a directory. */
  | { readonly _tag: "Unfollowed"; readonly cause: string; readonly line: number; readonly below?: string | undefined }
  /** Hands on the whole of a file in the module `cause`, which does not list all that the file exports. */
  | { readonly _tag: "Escapes"; readonly cause: string; readonly specifier: string; readonly line: number }
  /** Would break the contract of the module `cause`, if Rust's file beside that directory lay in it. */
  | { readonly _tag: "Beside"; readonly cause: string; readonly specifier: string; readonly line: number }
  /** The configuration file `cause` names others that cannot be found. */
  | { readonly _tag: "NoConfig"; readonly cause: string; readonly names: ReadonlyArray<string> }
  | { readonly _tag: "BrokenConfig"; readonly cause: string };

export function unknownImport({ specifier, line }: ResolvedImport, cause: string): ImportGap {
  return { _tag: "Unknown", cause, specifier, line };
}

export function* noFile(disk: SourceDisk, { specifier, line }: ResolvedImport, path: string): ReadingSource<ImportGap> {
  let cause = path;
  for (const above of ancestors(parent(path), disk.root)) if ((yield* disk.kind(above)) === undefined) cause = above;
  return { _tag: "NoFile", cause, specifier, line };
}
