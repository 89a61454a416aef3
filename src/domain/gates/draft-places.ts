// Which directories get a draft. Every path here is absolute.
import { ancestors, baseName, child, isWithin, parent, relative } from "../paths/paths.ts";

const MANIFESTS =
  /^(?:package\.json|Cargo\.toml|go\.mod|pyproject\.toml|setup\.py|pom\.xml|build\.(?:gradle(?:\.kts)?|sbt))$/;

/** The files at a project's root that can make it a workspace, and what they then hold. */
export const WORKSPACE_FILES: ReadonlyArray<readonly [name: string, holds: RegExp]> = [
  ["package.json", /"workspaces"\s*:/],
  ["pnpm-workspace.yaml", /^packages\s*:/m],
  ["lerna.json", /^/],
  ["Cargo.toml", /^\s*\[workspace\b/m],
  ["go.work", /^/],
  ["settings.gradle", /\binclude/],
  ["settings.gradle.kts", /\binclude/],
  ["pom.xml", /<module>/],
  ["build.sbt", /\b(?:project|Project|crossProject|projectMatrix)\b/],
  ["pyproject.toml", /^\s*\[tool\.[\w.-]*workspace\b/m],
];

/** Folders of what surrounds a product: its docs, examples, scripts, trials and build, and other people's code. */
const BESIDE = new RegExp(
  `^(?:${[
    String.raw`\..*|docs?|documentation|(?:web)?site|www|(?:.*[-_])?(?:examples?|samples?|demos?|playgrounds?)`,
    "examples?[-_].*|scripts?",
    "(?:.*[-_])?(?:bench(?:es|marks?)?|tests?)|jmh|fuzz|e2e|cypress|(?:__)?(?:fixtures?|mocks)(?:__)?",
    "buildSrc|build-logic|vendor|third[-_]party",
  ].join("|")})$`,
  "i",
);
const JVM_FILE = /\.(?:java|kt|scala)$/;
const JVM_HEADER = /\/(?:module|package)-info\.java$/;
/** Gradle and sbt need no file in a module's folder. sbt keeps one module's platforms side by side. */
const JVM_MODULE =
  /^(.*?)(?:\/(?:shared|(?:-?(?:jvm|js|native))+))?\/src\/(?:main|[a-z]\w*Main)\/(?:java|kotlin|scala)[^/]*\//;

export function isManifest(name: string): boolean {
  return MANIFESTS.test(name);
}

export interface ProjectLayout {
  /** The project, or the part of it that gates cover. */
  readonly top: string;
  /** Source files that are not exempt. */
  readonly sources: ReadonlyArray<string>;
  /** The directories that hold a package's manifest. */
  readonly homes: ReadonlyArray<string>;
  /** The project's root says that it is a workspace. */
  readonly isWorkspace: boolean;
}

const isBeside = (top: string, directory: string): boolean =>
  (relative(top, directory) ?? "").split("/").some((name) => BESIDE.test(name));

const codeOf = ({ top, sources }: ProjectLayout): Array<string> =>
  sources.filter((path) => isWithin(top, path) && !isManifest(baseName(path)) && !JVM_HEADER.test(path));

/** The files by the folder of `directory` that holds them. Its own files are left out. */
function byFolder(directory: string, paths: ReadonlyArray<string>): Map<string, Array<string>> {
  const below = paths.filter((path) => parent(path) !== directory);
  return Map.groupBy(below, (path) => child(directory, relative(directory, path)?.split("/", 1)[0] ?? ""));
}

/** The packages below `top` that have code of their own. */
function packagesIn(layout: ProjectLayout): Array<string> {
  const { top } = layout;
  const code = codeOf(layout);
  const byLayout = code.flatMap((path) => JVM_MODULE.exec(relative(top, path) ?? "")?.[1] ?? []);
  const homes = new Set([...layout.homes, ...byLayout.map((inside) => child(top, inside))]);
  homes.delete(top);
  // A manifest among a package's sources is a template, or a hint for a bundler.
  const isInSources = (home: string): boolean =>
    ancestors(home, top).some((above) => /^(?:src|templates?)/.test(baseName(above)) && homes.has(parent(above)));
  const owners = code.flatMap((path) => ancestors(parent(path), top).find((above) => homes.has(above)) ?? []);
  return [...new Set(owners)].filter((home) => !isBeside(top, home) && !isInSources(home));
}

/** `main/java/com/acme` is no folder of the design, but the way to them. */
function jvmFolders(directory: string, paths: ReadonlyArray<string>): Array<string> {
  const folders = byFolder(directory, paths);
  const isPassage = (folders.size === 1 || baseName(directory) === "main") && !paths.map(parent).includes(directory);
  if (isPassage) return [...folders].flatMap(([folder, inside]) => jvmFolders(folder, inside));
  return folders.size > 1 ? [...folders.keys()].filter((folder) => !isBeside(directory, folder)) : [directory];
}

/**
 * Each package, and each top folder that is not made of packages; without a workspace, those of `src` too. Beside a
 * workspace's packages or beside `src`, a folder counts only if code outside it imports it.
 */
export function placesToDraft(layout: ProjectLayout, isImported: (directory: string) => boolean): Array<string> {
  const { top } = layout;
  const packages = packagesIn(layout);
  const hasMembers = layout.isWorkspace && packages.length > 0;
  const folders = byFolder(top, codeOf(layout));
  const src = child(top, "src");
  const places = [...folders].flatMap(([folder, paths]) => {
    const inner = packages.filter((home) => isWithin(folder, home));
    const packaged = paths.filter((path) => inner.some((home) => isWithin(home, path)));
    const isBesideSrc = folders.has(src) && folder !== src;
    if (packaged.length > (hasMembers ? 0 : paths.length / 2))
      return isBesideSrc && !hasMembers ? inner.filter(isImported) : inner;
    if (isBeside(top, folder)) return [];
    if (folder === src) return hasMembers ? [src] : placesToDraft({ ...layout, top: src }, isImported);
    if (hasMembers || isBesideSrc) return isImported(folder) ? [folder] : [];
    const jvm = paths.filter((path) => JVM_FILE.test(path));
    const isPassage = jvm.length > 0 && /^(?:main|com|org|net|io)$/.test(baseName(folder));
    return isPassage ? jvmFolders(folder, jvm) : [folder];
  });
  return places.sort();
}

/** A module with nearly all the files, or with most of them and many, is the project. A contract around it says little. */
const isMain = (files: number, total: number): boolean => files >= total * 0.8 || (files > total / 2 && files >= 50);

/** The folders of a directory that holds nearly all of this code; and again the folders of such a one among them. */
export function foldersOfMainPlace(layout: ProjectLayout, places: ReadonlyArray<string>): Array<string> {
  const code = codeOf(layout).filter((path) => places.some((place) => isWithin(place, path)));
  const inside = (place: string): Array<string> =>
    code.filter((path) => isWithin(place, path) && !isBeside(place, parent(path)));
  const total = new Set(places.flatMap(inside)).size;
  const main = places.findLast((place) => isMain(inside(place).length, total));
  if (main === undefined) return [];
  const folders = [...byFolder(main, inside(main)).keys()].sort();
  return [...folders, ...foldersOfMainPlace(layout, folders)];
}

/** Code that all the rest draws on. It gains names with nearly every change, so a list of them would only be a nuisance. */
const SHARED = new RegExp(
  `(?:^|[-_.])(?:${[
    "libs?|pkg|internal|commons?|shared|utils?|utilities|helpers?|support",
    "types|constants|errors|components|composables|hooks",
  ].join("|")})$`,
  "i",
);

/** By its name; or, whatever it is called, because many of its siblings import it, and at least a third of them. */
export function isSharedCode(
  directory: string,
  { importers, siblings }: { readonly importers: number; readonly siblings: number },
): boolean {
  return SHARED.test(baseName(directory)) || (importers >= 5 && importers >= siblings / 3);
}

const ENTRY_FILE = /^(?:index\.[cm]?[jt]sx?|lib\.rs|mod\.rs|__init__\.pyi?)$/;

/** The files that a language opens for a directory's name. A package keeps them further down, as in `src/lib.rs`. */
export function entryFilesOf(directory: string, isPackage: boolean, sources: ReadonlyArray<string>): Array<string> {
  const named = sources.filter((path) => isWithin(directory, path) && ENTRY_FILE.test(baseName(path)));
  if (!isPackage) return named.filter((path) => parent(path) === directory);
  const depthOf = (path: string): number => path.split("/").length;
  const own = named.filter((path) => !isBeside(directory, parent(path)));
  const least = own.reduce((depth, path) => Math.min(depth, depthOf(path)), depthOf(directory) + 3);
  return own.filter((path) => depthOf(path) === least);
}

/** The files of the packages that a `module-info.java` exports to everyone. */
export function exportedFiles(info: string, text: string, sources: ReadonlyArray<string>): Array<string> {
  const exported = text.replace(/\/\*[^]*?\*\/|\/\/.*/g, "").matchAll(/\bexports\s+([\w.]+)\s*;/g);
  const folders = new Set(Array.from(exported, ([, name = ""]) => child(parent(info), name.replaceAll(".", "/"))));
  return sources.filter((path) => folders.has(parent(path)));
}
