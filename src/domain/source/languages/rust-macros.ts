// The items inside a call of a Rust macro, such as `cfg_if!`. The parser gives only their tokens, in nested brackets.
import type { SyntaxNode } from "../../syntax.ts";
import { childOf, type Nodes, plainName, splitAfter } from "../nodes.ts";

/** One path of a `use`, with the name that it gets: `*` for a glob. */
export interface UseLeaf {
  readonly path: ReadonlyArray<string>;
  readonly name: string;
  readonly node: SyntaxNode;
}

export interface MacroItem {
  /** `pub` or `pub(crate)`, if it has one. */
  readonly modifier: string | undefined;
  /** The declared name, or the paths of a `use`. */
  readonly declares: SyntaxNode | ReadonlyArray<UseLeaf>;
  readonly start: number;
  readonly end: number;
}

const DECLARES = /^(?:fn|struct|enum|union|trait|type|const|static|mod)$/;
const BEFORE_NAME = /^(?:fn|ref|mut|unsafe|async|extern|".*)$/;

const tokensOf = (tree: SyntaxNode): Array<SyntaxNode> =>
  tree.children.slice(1, -1).filter(({ kind }) => !kind.endsWith("comment"));
const isBraced = (token: SyntaxNode): boolean => token.kind === "token_tree" && token.children[0]?.kind === "{";
/** The text of a single token. That of a whole bracket would be costly, and is never wanted. */
const wordOf = (token: SyntaxNode | undefined): string =>
  token === undefined || token.kind === "token_tree" ? "" : token.text;

function leavesIn(tokens: Nodes, prefix: ReadonlyArray<string>): Array<UseLeaf> {
  return splitAfter(tokens, (token) => wordOf(token) === ",").flatMap((entry) => {
    const words = entry
      .map(wordOf)
      .flatMap((word) => (word.endsWith("*") ? ["*"] : /^\$?[\p{L}\w#]+$/u.test(word) ? [plainName(word)] : []));
    const [node, list, alias] = [entry[0], entry.find(isBraced), words.indexOf("as")];
    const written = [...prefix, ...(alias < 0 ? words : words.slice(0, alias))];
    if (list !== undefined) return leavesIn(tokensOf(list), written);
    const path = written.length > 1 && /^(?:self|\*)$/.test(written.at(-1) ?? "") ? written.slice(0, -1) : written;
    const name = alias >= 0 || words.at(-1) === "*" ? words.at(-1) : path.at(-1);
    return node === undefined || name === undefined || words.length === 0 ? [] : [{ path, name, node }];
  });
}

function itemsAmong(tokens: Nodes): Array<MacroItem> {
  return splitAfter(tokens, (token) => isBraced(token) || wordOf(token) === ";").flatMap((item): Array<MacroItem> => {
    const words = item.map(wordOf);
    const at = words.findIndex((word) => DECLARES.test(word) || word === "use" || word === "impl");
    const [first, last] = [item[0], item.at(-1)];
    if (first === undefined || last === undefined) return [];
    // Braces that belong to no item are those of `if #[cfg(unix)] { … }`, or of another macro.
    if (at < 0) return isBraced(last) ? itemsAmong(tokensOf(last)) : [];
    const pub = words.indexOf("pub");
    const scope = pub >= 0 && words[pub + 1] === "" ? (item[pub + 1]?.text.replace(/\s/g, "") ?? "") : "";
    const declares =
      words[at] === "use"
        ? leavesIn(item.slice(at + 1), [])
        : item.slice(at + 1).find((token) => !BEFORE_NAME.test(wordOf(token)));
    if (declares === undefined || words[at] === "impl") return [];
    const modifier = pub >= 0 && pub < at ? `pub${scope}` : undefined;
    return [{ modifier, declares, start: first.start, end: last.end }];
  });
}

/** The items that stand at the top of a macro call, which is one of a module's own items. */
export function itemsInMacro(item: SyntaxNode): Array<MacroItem> {
  const call = item.kind === "expression_statement" ? item.children[0] : item;
  const tree = call?.kind === "macro_invocation" ? childOf(call, "token_tree") : undefined;
  return tree === undefined ? [] : itemsAmong(tokensOf(tree));
}
