import * as Context from "effect/Context";
import * as Data from "effect/Data";
import type * as Effect from "effect/Effect";
import type { Grammar, SyntaxTree } from "../../domain/syntax.ts";

/** A parser could not be loaded or run. Text that does not parse is no such fault. */
export class ParserError extends Data.TaggedError("ParserError")<{ readonly message: string }> {}

export class SyntaxParser extends Context.Service<
  SyntaxParser,
  { parse(grammar: Grammar, text: string): Effect.Effect<SyntaxTree, ParserError> }
>()("pi-belay/SyntaxParser") {}
