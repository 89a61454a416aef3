// The packages that a project declares, and where they lie.
import * as Result from "effect/Result";
import { ancestors, baseName, child, isWithin, parent, resolve } from "../../paths/paths.ts";
import type { JsonObject } from "../../settings/json.ts";
import { readYamlFields } from "../../text/frontmatter.ts";
import {
  type FoundPath,
  memberDirectories,
  nearestFile,
  type ReadingSource,
  remembered,
  type SourceDisk,
} from "../disk.ts";
import { isOwn } from "../targets.ts";
import { jsonAt, manifestIn, objectOf, splitSpecifier, stringsOf } from "./manifests.ts";

const DEPENDENCIES = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const LOCK_FILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];

function pnpmPatterns(text: string): Array<string> {
  const fields = readYamlFields({ text, line: 1 });
  if (Result.isSuccess(fields)) return stringsOf(fields.success.find(({ key }) => key === "packages")?.value);
  // A mistake elsewhere in the file, as while it is edited, should not lose the workspace.
  const list = /^packages:(.*(?:\n(?:[ \t#-].*|$))*)/m.exec(text)?.[1] ?? "";
  return list.replace(/#.*/g, "").match(/(?!-)[^\s"',[\]]+/g) ?? [];
}

const workspacesOf = remembered(function* (disk, directory): ReadingSource<ReadonlyArray<string>> {
  const workspaces = (yield* manifestIn(disk, directory))?.workspaces;
  const pnpm = yield* disk.text(child(directory, "pnpm-workspace.yaml"));
  const lerna = yield* jsonAt(disk, child(directory, "lerna.json"));
  const rush = yield* jsonAt(disk, child(directory, "rush.json"));
  const patterns = [
    ...(lerna === undefined ? [] : stringsOf(lerna.packages ?? "packages/*")),
    ...[rush?.projects].flat().flatMap((project) => stringsOf(objectOf(project).projectFolder)),
    ...stringsOf(workspaces),
    ...stringsOf(objectOf(workspaces).packages),
    ...(pnpm ? pnpmPatterns(pnpm) : []),
  ];
  return yield* memberDirectories(disk, directory, patterns);
});

function homesAbove(disk: SourceDisk, directory: string): Array<string> {
  return ancestors(directory).filter((path) => isWithin(disk.top, path) || !isWithin(disk.top, directory));
}

/** The catalogs of the workspace at `home`, by name, as pnpm, Yarn or Bun lists them. */
const catalogsIn = remembered(function* (disk, home): ReadingSource<JsonObject> {
  const text = (yield* disk.text(child(home, "pnpm-workspace.yaml"))) ?? (yield* disk.text(child(home, ".yarnrc.yml")));
  const fields = Result.getOrElse(readYamlFields({ text: text ?? "", line: 1 }), () => []);
  const manifest = (yield* manifestIn(disk, home)) ?? {};
  const lists = {
    ...manifest,
    ...objectOf(manifest.workspaces),
    ...Object.fromEntries(fields.map(({ key, value }) => [key, value])),
  };
  return { default: lists.catalog, ...objectOf(lists.catalogs) };
});

/** `catalog:` and `catalog:next` stand for what that catalog asks for. */
function* behindCatalog(disk: SourceDisk, home: string, name: string, version: string): ReadingSource<string> {
  const catalog = /^catalog:(.*)/.exec(version)?.[1];
  for (const above of catalog === undefined ? [] : homesAbove(disk, home)) {
    const [listed] = stringsOf(objectOf((yield* catalogsIn(disk, above))[catalog || "default"])[name]);
    if (listed !== undefined) return listed;
  }
  return version;
}

type Manifests = ReadonlyArray<readonly [home: string, manifest: JsonObject]>;
type Declaration = { readonly home: string; readonly version: string };

const manifestsAbove = remembered(function* (disk, directory): ReadingSource<Manifests> {
  const manifest = yield* manifestIn(disk, directory);
  const above: Manifests = parent(directory) === directory ? [] : yield* manifestsAbove(disk, parent(directory));
  return manifest === undefined ? above : [[directory, manifest] as const, ...above];
});

/** The directory of the nearest `package.json` that lists a package, and what it asks for. */
export const declaration = remembered(function* (disk, directory, name): ReadingSource<Declaration | undefined> {
  for (const [home, manifest] of yield* manifestsAbove(disk, directory)) {
    const [version] = DEPENDENCIES.flatMap((field) => stringsOf(objectOf(manifest[field])[name]));
    if (version !== undefined) return { home, version: yield* behindCatalog(disk, home, name, version) };
  }
  return undefined;
});

/** Whether the lock file knows the package of a specifier, which then comes with another. */
export function* isLocked(disk: SourceDisk, directory: string, specifier: string): ReadingSource<boolean> {
  const { name } = splitSpecifier(specifier);
  const lock = /^(?:@[\w.-]+\/)?[\w.-]+$/.test(name) ? yield* nearestFile(disk, directory, ...LOCK_FILES) : undefined;
  const text = lock === undefined ? "" : ((yield* disk.text(lock)) ?? "");
  return new RegExp(`node_modules/${name}"|(?:^|[\\s"'])/?${name}@`, "m").test(text);
}

function* installed(disk: SourceDisk, directory: string, name: string): FoundPath {
  for (const path of ancestors(directory)) {
    const modules = child(path, "node_modules");
    if ((yield* disk.kind(modules)) === undefined) continue;
    if ((yield* disk.kind(resolve(modules, name))) === "directory") return yield* disk.realPath(resolve(modules, name));
  }
  return undefined;
}

/** The member of the workspace at `home` that has this name. A "likely" one has a directory that is named after it. */
const memberNamed = remembered(function* (disk, home, name, among): FoundPath {
  const members = yield* workspacesOf(disk, home);
  const likely = members.filter((member) => name.includes(baseName(member)));
  for (const member of among === "likely" ? likely : [...likely, ...members])
    if ((yield* manifestIn(disk, member))?.name === name) return member;
  return undefined;
});

/** The real directory of a package as seen from `directory`. The project's own source beats an installed copy of it. */
export const packageDirectory = remembered(function* (disk, directory, written): FoundPath {
  const above = homesAbove(disk, directory);
  for (const path of above) if ((yield* manifestIn(disk, path))?.name === written) return path;
  const { home = directory, version = "" } = (yield* declaration(disk, directory, written)) ?? {};
  const linked = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(version)?.[1];
  if (linked !== undefined && !linked.endsWith("gz")) return yield* disk.realPath(resolve(home, linked));
  const copy = yield* installed(disk, directory, written);
  if (copy !== undefined && isOwn(disk, copy)) return copy;
  const name = /^workspace:(@?[^@]+)@/.exec(version)?.[1] ?? written;
  // Reading every member's manifest for each package of a registry would slow each edit in a large workspace.
  const isForeign = copy !== undefined && !/^(?:workspace:|\*$)/.test(version);
  for (const path of above) {
    const member = yield* memberNamed(disk, path, name, isForeign ? "likely" : "any");
    if (member !== undefined) return member;
  }
  return copy;
});
