import * as Context from "effect/Context";
import * as Data from "effect/Data";
import type * as Effect from "effect/Effect";
import type { Grammar, Parse } from "../../domain/syntax.ts";

/** A parser could not be loaded or run. Text that does not parse is no such fault. */
export class ParserError extends Data.TaggedError("ParserError")<{ readonly message: string }> {}

/** Parses the languages other than TypeScript and JavaScript. */
export class SyntaxParser extends Context.Service<
  SyntaxParser,
  { load(grammar: Grammar): Effect.Effect<Parse, ParserError> }
>()("pi-belay/SyntaxParser") {}
