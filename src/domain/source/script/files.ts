// From a path, or a package's directory, to the file that it means.
import { child, extension, relative, resolve } from "../../paths/paths.ts";
import { firstFile, type FoundPath, type SourceDisk } from "../disk.ts";
import { exportedPaths, manifestIn, stringsOf } from "./manifests.ts";
import { tsconfigAt } from "./tsconfig.ts";

/** What the importer's tsconfig, and its way to import, add to a search. */
export interface ResolutionSettings {
  /** TypeScript's `moduleSuffixes`. */
  readonly suffixes: ReadonlyArray<string>;
  /** The export conditions that hold. */
  readonly conditions: ReadonlyArray<string>;
}

/** React Native picks among the files that have these before their extension. */
export const PLATFORMS: ReadonlyArray<string> = [".native", ".ios", ".android", ".web"];

const ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mts", ".mjs", ".cts", ".cjs", ".json", ".vue"];
const SOURCES_OF: Readonly<Record<string, ReadonlyArray<string>>> = {
  ".js": [".ts", ".tsx", ".js", ".jsx", ".d.ts"],
  ".jsx": [".tsx", ".ts", ".jsx"],
  ".mjs": [".mts", ".mjs", ".d.mts"],
  ".cjs": [".cts", ".cjs", ".d.cts"],
};
const BUILD_FOLDER = /^(?:dist|build|out|lib|es|esm|cjs|types)\/(?:(?:es|esm|cjs|dts|types|src|lib)\/)?/;
const LOADS_BUILD = /\b(?:require\(|from)\s*["']\.\/(?:dist|build|out|lib|es|esm|cjs)\b/;
const SOURCE_FOLDERS = ["src", "source", "src/lib"];

function* fileCandidates(path: string, suffixes: ReadonlyArray<string>): Generator<string> {
  const own = extension(path);
  const stem = path.slice(0, path.length - own.length);
  for (const ending of SOURCES_OF[own] ?? (own === "" ? [] : [own])) yield* suffixes.map((one) => stem + one + ending);
  for (const ending of ENDINGS) yield* suffixes.map((one) => path + one + ending);
  yield path;
}

function anyFile(disk: SourceDisk, paths: ReadonlyArray<string>, { suffixes }: ResolutionSettings): FoundPath {
  const candidates = (path: string): Array<string> =>
    [path, child(path, "index")].flatMap((one) => [...fileCandidates(one, suffixes)]);
  return firstFile(disk, paths.flatMap(candidates));
}

/**
 * The file that a package names by one of `targets`. Contracts lie with the source, so a build, and a file that only
 * loads one, come after their source, and after the `usual` places for it.
 */
export function* packageFile(
  disk: SourceDisk,
  home: string,
  targets: ReadonlyArray<string>,
  search: ResolutionSettings,
  usual: ReadonlyArray<string> = [],
): FoundPath {
  const { outDir, rootDir = child(home, "src") } = yield* tsconfigAt(disk, child(home, "tsconfig.json"));
  const paths = targets.map((target) => resolve(home, target));
  const inSources = (inside: string): Array<string> =>
    SOURCE_FOLDERS.map((folder) => resolve(home, `${folder}/${inside}`));
  const beside: Array<string> = [];
  for (const path of paths) {
    const stem = path.replace(/(?:\.d)?\.[cm]?[jt]sx?$/, "");
    const inside = relative(home, stem) ?? "";
    const built = outDir === undefined || outDir === home ? undefined : relative(outDir, stem);
    const guessed = BUILD_FOLDER.test(inside) ? [inside.replace(BUILD_FOLDER, "")] : [];
    const sources = [...(built === undefined ? [] : [resolve(rootDir, built)]), ...guessed.flatMap(inSources)];
    const found = yield* anyFile(disk, sources.length > 0 ? sources : [path], search);
    if (found !== undefined && (sources.length > 0 || !LOADS_BUILD.test((yield* disk.text(found)) ?? ""))) return found;
    if (!inside.startsWith("lib/"))
      beside.push(...guessed.flatMap((one) => [child(home, one), child(home, `lib/${one}`)]));
  }
  const last = usual.map((path) => resolve(home, path));
  return yield* anyFile(disk, [...usual.flatMap(inSources), ...beside, ...paths, ...last], search);
}

export function* entryOf(disk: SourceDisk, home: string, subpath: string, search: ResolutionSettings): FoundPath {
  const manifest = (yield* manifestIn(disk, home)) ?? {};
  const exported = exportedPaths(manifest, subpath, search.conditions);
  const mains = subpath === "." ? stringsOf([manifest.source, manifest.module, manifest.main, manifest.types]) : [];
  const targets = [...exported, ...mains];
  const usual = subpath === "." ? ["index"] : [subpath];
  return yield* packageFile(disk, home, targets.length > 0 ? targets : usual, search, usual);
}

export function* fileOrDirectory(
  disk: SourceDisk,
  path: string,
  search: ResolutionSettings,
  isDirectory = false,
): FoundPath {
  for (const suffixes of [search.suffixes, PLATFORMS]) {
    const file = isDirectory ? undefined : yield* firstFile(disk, fileCandidates(path, suffixes));
    if (file !== undefined) return file;
    if ((yield* manifestIn(disk, path)) !== undefined) return yield* entryOf(disk, path, ".", { ...search, suffixes });
    const index = yield* firstFile(disk, fileCandidates(child(path, "index"), suffixes));
    if (index !== undefined) return index;
  }
  return undefined;
}
