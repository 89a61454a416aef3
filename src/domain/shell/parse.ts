// From text to statements. unbash parses, and this keeps of its tree what the reader follows.
import * as Bash from "unbash";
import { type Budget, MAX_DEPTH } from "./budget.ts";
import { runsCode } from "./reach.ts";
import type {
  AndOrList,
  Branch,
  Compound,
  HereDocumentBody,
  PipelineStage,
  Redirect,
  ShellBlock,
  ShellPipeline,
  ShellWord,
} from "./statements.ts";

const MOST_CHARACTERS = 300_000;

interface ParseState {
  readonly budget: Budget;
  readonly depth: number;
}

const plain = (text: string): ShellWord => ({ text, substitutions: [] });

/** A command whose status nothing shows. */
const ANY_STATUS: AndOrList = { pipelines: [{ after: "start", negated: false, stages: [] }], background: false };

/** The outermost scripts inside a node. */
function substitutionsIn(place: ParseState, outer: Bash.SyntaxNode): Array<ShellBlock> {
  const found: Array<ShellBlock> = [];
  const visit = (node: Bash.SyntaxNode, depth: number): void => {
    if (depth > MAX_DEPTH) place.budget.complete = false;
    else if (node.type === "Script") found.push(scriptOf(place, node));
    else if (place.budget.spend("nodes")) Bash.forEachChild(node, (inner) => visit(inner, depth + 1));
  };
  visit(outer, 0);
  return found;
}

function wordOf(place: ParseState, node: Bash.CommandArgument): ShellWord {
  return { text: node.text, substitutions: /[(`]|\$\{[\s|]/.test(node.text) ? substitutionsIn(place, node) : [] };
}

function bodyOf({ operator, delimiter, body, closing }: Bash.HereDoc): HereDocumentBody {
  const text = operator === "<<-" ? body.text.replace(/(?<=^|\n)\t+/g, "") : body.text;
  if (delimiter?.quoted === true) return { text, isActive: false, content: closing && text, substitutes: false };
  const active = text.replace(/\\[^]/g, "  ");
  const expands = /`|\$[\w{([@*#?$!-]/.test(active);
  return {
    text,
    isActive: runsCode(text),
    content: expands ? undefined : closing && text.replace(/\\(?:\n|([$`\\]))/g, "$1"),
    substitutes: /`|\$\(/.test(active),
  };
}

function redirectOf(place: ParseState, node: Bash.Redirection): Redirect {
  const { operator, descriptor: given } = node;
  const descriptor = given && (given.type === "FileDescriptor" ? String(given.value) : `{${given.name}}`);
  return node.type === "HereDoc"
    ? { operator, descriptor, target: undefined, body: bodyOf(node) }
    : { operator, descriptor, target: node.target && wordOf(place, node.target), body: undefined };
}

/** What stands between `[[` and `]]`, without parentheses. */
function testWords(place: ParseState, node: Bash.TestExpression): Array<ShellWord> {
  switch (node.type) {
    case "TestUnary":
      return [plain(node.operator), wordOf(place, node.operand)];
    case "TestBinary":
      return [wordOf(place, node.left), plain(node.operator), wordOf(place, node.right)];
    case "TestLogical":
      return node.operands.flatMap((one) => [plain(node.operator), ...testWords(place, one)]).slice(1);
    case "TestNot":
      return [...node.negations.map(() => plain("!")), ...testWords(place, node.operand)];
    case "TestGroup":
      return testWords(place, node.expression);
  }
}

function compoundOf(
  place: ParseState,
  node: Exclude<Bash.CommandNode, Bash.Command | Bash.Redirected | Bash.TestCommand | Bash.ArithmeticCommand>,
): Compound {
  const block = (list: Bash.CompoundList | Bash.CommandNode): ShellBlock =>
    blockOf(place, list.type === "CompoundList" ? list.commands : [{ command: list, background: false }]);
  switch (node.type) {
    case "If": {
      const branches = [node, ...node.elif].map(({ clause, then }): Branch => ({
        condition: block(clause),
        body: block(then),
      }));
      if (node.else !== undefined) branches.push({ condition: "otherwise", body: block(node.else) });
      return { _tag: "Choice", subject: [], branches };
    }
    case "Case": {
      const branches = node.items.map(({ body }) => ({ condition: [], body: block(body) }));
      // Patterns are expanded too, and `;&` runs on into the next branch.
      const hidesCode = node.items.some(
        ({ pattern, terminator = ";;" }) => terminator !== ";;" || pattern.some(({ text }) => /[$`(]/.test(text)),
      );
      const inner: Compound = { _tag: "Choice", subject: [wordOf(place, node.word)], branches };
      return hidesCode ? { _tag: "Partial", inner } : inner;
    }
    case "While": {
      // A later round, or `until`, may turn the condition's status round.
      const branches = [{ condition: [...block(node.clause), ANY_STATUS], body: block(node.body) }];
      return { _tag: "Repeated", inner: { _tag: "Choice", subject: [], branches } };
    }
    case "For": {
      const values = (node.wordlist ?? []).map((word) => wordOf(place, word));
      return { _tag: "For", variable: node.name.text, values, body: block(node.body) };
    }
    case "Select":
    case "ArithmeticFor": {
      const counter = node.type === "Select" ? node.name : node.initialize;
      const variable = counter?.type === "ArithmeticBinary" ? counter.left : counter;
      const name = variable !== undefined && "value" in variable ? variable.value : "";
      return { _tag: "Partial", inner: { _tag: "For", variable: name, values: [], body: block(node.body) } };
    }
    case "Coproc":
      return { _tag: "Partial", inner: { _tag: "Group", body: block(node.body), isolated: true } };
    case "Function":
      return { _tag: "Function", name: node.name.value, body: block(node.body) };
    case "Subshell":
    case "BraceGroup":
      return { _tag: "Group", body: block(node.body), isolated: node.type === "Subshell" };
  }
}

function stageOf(place: ParseState, node: Bash.CommandNode): PipelineStage {
  const redirects = "redirects" in node ? node.redirects.map((one) => redirectOf(place, one)) : [];
  switch (node.type) {
    case "Command": {
      const assignments = node.prefix.filter((part) => part.type === "Assignment");
      const isTest = node.name?.text === "[" && node.args.at(-1)?.text === "]";
      const words = [...assignments, ...(node.name ? [node.name] : []), ...node.args.slice(0, isTest ? -1 : undefined)];
      return { words: words.map((word) => wordOf(place, word)), redirects };
    }
    case "Redirected":
      return { ...stageOf(place, node.command), redirects };
    case "TestCommand":
      return { words: [plain("[["), ...testWords(place, node.expression)], redirects };
    case "ArithmeticCommand": {
      const names = node.body.match(/\w+/g) ?? [];
      return { words: [{ text: "((", substitutions: substitutionsIn(place, node) }, ...names.map(plain)], redirects };
    }
    default:
      return { words: [], redirects, compound: compoundOf(place, node) };
  }
}

function pipelineOf(place: ParseState, node: Bash.PipelineNode, after: ShellPipeline["after"]): ShellPipeline {
  const { prefixes, commands } = node.type === "Pipeline" ? node : { prefixes: [], commands: [node] };
  const isTimed = prefixes.some(({ type }) => type === "Time");
  const stages = commands.map((command, index) => {
    const stage = stageOf(place, command);
    const isWrapped = isTimed && index === 0 && command.type === "Command";
    return isWrapped ? { ...stage, words: [plain("time"), ...stage.words] } : stage;
  });
  return { after, negated: prefixes.filter(({ type }) => type === "Negation").length % 2 === 1, stages };
}

function blockOf(
  outer: ParseState,
  statements: ReadonlyArray<Pick<Bash.Statement, "command" | "background">>,
): ShellBlock {
  const place = { ...outer, depth: outer.depth + 1 };
  const chains: Array<AndOrList> = [];
  if (outer.depth > MAX_DEPTH) place.budget.complete = false;
  for (const { command, background = false } of statements) {
    if (outer.depth > MAX_DEPTH || !place.budget.spend("nodes")) break;
    const { commands, operators } = command.type === "AndOr" ? command : { commands: [command], operators: [] };
    const pipelines = commands.map((one, index) => pipelineOf(place, one, operators[index - 1] ?? "start"));
    chains.push({ pipelines, background });
  }
  return chains;
}

/** Keeps the statements before the first error. `cp a b 'dir`, with its open quote, must not be read as `cp a b`. */
function scriptOf(place: ParseState, { commands, errors = [] }: Bash.ParsedScript): ShellBlock {
  const trusted = errors.reduce((first, { pos }) => Math.min(first, pos), Infinity);
  if (errors.length > 0) place.budget.complete = false;
  const whole = commands.filter(({ end }) => end <= trusted);
  return blockOf(place, whole);
}

/** Everything up to the first error, and of a huge text the first whole lines. */
export function statementsOf(text: string, budget: Budget): ShellBlock {
  const isWhole = text.length <= MOST_CHARACTERS;
  if (!isWhole) budget.complete = false;
  const part = isWhole ? text : (/^[^]*[^\\]\n/.exec(text.slice(0, MOST_CHARACTERS))?.[0] ?? "");
  return scriptOf({ budget, depth: 0 }, Bash.parse(part));
}
