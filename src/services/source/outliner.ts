import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { LIMITS } from "../../domain/limits.ts";
import { Lru } from "../../domain/lru.ts";
import { type Outline, UNREADABLE_OUTLINE } from "../../domain/source/outline.ts";
import { grammarOutline, unlessTooDeep } from "../../domain/source/outlining.ts";
import { languageOf } from "../../domain/source/registry.ts";
import { componentOutline, componentScripts } from "../../domain/source/script/components.ts";
import { scriptOutline } from "../../domain/source/script/outline.ts";
import { plainText, toBytes } from "../../domain/text/text.ts";
import { ScriptParser } from "../ports/script-parser.ts";
import { ParserError, SyntaxParser } from "../ports/syntax-parser.ts";

/** In characters of source, which an outline's strings keep alive. One judgement may be of a whole project. */
const KEPT_DURING_JUDGEMENT = 48_000_000;
const KEPT_BETWEEN_JUDGEMENTS = 4_000_000;
const LEAST_WEIGHT = 2000;
/** A file's text before an edit, after it, and the last that parsed. */
const VERSIONS = 3;

type Versions = ReadonlyArray<{ readonly text: string; readonly outline: Outline }>;

/** Parses source files, and remembers their recent versions. */
export class Outliner extends Context.Service<
  Outliner,
  {
    readonly outline: (path: string, text: string, mayBeRough: boolean) => Effect.Effect<Outline, ParserError>;
    /** It may be rough, and is not remembered. */
    readonly sketch: (path: string, text: string) => Effect.Effect<Outline, ParserError>;
    /** Keeps only the most recent outlines. */
    readonly trim: () => void;
  }
>()("pi-belay/Outliner") {}

const weigh = (versions: Versions): number => versions.reduce((sum, { text }) => sum + text.length + LEAST_WEIGHT, 0);

function isTooLarge(text: string): boolean {
  return (
    text.length * 3 > LIMITS.sourceBytes &&
    (text.length > LIMITS.sourceBytes || toBytes(text).length > LIMITS.sourceBytes)
  );
}

const make = Effect.gen(function* () {
  const scripts = yield* ScriptParser;
  const grammars = yield* SyntaxParser;
  const current = new Lru<string, Versions>(KEPT_DURING_JUDGEMENT, weigh);
  const recent = new Lru<string, Versions>(KEPT_BETWEEN_JUDGEMENTS, weigh);

  const readScript = Effect.fnUntraced(function* (path: string, text: string, mayBeRough: boolean) {
    const tree = yield* scripts.parse(path, text);
    return tree === undefined ? UNREADABLE_OUTLINE : unlessTooDeep(() => scriptOutline(tree, text, mayBeRough));
  });

  const readComponent = Effect.fnUntraced(function* (path: string, text: string) {
    const found = componentScripts(path, text);
    const outlines = yield* Effect.forEach(found.scripts, (script) =>
      Effect.map(readScript(script.name, script.text, false), (outline) => ({ ...script, outline })),
    );
    return componentOutline(path, outlines, found.isClosed);
  });

  const read = Effect.fnUntraced(function* (path: string, written: string, mayBeRough: boolean) {
    const syntax = languageOf(path)?.syntax;
    if (syntax === undefined || isTooLarge(written)) return UNREADABLE_OUTLINE;
    const text = plainText(written);
    if (syntax === "component") return yield* readComponent(path, text);
    if (syntax === "script") return yield* readScript(path, text, mayBeRough);
    const parse = yield* grammars.load(syntax.grammar);
    return yield* Effect.try({
      try: () => grammarOutline(syntax, text, parse, mayBeRough),
      catch: (error) => new ParserError({ message: `${path}: the ${syntax.grammar} parser failed: ${String(error)}` }),
    });
  });

  const versionsOf = (path: string): Versions => current.get(path) ?? recent.get(path) ?? [];

  return Outliner.of({
    outline: Effect.fnUntraced(function* (path, text, mayBeRough) {
      const known = versionsOf(path);
      const same = known.find((one) => one.text === text);
      const isFit = same !== undefined && (mayBeRough || same.outline.isRough !== true);
      const version = isFit ? same : { text, outline: yield* read(path, text, mayBeRough) };
      const versions = [version, ...known.filter((one) => one !== same)].slice(0, VERSIONS);
      for (const cache of [current, recent]) cache.set(path, versions);
      return version.outline;
    }),
    sketch: Effect.fnUntraced(function* (path, text) {
      return versionsOf(path).find((one) => one.text === text)?.outline ?? (yield* read(path, text, true));
    }),
    trim: () => current.clear(),
  });
});

export const outlinerLayer = Layer.effect(Outliner, make);
