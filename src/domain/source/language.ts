import type { Grammar, TextSpan, SyntaxNode } from "../syntax.ts";
import type { BodyRules } from "./abridge.ts";
import type { SourceDisk, ReadingSource } from "./disk.ts";
import type { ImportGap } from "./gaps.ts";
import type { SourceImport, Outline, ResolvedImport } from "./outline.ts";

export interface SourceFile {
  readonly path: string;
  readonly outline: Outline;
}

/** How a language is read through a tree-sitter grammar. */
export interface Syntax {
  readonly grammar: Grammar;
  /** Rewrites valid code that the grammar rejects, keeping every line in place. Tried only after a parse error. */
  readonly mend?: (text: string) => string;
  /** Tells a tree in which the grammar has gone wrong without saying so. That counts as a parse error. */
  readonly isMisread?: (root: SyntaxNode) => boolean;
  /** `unparsed` are the names in the bodies that the tree lacks. */
  readonly outline: (root: SyntaxNode, text: string, unparsed: ReadonlyArray<TextSpan>) => Omit<Outline, "complete">;
  /** Lets a rough outline of this text be read without parsing most bodies. */
  readonly bodies?: (text: string) => BodyRules | undefined;
}

/** Gives nothing for a path that turns out to be no import, and several where its names live in different files. */
export type Resolver = (
  disk: SourceDisk,
  file: SourceFile,
  imported: SourceImport,
) => ReadingSource<ReadonlyArray<ResolvedImport>>;

/** Tells what kept an import of the file from being followed, if anything did. */
export type GapFinder = (
  disk: SourceDisk,
  file: SourceFile,
  imported: ResolvedImport,
) => ReadingSource<ImportGap | undefined>;

export interface Language {
  /** In lower case, with their dots. */
  readonly extensions: ReadonlyArray<string>;
  /** `"script"` is TypeScript and JavaScript, which have a parser of their own; a `"component"` holds such scripts. */
  readonly syntax: Syntax | "script" | "component";
  /** A file can pass on all exports of another, as `export *` does. */
  readonly hasStarExports?: boolean;
  readonly resolve: Resolver;
  /** Gaps become warnings of `belay check`. No verdict waits for them. */
  readonly gapOf: GapFinder;
  /** The gaps that belong to no single import, such as a tsconfig that cannot be read. */
  readonly gapsOfFile?: (disk: SourceDisk, path: string) => ReadingSource<ReadonlyArray<ImportGap>>;
}
