// The dotted names that code uses, for the languages that tree-sitter reads.
import { type TextSpan, type SyntaxNode, withCuts } from "../syntax.ts";
import { countAtMost, lineFinder } from "./lines.ts";
import type { ImportedName } from "./outline.ts";

/** `a.b.c` as the name `a` with the rest `b`, `c`. */
export interface Mention extends ImportedName {
  readonly rest: ReadonlyArray<string>;
  readonly start: number;
  /** Its value is only looked at, and not handed to other code. */
  readonly staysHere?: boolean;
}

export interface Spelling {
  /** The kinds of node that are one name. */
  readonly names: ReadonlyArray<string>;
  readonly comments: ReadonlyArray<string>;
  readonly separator: string;
  /** What follows the label of an argument or a field, which mentions nothing. */
  readonly afterLabel: RegExp;
}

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

/** Spaces in place of all but the line ends. */
export function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

/** Tests offsets against spans, which may overlap. */
export function withinSpans(spans: ReadonlyArray<TextSpan>): (offset: number) => boolean {
  const sorted = spans.map(({ start, end }) => ({ start, end })).sort((a, b) => a.start - b.start);
  const starts = sorted.map(({ start }) => start);
  let reach = 0;
  const reaches = sorted.map(({ end }) => (reach = Math.max(reach, end)));
  return (offset) => (reaches[countAtMost(starts, offset) - 1] ?? 0) > offset;
}

/** The names of a tree and those of the bodies that it lacks, in source order. */
export function namesInTree(
  root: SyntaxNode,
  { names }: Spelling,
  unparsed: ReadonlyArray<TextSpan>,
): ReadonlyArray<TextSpan> {
  const parsed = root.findAll(names);
  return unparsed.length === 0 ? parsed : [...parsed, ...unparsed].sort((a, b) => a.start - b.start);
}

/** Every name outside `skipped` that does not select from something else, with the names that it selects. */
export function mentionsIn(
  root: SyntaxNode,
  text: string,
  spelling: Spelling,
  skipped: ReadonlyArray<TextSpan>,
  names: ReadonlyArray<TextSpan>,
): Array<Mention> {
  // A Rust comment has others inside it.
  const comments = root.findAll(spelling.comments).filter(({ start }, at, all) => start >= (all[at - 1]?.end ?? 0));
  const code = withCuts(text, comments, ({ start, end }) => " ".repeat(end - start));
  const isSkipped = withinSpans(skipped);
  const lineAt = lineFinder(text);
  const mentions: Array<Mention> = [];
  let chain: Array<string> | undefined;
  let done = 0;
  for (const { start, end } of names) {
    if (start < done || start === end) continue;
    const gap = code.slice(done, start).replaceAll("\\\n", "").trim();
    const name = plainName(text.slice(start, end));
    done = end;
    if (gap === spelling.separator) {
      chain?.push(name);
      continue;
    }
    const isSelected = /(?:(?<!\.)\.|[>)]\s?::)$/.test(gap.slice(-4));
    const isLabel = /[(,{]/.test(gap.slice(-1)) && spelling.afterLabel.test(code.slice(end, end + 80).trimStart());
    chain = isSelected || isLabel || isSkipped(start) ? undefined : [];
    if (chain !== undefined) mentions.push({ name, rest: chain, line: lineAt(start), typeOnly: false, start });
  }
  return mentions;
}

/** Each dotted name once. */
export function distinctMentions<M extends ImportedName>(mentions: ReadonlyArray<M>): Array<M> {
  const seen = new Set<string>();
  return mentions.filter(({ name, rest = [], typeOnly }) => {
    const key = [typeOnly, name, ...rest].join(" ");
    return !seen.has(key) && seen.add(key).size > 0;
  });
}

/** Looks up what the file selects from a name. */
export function membersFinder(mentions: ReadonlyArray<Mention>): (owner: string) => Array<Mention> {
  const byOwner = Map.groupBy(distinctMentions(mentions), ({ name }) => name);
  return (owner) =>
    (byOwner.get(owner) ?? []).flatMap(({ rest: [name, ...rest], ...use }) =>
      name === undefined ? [] : [{ ...use, name, rest }],
    );
}

/** A name that is declared at `start`. It hides others of its name from `from`, or else in all of its scope. */
export interface Binding {
  readonly name: string;
  readonly start: number;
  readonly from?: number;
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

export function bindingOf({ text, start }: SyntaxNode): Binding {
  return { name: plainName(text), start };
}
