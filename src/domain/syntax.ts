/** The tree-sitter grammars that we load. */
export type Grammar = "go" | "java" | "kotlin" | "python" | "rust" | "scala";

/** A read-only view of a tree-sitter node, so that the domain needs no parser package. */
export interface SyntaxNode {
  readonly kind: string;
  readonly text: string;
  /** Offsets into the JavaScript string that was parsed. */
  readonly start: number;
  readonly end: number;
  /** Counted from 1. */
  readonly line: number;
  /** False for punctuation and keywords. */
  readonly named: boolean;
  readonly children: ReadonlyArray<SyntaxNode>;
  field(name: string): SyntaxNode | undefined;
  fields(name: string): ReadonlyArray<SyntaxNode>;
  /** All named nodes of these kinds at or below this one, in source order. */
  findAll(kinds: ReadonlyArray<string>): ReadonlyArray<SyntaxNode>;
}

export interface SyntaxTree {
  readonly root: SyntaxNode;
  /** False if the parser met an error or had to invent a token. */
  readonly complete: boolean;
}

/** Parses by one grammar. */
export type Parse = (text: string) => SyntaxTree;
