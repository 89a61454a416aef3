// The grammar finds words and compound statements well, but not what belongs together. It hangs a redirection on a
// whole `a && b`, puts what follows `<<EOF` inside it, splits `$a/b$c.ts`, and can join the line after a long pipeline
// to its last command. So lists are laid flat here, and words and lines are told apart by the text between the nodes.
import type { SyntaxNode } from "../syntax.ts";
import type { Budget } from "./budget.ts";
import { type HereDocumentBody, readHereDocument } from "./here-document.ts";

export interface WordToken {
  readonly _tag: "Word";
  text: string;
  readonly nodes: Array<SyntaxNode>;
}

export interface RedirectToken {
  readonly _tag: "Redirect";
  operator: string;
  readonly descriptor: string | undefined;
  target?: WordToken;
  body?: HereDocumentBody;
}

export type Token =
  | WordToken
  | RedirectToken
  | { readonly _tag: "Operator"; readonly text: string }
  | { readonly _tag: "Compound"; readonly node: SyntaxNode }
  /** The grammar misread a here-document, so the text after it needs a parse of its own. */
  | { readonly _tag: "Rest"; readonly text: string }
  /** Nothing from here on can be trusted. */
  | { readonly _tag: "Unreadable" };

const FLAT =
  /^(?:program|list|pipeline|redirected_statement|command|command_name|(?:negated|declaration|unset)_command|variable_assignments|(?:file|herestring|heredoc)_redirect|ERROR)$/;
const COMPOUND = /^(?:subshell|function_definition|test_command|(?:compound|if|while|case|for|c_style_for)_statement)$/;
const OPERATOR = /^(?:&&|\|\||\|&?|[;&!])$/;
const REDIRECT = /^(?:&?>>?|>\||[<>]&-?|<|<<[<-]?)$/;
const KEYWORD_AS_WORD = /^(?:\$|==|=~|export|declare|typeset|local|readonly|unset)$/;
const DESCRIPTOR = /^(?:\d+|\{\w+\})$/;

/** Where the line ends, if it does in this space between two tokens. */
function lineEnd(gap: string): number {
  return gap.search(/(?<!\\)\n/);
}

export function tokenize(source: string, nodes: ReadonlyArray<SyntaxNode>, budget: Budget): Array<Token> {
  const tokens: Array<Token> = [];
  const stack = nodes.toReversed();
  let position = nodes[0]?.start ?? 0;
  let awaitingBody: Array<RedirectToken> = [];
  let inBody = false;

  const endLine = (feed: number): void => {
    tokens.push({ _tag: "Operator", text: "\n" });
    position = feed;
    for (const redirect of awaitingBody) {
      redirect.body = readHereDocument(source, position + 1, redirect.operator, redirect.target?.text ?? "");
      position = redirect.body.end;
      inBody = true;
    }
    awaitingBody = [];
  };

  const addWord = (text: string, parts: Array<SyntaxNode>, touches: boolean): void => {
    const last = tokens.at(-1);
    const before = last?._tag === "Redirect" ? last.target : last;
    if (touches && before?._tag === "Word") {
      before.text += text;
      before.nodes.push(...parts);
    } else if (last?._tag === "Redirect" && last.target === undefined && !last.operator.endsWith("&-")) {
      last.target = { _tag: "Word", text, nodes: parts };
      if (last.operator === "<<" || last.operator === "<<-") awaitingBody.push(last);
    } else tokens.push({ _tag: "Word", text, nodes: parts });
  };

  const addRedirect = (operator: string, touches: boolean): void => {
    const last = tokens.at(-1);
    if (touches && last?._tag === "Redirect" && last.target === undefined) last.operator += operator;
    else {
      const descriptor = touches && last?._tag === "Word" && DESCRIPTOR.test(last.text) ? last.text : undefined;
      if (descriptor !== undefined) tokens.pop();
      tokens.push({ _tag: "Redirect", operator, descriptor });
    }
  };

  /** The grammar takes all of `EOF>file` or `EOF;` for the delimiter. */
  const addDelimiter = (text: string): void => {
    const [, delimiter = text, operator, target] = /^([\w-]+)(>>?|&&|[;|])(.*)$/.exec(text) ?? [];
    addWord(delimiter, [], false);
    if (operator?.startsWith(">")) addRedirect(operator, false);
    else if (operator !== undefined) tokens.push({ _tag: "Operator", text: operator });
    if (target) addWord(target, [], false);
  };

  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    if (!budget.spend("nodes")) return [...tokens, { _tag: "Unreadable" }];
    const { kind, end } = node;
    if (FLAT.test(kind) && node.children.length > 0) {
      for (const child of node.children.toReversed()) stack.push(child);
      continue;
    }
    // A word that starts a line with a backslash comes with the line feed before it.
    const text = source.slice(node.start, end).replace(/^[ \t\n]+/, "");
    if (text === "") continue;
    const gap = inBody ? "" : source.slice(position, end - text.length);
    if (lineEnd(gap) >= 0) endLine(position + lineEnd(gap));
    if (inBody) {
      if (kind === "heredoc_body") continue;
      if (kind !== "heredoc_end" || end !== position) break;
      inBody = false;
      continue;
    }
    position = end;
    const touches = gap.replaceAll("\\\n", "") === "";
    if (kind === "comment") {
      // To the shell, a `#` that touches a word is part of it, and the rest of the line is code.
      if (touches && /^(?:Word|Redirect)$/.test(tokens.at(-1)?._tag ?? "")) budget.complete = false;
      continue;
    }
    if (OPERATOR.test(text) && kind !== "word") tokens.push({ _tag: "Operator", text });
    else if (REDIRECT.test(text)) addRedirect(text, touches);
    else if (COMPOUND.test(kind)) tokens.push({ _tag: "Compound", node });
    else if (kind === "heredoc_start") addDelimiter(text);
    else if (node.named ? kind !== "ERROR" : KEYWORD_AS_WORD.test(kind)) addWord(text, [node], touches);
    else return [...tokens, { _tag: "Unreadable" }];
  }
  if (awaitingBody.length > 0)
    endLine(source.includes("\n", position) ? source.indexOf("\n", position) : source.length);
  return inBody ? [...tokens, { _tag: "Rest", text: source.slice(position) }] : tokens;
}
