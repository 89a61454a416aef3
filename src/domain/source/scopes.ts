// Which mentions of a name mean a variable of the file's own, and so no import.
import type { SyntaxNode, TextSpan } from "../syntax.ts";
import { withinSpans } from "./lines.ts";
import type { Mention } from "./mentions.ts";
import { plainName } from "./nodes.ts";

/** A name that is declared at `start`. It hides others of its name from `from`, or else in all of its scope. */
export interface Binding {
  readonly name: string;
  readonly start: number;
  readonly from?: number | undefined;
}

/** Drops the mentions that mean a binding of one of the `scopes`, which are in source order. */
export function unshadowed(
  mentions: ReadonlyArray<Mention>,
  scopes: ReadonlyArray<TextSpan>,
  bindings: ReadonlyArray<Binding>,
): Array<Mention> {
  const hidden = new Map<string, Array<TextSpan>>();
  const open: Array<TextSpan> = [];
  let next = 0;
  for (const { name, start, from } of bindings.toSorted((a, b) => a.start - b.start)) {
    for (let scope = scopes[next]; scope !== undefined && scope.start <= start; scope = scopes[++next])
      open.push(scope);
    while ((open.at(-1)?.end ?? Infinity) <= start) open.pop();
    const scope = open.at(-1);
    const spans = hidden.get(name) ?? [];
    spans.push({ start, end: start + 1 }, { start: from ?? scope?.start ?? 0, end: scope?.end ?? Infinity });
    hidden.set(name, spans);
  }
  const tests = new Map([...hidden].map(([name, spans]) => [name, withinSpans(spans)]));
  return mentions.filter(({ name, start }) => tests.get(name)?.(start) !== true);
}

export function bindingsOf(names: ReadonlyArray<SyntaxNode>, from?: number): Array<Binding> {
  return names.map(({ text, start }) => ({ name: plainName(text), start, from }));
}
