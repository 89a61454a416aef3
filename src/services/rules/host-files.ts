import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { importsOf } from "../../domain/rules/passage.ts";
import { decodeSaved, toBytes } from "../../domain/text/text.ts";
import type { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import type { Git } from "../ports/git.ts";
import { Hasher } from "../ports/hasher.ts";
import { realOrSame } from "../project/peek.ts";
import type { Project } from "../project/project.ts";
import {
  CONTEXT_CUT_AT,
  type ContextFile,
  contextFile,
  expandImports,
  fenceOfInstructions,
  keyOfFile,
  skippedFile,
  whySkipped,
} from "./passages.ts";
import { providerOf } from "../ports/provider.ts";

export interface HostFile {
  readonly path: string;
  readonly content: string;
}

/** The context files that the host has put in the system prompt itself, and what they import. */
export class HostFiles extends Context.Service<
  HostFiles,
  {
    set(files: ReadonlyArray<HostFile>): Effect.Effect<void>;
    /** Reads the imports again. Until then they stay as they were, like the host's own files, so that its cache holds. */
    readonly reload: Effect.Effect<void>;
    count(): number;
    hasPath(path: string): boolean;
    hasText(key: string): boolean;
    /** The host sends these texts by itself. */
    addTexts(keys: ReadonlyArray<string>): void;
    /** Each imported file. A host file with a skipped import is listed too, with the reasons and no passage. */
    imports(): ReadonlyArray<ContextFile>;
  }
>()("pi-belay/HostFiles") {}

const make = Effect.gen(function* () {
  const files = yield* Files;
  const hasher = yield* Hasher;
  const provided = yield* providerOf<Environment | Files | Git | Hasher | Project>();
  let loaded: ReadonlyArray<HostFile> = [];
  let paths = new Set<string>();
  let keys = new Set<string>();
  let imports: ReadonlyArray<ContextFile> = [];

  const read = Effect.fnUntraced(function* (given: ReadonlyArray<HostFile>) {
    const documents = yield* Effect.forEach(given, ({ path, content }) =>
      Effect.map(realOrSame(files, path), (realPath) => ({ realPath, text: decodeSaved(toBytes(content)) })),
    );
    const reach = { fence: yield* fenceOfInstructions, cutAt: CONTEXT_CUT_AT };
    const real = documents.map(({ realPath }) => realPath);
    const found: Array<ContextFile> = [];
    for (const document of documents) {
      const { passage, skipped } = yield* expandImports(document, reach, new Map(), real);
      for (const { path, imported } of importsOf(passage)) found.push(contextFile(path, imported, []));
      if (skipped.length > 0) found.push(skippedFile(document.realPath, ...skipped.map(whySkipped)));
    }
    loaded = given.map(({ path, content }) => ({ path, content }));
    paths = new Set([...real, ...given.map(({ path }) => path)]);
    keys = new Set(documents.map(({ text }) => keyOfFile(hasher, text)));
    imports = found;
  }, provided);

  const isLoaded = (given: ReadonlyArray<HostFile>): boolean =>
    given.length === loaded.length &&
    given.every(({ path, content }, index) => loaded[index]?.path === path && loaded[index].content === content);

  return HostFiles.of({
    set: (given) => (isLoaded(given) ? Effect.void : read(given)),
    reload: Effect.suspend(() => read(loaded)),
    count: () => loaded.length,
    hasPath: (path) => paths.has(path),
    hasText: (key) => keys.has(key),
    addTexts: (added) => {
      for (const key of added) keys.add(key);
    },
    imports: () => imports,
  });
});

export const hostFilesLayer = Layer.effect(HostFiles, make);
