import { child, isWithin, parent, resolve } from "../../paths/paths.ts";
import type { JsonObject } from "../../settings/json.ts";
import { firstFile, type FoundPath, nearestFile, type ReadingSource, remembered, type SourceDisk } from "../disk.ts";
import type { ImportGap } from "../gaps.ts";
import { exportedPaths, isBrokenJson, jsonAt, manifestIn, objectOf, splitSpecifier, stringsOf } from "./manifests.ts";
import { packageDirectory } from "./packages.ts";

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
  readonly suffixes: ReadonlyArray<string>;
  /** The export conditions that hold however a module is imported. */
  readonly conditions: ReadonlyArray<string>;
  /** The files that it needs and that cannot be found or read. */
  readonly gaps: ReadonlyArray<ImportGap>;
}

interface Layer {
  readonly directory: string;
  readonly settings: JsonObject;
  readonly gaps: ReadonlyArray<ImportGap>;
}

function configFile(disk: SourceDisk, path: string): FoundPath {
  return firstFile(disk, [path, `${path}.json`, child(path, "tsconfig.json")]);
}

function* extendedFile(disk: SourceDisk, directory: string, specifier: string): FoundPath {
  if (/^(?:[./]|\w:)/.test(specifier)) return yield* configFile(disk, resolve(directory, specifier));
  const { name, subpath } = splitSpecifier(specifier);
  const home = yield* packageDirectory(disk, directory, name);
  if (home === undefined) return undefined;
  const manifest = (yield* manifestIn(disk, home)) ?? {};
  const exported = exportedPaths(manifest, subpath, ["require", "node"]).filter((path) => path.endsWith(".json"));
  const [named = subpath] = [...exported, ...stringsOf(subpath === "." ? manifest.tsconfig : [])];
  return yield* configFile(disk, resolve(home, named));
}

function referencesOf(json: JsonObject | undefined): Array<string> {
  return [json?.references].flat().flatMap((one) => stringsOf(objectOf(one).path));
}

/** The file and those that it extends, the strongest first. */
function* layersOf(disk: SourceDisk, path: string, seen: Set<string>): ReadingSource<Array<Layer>> {
  if (seen.has(path)) return [];
  seen.add(path);
  const json = (yield* jsonAt(disk, path)) ?? {};
  const bases: Array<Layer> = [];
  const lacking: Array<string> = [];
  for (const specifier of stringsOf(json.extends).reverse()) {
    const extended = yield* extendedFile(disk, parent(path), specifier);
    if (extended === undefined) lacking.unshift(specifier);
    else bases.push(...(yield* layersOf(disk, extended, seen)));
  }
  for (const reference of referencesOf(json)) {
    if ((yield* configFile(disk, resolve(parent(path), reference))) === undefined) lacking.push(reference);
  }
  const gaps: Array<ImportGap> = lacking.length === 0 ? [] : [{ _tag: "NoConfig", cause: path, names: lacking }];
  if (yield* isBrokenJson(disk, path)) gaps.push({ _tag: "BrokenConfig", cause: path });
  return [{ directory: parent(path), settings: { ...json, ...objectOf(json.compilerOptions) }, gaps }, ...bases];
}

export const tsconfigAt = remembered(function* (disk, path): ReadingSource<Tsconfig> {
  const home = parent(path);
  const layers = yield* layersOf(disk, path, new Set());
  const expanded = (written: string): string => written.replace("${configDir}", () => home);
  const setter = (key: string): Layer | undefined => layers.find(({ settings }) => key in settings);
  const valuesOf = (key: string): Array<string> => stringsOf(setter(key)?.settings[key]);
  const pathsOf = (key: string): Array<string> =>
    valuesOf(key).map((written) => resolve(setter(key)?.directory ?? home, expanded(written)));
  const [baseUrl] = pathsOf("baseUrl");
  const listed = [...pathsOf("include").map((pattern) => pattern.replace(/\/[^/]*[*?].*/, "")), ...pathsOf("files")];
  const isBundled = valuesOf("moduleResolution")[0]?.toLowerCase() === "bundler";
  return {
    baseUrl,
    paths: objectOf(setter("paths")?.settings.paths),
    place: (target) => resolve(baseUrl ?? setter("paths")?.directory ?? home, expanded(target)),
    rootDirs: pathsOf("rootDirs"),
    rootDir: pathsOf("rootDir")[0],
    outDir: pathsOf("outDir")[0],
    covers: setter("include") === undefined && setter("files") === undefined ? [home] : listed,
    references: referencesOf(layers[0]?.settings).map((written) => resolve(home, written)),
    suffixes: [...new Set([...valuesOf("moduleSuffixes"), ""])],
    conditions: [...valuesOf("customConditions"), ...(isBundled ? [] : ["node"])],
    gaps: layers.flatMap(({ gaps }) => gaps),
  };
});

const nearestConfig = remembered((disk, directory) =>
  nearestFile(disk, directory, "tsconfig.json", "jsconfig.json", "tsconfig.base.json"),
);

/** The configs that may govern a file: those that the nearest one refers to and that cover the file, then that one. */
export const tsconfigsFor = remembered(function* (disk, file): ReadingSource<ReadonlyArray<Tsconfig>> {
  const nearest = yield* nearestConfig(disk, parent(file));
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
