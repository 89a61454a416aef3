import { child, isWithin, parent, resolve } from "../../paths/paths.ts";
import type { JsonObject } from "../../settings/json.ts";
import { type SourceDisk, firstFile, nearestFile, type Reading, remembered } from "../disk.ts";
import { jsonAt, manifestIn, objectOf, packageDirectory, splitSpecifier, stringsOf } from "./manifests.ts";

/** What a tsconfig says about finding files, with all that it extends. Paths are absolute. */
export interface Tsconfig {
  readonly baseUrl: string | undefined;
  readonly paths: JsonObject;
  /** Makes one of the targets of `paths` absolute. */
  readonly place: (target: string) => string;
  readonly rootDirs: ReadonlyArray<string>;
  readonly rootDir: string | undefined;
  readonly outDir: string | undefined;
  /** The files that it covers, and the directories in which its patterns start. */
  readonly covers: ReadonlyArray<string>;
  readonly references: ReadonlyArray<string>;
}

interface Layer {
  readonly directory: string;
  readonly settings: JsonObject;
}

function* configFile(disk: SourceDisk, path: string): Reading<string | undefined> {
  return yield* firstFile(disk, [path, `${path}.json`, child(path, "tsconfig.json")]);
}

function* extendedFile(disk: SourceDisk, directory: string, specifier: string): Reading<string | undefined> {
  if (/^(?:[./]|\w:)/.test(specifier)) return yield* configFile(disk, resolve(directory, specifier));
  const { name, subpath } = splitSpecifier(specifier);
  const home = yield* packageDirectory(disk, directory, name);
  if (home === undefined) return undefined;
  const manifest = yield* manifestIn(disk, home);
  const [named = subpath] = stringsOf(
    objectOf(manifest?.exports)[subpath] ?? (subpath === "." ? manifest?.tsconfig : []),
  );
  return yield* configFile(disk, resolve(home, named));
}

/** The file and those that it extends, the strongest first. */
function* layersOf(disk: SourceDisk, path: string, seen: Set<string>): Reading<Array<Layer>> {
  if (seen.has(path)) return [];
  seen.add(path);
  const json = (yield* jsonAt(disk, path)) ?? {};
  const layers: Array<Layer> = [{ directory: parent(path), settings: { ...json, ...objectOf(json.compilerOptions) } }];
  for (const specifier of stringsOf(json.extends).reverse()) {
    const extended = yield* extendedFile(disk, parent(path), specifier);
    if (extended !== undefined) layers.push(...(yield* layersOf(disk, extended, seen)));
  }
  return layers;
}

export const tsconfigAt = remembered(function* (disk, path): Reading<Tsconfig> {
  const home = parent(path);
  const layers = yield* layersOf(disk, path, new Set());
  const from = (base: string, written: string): string =>
    resolve(
      base,
      written.replace("${configDir}", () => home),
    );
  const setter = (key: string): Layer | undefined => layers.find(({ settings }) => key in settings);
  const pathsOf = (key: string): Array<string> =>
    stringsOf(setter(key)?.settings[key]).map((written) => from(setter(key)?.directory ?? home, written));
  const [baseUrl] = pathsOf("baseUrl");
  const listed = [...pathsOf("include").map((pattern) => pattern.replace(/\/[^/]*[*?].*/, "")), ...pathsOf("files")];
  const references = [layers[0]?.settings.references].flat().flatMap((one) => stringsOf(objectOf(one).path));
  return {
    baseUrl,
    paths: objectOf(setter("paths")?.settings.paths),
    place: (target) => from(baseUrl ?? setter("paths")?.directory ?? home, target),
    rootDirs: pathsOf("rootDirs"),
    rootDir: pathsOf("rootDir")[0],
    outDir: pathsOf("outDir")[0],
    covers: setter("include") === undefined && setter("files") === undefined ? [home] : listed,
    references: references.map((written) => resolve(home, written)),
  };
});

/** The configs that may govern a file: those that the nearest one refers to and that cover the file, then that one. */
export const tsconfigsFor = remembered(function* (disk, file): Reading<ReadonlyArray<Tsconfig>> {
  const nearest = yield* nearestFile(disk, parent(file), "tsconfig.json", "jsconfig.json", "tsconfig.base.json");
  if (nearest === undefined) return [];
  const covers = (config: Tsconfig): boolean => config.covers.some((path) => isWithin(path, file));
  const own = yield* tsconfigAt(disk, nearest);
  const referred: Array<Tsconfig> = [];
  const pending = new Set(own.references);
  for (const reference of pending) {
    // A project in another directory is a dependency; it does not govern this file.
    if (!isWithin(reference.endsWith(".json") ? parent(reference) : reference, file) && covers(own)) continue;
    const path = yield* configFile(disk, reference);
    const config = path === undefined ? undefined : yield* tsconfigAt(disk, path);
    if (config !== undefined && covers(config)) referred.push(config);
    for (const next of config?.references ?? []) pending.add(next);
  }
  return [...referred, own];
});
