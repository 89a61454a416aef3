import { createRequire } from "node:module";
import type * as AstGrep from "@ast-grep/napi";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Grammar, SyntaxNode, SyntaxTree } from "../../../domain/syntax.ts";
import { ownTurn } from "../../../services/session/pauses.ts";
import { ParserError, SyntaxParser } from "../../../services/ports/syntax-parser.ts";
import { messageOf } from "../errors.ts";

const GRAMMARS: ReadonlyArray<Grammar> = ["go", "java", "kotlin", "python", "rust", "scala"];

/** Each property is a call into native code, so it is fetched when asked for and then kept. */
class LazyNode implements SyntaxNode {
  readonly #node: AstGrep.SgNode;
  readonly #source: string;
  #kind: string | undefined;
  #range: AstGrep.Range | undefined;
  #children: ReadonlyArray<SyntaxNode> | undefined;

  constructor(node: AstGrep.SgNode, source: string) {
    this.#node = node;
    this.#source = source;
  }

  get kind(): string {
    return (this.#kind ??= String(this.#node.kind()));
  }
  get text(): string {
    return this.#range === undefined ? this.#node.text() : this.#source.slice(this.start, this.end);
  }
  get start(): number {
    return (this.#range ??= this.#node.range()).start.index;
  }
  get end(): number {
    return (this.#range ??= this.#node.range()).end.index;
  }
  get line(): number {
    return (this.#range ??= this.#node.range()).start.line + 1;
  }
  get named(): boolean {
    return this.#node.isNamed();
  }
  get children(): ReadonlyArray<SyntaxNode> {
    return (this.#children ??= this.#wrap(this.#node.children()));
  }
  field(name: string): SyntaxNode | undefined {
    const found = this.#node.field(name);
    return found === null ? undefined : new LazyNode(found, this.#source);
  }
  fields(name: string): ReadonlyArray<SyntaxNode> {
    return this.#wrap(this.#node.fieldChildren(name));
  }
  findAll(kinds: ReadonlyArray<string>): ReadonlyArray<SyntaxNode> {
    return this.#wrap(this.#node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } }));
  }
  #wrap(nodes: ReadonlyArray<AstGrep.SgNode>): ReadonlyArray<SyntaxNode> {
    return nodes.map((node) => new LazyNode(node, this.#source));
  }
}

/** Where a token is missing, the parser leaves a node of no width instead of an `ERROR`. */
function isComplete(root: AstGrep.SgNode): boolean {
  // A regex costs the length of the node's text, so it is tried on leaves alone.
  const isLeaf = { not: { has: { not: { kind: "ERROR" } } } };
  const suspects = root.findAll({ rule: { any: [{ kind: "ERROR" }, { all: [isLeaf, { regex: "\\A\\z" }] }] } });
  return suspects.every((node) => node.kind() !== "ERROR" && node.id() === root.id());
}

function load(): typeof AstGrep {
  const require = createRequire(import.meta.url);
  const astGrep: typeof AstGrep = require("@ast-grep/napi");
  // Only the first registration in a process counts, so all grammars go together.
  astGrep.registerDynamicLanguage(
    Object.fromEntries(GRAMMARS.map((name) => [name, require(`@ast-grep/lang-${name}`)])),
  );
  return astGrep;
}

function unavailable(grammar: Grammar, error: unknown): ParserError {
  const cause = messageOf(error).split("\n")[0] ?? "";
  const hint = /not supported/.test(cause) ? " (another extension registered its ast-grep languages first)" : "";
  return new ParserError({ message: `the ${grammar} parser is unavailable: ${cause}${hint}` });
}

export const nodeSyntaxParser: Layer.Layer<SyntaxParser> = Layer.sync(SyntaxParser, () => {
  let loaded: typeof AstGrep | undefined;
  return SyntaxParser.of({
    parse: Effect.fnUntraced(function* (grammar, text) {
      const attempt = <A>(work: () => A): Effect.Effect<A, ParserError> =>
        Effect.try({ try: work, catch: (error) => unavailable(grammar, error) });
      const astGrep = (loaded ??= yield* Effect.tap(Effect.andThen(ownTurn, attempt(load)), Effect.yieldNow));
      return yield* attempt((): SyntaxTree => {
        const root = astGrep.parse(grammar, text).root();
        return { root: new LazyNode(root, text), complete: isComplete(root) };
      });
    }),
  });
});
