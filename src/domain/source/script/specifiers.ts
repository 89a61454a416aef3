// From a specifier to its target, as TypeScript, Node and the usual bundlers between them would find it.
import { child, parent, relative, resolve, rootOf } from "../../paths/paths.ts";
import { type SourceDisk, nearestFile, type ReadingSource, remembered } from "../disk.ts";
import type { ImportTarget } from "../outline.ts";
import { isOwn, packageTarget, targetAt } from "../targets.ts";
import { usualPaths } from "./aliases.ts";
import { denoMapped, registryName } from "./deno.ts";
import { entryOf, fileOrDirectory, packageFile, type ResolutionSettings } from "./files.ts";
import { manifestIn, mapped, objectOf, splitSpecifier } from "./manifests.ts";
import { declaration, isLocked, packageDirectory } from "./packages.ts";
import { tsconfigsFor } from "./tsconfig.ts";

const NODE_MODULES = new Set(
  `assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
  events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
  stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib`.split(/\s+/),
);
const NODE_SUBPATH = /^\.(?:\/(?:promises|strict|posix|win32|consumers|web|types))?$/;

/** A file that imports, and how its imports are searched for. */
interface Importer extends ResolutionSettings {
  readonly file: string;
}

/** One way to look a specifier up. It gives `undefined` where the specifier is not of its kind. */
type Lookup = (disk: SourceDisk, importer: Importer, specifier: string) => ReadingSource<ImportTarget | undefined>;

/** The first of `paths` that leads to a file; failing that, where the first would be. */
function* firstTarget(
  disk: SourceDisk,
  paths: ReadonlyArray<string>,
  specifier: string,
  search: ResolutionSettings,
): ReadingSource<ImportTarget> {
  let found: string | undefined;
  for (const path of paths) found ??= yield* fileOrDirectory(disk, path, search, /(?:^|\/)\.{0,2}$/.test(specifier));
  const path = found ?? paths[0];
  if (path === undefined) return { _tag: "Missing", path };
  const installed = /.*\/node_modules\/(.+)/.exec(specifier)?.[1];
  const target = yield* targetAt(disk, path, installed ?? specifier);
  const isEmptyDirectory = target._tag === "Local" && target.isDirectory;
  return isEmptyDirectory ? { _tag: "Missing", path: child(target.path, "index") } : target;
}

/** The files of one directory import much the same. */
const targetFromDirectory = remembered((disk, directory, suffixes, conditions, specifier) => {
  const search = { suffixes: suffixes.split(","), conditions: conditions.split(",") };
  return firstTarget(disk, [resolve(directory, specifier)], specifier, search);
});

function* relativeTarget(disk: SourceDisk, importer: Importer, specifier: string): ReadingSource<ImportTarget> {
  const { file, suffixes, conditions } = importer;
  const target = yield* targetFromDirectory(disk, parent(file), suffixes.join(), conditions.join(), specifier);
  if (target._tag !== "Missing") return target;
  const path = resolve(parent(file), specifier);
  const roots = (yield* tsconfigsFor(disk, file)).flatMap(({ rootDirs }) => rootDirs);
  const [inside] = roots.flatMap((root) => relative(root, path) ?? []);
  if (inside === undefined) return target;
  return yield* firstTarget(disk, [path, ...roots.map((root) => child(root, inside))], specifier, importer);
}

/** Many files import the same entry of a workspace's package. */
const targetInPackage = remembered(function* (disk, home, suffixes, conditions, specifier) {
  const search = { suffixes: suffixes.split(","), conditions: conditions.split(",") };
  const { name, subpath } = splitSpecifier(specifier);
  const entry = yield* entryOf(disk, home, subpath, search);
  return yield* firstTarget(disk, [entry ?? resolve(home, subpath)], name, search);
});

const dependencyTarget: Lookup = function* (disk, importer, specifier) {
  const { name, subpath } = splitSpecifier(specifier);
  if (NODE_MODULES.has(name) && NODE_SUBPATH.test(subpath)) return packageTarget(`node:${specifier}`);
  const version = (yield* declaration(disk, parent(importer.file), name))?.version;
  const renamed = registryName(version ?? "");
  if (renamed !== undefined && /^@?[a-z]/i.test(renamed)) return packageTarget(renamed + subpath.slice(1), specifier);
  const home = yield* packageDirectory(disk, parent(importer.file), name);
  if (home === undefined) return version === undefined ? undefined : packageTarget(specifier);
  if (!isOwn(disk, home)) return packageTarget(specifier);
  return yield* targetInPackage(disk, home, importer.suffixes.join(), importer.conditions.join(), specifier);
};

const subpathImport: Lookup = function* (disk, importer, specifier) {
  const home = parent((yield* nearestFile(disk, parent(importer.file), "package.json")) ?? importer.file);
  const targets = mapped(objectOf((yield* manifestIn(disk, home))?.imports), specifier, importer.conditions) ?? [];
  const [first] = targets;
  if (first === undefined) return undefined;
  if (!first.startsWith("."))
    return (yield* dependencyTarget(disk, importer, first)) ?? packageTarget(first, specifier);
  const found = yield* packageFile(disk, home, targets, importer);
  return yield* firstTarget(disk, [found ?? resolve(home, first)], specifier, importer);
};

const denoTarget: Lookup = function* (disk, importer, specifier) {
  const found = (yield* denoMapped(disk, parent(importer.file), specifier)) ?? specifier;
  if (rootOf(found) !== "") return yield* firstTarget(disk, [found], specifier, importer);
  const name = registryName(found) ?? found;
  return name === specifier ? undefined : packageTarget(name, specifier);
};

/** A usual alias is only a guess, so it counts where it leads to a file, or at least into a folder below its own. */
const usualTarget: Lookup = function* (disk, importer, specifier) {
  const paths = yield* usualPaths(disk, importer.file, specifier);
  const target = yield* firstTarget(disk, paths, specifier, importer);
  if (target._tag === "Local") return target;
  for (const path of specifier.split("/").length > 2 ? paths : []) {
    if ((yield* disk.kind(parent(path))) === "directory") return yield* firstTarget(disk, [path], specifier, importer);
  }
  return undefined;
};

function* bareTarget(disk: SourceDisk, importer: Importer, specifier: string): ReadingSource<ImportTarget> {
  let unwritten: ImportTarget | undefined;
  for (const { paths, place, baseUrl } of yield* tsconfigsFor(disk, importer.file)) {
    const aliased = (mapped(paths, specifier) ?? []).map(place);
    const target = yield* firstTarget(disk, aliased, specifier, importer);
    if (target._tag === "Local") return target;
    // The pattern `*` also matches every package, so it says nothing about a file to come.
    const isAlias = aliased.length > 0 && mapped({ ...paths, "*": [] }, specifier)?.length !== 0;
    if (isAlias) unwritten ??= target;
    const based = baseUrl && (yield* fileOrDirectory(disk, resolve(baseUrl, specifier), importer));
    if (based) return yield* targetAt(disk, based, specifier);
  }
  const target =
    (yield* denoTarget(disk, importer, specifier)) ??
    (yield* (specifier.startsWith("#") ? subpathImport : dependencyTarget)(disk, importer, specifier));
  if (target !== undefined) return target;
  if (unwritten !== undefined)
    return (yield* isLocked(disk, parent(importer.file), specifier)) ? packageTarget(specifier) : unwritten;
  // No package can be named like this, so it is an alias that only a bundler knows.
  const isUnknownAlias = /^(?:#|[@~]{1,2}\/|~$|\$lib\b|$)/.test(specifier);
  return (
    (yield* usualTarget(disk, importer, specifier)) ??
    (isUnknownAlias ? { _tag: "Missing", path: undefined } : packageTarget(specifier))
  );
}

export function* scriptTarget(
  disk: SourceDisk,
  file: string,
  written: string,
  isRequired: boolean,
): ReadingSource<ImportTarget> {
  // A query or fragment is for the bundler.
  const specifier = /^[a-z]{2,}:/.test(written) ? written : written.replace(/(?<=[^])[?#][^]*/, "");
  if (specifier.startsWith("node:")) return packageTarget(specifier);
  const [config] = yield* tsconfigsFor(disk, file);
  const importer: Importer = {
    file,
    suffixes: config?.suffixes ?? [""],
    conditions: [isRequired ? "require" : "import", ...(config?.conditions ?? ["node"])],
  };
  if (/^\.\.?(?:\/|$)/.test(specifier)) return yield* relativeTarget(disk, importer, specifier);
  if (specifier.startsWith("file:///"))
    return yield* relativeTarget(disk, importer, specifier.replace(/^file:\/\/(?:\/(?=\w:))?/, ""));
  if (rootOf(specifier) === "") return yield* bareTarget(disk, importer, specifier);
  // To a bundler, `/` is the top of the package.
  return (yield* usualTarget(disk, importer, specifier)) ?? (yield* relativeTarget(disk, importer, specifier));
}
