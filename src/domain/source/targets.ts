import { relative } from "../paths/paths.ts";
import type { SourceDisk, ReadingSource } from "./disk.ts";
import type { SourceImport, ImportedName, ImportTarget, ResolvedImport } from "./outline.ts";

export function packageTarget(name: string, alias: string = name): ImportTarget {
  return alias === name ? { _tag: "Package", name } : { _tag: "Package", name, alias };
}

/** Whether a real path is the repository's own, and neither outside it nor installed into it. */
export function isOwn(disk: SourceDisk, realPath: string): boolean {
  const inside = relative(disk.top, realPath);
  return inside !== undefined && !`/${inside}/`.includes("/node_modules/");
}

/** What is, or would be, at `path`, through its links. If that is not the project's own, it is the package `name`. */
export function* targetAt(disk: SourceDisk, path: string, name: string): ReadingSource<ImportTarget> {
  const real = yield* disk.realPath(path);
  if (!isOwn(disk, real)) return packageTarget(name);
  const kind = yield* disk.kind(path);
  if (kind === undefined) return { _tag: "Missing", path: real };
  return { _tag: "Local", path: real, isDirectory: kind === "directory" };
}

export function localFile(target: ImportTarget): string | undefined {
  return target._tag === "Local" && !target.isDirectory ? target.path : undefined;
}

/** Each name once, at its first line, and type-only if all its uses are. */
export function distinctNames(names: ReadonlyArray<ImportedName>): Array<ImportedName> {
  const byName = new Map<string, ImportedName>();
  for (const { name, line, typeOnly } of names) {
    const known = byName.get(name) ?? { line, typeOnly };
    byName.set(name, { name, line: Math.min(line, known.line), typeOnly: typeOnly && known.typeOnly });
  }
  return [...byName.values()];
}

export function resolved(
  { specifier, typeOnly, line }: SourceImport,
  target: ImportTarget,
  names: ReadonlyArray<ImportedName>,
): ResolvedImport {
  return { specifier, names, typeOnly, line, target };
}

export function targetKey(target: ImportTarget): string {
  return `${target._tag} ${target._tag === "Package" ? target.name : (target.path ?? "")}`;
}
