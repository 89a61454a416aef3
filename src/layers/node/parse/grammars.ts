// tree-sitter in WebAssembly, with the grammars in the package's `grammars` folder. It loads no Effect, so threads can use it.
import { createRequire } from "node:module";
import path from "node:path";
import type * as TreeSitter from "web-tree-sitter";
import { type Grammar, type Parse, withCuts } from "../../../domain/syntax.ts";
import { flatCopy, vocabularyOf } from "./flat-tree.ts";

// web-tree-sitter has one instance for a whole thread, and can unload no grammar. So all sessions share these.
let runtime: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<Grammar, Promise<Parse>>();

async function startRuntime(): Promise<typeof TreeSitter> {
  const treeSitter = await import("web-tree-sitter");
  await treeSitter.Parser.init();
  return treeSitter;
}

async function makeParser(grammar: Grammar): Promise<Parse> {
  const { Language, Parser } = await (runtime ??= startRuntime());
  const home = path.dirname(createRequire(import.meta.url).resolve("pi-belay/package.json"));
  const language = await Language.load(path.join(home, "grammars", `${grammar}.wasm`));
  const vocabulary = vocabularyOf(language);
  const parser = new Parser().setLanguage(language);
  return (text, cuts = []) => {
    const tree = parser.parse(withCuts(text, cuts, ({ filler = "" }) => filler));
    if (tree === null) throw new Error(`the ${grammar} parser gave no tree`);
    const cursor = tree.walk();
    try {
      const { descendantCount, hasError } = tree.rootNode;
      return { root: flatCopy(cursor, descendantCount, { text, cuts }, vocabulary), complete: !hasError };
    } finally {
      cursor.delete();
      tree.delete();
    }
  };
}

export function loadGrammar(grammar: Grammar): Promise<Parse> {
  const parser = parsers.get(grammar) ?? makeParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}
