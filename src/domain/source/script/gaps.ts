// What cannot be told of a script's imports.
import { baseName, child, parent, rootOf } from "../../paths/paths.ts";
import { nearestFile, type ReadingSource, remembered, type SourceDisk } from "../disk.ts";
import { type ImportGap, noFile, unknownImport } from "../gaps.ts";
import type { GapFinder, SourceFile } from "../language.ts";
import type { ResolvedImport } from "../outline.ts";
import { VIRTUAL } from "./aliases.ts";
import { denoConfigsAbove, denoMapped } from "./deno.ts";
import { isBrokenJson, splitSpecifier } from "./manifests.ts";
import { declaration, isLocked, packageDirectory } from "./packages.ts";
import { tsconfigsFor } from "./tsconfig.ts";

/** A scheme, as in `node:fs` and `virtual:pwa`, or what a runtime brings along. */
const BUILT_IN = /^(?:[a-z][\w+-]+:|(?:bun|vscode|k6|meteor)(?:\/|$))/;
/** The types that SvelteKit and React Router write for each route. */
const ROUTE_TYPES = /\/(?:\$types|\+types\/)/;

/** The packages that let a file use another's exports without any import. */
const AUTO_IMPORTERS = ["nuxt", "unplugin-auto-import", "unplugin-vue-components"];

const configGapsIn = remembered(function* (disk, directory): ReadingSource<ReadonlyArray<ImportGap>> {
  const gaps: Array<ImportGap> = [];
  for (const { home, importMaps } of yield* denoConfigsAbove(disk, directory)) {
    for (const path of importMaps) {
      if ((yield* disk.kind(path)) === undefined)
        gaps.push({ _tag: "NoConfig", cause: child(home, "deno.json"), names: [path.replace(`${home}/`, "")] });
    }
  }
  for (const names of [["package.json"], ["deno.json", "deno.jsonc"]]) {
    const path = yield* nearestFile(disk, directory, ...names);
    if (path !== undefined && (yield* isBrokenJson(disk, path))) gaps.push({ _tag: "BrokenConfig", cause: path });
  }
  for (const name of AUTO_IMPORTERS) {
    if ((yield* declaration(disk, directory, name)) !== undefined)
      gaps.push({ _tag: "Unfollowed", cause: `what ${name} imports by itself`, line: 1 });
  }
  return gaps;
});

const isKnownPackage = remembered(function* (disk, directory, specifier): ReadingSource<boolean> {
  const { name } = splitSpecifier(specifier);
  const types = `@types/${name.replace(/^@(.*)\//, "$1__")}`;
  return (
    (yield* declaration(disk, directory, types)) !== undefined ||
    (yield* packageDirectory(disk, directory, name)) !== undefined ||
    (yield* denoMapped(disk, directory, specifier)) !== undefined ||
    (yield* isLocked(disk, directory, name))
  );
});

/** To React Native, `logo@2x.png` is `logo.png`. */
function* hasDensities(disk: SourceDisk, path: string): ReadingSource<boolean> {
  const { files } = yield* disk.list(parent(path));
  return files.some((name) => name.replace(/@[\d.]+x(?=\.)/, "") === baseName(path));
}

export const scriptGap: GapFinder = function* (disk, { path: file }, imported) {
  const { target, specifier } = imported;
  if (target._tag === "Local" || VIRTUAL.test(specifier) || ROUTE_TYPES.test(specifier)) return undefined;
  if (target._tag === "Missing") {
    if (target.path === undefined) return unknownImport(imported, specifier.replace(/(?<=^[^./]*)\/.*/, ""));
    return (yield* hasDensities(disk, target.path)) ? undefined : yield* noFile(disk, imported, target.path);
  }
  const isOutside = specifier.startsWith(".") || rootOf(specifier) !== "";
  if (isOutside || target.alias !== undefined || BUILT_IN.test(target.name)) return undefined;
  const { name } = splitSpecifier(target.name);
  const { home, version } = (yield* declaration(disk, parent(file), name)) ?? {};
  if (home !== undefined && version?.startsWith("workspace:") === true)
    return { _tag: "Unlinked", cause: child(home, "package.json"), specifier, line: imported.line };
  const isKnown = home !== undefined || (yield* isKnownPackage(disk, parent(file), target.name));
  return isKnown ? undefined : unknownImport(imported, name);
};

/** Whether an import leads to a file, or to a package that is built in or declared. */
export function* leadsSomewhere(disk: SourceDisk, file: SourceFile, imported: ResolvedImport): ReadingSource<boolean> {
  return imported.specifier.startsWith(".") || (yield* scriptGap(disk, file, imported)) === undefined;
}

export function* configGaps(disk: SourceDisk, path: string): ReadingSource<Array<ImportGap>> {
  const configs = yield* tsconfigsFor(disk, path);
  return [...configs.flatMap((config) => config.gaps), ...(yield* configGapsIn(disk, parent(path)))];
}
