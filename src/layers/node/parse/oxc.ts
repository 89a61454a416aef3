import { createRequire } from "node:module";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Oxc from "oxc-parser";
import { mayOverflowParser } from "../../../domain/source/script/depth.ts";
import { dialectsOf } from "../../../domain/source/script/dialects.ts";
import type { ScriptTree } from "../../../domain/source/script/outline.ts";
import { messageOf } from "../../../domain/text/thrown.ts";
import { ownTurn } from "../../../services/session/pauses.ts";
import { ScriptParser } from "../../../services/ports/script-parser.ts";
import { ParserError } from "../../../services/ports/syntax-parser.ts";
import type { ParseApart } from "./apart.ts";
import { lazyTree } from "./lazy-record.ts";

/**
 * Raw transfer builds a tree several times faster than JSON does, but reserves gigabytes of address space. It is
 * used only once this much text has come without a pause, as in a check of a whole project.
 */
const BULK_CHARACTERS = 2 * 1024 * 1024;
const PAUSE_MS = 500;
const MOST_CUTS = 4;

type Parsed = Pick<Oxc.ParseResult, "program" | "errors" | "comments"> & Partial<Pick<Oxc.ParseResult, "module">>;

function wholeTree(parsed: Parsed): ScriptTree {
  const { module, comments } = parsed;
  return {
    get program() {
      return parsed.program;
    },
    comments,
    ...(module && { record: { ...module, comments } }),
    complete: true,
  };
}

/** The text up to the last line before an error that seems to start a top-level statement. */
function beforeError(text: string, { errors }: Parsed): string {
  const offsets = errors.at(-1)?.labels.map(({ start }) => start) ?? [];
  let cut = Math.min(text.length - 1, ...offsets);
  while (cut > 0 && !(text[cut - 1] === "\n" && /[\w@]/.test(text.charAt(cut)))) cut--;
  return text.slice(0, Math.max(0, cut));
}

function unavailable(error: unknown): ParserError {
  const cause = messageOf(error).split("\n")[0] ?? "";
  return new ParserError({ message: `the TypeScript parser is unavailable: ${cause}` });
}

const load = ownTurn.pipe(
  Effect.andThen(Effect.tryPromise({ try: () => import("oxc-parser"), catch: unavailable })),
  Effect.tap(Effect.yieldNow),
);

export const scriptParser = (apart: ParseApart): Layer.Layer<ScriptParser> =>
  Layer.sync(ScriptParser, () => {
    let oxc: typeof Oxc | undefined;
    let [burst, lastUsed, mayUseRaw] = [0, 0, true];

    const inBulk = <A>(parseRaw: () => A): A | undefined => {
      try {
        return burst > BULK_CHARACTERS && mayUseRaw ? parseRaw() : undefined;
      } catch {
        // The platform or a limit on memory does not allow it. JSON gives the same tree.
        mayUseRaw = false;
        return undefined;
      } finally {
        lastUsed = performance.now();
      }
    };

    const parseHere = (parser: typeof Oxc, text: string, options: Oxc.ParserOptions): Parsed =>
      inBulk(() => parser.parseSync("", text, { ...options, rawTransfer: true })) ??
      parser.parseSync("", text, options);

    const parseApart = Effect.fnUntraced(function* (text: string, options: Oxc.ParserOptions) {
      const resolveBinding = (): string => createRequire(import.meta.url).resolve("oxc-parser/src-js/bindings");
      const binding = yield* Effect.try({ try: resolveBinding, catch: unavailable });
      const json = yield* apart(binding, text, options);
      if (json === undefined) return undefined;
      const reply = (): Omit<Parsed, "program"> & { program: { node: Oxc.Program } } => JSON.parse(json);
      const { program, ...rest } = yield* Effect.try({ try: reply, catch: unavailable });
      return { ...rest, program: program.node };
    });

    const parse = Effect.fnUntraced(function* (
      path: string,
      text: string,
    ): Effect.fn.Return<ScriptTree | undefined, ParserError> {
      const parser = (oxc ??= yield* load);
      const isRisky = mayOverflowParser(text);
      const read = (part: string, options: Oxc.ParserOptions): Effect.Effect<Parsed | undefined, ParserError> =>
        isRisky
          ? parseApart(part, options)
          : Effect.try({ try: () => parseHere(parser, part, options), catch: unavailable });

      const [usual = {}, ...others] = dialectsOf(path);
      burst = (performance.now() - lastUsed > PAUSE_MS ? 0 : burst) + text.length;
      const lazy = isRisky ? undefined : inBulk(() => lazyTree(parser, text, usual));
      if (lazy !== undefined) return lazy;
      let parsed = yield* read(text, usual);
      if (parsed === undefined) return undefined;
      if (parsed.errors.length === 0) return wholeTree(parsed);
      for (const dialect of others) {
        const other = yield* read(text, dialect);
        if (other?.errors.length === 0) return wholeTree(other);
      }
      // After an error that it cannot get past, oxc gives no tree at all.
      let part = text;
      for (let cuts = 0; cuts < MOST_CUTS && parsed?.program.body.length === 0 && parsed.errors.length > 0; cuts++) {
        part = beforeError(part, parsed);
        parsed = yield* read(part, usual);
      }
      return parsed === undefined ? undefined : { program: parsed.program, comments: parsed.comments, complete: false };
    });

    return ScriptParser.of({ parse });
  });
