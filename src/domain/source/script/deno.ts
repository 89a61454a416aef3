// deno.json: its import map and its workspace.
import { ancestors, child, parent, resolve } from "../../paths/paths.ts";
import type { JsonObject } from "../../settings/json.ts";
import { type FoundPath, memberDirectories, type ReadingSource, remembered, type SourceDisk } from "../disk.ts";
import { jsonAt, objectOf, splitSpecifier, stringsOf } from "./manifests.ts";

interface DenoConfig {
  readonly home: string;
  readonly json: JsonObject;
  /** The files that it names as its import map. */
  readonly importMaps: ReadonlyArray<string>;
}

function* configIn(disk: SourceDisk, home: string): ReadingSource<DenoConfig | undefined> {
  const json = (yield* jsonAt(disk, child(home, "deno.json"))) ?? (yield* jsonAt(disk, child(home, "deno.jsonc")));
  return json && { home, json, importMaps: stringsOf(json.importMap).map((path) => resolve(home, path)) };
}

/** The configs at and above a directory, the nearest first. */
export const denoConfigsAbove = remembered(function* (disk, directory): ReadingSource<ReadonlyArray<DenoConfig>> {
  const found: Array<DenoConfig | undefined> = [];
  for (const above of ancestors(directory, disk.root)) found.push(yield* configIn(disk, above));
  return found.filter((config) => config !== undefined);
});

/** A key stands for itself; one that ends in `/`, or that names a registry's package, also for what lies below it. */
function lookUp(imports: JsonObject, home: string, specifier: string): string | undefined {
  for (const key of Object.keys(imports).sort((a, b) => b.length - a.length)) {
    const [value] = stringsOf(imports[key]);
    const hasSubpaths = key.endsWith("/") || (/^(?:npm|jsr):/.test(value ?? "") && specifier.startsWith(`${key}/`));
    if (value === undefined || !(key === specifier || (hasSubpaths && specifier.startsWith(key)))) continue;
    const whole = value + specifier.slice(key.length);
    return value.startsWith(".") ? resolve(home, whole) : whole;
  }
  return undefined;
}

/** A package of a registry, without the registry and the version: `npm:preact@10/hooks` is `preact/hooks`. */
export function registryName(specifier: string): string | undefined {
  const [, name, subpath = ""] = /^(?:npm|jsr):\/?(@?[^@]+)(?:@[^/]*(.*))?$/.exec(specifier) ?? [];
  return name === undefined ? undefined : name + subpath;
}

function* memberFile(disk: SourceDisk, { home, json }: DenoConfig, specifier: string): FoundPath {
  const { name, subpath } = splitSpecifier(specifier);
  const patterns = stringsOf([json.workspace, objectOf(json.workspace).members].flat());
  for (const directory of [home, ...(yield* memberDirectories(disk, home, patterns))]) {
    const member = (yield* configIn(disk, directory))?.json;
    if (member?.name !== name) continue;
    const [entry = subpath] = stringsOf(objectOf(member.exports)[subpath] ?? (subpath === "." ? member.exports : []));
    return resolve(directory, entry);
  }
  return undefined;
}

/** What Deno makes of a specifier: an absolute path, or another specifier. */
export function* denoMapped(disk: SourceDisk, directory: string, specifier: string): FoundPath {
  const configs = yield* denoConfigsAbove(disk, directory);
  let found: string | undefined;
  for (const { home, json, importMaps } of configs) {
    found ??= lookUp(objectOf(json.imports), home, specifier);
    for (const path of importMaps)
      found ??= lookUp(objectOf((yield* jsonAt(disk, path))?.imports), parent(path), specifier);
  }
  const written = found ?? specifier;
  for (const config of written.startsWith("npm:") ? [] : configs) {
    const member = yield* memberFile(disk, config, registryName(written) ?? written);
    if (member !== undefined) return member;
  }
  return found;
}
