import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ScriptTree } from "../../domain/source/script/outline.ts";
import type { ParserError } from "./syntax-parser.ts";

/** Parses TypeScript and JavaScript into ESTree. */
export class ScriptParser extends Context.Service<
  ScriptParser,
  {
    /** The name of the file picks the dialect. `undefined` if nothing at all could be read. */
    parse(path: string, text: string): Effect.Effect<ScriptTree | undefined, ParserError>;
  }
>()("pi-belay/ScriptParser") {}
