// Listed names that lead nowhere.
import * as Effect from "effect/Effect";
import type { Listed, Module } from "../../../domain/gates/contract.ts";
import { placeOf } from "../../../domain/gates/dependencies.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { baseName, isWithin, resolve } from "../../../domain/paths/paths.ts";
import { someOf } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { pause } from "../../session/pauses.ts";
import { Sources } from "../../source/sources.ts";
import { readSource } from "../judge/source-files.ts";

const MOST_NAMED = 10;
const FIRST_FILES = 50;
const WORD = /[\p{L}\p{N}_$]+/gu;

interface Wanted extends Listed {
  readonly module: Module;
  readonly key: "visible" | "exposes";
  /** The directory that should export it. */
  readonly place: string;
}

export interface Search {
  /** The exports of files that are already parsed. */
  readonly known?: ReadonlyMap<string, ReadonlyArray<string>>;
  /** Takes any mention in the module for a name of `exposes`. Drafts list so many that parsing for them would show. */
  readonly isQuick?: boolean;
}

const textAt = (path: string): Effect.Effect<string, never, Files> =>
  Effect.match(readSource(path), { onSuccess: (text) => text ?? "", onFailure: () => "" });

function mentionedIn(text: string, wanted: ReadonlyArray<Wanted>): Array<Wanted> {
  const words = new Set(text.match(WORD));
  return wanted.filter(({ name }) => (name.match(WORD) ?? []).every((word) => words.has(word)));
}

const exportedBy = Effect.fnUntraced(function* (path: string, wanted: ReadonlyArray<Wanted>, search: Search) {
  const sources = yield* Sources;
  const among = (names: Iterable<string>): Array<Wanted> => {
    const all = new Set(names);
    return wanted.filter(({ name }) => all.has(name));
  };
  // A bundler gives JSON, styles and images a default export.
  if (!sources.isSource(path)) return among(/\.md$/i.test(path) ? [] : ["default"]);
  const known = search.known?.get(path);
  if (known !== undefined) return among(known);
  yield* pause;
  const text = yield* textAt(path);
  // A component goes by its file's name.
  const mentioned = mentionedIn(`${baseName(path)} ${text}`, wanted);
  if (search.isQuick === true && wanted.every(({ key }) => key === "exposes")) return mentioned;
  const mayBringMore = wanted.some(({ name }) => name === "default") || /export\s*\*|exports\s*=/.test(text);
  if (mentioned.length === 0 && !mayBringMore) return [];
  const outline = yield* sources.outline(path, text);
  const exported = among((yield* sources.exportsOf(path, outline)).map(({ name }) => name));
  // A parse error may hide any name that the text holds.
  return outline.complete ? exported : [...exported, ...mentioned];
});

const notExported = Effect.fnUntraced(function* (module: Module, key: Wanted["key"], search: Search) {
  const projectFiles = yield* ProjectFiles;
  const listed = module.contract[key] ?? [];
  const missing = new Set(
    listed.map((entry) => ({ ...entry, module, key, place: resolve(module.directory, entry.via) })),
  );
  let searched = 0;
  // Most names are found near the top, which spares the walk through the rest.
  for (const most of missing.size === 0 ? [] : [FIRST_FILES, Infinity]) {
    const { paths, complete } = yield* projectFiles.walk(module.directory, { most, ignoredFiles: true });
    for (const path of paths.slice(searched)) {
      const here = [...missing].filter(({ place }) => isWithin(place, path));
      for (const found of here.length === 0 ? [] : yield* exportedBy(path, here, search)) missing.delete(found);
    }
    if (missing.size === 0 || (!complete && most === Infinity)) return [];
    if (complete) break;
    searched = paths.length;
  }
  return [...missing];
});

/** A language lets more be imported than we call exported: Python's `__version__`, or a file that a build will write. */
const notImported = Effect.fnUntraced(function* (wanted: ReadonlyArray<Wanted>) {
  const sources = yield* Sources;
  const missing = new Set(wanted);
  if (missing.size === 0) return [];
  const { paths } = yield* (yield* ProjectFiles).walk((yield* Project).root, {
    keep: (name) => sources.isSource(name),
  });
  for (const path of paths) {
    if (missing.size === 0) break;
    yield* pause;
    const text = yield* textAt(path);
    // A default import does not say so.
    const likely = mentionedIn(`default ${text}`, [...missing]);
    if (likely.length === 0) continue;
    for (const imported of yield* sources.importsOf(path, yield* sources.outline(path, text))) {
      const at = placeOf(imported);
      const taken = likely.filter(({ name }) => imported.names.some((one) => one.name === name));
      for (const entry of taken) if (at !== undefined && isWithin(entry.place, at)) missing.delete(entry);
    }
  }
  return [...missing];
});

/** The entries of `visible` and `exposes` that nothing exports, and nothing imports. */
export const danglingNames = Effect.fnUntraced(function* (
  modules: ReadonlyArray<Module>,
  search: Search = {},
): Effect.fn.Return<Array<Finding>, Fault, Files | Project | ProjectFiles | Sources> {
  const { show } = yield* Project;
  const unexported: Array<Wanted> = [];
  for (const module of modules) {
    for (const key of ["visible", "exposes"] as const) unexported.push(...(yield* notExported(module, key, search)));
  }
  const lists = Map.groupBy(yield* notImported(unexported), ({ module, key }) => module.contract[key]);
  return [...lists.values()].flatMap((entries) =>
    entries.slice(0, 1).map(({ module, key, line }) => {
      const names = someOf(
        entries.map(({ text }) => text),
        MOST_NAMED,
      );
      return { file: show(module.file), line, message: `${key} lists what nothing exports: ${names}`, isError: false };
    }),
  );
});
