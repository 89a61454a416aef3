// Listed names that nothing exports. A name that something imports is not reported either, since a language lets more be
// imported than we call exported: Python's `__version__`, or what a build will write.
import * as Effect from "effect/Effect";
import { type ListedName, type Module, textsOf } from "../../../domain/gates/contract.ts";
import { placeOfImport } from "../../../domain/gates/dependencies.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { baseName, isWithin, resolve } from "../../../domain/paths/paths.ts";
import { STAR_EXPORT } from "../../../domain/source/outline.ts";
import { someOf } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { pause } from "../../session/pauses.ts";
import { Sources } from "../../source/sources.ts";
import { sourceOrEmpty } from "../judge/source-files.ts";

const MOST_NAMED = 10;
const FIRST_FILES = 50;
/** Without a check's results: the files to parse for one name or for importers, and the files to search for importers. */
const MOST_PARSED = 20;
const MOST_SEARCHED = 400;
const LETTER = /[\p{L}\p{N}_$]/u;
/** What a generator reads may hold the names that it will export: a grammar, a schema, an interface definition. */
const GENERATOR_INPUT = /\.(?:proto|graphql|gql|grammar|g4|peg(?:js|gy)|y|prisma|thrift|avsc|fbs|wit|pyx|idl)$/;

interface WantedName extends ListedName {
  readonly module: Module;
  readonly key: "visible" | "exposes";
  /** The directory that should export it. */
  readonly place: string;
  /** How many files that mention it were parsed in vain. */
  misses: number;
}

/** What a check of the whole project has learnt. */
export interface CheckedSources {
  /** The exports of each file that it has parsed. */
  readonly exported: ReadonlyMap<string, ReadonlyArray<string>>;
  /** By name, the places in modules from which it is imported. `undefined` if imports were not followed. */
  readonly imported: ReadonlyMap<string, ReadonlySet<string>> | undefined;
}

const liesIn = (directory: string, path: string): boolean => isWithin(directory, path) || path === `${directory}.rs`;

/** Whether `text` holds `word`, with no letter on either side, at some offset that `isWanted`. */
function holdsWord(text: string, word: string, isWanted: (offset: number) => boolean = () => true): boolean {
  for (let at = text.indexOf(word); at >= 0 && word !== ""; at = text.indexOf(word, at + word.length)) {
    if (!LETTER.test(text.charAt(at - 1) + text.charAt(at + word.length)) && isWanted(at)) return true;
  }
  return false;
}

const mentionedIn = (text: string, wanted: ReadonlyArray<WantedName>): Array<WantedName> =>
  wanted.filter(({ name }) => holdsWord(text, name));

/** Nearly every import of a module names its directory, after a keyword or a sign. Prose has a word before it. */
const mayImport = (text: string, directory: string): boolean =>
  holdsWord(text, baseName(directory), (at) =>
    /(?:\b(?:import|from|use) |[^\w ] *)$/.test(text.slice(Math.max(0, at - 20), at)),
  );

const exportedBy = Effect.fnUntraced(function* (
  path: string,
  wanted: ReadonlyArray<WantedName>,
  checked?: CheckedSources,
) {
  const sources = yield* Sources;
  const among = (names: Iterable<string>): Array<WantedName> => {
    const all = new Set(names);
    return wanted.filter(({ name }) => all.has(name));
  };
  if (GENERATOR_INPUT.test(path)) return mentionedIn(yield* sourceOrEmpty(path), wanted);
  // A bundler gives JSON, styles and images a default export.
  if (!sources.isSource(path)) return among(/\.md$/i.test(path) ? [] : ["default"]);
  const known = checked?.exported.get(path);
  if (known !== undefined) return among(known);
  yield* pause;
  const text = yield* sourceOrEmpty(path);
  // A component goes by its file's name.
  const mentioned = mentionedIn(`${baseName(path)} ${text}`, wanted);
  // Drafts list so many names in `exposes` that parsing for them would slow pi's start.
  const isGranted = ({ key, misses }: WantedName): boolean =>
    checked === undefined && (key === "exposes" || misses >= MOST_PARSED);
  if (wanted.every(isGranted)) return mentioned;
  const mayBringMore = wanted.some(({ name }) => name === "default") || STAR_EXPORT.test(text);
  if (mentioned.length === 0 && !mayBringMore) return [];
  const outline = yield* sources.outline(path, text);
  const exported = among((yield* sources.exportsOf(path, outline)).map(({ name }) => name));
  for (const entry of mentioned) entry.misses++;
  // A parse error may hide any name that the text holds.
  return [...exported, ...mentioned.filter((entry) => !outline.complete || isGranted(entry))];
});

const notExported = Effect.fnUntraced(function* (module: Module, key: WantedName["key"], checked?: CheckedSources) {
  const projectFiles = yield* ProjectFiles;
  const listed = module.contract[key] ?? [];
  const isImported = ({ name, place }: WantedName): boolean =>
    [...(checked?.imported?.get(name) ?? [])].some((at) => liesIn(place, at));
  const missing = new Set(
    listed
      .map((entry) => ({ ...entry, module, key, place: resolve(module.directory, entry.via), misses: 0 }))
      .filter((entry) => !isImported(entry)),
  );
  let searched = 0;
  // Most names are found near the top, which spares the walk through the rest.
  for (const most of missing.size === 0 ? [] : checked ? [Infinity] : [FIRST_FILES, Infinity]) {
    const { paths, complete } = yield* projectFiles.walk(module.directory, { most, ignoredFiles: true });
    // Rust keeps a module's own code beside its directory.
    const all = most === Infinity || complete ? [...paths, `${module.directory}.rs`] : paths;
    const isParsed = (path: string): number => Number(checked?.exported.has(path) === true);
    for (const path of all.slice(searched).sort((a, b) => isParsed(b) - isParsed(a))) {
      const here = [...missing].filter(({ place }) => liesIn(place, path));
      for (const found of here.length === 0 ? [] : yield* exportedBy(path, here, checked)) missing.delete(found);
    }
    if (missing.size === 0 || (!complete && most === Infinity)) return [];
    if (complete) break;
    searched = paths.length;
  }
  return [...missing];
});

const notImported = Effect.fnUntraced(function* (wanted: ReadonlyArray<WantedName>) {
  const sources = yield* Sources;
  const missing = new Set(wanted);
  if (missing.size === 0) return [];
  const keep = (name: string): boolean => sources.isSource(name);
  const { paths } = yield* (yield* ProjectFiles).walk((yield* Project).root, { keep, most: MOST_SEARCHED });
  let parsed = 0;
  for (const path of paths) {
    if (missing.size === 0 || parsed === MOST_PARSED) break;
    yield* pause;
    const text = yield* sourceOrEmpty(path);
    // `import pay from` takes the name `default` without writing it.
    const near = [...missing].filter(({ place }) => !isWithin(place, path) && mayImport(text, place));
    const likely = mentionedIn(`default ${text}`, near);
    if (likely.length === 0) continue;
    parsed++;
    const outline = yield* sources.sketch(path, text);
    // To resolve an import may take parsing the whole package that it leads to.
    const imports = outline.imports.filter(({ specifier, names }) =>
      likely.some(({ place }) => `${specifier} ${names.map(({ name }) => name).join()}`.includes(baseName(place))),
    );
    for (const imported of yield* sources.importsOf(path, { ...outline, imports })) {
      const at = placeOfImport(imported);
      const taken = likely.filter(({ name }) => imported.names.some((one) => one.name === name));
      for (const entry of taken) if (at !== undefined && liesIn(entry.place, at)) missing.delete(entry);
    }
  }
  return [...missing];
});

/** One warning for each `visible` or `exposes` with such names. Without a check's results, the work for it is bounded. */
export const danglingNames = Effect.fnUntraced(function* (
  modules: ReadonlyArray<Module>,
  checked?: CheckedSources,
): Effect.fn.Return<Array<Finding>, Fault, Files | Project | ProjectFiles | Sources> {
  const { root, show } = yield* Project;
  const unexported: Array<WantedName> = [];
  for (const module of modules.filter(({ directory }) => isWithin(root, directory))) {
    for (const key of ["visible", "exposes"] as const) unexported.push(...(yield* notExported(module, key, checked)));
  }
  const dangling = checked?.imported === undefined ? yield* notImported(unexported) : unexported;
  const lists = Map.groupBy(dangling, ({ module, key }) => `${key} ${module.file}`);
  return [...lists.values()].flatMap((entries) =>
    entries.slice(0, 1).map(({ module, key, line }) => {
      const message = `${key} lists what nothing exports: ${someOf(textsOf(entries), MOST_NAMED)}`;
      return { file: show(module.file), line, message, isError: false };
    }),
  );
});
