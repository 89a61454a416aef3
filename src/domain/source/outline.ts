export interface Export {
  /** A default export goes by its declared name, or `default`. */
  readonly name: string;
  /** The visibility as the language writes it, without spaces: `export`, `pub(crate)`, `public`, `internal`. */
  readonly modifier: string;
  /** It is the file's default export. */
  readonly isDefault?: boolean;
  readonly line: number;
}

export interface ImportedName {
  readonly name: string;
  readonly line: number;
  readonly typeOnly: boolean;
}

export interface Import {
  /** As the source names it: `./a.ts`, `crate::pay`, `app.pay`, `example.org/store`. */
  readonly specifier: string;
  /** For a namespace or a package, the members that the file uses. Empty for an import of side effects alone. */
  readonly names: ReadonlyArray<ImportedName>;
  readonly typeOnly: boolean;
  readonly line: number;
}

/** What a source file offers and what it takes. */
export interface Outline {
  readonly exports: ReadonlyArray<Export>;
  readonly imports: ReadonlyArray<Import>;
  /** False after a parse error, which may hide exports and imports. */
  readonly complete: boolean;
}

export type ImportTarget =
  /** The real path of a file in the project, or of a directory where the language imports whole packages. */
  | { readonly _tag: "Local"; readonly path: string; readonly isDirectory: boolean }
  /** A dependency or a standard library. `name` is the specifier with its sub-path; Node's own start with `node:`. */
  | { readonly _tag: "Package"; readonly name: string }
  /** Meant for the project, but nothing is there yet. `path` is where it would be, if the text shows that. */
  | { readonly _tag: "Missing"; readonly path: string | undefined };

export interface ResolvedImport extends Import {
  readonly target: ImportTarget;
}
