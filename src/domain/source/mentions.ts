// The dotted names that code uses, for the languages that tree-sitter reads.
import { type TextSpan, type SyntaxNode, withCuts } from "../syntax.ts";
import { lineFinder, withinSpans } from "./lines.ts";
import { plainName } from "./nodes.ts";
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

/** Looks up what the file selects from a name: for `pay`, the `Card.of` of `pay.Card.of`. */
export function membersFinder(mentions: ReadonlyArray<ImportedName>): (owner: string) => Array<ImportedName> {
  const byOwner = Map.groupBy(distinctMentions(mentions), ({ name }) => name);
  return (owner) =>
    (byOwner.get(owner) ?? []).flatMap(({ rest: [name, ...rest] = [], ...use }) =>
      name === undefined ? [] : [{ ...use, name, rest }],
    );
}
