// A syntax tree as plain data, grouped the way the shell groups it.
import type { SyntaxNode } from "../syntax.ts";
import { type Budget, MAX_DEPTH } from "./budget.ts";
import type { HereDocumentBody } from "./here-document.ts";
import { tokenize } from "./tokens.ts";

export interface Word {
  /** As written, quotes and all. */
  readonly text: string;
  readonly substitutions: ReadonlyArray<Block>;
}

export interface Redirect {
  readonly operator: string;
  readonly descriptor: string | undefined;
  readonly target: Word | undefined;
  readonly body: HereDocumentBody | undefined;
}

export interface Branch {
  /** Empty where the text holds no command that decides. */
  readonly condition: Block | "otherwise";
  readonly body: Block;
}

export type Compound =
  | { readonly _tag: "Group"; readonly body: Block; readonly isolated: boolean }
  | { readonly _tag: "Choice"; readonly subject: ReadonlyArray<Word>; readonly branches: ReadonlyArray<Branch> }
  | { readonly _tag: "Repeated"; readonly inner: Compound }
  /** It holds code that the reader does not follow. */
  | { readonly _tag: "Partial"; readonly inner: Compound }
  | { readonly _tag: "For"; readonly variable: string; readonly values: ReadonlyArray<Word>; readonly body: Block }
  | { readonly _tag: "Function"; readonly name: string; readonly body: Block }
  /** A script that has yet to be parsed. */
  | { readonly _tag: "Text"; readonly text: string };

export interface Stage {
  readonly words: Array<Word>;
  readonly redirects: Array<Redirect>;
  compound?: Compound | undefined;
}

export interface Pipeline {
  readonly after: "start" | "&&" | "||";
  negated: boolean;
  readonly stages: Array<Stage>;
}

export interface Chain {
  readonly pipelines: Array<Pipeline>;
  background: boolean;
}

export type Block = ReadonlyArray<Chain>;

interface Source {
  readonly text: string;
  readonly budget: Budget;
  halted: boolean;
}

function halt(source: Source): void {
  source.halted = true;
  source.budget.complete = false;
}

function textBlock(text: string): Block {
  const stages: Array<Stage> = [{ words: [], redirects: [], compound: { _tag: "Text", text } }];
  return [{ pipelines: [{ after: "start", negated: false, stages }], background: false }];
}

/** The children between the first `open` token and the next `close` token. */
function between(node: SyntaxNode, open: RegExp, close: RegExp): ReadonlyArray<SyntaxNode> {
  const rest = node.children.slice(node.children.findIndex(({ kind }) => open.test(kind)) + 1);
  const end = rest.findIndex(({ kind }) => close.test(kind));
  return end < 0 ? rest : rest.slice(0, end);
}

/** The outermost nodes that `isWanted` accepts, in source order. */
function outermost(
  source: Source,
  nodes: ReadonlyArray<SyntaxNode>,
  isWanted: (kind: string) => boolean,
): Array<SyntaxNode> {
  const found: Array<SyntaxNode> = [];
  const stack = nodes.toReversed();
  for (let node = stack.pop(); node !== undefined && source.budget.spend("nodes"); node = stack.pop()) {
    if (isWanted(node.kind)) found.push(node);
    else for (const child of node.children.toReversed()) stack.push(child);
  }
  return found;
}

function wordOf(source: Source, text: string, nodes: ReadonlyArray<SyntaxNode>, depth: number): Word {
  if (!/[$<>]\(|`/.test(text)) return { text, substitutions: [] };
  const substitutions = outermost(source, nodes, (kind) => kind.endsWith("_substitution")).flatMap((node) => {
    if (!node.text.trimStart().startsWith("`")) return [blockOf(source, node.children.slice(1, -1), depth + 1)];
    // The grammar reads `a` `b` as one substitution.
    const scripts = node.text.includes("\\`") ? [""] : node.text.split("`").filter((_, index) => index % 2 === 1);
    return scripts.map(textBlock);
  });
  return { text, substitutions };
}

/** `[ … ]`, `[[ … ]]` or `(( … ))` as a command, without the closing bracket. */
function testWords(source: Source, node: SyntaxNode, depth: number): Array<Word> {
  const parts = outermost(
    source,
    node.children.slice(0, -1),
    (kind) => !/^(?:u|bi|ter|post|paren)\w+_expression$/.test(kind),
  );
  return parts.map((part) => wordOf(source, part.text, [part], depth));
}

function compoundOf(source: Source, node: SyntaxNode, depth: number): Compound {
  const block = (nodes: ReadonlyArray<SyntaxNode>): Block => blockOf(source, nodes, depth + 1);
  const words = (): Array<Word> =>
    tokenize(source.text, node.fields("value"), source.budget).flatMap((token) =>
      token._tag === "Word" ? [wordOf(source, token.text, token.nodes, depth)] : [],
    );
  const loopBody = (): Block => block(node.field("body")?.children.slice(1, -1) ?? []);
  const branch = (clause: SyntaxNode): Branch => ({
    condition: clause.kind === "else_clause" ? "otherwise" : block(between(clause, /^(?:if|elif)$/, /^then$/)),
    body: block(between(clause, /^(?:then|else)$/, /^fi$|_clause$/)),
  });
  switch (node.kind) {
    case "if_statement": {
      const clauses = node.children.filter(({ kind }) => kind.endsWith("_clause"));
      return { _tag: "Choice", subject: [], branches: [node, ...clauses].map(branch) };
    }
    case "case_statement": {
      const subject = words();
      const items = node.children.filter(({ kind }) => kind === "case_item");
      const branches = items.map((item) => ({ condition: [], body: block(between(item, /^\)$/, /^;[;&]/)) }));
      // Patterns are expanded too, and `;&` runs on into the next branch.
      const hidesCode = items.some(
        (item) =>
          item.fields("value").some(({ text }) => /[$`(]/.test(text)) ||
          item.children.some(({ kind }) => /^;;?&$/.test(kind)),
      );
      const inner: Compound = { _tag: "Choice", subject, branches };
      return hidesCode ? { _tag: "Partial", inner } : inner;
    }
    case "while_statement": {
      const condition = block(between(node, /^(?:while|until)$/, /^do_group$/));
      // The empty script hides the condition's status, which a later round or `until` may turn round.
      const branches = [{ condition: [...condition, ...textBlock("")], body: loopBody() }];
      return { _tag: "Repeated", inner: { _tag: "Choice", subject: [], branches } };
    }
    case "for_statement":
    case "c_style_for_statement": {
      const variable = node.field("variable")?.text ?? /\w+/.exec(node.field("initializer")?.text ?? "")?.[0] ?? "";
      const inner: Compound = { _tag: "For", variable, values: words(), body: loopBody() };
      return node.kind === "for_statement" ? inner : { _tag: "Partial", inner };
    }
    case "function_definition":
      return { _tag: "Function", name: node.field("name")?.text ?? "", body: block(node.fields("body")) };
    default:
      return { _tag: "Group", body: block(node.children.slice(1, -1)), isolated: node.kind === "subshell" };
  }
}

function blockOf(source: Source, nodes: ReadonlyArray<SyntaxNode>, depth: number): Block {
  if (depth > MAX_DEPTH) halt(source);
  if (source.halted) return [];
  const chains: Array<Chain> = [];
  let chain: Chain = { pipelines: [], background: false };
  let pipeline: Pipeline = { after: "start", negated: false, stages: [] };
  let stage: Stage = { words: [], redirects: [] };

  const end = (operator: string): void => {
    const isEmpty = stage.words.length + stage.redirects.length === 0 && stage.compound === undefined;
    if (isEmpty && operator === "\n") return;
    if (!isEmpty) pipeline.stages.push(stage);
    stage = { words: [], redirects: [] };
    if (operator === "|" || operator === "|&") return;
    if (pipeline.stages.length > 0) chain.pipelines.push(pipeline);
    pipeline = { after: operator === "&&" || operator === "||" ? operator : "start", negated: false, stages: [] };
    if (pipeline.after !== "start") return;
    if (chain.pipelines.length > 0) chains.push({ ...chain, background: operator === "&" });
    chain = { pipelines: [], background: false };
  };

  for (const token of tokenize(source.text, nodes, source.budget)) {
    if (token._tag === "Word") stage.words.push(wordOf(source, token.text, token.nodes, depth));
    else if (token._tag === "Redirect") {
      const { operator, descriptor, target, body } = token;
      const word = target && wordOf(source, target.text, target.nodes, depth);
      stage.redirects.push({ operator, descriptor, target: word, body });
    } else if (token._tag === "Operator") {
      if (token.text === "!") pipeline.negated = true;
      else end(token.text);
    } else if (token._tag === "Compound") {
      const isTest = token.node.kind === "test_command" || token.node.children[0]?.kind === "((";
      if (isTest) stage.words.push(...testWords(source, token.node, depth));
      else stage.compound = compoundOf(source, token.node, depth);
    } else if (token._tag === "Rest" && depth === 0) stage.compound = { _tag: "Text", text: token.text };
    else halt(source);
    if (source.halted) {
      // Without its last words a command may mean something else: `cp a b` of `cp a b dir`.
      stage.words.length = 0;
      break;
    }
  }
  end(";");
  return chains;
}

/** Everything up to the first place that the grammar could not read. */
export function statementsOf(text: string, root: SyntaxNode, budget: Budget): Block {
  return blockOf({ text, budget, halted: false }, root.children, 0);
}
