import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Grammar, Parse } from "../../../domain/syntax.ts";
import { messageOf } from "../../../domain/text/thrown.ts";
import { ParserError, SyntaxParser } from "../../../services/ports/syntax-parser.ts";
import { ownTurn } from "../../../services/session/pauses.ts";
import { loadGrammar } from "./grammars.ts";

export const nodeSyntaxParser: Layer.Layer<SyntaxParser> = Layer.sync(SyntaxParser, () => {
  const loaded = new Map<Grammar, Parse>();
  return SyntaxParser.of({
    load: Effect.fnUntraced(function* (grammar) {
      const loading = Effect.tryPromise({
        try: () => loadGrammar(grammar),
        catch: (error) =>
          new ParserError({ message: `the ${grammar} parser is unavailable: ${messageOf(error).split("\n")[0]}` }),
      });
      const parse = loaded.get(grammar) ?? (yield* Effect.andThen(ownTurn, loading));
      loaded.set(grammar, parse);
      return parse;
    }),
  });
});
