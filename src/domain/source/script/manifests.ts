// package.json and the other JSON files that say where modules lie.
import * as Predicate from "effect/Predicate";
import { child } from "../../paths/paths.ts";
import { type JsonObject, readJsonc } from "../../settings/json.ts";
import { type SourceDisk, type ReadingSource, remembered } from "../disk.ts";

const jsoncAt = remembered(function* (disk, path): ReadingSource<ReturnType<typeof readJsonc> | undefined> {
  const text = yield* disk.text(path);
  return text === undefined ? undefined : readJsonc(text);
});

export function* jsonAt(disk: SourceDisk, path: string): ReadingSource<JsonObject | undefined> {
  return (yield* jsoncAt(disk, path))?.json;
}

export function* isBrokenJson(disk: SourceDisk, path: string): ReadingSource<boolean> {
  return (yield* jsoncAt(disk, path))?.isBroken === true;
}

export function objectOf(value: unknown): JsonObject {
  return Predicate.isObject(value) ? value : {};
}

/** The strings of a list, or the one string. */
export function stringsOf(value: unknown): Array<string> {
  return [value].flat().filter(Predicate.isString);
}

export function manifestIn(disk: SourceDisk, directory: string): ReadingSource<JsonObject | undefined> {
  return jsonAt(disk, child(directory, "package.json"));
}

/**
 * The paths under the conditions that hold, in their order. The others follow, since a bundler may know more
 * conditions than we do, and declarations come last, since contracts lie with the code.
 */
function targetsOf(value: unknown, conditions: ReadonlyArray<string>): Array<string> {
  if (typeof value === "string") return [value];
  if (!Predicate.isObjectOrArray(value)) return [];
  const rank = (key: string): number => (key === "default" || conditions.includes(key) ? 0 : key === "types" ? 2 : 1);
  return Object.entries(value)
    .sort(([a], [b]) => rank(a) - rank(b))
    .flatMap(([, inner]) => targetsOf(inner, conditions));
}

/** Looks `key` up in `exports`, `imports` or `paths`: as it stands, or else by the longest text before a `*`. */
export function mapped(
  map: JsonObject,
  key: string,
  conditions: ReadonlyArray<string> = [],
): Array<string> | undefined {
  if (Object.hasOwn(map, key)) return targetsOf(map[key], conditions);
  const [best] = Object.keys(map)
    .filter((pattern) => starOf(pattern, key) !== undefined)
    .sort((a, b) => b.indexOf("*") - a.indexOf("*") || b.length - a.length);
  if (best === undefined) return undefined;
  return targetsOf(map[best], conditions).map((target) => target.replaceAll("*", () => starOf(best, key) ?? ""));
}

/** What a manifest's `exports` offers at a sub-path. */
export function exportedPaths(
  { exports }: JsonObject,
  subpath: string,
  conditions: ReadonlyArray<string>,
): Array<string> {
  const isMap = Object.keys(objectOf(exports)).some((key) => key.startsWith("."));
  return mapped(isMap ? objectOf(exports) : { ".": exports }, subpath, conditions) ?? [];
}

/** `@scope/name/a/b` is `@scope/name` and `./a/b`. */
export function splitSpecifier(specifier: string): { readonly name: string; readonly subpath: string } {
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  return { name, subpath: `.${specifier.slice(name.length)}` };
}

/** What the `*` of a pattern stands for in `text`: empty if the pattern has none, `undefined` if it does not match. */
function starOf(pattern: string, text: string): string | undefined {
  const star = pattern.lastIndexOf("*");
  if (star < 0) return pattern === text ? "" : undefined;
  const before = pattern.slice(0, star);
  const after = pattern.slice(star + 1);
  const fits = text.length >= before.length + after.length && text.startsWith(before) && text.endsWith(after);
  return fits ? text.slice(before.length, text.length - after.length) : undefined;
}
