// A file's exports and imports as they are once other files are taken into account.
import { parent, resolve } from "../paths/paths.ts";
import type { SourceDisk, ReadingSource } from "./disk.ts";
import type { ImportGap } from "./gaps.ts";
import type { SourceFile } from "./language.ts";
import { type Export, type ImportedName, type ResolvedImport, WHOLE_MODULE } from "./outline.ts";
import { languageOf } from "./registry.ts";
import { distinctNames, targetKey, localFile } from "./targets.ts";

/** The file whose names a `*` brings, if all of them can be told. */
function* starSource(disk: SourceDisk, file: SourceFile, specifier: string): ReadingSource<SourceFile | undefined> {
  const language = languageOf(file.path);
  if (language === undefined) return undefined;
  const [found] = yield* language.resolve(disk, file, { specifier, names: [], typeOnly: false, line: 1 });
  const path = found?.names.length === 0 ? localFile(found.target) : undefined;
  const outline = path === undefined ? undefined : yield* disk.outline(path);
  return path !== undefined && outline?.complete === true ? { path, outline } : undefined;
}

function* broughtBy(disk: SourceDisk, file: SourceFile, star: Export, seen: Set<string>): ReadingSource<Array<Export>> {
  const { modifier, line } = star;
  const brought: Array<Export> = [];
  const pending = [{ file, star }];
  for (const next of pending) {
    const source = yield* starSource(disk, next.file, next.star.from ?? "");
    if (source === undefined) brought.push({ name: "*", modifier, line });
    if (source === undefined || seen.has(source.path)) continue;
    seen.add(source.path);
    for (const { name, from, isDefault = false } of source.outline.exports) {
      // Only `module.exports = require(…)`, a star that is marked as default, passes a default export on.
      const keepsDefault = isDefault && next.star.isDefault === true;
      if (from !== undefined) pending.push({ file: source, star: { ...star, from, isDefault: keepsDefault } });
      else if (keepsDefault) brought.push({ name, modifier, isDefault, line });
      else if (!isDefault) brought.push({ name, modifier, line });
    }
  }
  return brought;
}

export function* linkExports(disk: SourceDisk, file: SourceFile): ReadingSource<ReadonlyArray<Export>> {
  const seen = new Set([file.path]);
  const found = new Map<string, Export>();
  for (const written of file.outline.exports) {
    for (const one of written.from === undefined ? [written] : yield* broughtBy(disk, file, written, seen)) {
      const key = `${one.name} ${one.modifier} ${one.isDefault === true}`;
      if (!found.has(key)) found.set(key, one);
    }
  }
  return [...found.values()];
}

/** One entry for each line, specifier and target. */
export function* linkImports(disk: SourceDisk, file: SourceFile): ReadingSource<ReadonlyArray<ResolvedImport>> {
  const language = languageOf(file.path);
  if (language === undefined) return [];
  const groups = new Map<string, { first: ResolvedImport; names: Array<ImportedName> }>();
  for (const imported of file.outline.imports) {
    for (const one of yield* language.resolve(disk, file, imported)) {
      const key = `${one.line} ${one.typeOnly} ${one.specifier} ${targetKey(one.target)} ${one.through}`;
      const group = groups.get(key) ?? { first: one, names: [] };
      for (const name of one.names) group.names.push(name);
      groups.set(key, group);
    }
  }
  return [...groups.values()].map(({ first, names }) => {
    const distinct = distinctNames(names);
    const whole = distinct.find(({ name }) => name === WHOLE_MODULE);
    return { ...first, names: distinct.filter((one) => one !== whole), ...(whole && { escapesAt: whole.line }) };
  });
}

export function* gapsIn(
  disk: SourceDisk,
  file: SourceFile,
  imports: ReadonlyArray<ResolvedImport>,
): ReadingSource<Array<ImportGap>> {
  const language = languageOf(file.path);
  if (language === undefined) return [];
  const gaps = language.gapsOfFile === undefined ? [] : [...(yield* language.gapsOfFile(disk, file.path))];
  for (const imported of imports) {
    const gap = yield* language.gapOf(disk, file, imported);
    if (gap !== undefined) gaps.push(gap);
  }
  for (const { line, prefix } of file.outline.computedLoads ?? []) {
    const below = /^\.\.?\//.test(prefix) ? parent(resolve(parent(file.path), `${prefix}*`)) : undefined;
    gaps.push({ _tag: "Unfollowed", cause: "an import of a computed name", line, below });
  }
  return gaps;
}
