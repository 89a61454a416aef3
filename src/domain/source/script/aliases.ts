// The aliases that frameworks give a project without a word in any file that we read.
import { ancestors, baseName, child, parent, resolve } from "../../paths/paths.ts";
import type { ReadingSource, SourceDisk } from "../disk.ts";
import { mapped } from "./manifests.ts";
import { tsconfigsFor } from "./tsconfig.ts";

/** How each starts, and the folders of a package that it may stand for. */
const USUAL: ReadonlyArray<readonly [start: RegExp, folders: ReadonlyArray<string>]> = [
  [/^\$lib(?:\/|$)/, ["src/lib"]],
  [/^[@~](?:\/|$)/, ["src", "app", "."]],
  [/^(?:@@|~~|@site)\/|^\//, ["."]],
  [/^#(?=(?:shared|server)\/)/, ["."]],
  [/^(?=src\/)/, ["."]],
];

/** What a framework makes up while it builds. None of it is a file of the project. */
export const VIRTUAL =
  /^(?:\$(?:app|env)\/|\$service-worker$|#(?:imports|app|components|build|head|vue-router|internal)(?:\/|$)|~(?:icons\/|(?:react-|solid-)?pages$)|@(?:theme(?:-original|-init)?|generated|docusaurus)\/|(?:uno|windi)\.css$|(?:server|client)-only$)/;

/** Where a usual alias may lead, the likeliest first. */
export function* usualPaths(disk: SourceDisk, file: string, specifier: string): ReadingSource<Array<string>> {
  const [start, folders = []] = USUAL.find(([pattern]) => pattern.test(specifier)) ?? [];
  if (start === undefined) return [];
  const homes: Array<string> = [];
  for (const above of ancestors(parent(file), disk.root)) {
    if (baseName(above) === "src") homes.push(parent(above));
    const isHome = above === disk.root || (yield* disk.kind(child(above, "package.json"))) === "file";
    if (isHome && homes.push(above) > 0) break;
  }
  const rest = specifier.replace(start, "");
  return [...new Set(homes)].flatMap((home) => folders.map((folder) => resolve(home, `${folder}/${rest}`)));
}

/** Where any alias may lead: those of a tsconfig, and then the usual ones. */
export function* aliasedPaths(disk: SourceDisk, file: string, specifier: string): ReadingSource<Array<string>> {
  const configs = yield* tsconfigsFor(disk, file);
  const configured = configs.flatMap(({ paths, place }) => (mapped(paths, specifier) ?? []).map(place));
  return [...configured, ...(yield* usualPaths(disk, file, specifier))];
}
