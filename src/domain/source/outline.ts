/** A text without this passes on no other file's exports as a whole. */
export const STAR_EXPORT: RegExp = /\bexport\s*(?:type\s*)?\*|\bexports\s*[=,)]|\bpub(?:\([^)]*\))?\s+use\b[^;]*\*/;

export interface Export {
  /** A default export goes by its declared name, or `default`. */
  readonly name: string;
  /** The visibility as the language writes it, without spaces: `export`, `pub(crate)`, `public`, `internal`. */
  readonly modifier: string;
  /** It is the file's default export. */
  readonly isDefault?: boolean;
  /** It is called like a member of some other type. */
  readonly isExtension?: boolean;
  /** For the name `*`: the specifier whose exports it passes on. */
  readonly from?: string;
  /** For a name that a Rust `use` passes on: the path that it stands for. */
  readonly standsFor?: string;
  readonly line: number;
}

/** In place of an imported name: the module itself is handed on, as in `f(pay)`, so anything may be taken from it. */
export const WHOLE_MODULE = "\u0001";

export interface ImportedName {
  readonly name: string;
  readonly line: number;
  readonly typeOnly: boolean;
  /** What follows the name where it is used. Only resolution can tell sub-modules from members, and it drops this. */
  readonly rest?: ReadonlyArray<string>;
  /** It is selected from a value, so a wildcard brings it only as an extension. */
  readonly isSelected?: boolean;
}

/** What resolution must know of an import beyond its specifier. */
export type ImportForm =
  /** Passes on every export of its target: `export * from`. */
  | "all"
  /** Takes whichever of the file's `mentions` its target exports. */
  | "wildcard"
  /** Its last segment is a name in a module, or else a sub-module: Python's `from a import b`. */
  | "member"
  /** A path in the code that only looks like an import until it leads somewhere known. */
  | "qualified"
  /** Yields the one value that its target may have made of itself: `require`. */
  | "value"
  /** Bound to the package name that its target declares. */
  | "unnamed"
  /** Is not written: the file's own JVM package, of which other modules of the build may hold a part. */
  | "own-package";

/** The files that a bundler is asked to import. */
export interface FilePattern {
  /** One that starts with `!` leaves files out. */
  readonly globs: ReadonlyArray<string>;
  /** Where they start, if not at the importer. */
  readonly base?: string | undefined;
  /** Must match `./` and the path from the base. */
  readonly regex?: { readonly pattern: string; readonly flags: string } | undefined;
  /** The names that it takes from each file, if not all. */
  readonly takes?: ReadonlyArray<string> | undefined;
}

export interface SourceImport {
  /** As the source names it: `./a.ts`, `crate::pay`, `app.pay`, `example.org/store`. */
  readonly specifier: string;
  /** For a namespace or a package, the members that the file uses. Empty for an import of side effects alone. */
  readonly names: ReadonlyArray<ImportedName>;
  readonly typeOnly: boolean;
  readonly line: number;
  readonly form?: ImportForm;
  readonly pattern?: FilePattern;
  /** It may be no import at all, as `options.require("port")` is not. It counts only if it leads somewhere known. */
  readonly isGuess?: boolean;
}

/** What a source file offers and what it takes. */
export interface Outline {
  readonly exports: ReadonlyArray<Export>;
  readonly imports: ReadonlyArray<SourceImport>;
  /** False after a parse error, which may hide exports and imports. */
  readonly complete: boolean;
  /** Names that the file uses but does not declare, where an import could be bringing them. */
  readonly mentions?: ReadonlyArray<ImportedName>;
  /** Its loads of a name that is computed, each with the fixed start of that name. */
  readonly computedLoads?: ReadonlyArray<{ readonly line: number; readonly prefix: string }>;
  /** The package that the file says it is in. */
  readonly packageName?: string;
  /** It exports through `exports`, `module.exports` or `export =`. */
  readonly isCommonJs?: boolean;
  /** Its imports have all the names that the file takes, and perhaps more. All else is exact. */
  readonly isRough?: boolean;
}

/** All that can be said of a file that is too large or too deep to parse. */
export const UNREADABLE_OUTLINE: Outline = { exports: [], imports: [], complete: false };

/** A measure of the memory that an outline takes. */
export function outlineSize({ exports, imports, mentions = [] }: Outline): number {
  return imports.reduce((sum, { names }) => sum + 1 + names.length, 1 + exports.length + mentions.length);
}

/** A copy to keep. A name that was cut from a text keeps all of that text alive. */
export function apartFromText(outline: Outline): Outline {
  return JSON.parse(JSON.stringify(outline));
}

/** Whether they differ at most in where things stand. */
export function saySame(a: Outline, b: Outline): boolean {
  const [one, other] = [a, b].map((outline) =>
    JSON.stringify(outline, (key, value: unknown) => (key === "line" || key === "start" ? undefined : value)),
  );
  return one === other;
}

export type ImportTarget =
  /** The real path of a file in the project, or of a directory where the language imports whole packages. */
  | { readonly _tag: "Local"; readonly path: string; readonly isDirectory: boolean }
  /**
   * A dependency or a standard library. `name` is the specifier with its sub-path; Node's own start with `node:`.
   * Where a manifest renames it, `alias` is what the source calls it.
   */
  | { readonly _tag: "Package"; readonly name: string; readonly alias?: string }
  /** Meant for the project, but nothing is there yet. `path` is where it would be, if the text shows that. */
  | { readonly _tag: "Missing"; readonly path: string | undefined };

export interface ResolvedImport extends SourceImport {
  readonly target: ImportTarget;
  /** The file that passes on the whole module or crate in which the target lies. */
  readonly through?: string;
  /** The first line on which the file hands the whole module on. */
  readonly escapesAt?: number;
}
