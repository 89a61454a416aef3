/** The tree-sitter grammars that we load. */
export type Grammar = "go" | "java" | "kotlin" | "python" | "rust" | "scala";

/** Offsets into a JavaScript string. */
export interface TextSpan {
  readonly start: number;
  readonly end: number;
}

/** A part of a text to leave out, and what stands in its place. */
export interface Cut extends TextSpan {
  readonly filler?: string | undefined;
}

/** A read-only view of a tree-sitter node, so that the domain needs no parser package. */
export interface SyntaxNode extends TextSpan {
  readonly kind: string;
  readonly text: string;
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

/** Parses by one grammar. The `cuts`, in their order, are left out, and the nodes still have their places in the whole text. */
export type Parse = (text: string, cuts?: ReadonlyArray<Cut>) => SyntaxTree;

/** The text with `fill` in place of each cut. */
export function withCuts(text: string, cuts: ReadonlyArray<Cut>, fill: (cut: Cut) => string): string {
  const pieces = cuts.map((cut, index) => text.slice(cuts[index - 1]?.end ?? 0, cut.start) + fill(cut));
  return pieces.join("") + text.slice(cuts.at(-1)?.end ?? 0);
}
