// Small questions about a tree-sitter node.
import type { SyntaxNode } from "../syntax.ts";

export type Nodes = ReadonlyArray<SyntaxNode>;

export function childOf(node: SyntaxNode | undefined, ...kinds: Array<string>): SyntaxNode | undefined {
  return node?.children.find(({ kind }) => kinds.includes(kind));
}

export function childrenOf(node: SyntaxNode | undefined, ...kinds: Array<string>): Array<SyntaxNode> {
  return node?.children.filter(({ kind }) => kinds.includes(kind)) ?? [];
}

/** Without the backticks or `r#` that let a keyword be a name. */
export function plainName(text: string): string {
  return text.replace(/^r#|`/g, "");
}

/** False for punctuation, keywords, comments, and the backslash that continues a line of Python. */
export function isPart({ named, kind }: SyntaxNode): boolean {
  return named && !kind.endsWith("comment") && kind !== "line_continuation";
}

/** Cuts a list after each token that ends an entry. */
export function splitAfter(tokens: Nodes, ends: (token: SyntaxNode) => boolean): Array<Nodes> {
  const groups: Array<Array<SyntaxNode>> = [[]];
  for (const token of tokens) {
    groups.at(-1)?.push(token);
    if (ends(token)) groups.push([]);
  }
  return groups;
}
