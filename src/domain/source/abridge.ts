// The short cut for a rough outline. Comments and the bodies of functions and classes are most of a file, and most bodies
// declare nothing that an outline needs. They are not parsed, and the names that they use are read from their text. That
// halves the time of `belay check`. A local variable may then be taken for an imported name, which only adds names.
import { type Cut, type Grammar, type TextSpan, withCuts } from "../syntax.ts";
import { isComment, isNestedComment, LITERALS, WORD, wordsIn } from "./tokens.ts";

/** Which bodies of one file need no parser. "Code" is its text with blanks for the comments and strings. */
export interface BodyRules {
  /** The bodies, in the order in which they start. One may lie inside another. */
  readonly find: (code: string, isCut: (offset: number) => boolean) => Iterable<Cut>;
  /** Code that an outline needs from the tree, such as an import or an inner class. */
  readonly needsTree: RegExp;
  /** The names that imports may bind. A body that may hide one behind a variable is parsed. */
  readonly imported: ReadonlyArray<string>;
  /** Matches at the start of each other name that an import may be bringing. */
  readonly others?: RegExp;
  /** A string that may hold code, as Python's `f"{pay.rate}"` does. */
  readonly mayHoldCode?: RegExp;
}

export interface Abridged {
  /** The whole text, with spaces for its comments. */
  readonly text: string;
  readonly cuts: ReadonlyArray<Cut>;
  /** The names in the bodies that are cut. */
  readonly unparsed: ReadonlyArray<TextSpan>;
}

/** Stands in the code for a string that the parser must see. */
const CODE_IN_STRING = "\0";
/** Such a string, or a name that is not ASCII, which the patterns for names do not know. */
const NEEDS_PARSER = new RegExp(`[${CODE_IN_STRING}\\x80-\\uffff]`);
/** A string of this length is documentation or data, and no name in an import or in `__all__`. */
const LONG_STRING = 300;
const BRACKET = /[()[\]{}]/g;

/** The offset after the bracket that closes the one at `open`, or -1. */
export function afterBracket(code: string, open: number): number {
  BRACKET.lastIndex = open;
  for (let depth = 0; BRACKET.test(code);) {
    depth += "([{".includes(code.charAt(BRACKET.lastIndex - 1)) ? 1 : -1;
    if (depth === 0) return BRACKET.lastIndex;
  }
  return -1;
}

/** What lies inside each pair of braces whose opening one ends a match of `head`. */
export function bracedBodies(head: RegExp): BodyRules["find"] {
  return function* (code, isCut) {
    const heads = new RegExp(head, "gm");
    while (heads.test(code)) {
      const [start, after] = [heads.lastIndex, afterBracket(code, heads.lastIndex - 1)];
      if (after < 0 || code[after - 1] !== "}") return;
      yield { start, end: after - 1 };
      if (isCut(start)) heads.lastIndex = after;
    }
  };
}

/** Finds each dotted name that starts with a name which may be imported, and gives its words. */
function namesFinder({ imported, others }: BodyRules): (code: string, body: TextSpan) => Array<TextSpan> {
  const starts = [...(imported.length > 0 ? [`(?:${imported.join("|")})\\b`] : []), ...(others ? [others.source] : [])];
  const dotted = new RegExp(
    String.raw`(?<![\w$#\x80-\uffff])(?=${starts.join("|") || "$^"})${WORD}(?:[\s\\]*(?:\.|::)[\s\\]*${WORD})*`,
    "g",
  );
  return (code, { start, end }) => {
    const words: Array<TextSpan> = [];
    const own = code.slice(start, end);
    for (let found = dotted.exec(own); found !== null; found = dotted.exec(own))
      wordsIn(found[0], start + found.index, words);
    return words;
  };
}

/** Whether a body both selects from an imported word and uses it alone, as it would a variable of that name. */
function mayHideImport(
  code: string,
  words: ReadonlyArray<TextSpan>,
  imported: ReadonlySet<string>,
  hasLabels: boolean,
): boolean {
  const uses = new Map<string, boolean>();
  for (const { start, end } of words) {
    const word = code.slice(start, end);
    if (!imported.has(word)) continue;
    const before = code.slice(Math.max(0, start - 40), start);
    // Go's `Options{labels: labels.New()}`, or a call.
    const isNoVariable =
      code[end] === "("
        ? !/\b(?:def|class) $/.test(before)
        : hasLabels && /[{,]\s*$/.test(before) && /^:[^=]/.test(code.slice(end, end + 2));
    if (before.endsWith(".") || isNoVariable) continue;
    const selects = code[end] === ".";
    if (uses.get(word) === !selects) return true;
    uses.set(word, selects);
  }
  return false;
}

/** `undefined` where the text allows no short cut. */
export function abridge(text: string, grammar: Grammar, rules: BodyRules): Abridged | undefined {
  const imported = new Set(rules.imported);
  const literals = Array.from(text.matchAll(new RegExp(LITERALS[grammar], "g")), ({ 0: literal, index: start }) => {
    const holdsImport =
      rules.mayHoldCode?.test(literal) === true && (literal.match(/\w+/g) ?? []).some((word) => imported.has(word));
    const filler = isComment(literal) ? " " : holdsImport ? CODE_IN_STRING : "0";
    return { start, end: start + literal.length, literal, filler };
  });
  if (literals.some(({ literal }) => isNestedComment(literal, grammar))) return undefined;
  const blanked = ({ start, end, filler = "" }: Cut): string => filler.padEnd(end - start);
  const code = withCuts(text, literals, blanked);

  const cuts: Array<Cut> = [];
  const unparsed: Array<TextSpan> = [];
  const namesIn = namesFinder(rules);
  // Each level of nested bodies that need the tree is searched again.
  let budget = 4 * code.length;
  for (const body of rules.find(code, (offset) => offset <= (cuts.at(-1)?.end ?? -1))) {
    if ((budget -= body.end - body.start) < 0) break;
    const own = code.slice(body.start, body.end);
    if (NEEDS_PARSER.test(own) || rules.needsTree.test(own)) continue;
    const words = namesIn(code, body);
    if (imported.size > 0 && mayHideImport(code, words, imported, grammar === "go")) continue;
    cuts.push(body);
    for (const word of words) unparsed.push(word);
  }
  const comments = literals.filter(({ filler }) => filler === " ");
  const long = literals.filter(({ start, end, filler }) => filler === "0" && end - start > LONG_STRING);
  const all = [...cuts, ...comments, ...long.map((one) => ({ ...one, filler: '""' }))].sort(
    (a, b) => a.start - b.start || b.end - a.end,
  );
  let done = 0;
  const outermost = all.filter(({ start, end }) => start >= done && (done = end) >= 0);
  // A rough outline may have to be followed by the exact one, so it must save something.
  if (outermost.reduce((saved, { start, end }) => saved + end - start, 0) < text.length / 10) return undefined;
  return {
    text: withCuts(text, comments, ({ start, end }) =>
      text.slice(start, end).replace(/.+/g, (line) => " ".repeat(line.length)),
    ),
    cuts: outermost,
    unparsed,
  };
}
