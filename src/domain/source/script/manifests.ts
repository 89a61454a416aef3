// package.json and its workspaces.
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import { ancestors, baseName, child, isWithin, resolve } from "../../paths/paths.ts";
import { type JsonObject, readJsonObject } from "../../settings/json.ts";
import { readYamlFields } from "../../text/frontmatter.ts";
import { type SourceDisk, memberDirectories, type Reading, remembered, starOf } from "../disk.ts";

const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[^]*?(?:\*\/|$)/g;
const STRING_OR_LAST_COMMA = /("(?:[^"\\\n]|\\.)*")|,(?=\s*[\]}])/g;

/** JSON, with comments and trailing commas if it likes. A broken file is empty. */
export const jsonAt = remembered(function* (disk, path): Reading<JsonObject | undefined> {
  const text = yield* disk.text(path);
  if (text === undefined) return undefined;
  const strict = text.replace(STRING_OR_COMMENT, "$1").replace(STRING_OR_LAST_COMMA, "$1");
  return Result.getOrElse(readJsonObject(strict), () => ({}));
});

export function objectOf(value: unknown): JsonObject {
  return Predicate.isObject(value) ? value : {};
}

/** The strings of a list, or the one string. */
export function stringsOf(value: unknown): Array<string> {
  return [value].flat().filter(Predicate.isString);
}

export function manifestIn(disk: SourceDisk, directory: string): Reading<JsonObject | undefined> {
  return jsonAt(disk, child(directory, "package.json"));
}

/** The paths under every condition, in their order: we cannot know which of them a project builds with. */
function targetsOf(value: unknown): Array<string> {
  if (typeof value === "string") return [value];
  return Predicate.isObjectOrArray(value) ? Object.values(value).flatMap(targetsOf) : [];
}

/** Looks `key` up in `exports`, `imports` or `paths`: as it stands, or else by the longest text before a `*`. */
export function mapped(map: JsonObject, key: string): Array<string> | undefined {
  if (Object.hasOwn(map, key)) return targetsOf(map[key]);
  const [best] = Object.keys(map)
    .filter((pattern) => starOf(pattern, key) !== undefined)
    .sort((a, b) => b.indexOf("*") - a.indexOf("*") || b.length - a.length);
  if (best === undefined) return undefined;
  return targetsOf(map[best]).map((target) => target.replaceAll("*", () => starOf(best, key) ?? ""));
}

function pnpmPatterns(text: string): Array<string> {
  const fields = readYamlFields({ text, line: 1 });
  if (Result.isSuccess(fields)) return stringsOf(fields.success.find(({ key }) => key === "packages")?.value);
  // A mistake elsewhere in the file, as while it is edited, should not lose the workspace.
  const list = /^packages:(.*(?:\n(?:[ \t#-].*|$))*)/m.exec(text)?.[1] ?? "";
  return list.replace(/#.*/g, "").match(/(?!-)[^\s"',[\]]+/g) ?? [];
}

const workspacesOf = remembered(function* (disk, directory): Reading<ReadonlyArray<string>> {
  const workspaces = (yield* manifestIn(disk, directory))?.workspaces;
  const pnpm = yield* disk.text(child(directory, "pnpm-workspace.yaml"));
  const patterns = [
    ...stringsOf(workspaces),
    ...stringsOf(objectOf(workspaces).packages),
    ...(pnpm ? pnpmPatterns(pnpm) : []),
  ];
  return yield* memberDirectories(disk, directory, patterns);
});

function dependencyOf(manifest: JsonObject | undefined, name: string): string {
  const fields = ["dependencies", "devDependencies", "optionalDependencies"];
  return fields.flatMap((field) => stringsOf(objectOf(manifest?.[field])[name]))[0] ?? "";
}

/** The real directory of a package as seen from `directory`: installed, or else one of the workspace's. */
export function* packageDirectory(disk: SourceDisk, directory: string, name: string): Reading<string | undefined> {
  const above = ancestors(directory).filter((path) => isWithin(disk.root, path) || !isWithin(disk.root, directory));
  for (const path of above) if ((yield* manifestIn(disk, path))?.name === name) return path;
  for (const path of ancestors(directory)) {
    const modules = child(path, "node_modules");
    if ((yield* disk.kind(modules)) === undefined) continue;
    if ((yield* disk.kind(resolve(modules, name))) === "directory") return yield* disk.realPath(resolve(modules, name));
  }
  for (const path of above) {
    const linked = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(
      dependencyOf(yield* manifestIn(disk, path), name),
    );
    if (linked?.[1] !== undefined && !linked[1].endsWith("gz")) return resolve(path, linked[1]);
    const members = yield* workspacesOf(disk, path);
    const likely = members.filter((member) => baseName(member) === baseName(name));
    for (const member of [...likely, ...members]) if ((yield* manifestIn(disk, member))?.name === name) return member;
  }
  return undefined;
}

/** `@scope/name/a/b` is `@scope/name` and `./a/b`. */
export function splitSpecifier(specifier: string): { readonly name: string; readonly subpath: string } {
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  return { name, subpath: `.${specifier.slice(name.length)}` };
}
