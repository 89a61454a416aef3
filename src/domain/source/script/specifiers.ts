// From a specifier to its target, as TypeScript, Node and the usual bundlers between them would find it.
import { child, extension, parent, relative, resolve, rootOf } from "../../paths/paths.ts";
import { type SourceDisk, firstFile, nearestFile, type Reading, remembered } from "../disk.ts";
import type { ImportTarget } from "../outline.ts";
import { isOwn, packageTarget, targetAt } from "../targets.ts";
import { manifestIn, mapped, objectOf, packageDirectory, splitSpecifier, stringsOf } from "./manifests.ts";
import { tsconfigAt, tsconfigsFor } from "./tsconfig.ts";

const NODE_MODULES = new Set(
  `assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
  events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
  stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib`.split(/\s+/),
);
const NODE_SUBPATH = /^\.(?:\/(?:promises|strict|posix|win32|consumers|web|types))?$/;

const ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mts", ".mjs", ".cts", ".cjs", ".json"];
const SOURCES_OF: Readonly<Record<string, ReadonlyArray<string>>> = {
  ".js": [".ts", ".tsx", ".js", ".jsx", ".d.ts"],
  ".jsx": [".tsx", ".ts", ".jsx"],
  ".mjs": [".mts", ".mjs", ".d.mts"],
  ".cjs": [".cts", ".cjs", ".d.cts"],
};
const BUILD_FOLDER = /^(?:dist|build|out|lib|es|esm|cjs|types)\/(?:(?:es|esm|cjs|dts|types|src|lib)\/)?/;

function fileCandidates(path: string): Array<string> {
  const own = extension(path);
  const twins = SOURCES_OF[own]?.map((ending) => path.slice(0, -own.length) + ending) ?? (own === "" ? [] : [path]);
  return [...twins, ...ENDINGS.map((ending) => path + ending), path];
}

function indexCandidates(directory: string): Array<string> {
  return ENDINGS.map((ending) => child(directory, `index${ending}`));
}

/** A file that a package names. Contracts lie with the source, so that is preferred to what is built from it. */
function* packageFile(disk: SourceDisk, home: string, targets: ReadonlyArray<string>): Reading<string | undefined> {
  const { outDir, rootDir = child(home, "src") } = yield* tsconfigAt(disk, child(home, "tsconfig.json"));
  const paths = targets.map((target) => resolve(home, target));
  const sources = paths.flatMap((path) => {
    const inside = relative(home, path) ?? "";
    const built = outDir === undefined ? undefined : relative(outDir, path);
    const guessed = BUILD_FOLDER.test(inside) ? [child(home, inside.replace(BUILD_FOLDER, "src/"))] : [];
    return [...(built === undefined ? [] : [resolve(rootDir, built)]), ...guessed];
  });
  const stems = sources.map((path) => path.replace(/(?:\.d)?\.[cm]?[jt]sx?$/, ""));
  return yield* firstFile(
    disk,
    [...stems, ...paths].flatMap((path) => [...fileCandidates(path), ...indexCandidates(path)]),
  );
}

function* entryOf(disk: SourceDisk, home: string, subpath: string): Reading<string | undefined> {
  const manifest = (yield* manifestIn(disk, home)) ?? {};
  const isMap = Object.keys(objectOf(manifest.exports)).some((key) => key.startsWith("."));
  const exported = mapped(isMap ? objectOf(manifest.exports) : { ".": manifest.exports }, subpath) ?? [];
  const mains = subpath === "." ? stringsOf([manifest.source, manifest.module, manifest.main, manifest.types]) : [];
  const usual = subpath === "." ? ["index", "src/index"] : [subpath, `src/${subpath}`];
  return yield* packageFile(disk, home, [...exported, ...mains, ...usual]);
}

function* fileOrDirectory(disk: SourceDisk, path: string, isDirectory = false): Reading<string | undefined> {
  const file = isDirectory ? undefined : yield* firstFile(disk, fileCandidates(path));
  if (file !== undefined) return file;
  const isPackage = (yield* manifestIn(disk, path)) !== undefined;
  return isPackage ? yield* entryOf(disk, path, ".") : yield* firstFile(disk, indexCandidates(path));
}

/** The first of `paths` that leads to a file; failing that, where the first would be. */
function* firstTarget(disk: SourceDisk, paths: ReadonlyArray<string>, specifier: string): Reading<ImportTarget> {
  let found: string | undefined;
  for (const path of paths) found ??= yield* fileOrDirectory(disk, path, /(?:^|\/)\.{0,2}$/.test(specifier));
  const path = found ?? paths[0];
  if (path === undefined) return { _tag: "Missing", path };
  const installed = /.*\/node_modules\/(.+)/.exec(specifier)?.[1];
  const target = yield* targetAt(disk, path, installed ?? specifier);
  const isEmptyDirectory = target._tag === "Local" && target.isDirectory;
  return isEmptyDirectory ? { _tag: "Missing", path: child(target.path, "index") } : target;
}

/** The files of one directory import much the same. The key is the directory, a NUL, and the specifier. */
const targetFromDirectory = remembered((disk, key) => {
  const cut = key.indexOf("\0");
  const directory = key.slice(0, cut);
  const specifier = key.slice(cut + 1);
  return firstTarget(disk, [resolve(directory, specifier)], specifier);
});

function* relativeTarget(disk: SourceDisk, file: string, specifier: string): Reading<ImportTarget> {
  const target = yield* targetFromDirectory(disk, `${parent(file)}\0${specifier}`);
  if (target._tag !== "Missing") return target;
  const path = resolve(parent(file), specifier);
  const roots = (yield* tsconfigsFor(disk, file)).flatMap(({ rootDirs }) => rootDirs);
  const [inside] = roots.flatMap((root) => relative(root, path) ?? []);
  return inside === undefined
    ? target
    : yield* firstTarget(disk, [path, ...roots.map((root) => child(root, inside))], specifier);
}

function* dependencyTarget(disk: SourceDisk, file: string, specifier: string): Reading<ImportTarget | undefined> {
  const { name, subpath } = splitSpecifier(specifier);
  if (NODE_MODULES.has(name) && NODE_SUBPATH.test(subpath)) return packageTarget(`node:${specifier}`);
  const home = yield* packageDirectory(disk, parent(file), name);
  if (home === undefined) return undefined;
  if (!isOwn(disk, home)) return packageTarget(specifier);
  return yield* firstTarget(disk, [(yield* entryOf(disk, home, subpath)) ?? resolve(home, subpath)], name);
}

function* subpathImport(disk: SourceDisk, file: string, specifier: string): Reading<ImportTarget | undefined> {
  const home = parent((yield* nearestFile(disk, parent(file), "package.json")) ?? file);
  const targets = mapped(objectOf((yield* manifestIn(disk, home))?.imports), specifier) ?? [];
  const [first] = targets;
  if (first === undefined) return undefined;
  if (!first.startsWith(".")) return (yield* dependencyTarget(disk, file, first)) ?? packageTarget(first);
  return yield* firstTarget(disk, [(yield* packageFile(disk, home, targets)) ?? resolve(home, first)], specifier);
}

export function* scriptTarget(disk: SourceDisk, file: string, written: string): Reading<ImportTarget> {
  // A query or fragment is for the bundler.
  const specifier = /^[a-z]{2,}:/.test(written) ? written : written.replace(/(?<=[^])[?#][^]*/, "");
  if (/^\.\.?(?:\/|$)/.test(specifier) || rootOf(specifier) !== "") return yield* relativeTarget(disk, file, specifier);
  if (specifier.startsWith("file:///"))
    return yield* relativeTarget(disk, file, specifier.replace(/^file:\/\/(?:\/(?=\w:))?/, ""));
  if (specifier.startsWith("node:")) return packageTarget(specifier);

  let unwritten: ImportTarget | undefined;
  for (const { paths, place, baseUrl } of yield* tsconfigsFor(disk, file)) {
    const aliased = (mapped(paths, specifier) ?? []).map(place);
    const target = yield* firstTarget(disk, aliased, specifier);
    if (target._tag === "Local") return target;
    // The pattern `*` also matches every package, so it says nothing about a file to come.
    const isAlias = aliased.length > 0 && mapped({ ...paths, "*": [] }, specifier)?.length !== 0;
    if (isAlias) unwritten ??= target;
    const based = baseUrl === undefined ? undefined : yield* fileOrDirectory(disk, resolve(baseUrl, specifier));
    if (based !== undefined) return yield* targetAt(disk, based, specifier);
  }
  const target = yield* (specifier.startsWith("#") ? subpathImport : dependencyTarget)(disk, file, specifier);
  // No package can be named like this, so it is an alias that only a bundler knows.
  const isUnknownAlias = /^(?:#|[@~]\/|~$|$)/.test(specifier);
  return target ?? unwritten ?? (isUnknownAlias ? { _tag: "Missing", path: undefined } : packageTarget(specifier));
}
