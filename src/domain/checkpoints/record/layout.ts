// Whether a formatter could have made one text of another.

/** Formatters add and drop quotes, commas, semicolons and parentheses, so those are left out. */
const TOKEN = /[\p{L}\p{N}_$]+|[^\s"'`,;()]/gu;
/** One import, with the names in its braces or parentheses. Formatters sort these. */
const IMPORT = /^[ \t]*(?:import|from|use|using|#include)\b[^\n{(]*(?:\{[^{}]*\}|\([^()]*\))?[^\n]*/gm;

const tokensOf = (text: string): Array<string> => text.match(TOKEN) ?? [];

/** The same words and operators in the same order, but for the order of imports. A moved paragraph is no layout. */
export function differsOnlyInLayout(before: string, after: string): boolean {
  const imports = (text: string): Array<string> => tokensOf(text.match(IMPORT)?.join("\n") ?? "").sort();
  const shapeOf = (text: string): string => [...imports(text), "", ...tokensOf(text.replace(IMPORT, ""))].join(" ");
  return shapeOf(before) === shapeOf(after);
}
